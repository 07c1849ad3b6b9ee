"""The two stages of training (section 3.4): the classifier, and then the ranker over the frozen classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import Adam, Optimizer

from ce_models.documents import IntArray, Mask
from ce_models.evaluation.metrics import find_false_positives
from ce_models.evaluation.thresholds import find_best_threshold
from ce_models.extractors.span_ranker.config import ENCODER, NetworkConfig, OptimizerConfig, Options
from ce_models.extractors.span_ranker.extractor import ScoredCandidates, score_candidates
from ce_models.extractors.span_ranker.network import SpanRanker
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import to_device
from ce_models.nn.token_vocabulary import TokenVocabulary
from ce_models.nn.weights import load_weights
from ce_models.text.sentences import Example
from ce_models.training import sentence_examples
from ce_models.training.dataset import INITIAL_MODEL, TRAINING
from ce_models.training.objective import Metrics

_PARAMETERS_PER_CORE_SECOND = 5e9
"""Training throughput, as non-embedding parameters times words."""
_FROZEN_PARAMETER_COST = 0.45
"""The cost of a parameter that has no backward pass, relative to a trained one."""
_MIN_CLASSIFIER_THRESHOLD, _MAX_CLASSIFIER_THRESHOLD = 1e-4, 0.1
_ENCODER_PREFIX = "sources.encoder.encoder."
_NO_TYPE = -1


class TrainingBatch(NamedTuple):
    sentences: list[Example]
    is_term: Mask
    """(batch, spans)"""
    type_indices: IntArray
    """(batch, spans): an index into the network's `types`, or `_NO_TYPE`."""


@dataclass
class _SharedState:
    settings: dict[str, Any]
    options: Options
    """The classifier stage sets `classifier_threshold`, which the ranker stage reads."""


@dataclass
class _Stage:
    network: SpanRanker
    shared: _SharedState
    budget_fraction: float

    @property
    def bfloat16_speedup(self) -> float:
        return 3.5 if ENCODER in self.network.sources else 1.5

    def prepare_batch(self, examples: pa.RecordBatch, rng: np.random.Generator) -> TrainingBatch:
        sentences, max_length = sentence_examples.read_sentences(examples), self.network.config.max_length
        word_count = max(len(sentence.words) for sentence in sentences)
        is_term = np.zeros((len(sentences), word_count * max_length), dtype=np.bool_)
        type_indices = np.full(is_term.shape, _NO_TYPE, dtype=np.int64)
        index_by_type = {name: index for index, name in enumerate(self.network.types)}
        for row, sentence in enumerate(sentences):
            for start, end in sentence.spans:
                if end - start <= max_length:
                    column = start * max_length + end - start - 1
                    is_term[row, column] = True
                    type_indices[row, column] = index_by_type.get(sentence.types.get((start, end), ""), _NO_TYPE)
        return TrainingBatch(sentences, is_term, type_indices)

    def _evaluate_batches(self, batches: Iterator[pa.RecordBatch], options: Options) -> tuple[Metrics, np.ndarray]:
        """Return the metrics at the best threshold, and the score of each gold term of at most `max_length` words.

        A term that the classifier rejects has a score of zero.
        """
        sentences = [sentence for batch in batches for sentence in sentence_examples.read_sentences(batch)]
        candidates = score_candidates(self.network, sentences, options)
        # Word offsets into the concatenated sentences identify a span by two integers.
        offsets = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
        bounds = np.array([candidates.start, candidates.end]) + offsets[candidates.sentence]
        spans = list(zip(*bounds.tolist(), strict=True))
        gold_spans = {
            (offset + start, offset + end)
            for offset, sentence in zip(offsets[:-1].tolist(), sentences, strict=True)
            for start, end in sentence.spans
        }
        false_positives = find_false_positives(
            set(spans), gold_spans, sparse=self.shared.settings["protocol"] == "sparse"
        )
        is_term = np.array([span in gold_spans for span in spans], dtype=np.bool_)
        is_counted = is_term | np.array([span in false_positives for span in spans], dtype=np.bool_)
        metrics = find_best_threshold(candidates.score[is_counted], is_term[is_counted], len(gold_spans))
        if self.network.types:
            accuracy = _compute_type_accuracy(self.network.types, sentences, candidates)
            # The product approximates typed F1, so that the best checkpoint has good types as well as good spans.
            metrics |= {"type_accuracy": accuracy, "loss": 1 - metrics["f1"] * accuracy}
        reachable_count = sum(end - start <= self.network.config.max_length for start, end in gold_spans)
        return metrics, np.pad(candidates.score[is_term], (0, reachable_count - int(is_term.sum())))

    def _estimate_throughput(self, *, is_frozen: bool) -> float:
        """Return training tokens per core-second. With `is_frozen`, every parameter is counted as frozen."""
        embeddings = {id(module.weight) for module in self.network.modules() if isinstance(module, torch.nn.Embedding)}
        cost = sum(
            weight.numel() * (1 if weight.requires_grad and not is_frozen else _FROZEN_PARAMETER_COST)
            for weight in self.network.parameters()
            if id(weight) not in embeddings
        )
        return _PARAMETERS_PER_CORE_SECOND / cost


