import numpy as np
import pytest

from ce_models.documents import Document, LabelledDocument, SpanLabel, Spans

SPANS = Spans.from_rows([(0, 0, 4, 0.5), (0, 5, 9, 0.25)]).with_columns(type=["name", "term"], rank=np.array([2, 1]))


@pytest.mark.parametrize("index", [slice(1, None), np.array([1]), np.array([False, True])])
def test_indexing_and_shifting_preserve_columns(index):
    spans = SPANS[index].shift(10)
    assert spans.group_offsets_by_document(2) == [[(15, 19)], []]
    assert {name: column.tolist() for name, column in spans.columns.items()} == {"type": ["term"], "rank": [1]}


def test_concatenate_fills_missing_column_with_nulls():
    spans = Spans.concatenate([SPANS, Spans.from_rows([(1, 0, 3, 1.0)])])
    assert spans.columns["type"].tolist() == ["name", "term", None]
    assert spans.columns["rank"].tolist() == [2, 1, None]


def test_concatenate_keeps_dtype_if_only_empty_batches_lack_column():
    assert Spans.concatenate([Spans.from_rows([]), SPANS]).columns["rank"].dtype == np.int64


def test_with_columns_rejects_wrong_length():
    with pytest.raises(ValueError, match="'type' has 1 values for 2 spans"):
        SPANS.with_columns(type=["name"])


def test_get_label_returns_empty_label_for_unlabelled_span():
    labelled = LabelledDocument("a", Document("Ohio pump"), [(0, 4), (5, 9)], {(0, 4): SpanLabel("LOC", "Ohio")})
    assert list(map(labelled.get_label, labelled.spans)) == [("LOC", "Ohio"), (None, None)]
