"""Resolve overlapping and duplicate spans."""

from collections.abc import Iterable, Sequence

import numpy as np

from ce_models.arrays import count_in_ranges, expand_ranges, is_in_sorted, mark_run_starts
from ce_models.documents import FloatArray, IntArray, Mask, Offsets, Spans


def select_by_score(first: IntArray, last: IntArray, score: FloatArray) -> Mask:
    """Select non-overlapping spans greedily by descending `score`. `first` and `last` are inclusive token indices.

    The vectorized equivalent runs in rounds: a span that outranks every span that it overlaps is selected, and
    those are discarded. Ties go to the lower index.
    """
    rank = np.empty(len(score), dtype=np.int64)
    rank[np.argsort(-score, kind="stable")] = np.arange(len(score))
    token_count = int(last.max(initial=0)) + 1
    is_selected = np.zeros(len(score), dtype=np.bool_)
    undecided = np.arange(len(score))
    while len(undecided):
        starts, ends = first[undecided], last[undecided] + 1
        span_indices, token_indices = expand_ranges(starts, ends)
        ranks = rank[undecided][span_indices]
        best_rank = np.full(token_count, len(score))
        np.minimum.at(best_rank, token_indices, ranks)
        is_best = np.bincount(span_indices, weights=best_rank[token_indices] < ranks) == 0
        is_selected[undecided[is_best]] = True
        is_covered = np.zeros(token_count, dtype=np.bool_)
        is_covered[token_indices[is_best[span_indices]]] = True
        undecided = undecided[count_in_ranges(is_covered, starts, ends) == 0]
    return is_selected


def select_leftmost_longest(spans: Iterable[Offsets]) -> list[Offsets]:
    """Select non-overlapping `spans` from left to right, longest first (Shvets and Wanner, section 3.2)."""
    selected: list[Offsets] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not selected or start >= selected[-1][1]:
            selected.append((start, end))
    return selected


def merge_spans(spans: Spans, *, nested: bool) -> Spans:
    """Sort `spans` and keep the highest-scoring of duplicates. Unless `nested`, apply `select_leftmost_longest`."""
    offsets = spans.document * int(spans.end.max(initial=0))
    starts, ends = offsets + spans.start, offsets + spans.end
    rows = np.lexsort((-spans.score, ends, starts))
    rows = rows[_is_first_of_duplicates(starts[rows], ends[rows])]
    if nested:
        return spans[rows]
    starts, ends = starts[rows], ends[rows]
    is_selected = np.ones(len(rows), dtype=np.bool_)
    is_selected[1:] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
    is_selected[:-1] &= ends[:-1] <= starts[1:]
    # Only the spans that overlap another one need the sequential selection.
    overlapping = np.flatnonzero(~is_selected)
    indices = dict(
        zip(zip(starts[overlapping].tolist(), ends[overlapping].tolist(), strict=True), overlapping, strict=True)
    )
    is_selected[[indices[span] for span in select_leftmost_longest(indices)]] = True
    return spans[rows[is_selected]]


def find_equal_rows(spans: Spans, source: Spans) -> IntArray:
    """Return the last row of `source` that has the document and offsets of each of `spans`, or -1."""
    stride = int(max(spans.end.max(initial=0), source.end.max(initial=0))) + 1
    starts, source_starts = (batch.document * stride + batch.start for batch in (spans, source))
    rows = np.flatnonzero(is_in_sorted(source_starts, np.sort(starts)))
    positions = zip(source_starts[rows].tolist(), source.end[rows].tolist(), strict=True)
    rows_by_position = dict(zip(positions, rows.tolist(), strict=True))
    queries = zip(starts.tolist(), spans.end.tolist(), strict=True)
    return np.array([rows_by_position.get(position, -1) for position in queries], dtype=np.int64)


def overlay_spans(texts: Sequence[str], base: Spans, added: Spans, lengths: IntArray, *, nested: bool) -> Spans:
    """Return the sorted union of `base` and `added`.

    An added span replaces a base span with equal offsets, and inherits the columns that only `base` has. Unless
    `nested`, it also removes the base spans that it overlaps, and of overlapping added spans the longest is kept,
    then the leftmost. `lengths` measures each added span in a unit that does not depend on line wrapping or variants.
    """
    if not len(added):
        return base
    text_lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    text_starts = np.cumsum(text_lengths) - text_lengths

    def get_batch_offsets(spans: Spans) -> tuple[IntArray, IntArray]:
        return text_starts[spans.document] + spans.start, text_starts[spans.document] + spans.end

    if not nested:
        added = added[_select_longest_disjoint(*get_batch_offsets(added), lengths)]
    added = _inherit_columns(added, base)
    if not nested:
        (added_starts, added_ends), (starts, ends) = get_batch_offsets(added), get_batch_offsets(base)
        base = base[np.searchsorted(added_ends, starts, "right") == np.searchsorted(added_starts, ends)]

    union = Spans.concatenate([added, base])
    starts, ends = get_batch_offsets(union)
    order = np.lexsort((ends, starts))
    return union[order[_is_first_of_duplicates(starts[order], ends[order])]]


def _is_first_of_duplicates(starts: IntArray, ends: IntArray) -> Mask:
    """Test whether each of the sorted spans differs from its predecessor."""
    return mark_run_starts(starts) | mark_run_starts(ends)


def _inherit_columns(spans: Spans, source: Spans) -> Spans:
    """Copy each column that `spans` lacks from the span of `source` with equal offsets, or use null."""
    names = [name for name in source.columns if name not in spans.columns]
    if not names:
        return spans
    rows = find_equal_rows(spans, source)
    # Row -1 is the appended null.
    return spans.with_columns(**{name: np.append(source.columns[name], [None])[rows] for name in names})


def _select_longest_disjoint(starts: IntArray, ends: IntArray, lengths: IntArray) -> IntArray:
    """Return the indices of the spans that greedy selection by descending `lengths` keeps, sorted by start."""
    order = np.lexsort((starts, -lengths))
    is_covered = bytearray(int(ends.max()))
    is_selected = bytearray(len(order))
    # A memoryview yields one Python integer at a time, whereas `tolist` would allocate millions at once.
    for rank, (start, end) in enumerate(zip(starts[order].data, ends[order].data, strict=True)):
        if is_covered.find(1, start, end) < 0:
            is_covered[start:end] = b"\1" * (end - start)
            is_selected[rank] = True
    selected = order[np.frombuffer(is_selected, dtype=np.bool_)]
    return selected[np.argsort(starts[selected])]
