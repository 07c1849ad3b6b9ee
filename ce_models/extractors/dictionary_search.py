"""Choose the dictionary labeller's confidence by the sparse protocol's F1 on development documents."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ce_models.documents import LabelledDocument
from ce_models.evaluation.metrics import MatchCounts, count_sparse_matches
from ce_models.extractors.dictionary import DictionaryLabeller, Options
from ce_models.spans.filters import FilteredExtractor

CONFIDENCES = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)


class ConfidenceSearchResult(NamedTuple):
    best_confidence: float
    grid: dict[float, MatchCounts]
    """The counts at each confidence, in ascending order of confidence."""


def search_confidence(
    model_directory: Path, development: Sequence[LabelledDocument], preferred_confidence: float
) -> ConfidenceSearchResult:
    """Score the phrase table in `model_directory` at `CONFIDENCES` and at `preferred_confidence`, which wins ties."""
    confidences = sorted({preferred_confidence, *CONFIDENCES})
    labeller = DictionaryLabeller.load(model_directory, Options(confidence=confidences[0]))
    documents = [labelled.document for labelled in development]
    grid = {}
    for confidence in confidences:
        spans = FilteredExtractor(replace(labeller, options=Options(confidence=confidence))).find_spans(documents)
        pairs = zip(spans.group_offsets_by_document(len(documents)), development, strict=True)
        grid[confidence] = sum(
            (count_sparse_matches(predicted, gold.spans, gold.document.text) for predicted, gold in pairs),
            MatchCounts(),
        )
    best_confidence = max(grid, key=lambda confidence: (grid[confidence].f1, confidence == preferred_confidence))
    return ConfidenceSearchResult(best_confidence, grid)
