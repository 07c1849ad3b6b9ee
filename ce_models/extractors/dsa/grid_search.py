"""Choose the units and thresholds of step 3 by the sparse protocol's F1 on development pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ce_models.documents import Document, Mask, Offsets
from ce_models.evaluation.metrics import MatchCounts, count_sparse_matches
from ce_models.extractors.dsa.candidates import Candidates
from ce_models.extractors.dsa.distinctiveness import Thresholds
from ce_models.extractors.dsa.labeller import DsaLabeller

ANGLES = (85, 60, 0)
UNITS = (1e3, 1e4, 1e5, 1e6)
REFERENCE_UNITS = (1e5, 1e7, 1e9)


@dataclass(frozen=True, slots=True)
class SearchResult:
    labeller: DsaLabeller
    """The labeller with the best thresholds and units of the grid."""
    best: MatchCounts
    grid: dict[Thresholds, MatchCounts]
    no_threshold: MatchCounts
    """The counts when every pattern match is accepted."""
    no_ngrams: MatchCounts
    """The counts when no pattern match is accepted, which leaves entities and single words."""


def search_thresholds(
    documents: Sequence[Document], gold_spans: Sequence[Sequence[Offsets]], slopes: pa.Table
) -> SearchResult:
    """Score each point of the grid on `documents`. Ties go to the paper's thresholds in the default units.

    `slopes` has the columns ngram, slope1, slope2, reference_slope1 and reference_slope2.
    """
    development_set = _DevelopmentSet(documents, gold_spans)
    ngrams = pa.array(development_set.candidates.ngrams, pa.string()).dictionary_encode()
    indices = pc.index_in(slopes["ngram"], value_set=ngrams.dictionary)
    candidate_slopes, indices = slopes.filter(indices.is_valid()), indices.drop_null().to_numpy()

    grid = {}
    for thresholds in _iter_grid(has_reference=bool(pc.any(pc.greater(slopes["reference_slope1"], 0)).as_py())):
        is_distinctive = np.zeros(len(ngrams.dictionary), dtype=np.bool_)
        is_distinctive[indices[thresholds.is_distinctive(candidate_slopes)]] = True
        is_exempt = development_set.candidates.is_compound & thresholds.accept_compounds
        grid[thresholds] = development_set.count_matches(is_distinctive[ngrams.indices.to_numpy()] | is_exempt)
    no_threshold, no_ngrams = (development_set.count_matches(np.full(len(ngrams), value)) for value in (True, False))
    grid[Thresholds(alpha_min1=0, alpha_min2=0)] = no_threshold
    best = max(grid, key=lambda thresholds: grid[thresholds].f1)
    return SearchResult(DsaLabeller.from_slopes(slopes, best), grid[best], grid, no_threshold, no_ngrams)


def _iter_grid(*, has_reference: bool) -> Iterator[Thresholds]:
    yield (default := Thresholds())
    reference_units = REFERENCE_UNITS if has_reference else [default.reference_unit]
    angle_pairs = combinations_with_replacement(ANGLES, 2)
    for angles, unit, reference_unit, accept_compounds in product(angle_pairs, UNITS, reference_units, (True, False)):
        thresholds = Thresholds(*angles, unit, reference_unit, accept_compounds)
        if thresholds != default and not thresholds.accept_all:
            yield thresholds


class _DevelopmentSet:
    """The concatenated development pages, on which a point of the grid costs a few array operations."""

    def __init__(self, documents: Sequence[Document], gold_spans: Sequence[Sequence[Offsets]]) -> None:
        self.candidates = Candidates.from_documents(documents)
        self._document_offsets = np.cumsum([0, *(len(document.text) for document in documents)])
        self._word_count = sum(len(document.text.split()) for document in documents)
        self._gold_spans = sorted(
            (offset + start, offset + end)
            for offset, spans in zip(self._document_offsets[:-1].tolist(), gold_spans, strict=True)
            for start, end in spans
        )
        self._gold_starts = np.array([start for start, _ in self._gold_spans], dtype=np.int64)
        self._max_gold_ends = np.maximum.accumulate([0, *(end for _, end in self._gold_spans)])

    def count_matches(self, is_distinctive: Mask) -> MatchCounts:
        spans = self.candidates.build_concepts(is_distinctive)
        offsets = self._document_offsets[spans.document]
        starts, ends = spans.start + offsets, spans.end + offsets
        # Most spans overlap no gold span, and the sparse protocol needs only their number.
        overlaps_gold = self._max_gold_ends[np.searchsorted(self._gold_starts, ends)] > starts
        predicted_spans = zip(starts[overlaps_gold].tolist(), ends[overlaps_gold].tolist(), strict=True)
        counts = count_sparse_matches(predicted_spans, self._gold_spans, "")
        return replace(counts, mention_count=len(spans), word_count=self._word_count)
