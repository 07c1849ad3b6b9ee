"""The training objective: from scratch on a wiki, or fine-tuning an initial model on full labels."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import AdamW, Optimizer, SparseAdam

from ce_models.documents import FloatArray, IntArray, Mask
from ce_models.evaluation.thresholds import find_best_threshold
from ce_models.extractors.fast.concept_decoder import ConceptDecoder
from ce_models.extractors.fast.config import NetworkConfig, OptimizerConfig
from ce_models.extractors.fast.examples import Label, concatenate_examples
from ce_models.extractors.fast.features import UNKNOWN_WORD, Features
from ce_models.extractors.fast.heads import Head, ThresholdDecoder
from ce_models.extractors.fast.lexicon import LEXICON_FILE, Keys, Lexicon
from ce_models.extractors.fast.network import SpanScorer
from ce_models.extractors.fast.noise import add_noise
from ce_models.extractors.fast.preparation import read_types
from ce_models.extractors.fast.targets import compute_targets
from ce_models.extractors.fast.type_labels import OTHER_TYPE, OTHER_TYPES, UNTYPED
from ce_models.extractors.fast.weights import load_network, save_network
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import to_device
from ce_models.training.dataset import INITIAL_MODEL
from ce_models.training.objective import Metrics

_MAX_VALIDATION_BATCHES = 100
_TYPE_LOSS_WEIGHT = 0.7
_FROM_SCRATCH = OptimizerConfig(learning_rate=3e-3, word_dropout=0.35)
"""With much less word dropout, the embeddings overfit the links in the second epoch."""


class TrainingBatch(NamedTuple):
    features: Features
    targets: FloatArray
    """(spans, heads)"""
    loss_weights: FloatArray
    """(spans, heads)"""
    typed_spans: IntArray
    """The indices of the spans that have a type."""
    is_allowed_type: Mask
    """(typed spans, types): the types that agree with each label."""


@dataclass(frozen=True)
class FastObjective:
    network: SpanScorer
    lexicon_path: Path
    config: OptimizerConfig
    is_fine_tuning: bool
    budget_fraction: float = 1.0
    tokens_per_core_second: float = 28_000
    bfloat16_speedup: float = 1.0

    def create_optimizers(self) -> Sequence[Optimizer]:
        embeddings = self.network.spelling
        dense_parameters = [parameter for parameter in self.network.parameters() if parameter is not embeddings]
        return [
            AdamW(dense_parameters, self.config.learning_rate, weight_decay=0.03, fused=True),
            SparseAdam([embeddings], lr=2e-3),
        ]

    def prepare_batch(self, examples: pa.RecordBatch, rng: np.random.Generator | None) -> TrainingBatch:
        """Return the batch of `examples`, without augmentation if `rng` is None."""
        labelled = concatenate_examples(examples)
        features = add_noise(labelled.features, self.config.word_dropout, rng) if rng else labelled.features
        typed_spans = np.flatnonzero(labelled.types != UNTYPED)
        labels, type_indices = labelled.types[typed_spans, None], np.arange(len(self.network.config.types))
        is_allowed_type = np.where(labels == OTHER_TYPE, np.isin(type_indices, OTHER_TYPES), labels == type_indices)
        return TrainingBatch(features, *compute_targets(labelled), typed_spans, is_allowed_type)

    def compute_loss(self, batch: TrainingBatch) -> Tensor:
        """Return the weighted cross-entropy per token."""
        logits = self.network(batch.features)
        targets, loss_weights = (to_device(array, logits.device) for array in (batch.targets, batch.loss_weights))
        total_loss = functional.binary_cross_entropy_with_logits(
            logits[:, : len(Head)], targets, loss_weights, reduction="sum"
        )
        if len(batch.typed_spans):
            type_logits = logits[to_device(batch.typed_spans, logits.device), len(Head) :].float()
            allowed_logits = type_logits.where(to_device(batch.is_allowed_type, logits.device), -torch.inf)
            type_loss = (type_logits.logsumexp(1) - allowed_logits.logsumexp(1)).sum()
            total_loss = total_loss + _TYPE_LOSS_WEIGHT * type_loss
        return total_loss / len(batch.features.forms)

    def compute_metrics(self, batches: Iterator[pa.RecordBatch]) -> Metrics:
        if not self.is_fine_tuning:
            prepared = (self.prepare_batch(examples, None) for examples in islice(batches, _MAX_VALIDATION_BATCHES))
            return {"loss": float(np.mean([self.compute_loss(batch).item() for batch in prepared]))}
        labelled = list(map(concatenate_examples, batches))
        scores = torch.cat([self.network(batch.features)[:, Head.LINK] for batch in labelled]).float().sigmoid()
        is_gold = np.concatenate([batch.labels & Label.LINK > 0 for batch in labelled])
        return find_best_threshold(scores.cpu().numpy(), is_gold, int(is_gold.sum()))

    def finish_stage(self, model_directory: Path, best_metrics: Metrics) -> dict[str, Any]:
        save_network(self.network, model_directory)
        shutil.copyfile(self.lexicon_path, model_directory / LEXICON_FILE)
        threshold = best_metrics.get("threshold", 0.5)
        decoder = ThresholdDecoder(threshold=threshold) if self.is_fine_tuning else ConceptDecoder()
        return self.network.config.to_settings() | {"choice": asdict(decoder)}


def create_stages(directory: Path, settings: dict[str, Any], device: torch.device) -> list[FastObjective]:
    lexicon_path = directory / LEXICON_FILE
    word_keys = Lexicon.load(lexicon_path).words.keys
    if is_fine_tuning := "adaptation" in settings:
        network = _load_initial_network(directory / INITIAL_MODEL, word_keys, read_types(directory))
        config = OptimizerConfig(**settings["adaptation"])
    else:
        network = SpanScorer(NetworkConfig(word_count=len(word_keys), **settings.get("shape", {})))
        network.initialize_embeddings()
        config = _FROM_SCRATCH
    return [FastObjective(network.to(device), lexicon_path, config, is_fine_tuning)]


def _load_initial_network(model_directory: Path, word_keys: Keys, types: Sequence[str]) -> SpanScorer:
    """Load a network with embeddings for `word_keys`. A new word starts with the unknown word's embedding."""
    config = NetworkConfig.from_settings(ModelMetadata.load(model_directory).settings)
    state = load_network(config, model_directory).state_dict()
    word_rows = UNKNOWN_WORD + Lexicon.load(model_directory / LEXICON_FILE).words.find_rows(word_keys)
    state["spelling"] = state["spelling"][np.concatenate([np.arange(UNKNOWN_WORD + 1), word_rows])]
    network = SpanScorer(replace(config, word_count=len(word_keys), types=types))
    # A type that the initial model has keeps its output weights.
    known_types = [name for name in types if name in config.types]
    rows, initial_rows = (
        [*range(len(Head)), *(len(Head) + names.index(name) for name in known_types)] for names in (types, config.types)
    )
    for name, parameter in network.heads.state_dict(prefix="heads.").items():
        parameter[rows] = state[name][initial_rows]
        state[name] = parameter
    network.load_state_dict(state)
    return network
