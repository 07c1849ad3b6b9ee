from dataclasses import dataclass

import numpy as np
import pytest

from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.spans.filters import FilteredExtractor, is_well_formed
from ce_models.text.tokenizer import tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, True) for text in ("US", "WHO", "spare part", "The Who", "bearing (BB) housing", "C++")],
        *[
            (text, False)
            for text in ("us", "The", "of the", "...", "bearing (BB", "a) pump (b", "[pump)", "gear\n\npump")
        ],
        ("q" * 200, False),
    ],
)
def test_is_well_formed_requires_content_and_balanced_brackets(text, expected):
    tokens = tokenize([text])
    assert is_well_formed(tokens, np.array([1]), np.array([len(tokens) - 2])).tolist() == [expected]


@dataclass
class ConstantExtractor:
    spans: Spans
    required_level = AnnotationLevel.TEXT

    def find_spans(self, documents, *, nested=False):
        return self.spans


def test_filter_expands_to_tokens_and_preserves_columns():
    text = "the gear pump"
    spans = Spans.from_rows([(0, 0, 3, 0.5), (0, 4, 8, 0.5), (0, 5, 7, 0.5), (0, 10, 13, 0.5)])
    extractor = FilteredExtractor(ConstantExtractor(spans.with_columns(type=list("abcd"))))
    actual = extractor.find_spans([Document(text)], nested=True)
    assert actual.get_surfaces([text]) == ["gear", "pump"]
    assert actual.columns["type"].tolist() == ["b", "d"]
