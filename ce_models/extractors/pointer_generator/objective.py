"""The pointer-generator's loss, validation and export."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.optim import SGD, Adam, Optimizer

from ce_models.documents import IntArray
from ce_models.evaluation.metrics import PROTOCOLS, MatchCounts
from ce_models.extractors.pointer_generator.config import NetworkConfig, OptimizerConfig, Options
from ce_models.extractors.pointer_generator.extractor import PointerExtractor, filter_by_score
from ce_models.extractors.pointer_generator.network import PointerGenerator, Sources
from ce_models.extractors.pointer_generator.sequence_encoder import END, SEPARATOR, SPECIAL_TOKENS, SequenceEncoder
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import to_device
from ce_models.nn.token_vocabulary import PADDING, TokenVocabulary
from ce_models.nn.weights import load_weights, save_weights
from ce_models.spans.overlap import select_leftmost_longest
from ce_models.training import sentence_examples
from ce_models.training.dataset import INITIAL_MODEL, TRAINING
from ce_models.training.objective import Metrics

_PARAMETERS_PER_CORE_SECOND = 1.1e10
"""Training throughput, as non-embedding parameters times tokens."""
_THRESHOLDS = (0.0, 0.2, 0.3, 0.4, 0.5)
_EPSILON = 1e-12


@dataclass
class PointerObjective:
    network: PointerGenerator
    sequence_encoder: SequenceEncoder
    optimizer_config: OptimizerConfig
    protocol: str
    whole_compounds: bool
    budget_fraction: float = 1.0
    bfloat16_speedup: float = 1.5

    @property
    def tokens_per_core_second(self) -> float:
        sizes = [weight.numel() for name, weight in self.network.named_parameters() if "embeddings" not in name]
        return _PARAMETERS_PER_CORE_SECOND / sum(sizes)

    def create_optimizers(self) -> Sequence[Optimizer]:
        parameters, learning_rate = self.network.parameters(), self.optimizer_config.learning_rate
        if self.optimizer_config.optimizer == "sgd":
            return [SGD(parameters, learning_rate)]
        return [Adam(parameters, learning_rate, fused=True)]

    def prepare_batch(self, examples: pa.RecordBatch, rng: np.random.Generator) -> list[IntArray]:
        """Return the fields of `Sources` and `Targets`."""
        windows, cpu = sentence_examples.read_sentences(examples), torch.device("cpu")
        sources = self.sequence_encoder.encode_sources(windows, cpu)
        return [field.numpy() for field in (*sources, *self.sequence_encoder.encode_targets(windows, cpu))]

    def compute_loss(self, batch: list[IntArray]) -> Tensor:
        """Return the negative log-likelihood of a window's target, averaged over `batch`."""
        *source_fields, output_ids, input_ids, positions = (to_device(field, self.network.device) for field in batch)
        sources = Sources(*source_fields)
        self.sequence_encoder.apply_word_dropout(sources, self.optimizer_config.word_dropout)
        output = self.network.decode(*self.network.encode(sources), input_ids, positions[:, :-1])
        likelihood = output.probabilities.gather(2, output_ids[..., None])[..., 0].add(_EPSILON).log()
        alignment = output.copy_attention.gather(2, positions[:, 1:, None].clamp(min=0))[..., 0].add(_EPSILON).log()
        is_word = (output_ids != END) & (output_ids != SEPARATOR)
        total = ((likelihood + self.optimizer_config.alignment * alignment * is_word) * (output_ids != PADDING)).sum()
        return -total / len(output_ids)

    def compute_metrics(self, batches: Iterator[pa.RecordBatch]) -> Metrics:
        """Return the metrics at the threshold that gives the best F1 on `batches`."""
        sentences = [sentence for batch in batches for sentence in sentence_examples.read_sentences(batch)]
        extractor = PointerExtractor(self.network, self.sequence_encoder, Options())
        sentence_spans = extractor.find_sentence_spans(sentences, nested=True)
        gold_spans = [sentence.spans for sentence in sentences]

        def score_threshold(threshold: float) -> Metrics:
            predicted_spans = (select_leftmost_longest(filter_by_score(spans, threshold)) for spans in sentence_spans)
            counts = sum(map(PROTOCOLS[self.protocol], predicted_spans, gold_spans, repeat("")), MatchCounts())
            scores = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
            return {"loss": 1 - counts.f1, "threshold": threshold, **scores}

        return min(map(score_threshold, _THRESHOLDS), key=lambda metrics: metrics["loss"])

    def finish_stage(self, directory: Path, best_metrics: Metrics) -> dict[str, Any]:
        save_weights(self.network, directory)
        self.sequence_encoder.vocabulary.save(directory)
        return {
            "shape": asdict(self.sequence_encoder.config),
            "learning": asdict(self.optimizer_config),
            "whole_compounds": self.whole_compounds,
            "options": asdict(Options(threshold=best_metrics.get("threshold", 0.0))),
        }


def create_stages(directory: Path, settings: dict[str, Any], device: torch.device) -> list[PointerObjective]:
    optimizer_config, initial_model = OptimizerConfig(**settings["learning"]), directory / INITIAL_MODEL
    tags, words = (sentence_examples.count_values(directory / TRAINING, column) for column in ("tags", "words"))
    if initial_model.exists():
        vocabulary = TokenVocabulary.load(initial_model)
        config = NetworkConfig(**ModelMetadata.load(initial_model).settings["shape"])
    else:
        vocabulary, config = SPECIAL_TOKENS, NetworkConfig(**settings["shape"])
    vocabulary = vocabulary.extend_with(tags, words, optimizer_config.vocabulary)
    # The actual size is stored, so that the output layer keeps its shape when fine-tuning extends the vocabulary.
    config = replace(config, generated=SequenceEncoder(vocabulary, config).generator_size)
    sequence_encoder = SequenceEncoder(vocabulary, config)
    network = sequence_encoder.create_network(optimizer_config.dropout)
    if initial_model.exists():
        load_weights(network, initial_model, allow_extra_rows=True)
    protocol, whole_compounds = settings["protocol"], settings["whole_compounds"]
    return [PointerObjective(network.to(device), sequence_encoder, optimizer_config, protocol, whole_compounds)]