def _compute_type_accuracy(types: Sequence[str], sentences: Sequence[Example], candidates: ScoredCandidates) -> float:
    """Return the fraction of typed gold spans among `candidates` that have the right type, or 1 if there are none."""
    columns = candidates.sentence, candidates.start, candidates.end, candidates.type_index
    is_correct = [
        gold_type == types[type_index]
        for sentence_index, start, end, type_index in zip(*(column.tolist() for column in columns), strict=True)
        if (gold_type := sentences[sentence_index].types.get((start, end)))
    ]
    return sum(is_correct) / len(is_correct) if is_correct else 1.0


class ClassifierObjective(_Stage):
    @property
    def tokens_per_core_second(self) -> float:
        return self._estimate_throughput(is_frozen=False)

    def create_optimizers(self) -> Sequence[Optimizer]:
        config = self.network.optimizer_config
        trainable = {name: weight for name, weight in self.network.named_parameters() if weight.requires_grad}
        encoder = [weight for name, weight in trainable.items() if name.startswith(_ENCODER_PREFIX)]
        others = [weight for name, weight in trainable.items() if not name.startswith((_ENCODER_PREFIX, "ranker."))]
        groups: list[dict[str, Any]] = [{"params": others}, {"params": encoder, "lr": config.encoder_learning_rate}]
        return [Adam(groups, config.learning_rate, fused=True)]

    def compute_loss(self, batch: TrainingBatch) -> Tensor:
        """Return equation 14 plus the cross-entropy of the gold spans' types, per word of `batch`."""
        grid, _, logits, type_logits = self.network.classify_spans(batch.sentences)
        targets = to_device(batch.is_term, logits.device).float()
        total = functional.binary_cross_entropy_with_logits(logits, targets, grid.is_valid.float(), reduction="sum")
        if type_logits is not None:
            type_targets = to_device(batch.type_indices, logits.device).flatten()
            type_loss = functional.cross_entropy(
                type_logits.flatten(0, 1), type_targets, ignore_index=_NO_TYPE, reduction="sum"
            )
            total = total + self.network.optimizer_config.type_weight * type_loss
        return total / grid.lengths.sum()

    def compute_metrics(self, batches: Iterator[pa.RecordBatch]) -> Metrics:
        options = Options(stage="classifier", classifier_threshold=_MIN_CLASSIFIER_THRESHOLD)
        metrics, term_scores = self._evaluate_batches(batches, options)
        miss_rate = 1 - self.network.optimizer_config.classifier_recall
        quantile = np.quantile(term_scores, miss_rate) if len(term_scores) else 0.0
        # If nearly every term has a high score, an unclipped quantile leaves the ranker no negative candidates.
        threshold = np.clip(quantile, _MIN_CLASSIFIER_THRESHOLD, _MAX_CLASSIFIER_THRESHOLD)
        return metrics | {"classifier_threshold": float(threshold)}

    def finish_stage(self, directory: Path, best_metrics: Metrics) -> dict[str, Any]:
        if best_metrics:
            threshold = best_metrics["classifier_threshold"]
            self.shared.options = replace(self.shared.options, classifier_threshold=threshold)
        self.network.reset_ranker()
        return {}


