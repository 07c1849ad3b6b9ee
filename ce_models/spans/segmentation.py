"""Reduce overlapping spans to a segmentation."""

import numpy as np

from ce_models.arrays import mark_ranges, shift_right
from ce_models.documents import FloatArray, IntArray, Mask, Spans


def drop_overlapping_spans(spans: Spans) -> Spans:
    """Drop each of the sorted `spans` that starts inside an earlier one."""
    shifted = spans.shift(spans.document * int(spans.end.max(initial=0)))
    overlaps = shifted.start[1:] < np.maximum.accumulate(shifted.end[:-1])
    return spans[np.concatenate([[True], ~overlaps])] if overlaps.any() else spans


def select_best_segmentation(first: IntArray, last: IntArray, weights: FloatArray) -> Mask:
    """Test whether each span is in the disjoint subset with the greatest total of the positive `weights`.

    `first` and `last` are inclusive token indices. Overlapping spans form clusters. One dynamic program advances
    through all clusters together, a token per step, so the result for a cluster does not depend on the others.
    """
    is_selected = np.zeros(len(first), dtype=np.bool_)
    if not len(first):
        return is_selected
    token_count = int(last.max()) + 2
    continues = mark_ranges(first, last, token_count)
    cluster_starts = np.maximum.accumulate(np.where(shift_right(continues), 0, np.arange(token_count)))

    # Every token of a cluster also gets a span of weight 0, which leaves it out.
    tokens = np.flatnonzero(mark_ranges(first, last + 1, token_count))
    all_first, all_last = np.concatenate([first, tokens]), np.concatenate([last, tokens])
    steps = all_last - cluster_starts[all_last]
    order = np.argsort(steps.astype(np.min_scalar_type(steps.max())), kind="stable")
    ends, all_weights = all_last[order], np.concatenate([weights, np.zeros(len(tokens), weights.dtype)])[order]
    # The last token is in no cluster, so index -1 stands for the start of a cluster, with the total 0.
    predecessors = np.where(all_first > cluster_starts[all_first], all_first - 1, -1)[order]

    best_totals, totals = np.zeros(token_count, weights.dtype), np.empty_like(all_weights)
    start = 0
    for end in np.cumsum(np.bincount(steps)).tolist():
        totals[start:end] = best_totals[predecessors[start:end]] + all_weights[start:end]
        np.maximum.at(best_totals, ends[start:end], totals[start:end])
        start = end

    best_rows = np.full(token_count, len(order))
    rows = np.flatnonzero(totals == best_totals[ends])
    np.minimum.at(best_rows, ends[rows], rows)
    current = tokens[~continues[tokens]]
    while len(current):
        rows = best_rows[current]
        is_selected[order[rows][order[rows] < len(first)]] = True
        current = predecessors[rows][predecessors[rows] >= 0]
    return is_selected
