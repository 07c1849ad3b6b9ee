"""The network: feature sources, a span classifier and a span ranker."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.errors import ModelError
from ce_models.extractors.span_ranker.config import ENCODER, VECTORS, NetworkConfig, OptimizerConfig
from ce_models.extractors.span_ranker.encoder import EncoderSource
from ce_models.extractors.span_ranker.sources import TagSource, WordSource
from ce_models.extractors.span_ranker.span_features import Scorer, SpanFeatures, SpanFeaturizer, SpanGrid
from ce_models.extractors.span_ranker.windows import MAX_WORDS
from ce_models.extractors.span_ranker.word_vectors import WordVectors
from ce_models.nn.devices import BatchLimit, to_device
from ce_models.nn.token_vocabulary import TokenVocabulary
from ce_models.nn.weights import save_weights
from ce_models.text.sentences import Example

_INFERENCE_BATCH_WORDS = {"cpu": 768, "cuda": 20_000}


class ClassifierOutput(NamedTuple):
    grid: SpanGrid
    features: list[SpanFeatures]
    logits: Tensor
    """(batch, spans): equation 11."""
    type_logits: Tensor | None
    """(batch, spans, types), or None for a network without types."""


class SpanRanker(nn.Module):
    """The names of its submodules and parameters, at every depth, are the keys of stored weights."""

    def __init__(
        self, directory: Path, vocabulary: TokenVocabulary, config: NetworkConfig, optimizer_config: OptimizerConfig
    ) -> None:
        """Create the layers, with an encoder and word vectors if `directory` contains them."""
        super().__init__()
        self.directory, self.vocabulary = directory, vocabulary
        self.config, self.optimizer_config = config, optimizer_config
        sources: dict[str, WordSource | TagSource | EncoderSource] = {}
        if config.words:
            vectors = WordVectors.load(directory / VECTORS) if (directory / VECTORS).exists() else None
            sources["words"] = WordSource(vocabulary, vectors, config, optimizer_config)
        if config.tags:
            sources["tags"] = TagSource(vocabulary, config)
        if (directory / ENCODER).exists():
            is_frozen = not optimizer_config.encoder_learning_rate
            sources[ENCODER] = EncoderSource(directory / ENCODER, config.hidden, is_frozen=is_frozen)
        if not sources:
            raise ModelError("The span ranker requires a feature source: words=yes, tags=yes or an encoder.")
        widths = [source.width for source in sources.values()]
        self.sources = nn.ModuleDict(sources)
        self.featurizers = nn.ModuleList(SpanFeaturizer(width, config.max_length) for width in widths)
        self.classifier, self.ranker = Scorer(widths, config), Scorer(widths, config)
        nn.init.constant_(self.classifier.logit.bias, -3.0)
        self.types: tuple[str, ...] = ()
        self.type_classifier: nn.Linear | None = None

    def set_types(self, types: Sequence[str]) -> None:
        """Replace the layer that reads a span's type from the classifier. A type that remains keeps its weights."""
        layer = nn.Linear(self.config.scorer_hidden, len(types)) if types else None
        if layer and self.type_classifier:
            for name in set(types).intersection(self.types):
                row, previous_row = types.index(name), self.types.index(name)
                layer.weight.data[row] = self.type_classifier.weight.data[previous_row]
                layer.bias.data[row] = self.type_classifier.bias.data[previous_row]
        self.types, self.type_classifier = tuple(types), layer

    @property
    def device(self) -> torch.device:
        return self.classifier.logit.weight.device

    @cached_property
    def batch_limit(self) -> BatchLimit:
        return BatchLimit(_INFERENCE_BATCH_WORDS[self.device.type], MAX_WORDS)

    def get_input_length(self, words: Sequence[str]) -> int:
        """Return the length of `words` for batching: in subwords if there is an encoder, and otherwise in words."""
        encoders = (source for source in self.sources.values() if isinstance(source, EncoderSource))
        return next((encoder.subwords.count_subwords(words) for encoder in encoders), len(words))

    def classify_spans(self, sentences: Sequence[Example]) -> ClassifierOutput:
        word_counts, dropout = [len(sentence.words) for sentence in sentences], self.optimizer_config.dropout
        lengths = to_device(np.array(word_counts), self.device)
        grid = SpanGrid.from_lengths(lengths, max(word_counts), self.config.max_length)
        features = [
            featurizer(functional.dropout(source(sentences, lengths), dropout, self.training), grid)
            for source, featurizer in zip(self.sources.values(), self.featurizers, strict=True)
        ]
        hidden = self.classifier.compute_hidden(features, grid)
        type_logits = self.type_classifier(hidden).float() if self.type_classifier else None
        return ClassifierOutput(grid, features, self.classifier.compute_logits(hidden), type_logits)

    def rank_spans(self, output: ClassifierOutput) -> Tensor:
        """Return the logits of equation 12. The ranker learns a residual over the classifier's logits."""
        return output.logits + self.ranker(output.features, output.grid)

    def reset_ranker(self) -> None:
        for parameter in self.ranker.logit.parameters():
            nn.init.zeros_(parameter)

    def save(self, output_directory: Path) -> None:
        save_weights(self, output_directory)
        self.vocabulary.save(output_directory)
        if (self.directory / VECTORS).exists():
            shutil.copytree(self.directory / VECTORS, output_directory / VECTORS, dirs_exist_ok=True)
        for source in self.sources.values():
            if isinstance(source, EncoderSource):
                source.save_config(output_directory / ENCODER)
