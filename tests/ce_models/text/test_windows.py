import re

from ce_models.documents import Spans
from ce_models.text.windows import WINDOW_CHARACTERS, find_spans_by_window


def find_numbers(texts):
    spans = Spans.from_rows(
        (index, *match.span(), 1.0) for index, text in enumerate(texts) for match in re.finditer(r"<\d+>", text)
    )
    return spans.with_columns(surface=spans.get_surfaces(texts))


def test_windowed_search_matches_whole_text_search_with_columns():
    texts = ["<1>", "", "".join(f"<{number}>" for number in range(WINDOW_CHARACTERS // 2)), "<2>"]
    actual, expected = find_spans_by_window(texts, find_numbers, WINDOW_CHARACTERS), find_numbers(texts)
    assert actual.group_offsets_by_document(4) == expected.group_offsets_by_document(4)
    assert actual.columns["surface"].tolist() == expected.columns["surface"].tolist()
