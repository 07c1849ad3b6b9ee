"""The network's output heads, and the simple decoders that select mentions from their probabilities.

A decoder's field names are stored in `model.json`, and are the model's options.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ce_models.documents import FloatArray, IntArray
from ce_models.extractors.fast.candidates import Candidates
from ce_models.extractors.fast.lexicon import Buckets
from ce_models.spans.overlap import select_by_score
from ce_models.text.tokenizer import Tokens

_NESTED_LINK_EXPONENT = 0.3


class Head(IntEnum):
    """What each output column predicts about a candidate span."""

    LINK = 0
    """The span is exactly a link, given that a link overlaps it."""
    WEAK = 1
    """The weak labeller selects the span. This auxiliary task only trains the shared layers."""
    PHRASE = 2
    """The span is a complete noun phrase."""
    NOMINAL = 3
    """The span is a noun phrase, a constituent of one, a name or a number."""
    TERM = 4
    """The span is a term, judging by its role in a noun phrase."""


class Predictions(NamedTuple):
    """What a decoder knows about a batch."""

    tokens: Tokens
    candidates: Candidates
    anchor_buckets: Buckets
    probabilities: FloatArray
    """(spans, heads)"""
    types: Sequence[str]
    type_logits: FloatArray
    """(spans, types)"""

    def take(self, indices: IntArray) -> "Predictions":
        """Return the predictions for the candidates at `indices`."""
        return self._replace(
            candidates=self.candidates.take(indices),
            anchor_buckets=self.anchor_buckets[indices],
            probabilities=self.probabilities.take(indices, axis=0),
            type_logits=self.type_logits.take(indices, axis=0),
        )

    @property
    def text_indices(self) -> NDArray[np.uint64]:
        """A number for the text of each candidate. Adding it to a hash separates the texts of a batch."""
        starts = self.tokens.starts[self.candidates.first]
        return np.searchsorted(self.tokens.text_starts, starts, "right").astype(np.uint64)


def score_nested_terms(probabilities: FloatArray) -> FloatArray:
    return probabilities[:, Head.TERM] * probabilities[:, Head.LINK] ** _NESTED_LINK_EXPONENT


@dataclass(frozen=True, kw_only=True)
class MixtureDecoder:
    """The decoder of a wiki model without types. It marks nearly every noun."""

    phrase_share: float = 0.15
    """The weight of `PHRASE` against `LINK`. Links alone split technical terms that Wikipedia lacks, and noun phrases
    alone merge names with their neighbours."""
    flat_threshold: float = 0.07
    nominal_threshold: float = 0.15
    nested_threshold: float = 0.135

    def select_mentions(self, predictions: Predictions, *, nested: bool) -> tuple[IntArray, FloatArray]:
        """Return the mentions' indices in `predictions.candidates`, and their scores."""
        link, phrase, nominal = (predictions.probabilities[:, head] for head in (Head.LINK, Head.PHRASE, Head.NOMINAL))
        scores = ((1 - self.phrase_share) * link + self.phrase_share * phrase) * np.sqrt(nominal)
        indices = np.flatnonzero((scores >= self.flat_threshold) & (nominal >= self.nominal_threshold))
        indices = indices[select_by_score(*predictions.candidates.take(indices), scores[indices])]
        if nested:
            is_nested_term = score_nested_terms(predictions.probabilities) >= self.nested_threshold
            indices = np.union1d(indices, np.flatnonzero(is_nested_term))
        return indices, scores[indices]


@dataclass(frozen=True, kw_only=True)
class ThresholdDecoder:
    """The decoder of a model fine-tuned on full labels, which only the `LINK` head learns."""

    threshold: float

    def select_mentions(self, predictions: Predictions, *, nested: bool) -> tuple[IntArray, FloatArray]:
        scores = predictions.probabilities[:, Head.LINK]
        indices = np.flatnonzero(scores >= self.threshold)
        if not nested:
            indices = indices[select_by_score(*predictions.candidates.take(indices), scores[indices])]
        return indices, scores[indices]
