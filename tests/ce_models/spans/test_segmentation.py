from itertools import combinations, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ce_models.documents import Spans
from ce_models.spans.segmentation import drop_overlapping_spans, select_best_segmentation

spans_strategy = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 4), st.integers(1, 6)), max_size=8)


def select_spans(spans):
    first, extent, weights = np.array(spans, dtype=np.int64).reshape(-1, 3).T
    return select_best_segmentation(first, first + extent, weights.astype(np.float64)).tolist()


def sum_weights(spans):
    return sum(weight for _, _, weight in spans)


def is_disjoint(spans):
    return all(left[0] + left[1] < right[0] for left, right in pairwise(sorted(spans)))


@given(spans_strategy)
def test_selection_has_the_greatest_weight_of_all_disjoint_subsets(spans):
    selected = [span for span, is_selected in zip(spans, select_spans(spans), strict=True) if is_selected]
    subsets = (subset for size in range(len(spans) + 1) for subset in combinations(spans, size))
    assert is_disjoint(selected)
    assert sum_weights(selected) == max(map(sum_weights, filter(is_disjoint, subsets)))


@given(spans_strategy, spans_strategy)
def test_selection_and_its_ties_do_not_depend_on_other_clusters(spans, other_spans):
    shifted = [(first + 17, extent, weight) for first, extent, weight in spans]
    assert select_spans(other_spans + shifted)[len(other_spans) :] == select_spans(spans)


def test_spans_that_start_inside_an_earlier_one_of_their_document_are_dropped():
    spans = Spans.from_rows([(0, 0, 20, 1), (0, 5, 9, 1), (0, 10, 20, 1), (0, 20, 25, 1), (1, 0, 4, 1)])
    assert drop_overlapping_spans(spans).group_offsets_by_document(2) == [[(0, 20), (20, 25)], [(0, 4)]]
