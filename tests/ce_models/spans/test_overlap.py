import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ce_models.documents import Spans
from ce_models.spans.overlap import merge_spans, overlay_spans, select_by_score, select_leftmost_longest


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 4), st.integers(0, 5)), max_size=30))
def test_select_by_score_matches_sequential_greedy_selection(spans):
    covered, expected = set(), [False] * len(spans)
    for index, (first, extent, _) in sorted(enumerate(spans), key=lambda item: -item[1][2]):
        if covered.isdisjoint(tokens := range(first, first + extent + 1)):
            covered.update(tokens)
            expected[index] = True
    first, extent, score = np.array(spans, dtype=np.int64).reshape(-1, 3).T
    assert select_by_score(first, first + extent, score.astype(np.float32)).tolist() == expected


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12), st.integers(1, 5)), max_size=20))
def test_flat_merge_matches_sequential_selection(rows):
    spans = Spans.from_rows((document, start, start + length, 1.0) for document, start, length in rows)
    expected = list(map(select_leftmost_longest, spans.group_offsets_by_document(3)))
    assert merge_spans(spans, nested=False).group_offsets_by_document(3) == expected


@pytest.mark.parametrize(("nested", "expected"), [(False, ["best", "next"]), (True, ["best", "inner", "next"])])
def test_merge_keeps_columns_of_highest_scoring_duplicate(nested, expected):
    left = Spans.from_rows([(0, 0, 9, 0.25), (1, 0, 4, 0.5)]).with_columns(type=["worst", "next"])
    right = Spans.from_rows([(0, 0, 9, 0.75), (0, 5, 9, 1.0)]).with_columns(type=["best", "inner"])
    assert merge_spans(Spans.concatenate([left, right]), nested=nested).columns["type"].tolist() == expected


@pytest.mark.parametrize(
    ("nested", "expected"),
    [
        (False, [("gear pump", None, "P1"), ("fan", "equal", "F1"), ("hub", "disjoint", None)]),
        (
            True,
            [("gear", "inner", None), ("gear pump", None, "P1"), ("fan", "equal", "F1"), ("hub", "disjoint", None)],
        ),
    ],
)
def test_overlay_preserves_columns_of_both_inputs(nested, expected):
    texts = ["gear pump", "fan hub"]
    base = Spans.from_rows([(0, 0, 4, 0.5), (1, 0, 3, 0.5), (1, 4, 7, 0.5)])
    base = base.with_columns(type=["inner", "equal", "disjoint"])
    added = Spans.from_rows([(0, 0, 9, 1.0), (1, 0, 3, 1.0)]).with_columns(code=["P1", "F1"])
    actual = overlay_spans(texts, base, added, np.array([2, 1]), nested=nested)
    assert (
        list(zip(actual.get_surfaces(texts), actual.columns["type"], actual.columns["code"], strict=True)) == expected
    )
