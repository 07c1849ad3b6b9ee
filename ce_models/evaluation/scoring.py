"""Score batches of documents under a protocol (sparse, exact, terms or typed), and merge the results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ce_models.documents import LabelledDocument, Offsets, SpanTypes
from ce_models.evaluation.metrics import (
    PROTOCOLS,
    MatchCounts,
    count_exact_matches,
    find_false_positives,
    normalize_term,
)
from ce_models.evaluation.type_mapping import TypeMapping

_CONTEXT_CHARACTERS = 50
_SPAN_ERROR_COLUMNS = ("error", "surface", "start_char", "end_char", "doc_id", "context")
_EXTRA_ERROR_COLUMNS = {
    "typed": ("predicted_type", "gold_type"),
    "linking": ("predicted_entity", "entity_score", "gold_entity"),
}
_TERM_ERROR_COLUMNS = ("error", "term")


@dataclass(frozen=True)
class BatchScore:
    """The result for one batch. The terms protocol fills the term lists, and the other protocols `errors`."""

    counts: MatchCounts
    errors: list[Sequence[Any]] = field(default_factory=list)
    predicted_terms: list[str] = field(default_factory=list)
    gold_terms: list[str] = field(default_factory=list)
    type_counts: dict[str, MatchCounts] = field(default_factory=dict)
    """For the typed protocol: the counts of each type."""


class EvaluationReport(NamedTuple):
    counts: MatchCounts
    error_columns: Sequence[str]
    errors: list[Sequence[Any]]
    """One row for each false positive ("wrong") and false negative ("missed")."""
    type_counts: Mapping[str, MatchCounts] = {}


def score_batch(documents: Sequence[LabelledDocument], predicted: Sequence[list[Offsets]], protocol: str) -> BatchScore:
    """Compare `predicted`, which holds the spans of each document, with the gold spans of `documents`."""
    pairs = list(zip(documents, predicted, strict=True))
    count_matches = PROTOCOLS["exact" if protocol == "terms" else protocol]
    counts = sum((count_matches(spans, gold.spans, gold.document.text) for gold, spans in pairs), MatchCounts())
    if protocol != "terms":
        return BatchScore(counts, [error for gold, spans in pairs for error in _iter_errors(gold, spans, protocol)])
    return BatchScore(
        counts,
        predicted_terms=list({normalize_term(gold.document.text, span) for gold, spans in pairs for span in spans}),
        gold_terms=list({normalize_term(gold.document.text, span) for gold in documents for span in gold.spans}),
    )


def score_typed_batch(
    documents: Sequence[LabelledDocument], predicted: Sequence[SpanTypes], type_mapping: TypeMapping
) -> BatchScore:
    """Compare the spans and types in `predicted` with those of `documents`. A match has equal offsets and types."""
    type_counts: defaultdict[str, MatchCounts] = defaultdict(MatchCounts)
    errors: list[Sequence[Any]] = []
    for labelled, types in zip(documents, predicted, strict=True):
        counted, gold = type_mapping.align_types(labelled, types)
        for name in filter(None, {*counted.values(), *gold.values()}):
            type_counts[name] += count_exact_matches(_select_spans(counted, name), _select_spans(gold, name), "")
        mismatches = [(span, "wrong") for span, _ in counted.items() - gold.items()]
        mismatches += [(span, "missed") for span, _ in gold.items() - counted.items()]
        errors += [
            (*format_error(labelled, span, error_type), types.get(span), labelled.get_label(span).type)
            for span, error_type in sorted(mismatches)
        ]
    word_count = sum(len(labelled.document.text.split()) for labelled in documents)
    return BatchScore(
        sum(type_counts.values(), MatchCounts(word_count=word_count)), errors, type_counts=dict(type_counts)
    )


def merge_scores(
    scores: Sequence[BatchScore], protocol: str, term_list: Iterable[str] | None = None
) -> EvaluationReport:
    """Aggregate `scores`. The terms protocol compares distinct terms with `term_list`, or else the gold spans."""
    counts = sum((score.counts for score in scores), MatchCounts())
    if protocol != "terms":
        error_columns = (*_SPAN_ERROR_COLUMNS, *_EXTRA_ERROR_COLUMNS.get(protocol, ()))
        errors = [error for score in scores for error in score.errors]
        return EvaluationReport(counts, error_columns, errors, _merge_type_counts(scores, counts.word_count))

    predicted = {term for score in scores for term in score.predicted_terms}
    if term_list is None:
        gold = {term for score in scores for term in score.gold_terms}
    else:
        gold = {normalize_term(term, (0, len(term))) for term in term_list}
    wrong, missed = sorted(predicted - gold), sorted(gold - predicted)
    return EvaluationReport(
        replace(counts, true_positives=len(predicted & gold), false_positives=len(wrong), false_negatives=len(missed)),
        _TERM_ERROR_COLUMNS,
        [*(("wrong", term) for term in wrong), *(("missed", term) for term in missed)],
    )


def _select_spans(types: SpanTypes, name: str) -> list[Offsets]:
    return [span for span, span_type in types.items() if span_type == name]


def _merge_type_counts(scores: Sequence[BatchScore], word_count: int) -> dict[str, MatchCounts]:
    """Return the counts of each type, in descending order of gold spans."""
    totals: defaultdict[str, MatchCounts] = defaultdict(lambda: MatchCounts(word_count=word_count))
    for score in scores:
        for name, counts in score.type_counts.items():
            totals[name] += counts
    return dict(sorted(totals.items(), key=lambda item: (-item[1].gold_count, item[0])))


def _iter_errors(labelled: LabelledDocument, spans: list[Offsets], protocol: str) -> Iterator[Sequence[Any]]:
    predicted, gold = set(spans), set(labelled.spans)
    errors = [(span, "wrong") for span in find_false_positives(predicted, gold, sparse=protocol == "sparse")]
    errors += [(span, "missed") for span in gold - predicted]
    return (format_error(labelled, span, error_type) for span, error_type in sorted(errors))


def format_error(labelled: LabelledDocument, span: Offsets, error_type: str) -> Sequence[Any]:
    """Return the values of `_SPAN_ERROR_COLUMNS`."""
    text, (start, end) = labelled.document.text, span
    left, right = text[max(start - _CONTEXT_CHARACTERS, 0) : start], text[end : end + _CONTEXT_CHARACTERS]
    context = " ".join(f"{left}[{text[start:end]}]{right}".split())
    return error_type, text[start:end], start, end, labelled.doc_id, context