class RankerObjective(_Stage):
    @property
    def tokens_per_core_second(self) -> float:
        return self._estimate_throughput(is_frozen=True)

    def create_optimizers(self) -> Sequence[Optimizer]:
        return [Adam(self.network.ranker.parameters(), self.network.optimizer_config.learning_rate, fused=True)]

    def compute_loss(self, batch: TrainingBatch) -> Tensor:
        with torch.no_grad():
            output = self.network.classify_spans(batch.sentences)
        is_candidate = output.grid.is_valid & (output.logits.sigmoid() >= self.shared.options.classifier_threshold)
        is_term = to_device(batch.is_term, is_candidate.device)
        return compute_ranker_loss(self.network.rank_spans(output), is_term, is_candidate)

    def compute_metrics(self, batches: Iterator[pa.RecordBatch]) -> Metrics:
        return self._evaluate_batches(batches, self.shared.options)[0]

    def finish_stage(self, directory: Path, best_metrics: Metrics) -> dict[str, Any]:
        self.network.save(directory)
        options = replace(self.shared.options, threshold=best_metrics.get("threshold", self.shared.options.threshold))
        return {
            "shape": asdict(self.network.config),
            "learning": asdict(self.network.optimizer_config),
            "has_encoder": ENCODER in self.network.sources,
            "whole_compounds": self.shared.settings["whole_compounds"],
            "types": list(self.network.types),
            "options": asdict(options),
        }


def compute_ranker_loss(logits: Tensor, is_term: Tensor, is_candidate: Tensor) -> Tensor:
    """Return equation 15 over the spans that `is_candidate` selects."""
    # The groups are masked and not indexed, because boolean indexing synchronizes a GPU.
    scores, is_positive, is_negative = logits.sigmoid(), is_candidate & is_term, is_candidate & ~is_term
    positive_loss = ((1 - scores) * is_positive).sum() / is_positive.sum().clamp(min=1)
    return positive_loss + (scores * is_negative).sum() / is_negative.sum().clamp(min=1)


def create_stages(
    directory: Path, settings: dict[str, Any], device: torch.device
) -> list[ClassifierObjective | RankerObjective]:
    optimizer_config, initial_model = OptimizerConfig(**settings["learning"]), directory / INITIAL_MODEL
    tags, words = (sentence_examples.count_values(directory / TRAINING, column) for column in ("tags", "words"))
    if initial_model.exists():
        vocabulary = TokenVocabulary.load(initial_model).extend_with(tags, words, optimizer_config.vocabulary)
        initial_settings = ModelMetadata.load(initial_model).settings
        network = SpanRanker(initial_model, vocabulary, NetworkConfig(**initial_settings["shape"]), optimizer_config)
        network.set_types(initial_settings.get("types", ()))
        load_weights(network, initial_model, allow_extra_rows=True)
    else:
        vocabulary = TokenVocabulary().extend_with(tags, words, optimizer_config.vocabulary)
        network = SpanRanker(directory, vocabulary, NetworkConfig(**settings["shape"]), optimizer_config)
    types = sorted(sentence_examples.count_values(directory / TRAINING, "types"))
    network.set_types(types if optimizer_config.type_weight else ())
    network, shared = network.to(device), _SharedState(settings, Options())
    return [
        ClassifierObjective(network, shared, 1 - optimizer_config.ranker_share),
        RankerObjective(network, shared, optimizer_config.ranker_share),
    ]
