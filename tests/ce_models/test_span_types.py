from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.extractors.ensemble import Ensemble
from ce_models.model import Model
from ce_models.span_types import fill_types, normalize_type
from ce_models.spans.overlap import merge_spans
from ce_models.vocabulary import Vocabulary


@dataclass
class PhraseExtractor:
    """Finds the keys of `types`, with their values as types unless all are None."""

    types: dict
    score: float = 0.5
    required_level = AnnotationLevel.TEXT

    def find_spans(self, documents, *, nested=False):
        texts = [document.text for document in documents]
        spans = Spans.from_rows(
            (index, text.index(phrase), text.index(phrase) + len(phrase), self.score)
            for index, text in enumerate(texts)
            for phrase in self.types
            if phrase in text
        )
        types = [self.types[surface] for surface in spans.get_surfaces(texts)]
        return spans.with_columns(type=types) if any(self.types.values()) else spans


def extract_types(extractor, text, **options):
    return {mention.surface: mention.type for mention in Model(extractor).extract([text], **options)[0]}


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [("PER", "person"), ("Organisation", "organization"), ("creative-work", "work"), ("Cell line", "cell_line")],
)
def test_common_spellings_are_normalized(spelling, expected):
    assert normalize_type(spelling) == expected


position = st.tuples(st.integers(0, 2), st.integers(0, 8), st.integers(1, 4))


@given(st.sets(position, max_size=8), st.sets(position, max_size=8), st.booleans())
def test_fill_types_matches_reference_implementation(positions, source_positions, nested):
    def build_spans(positions):
        rows = [(document, start, start + length, 0.5) for document, start, length in positions]
        return merge_spans(Spans.from_rows(rows), nested=nested)

    def list_rows(spans):
        return list(zip(spans.document, spans.start, spans.end, strict=True))

    def is_match(span, other):
        return span == other if nested else span[0] == other[0] and span[1] < other[2] and other[1] < span[2]

    spans, source = build_spans(positions), build_spans(source_positions)
    expected = [
        ["term", *(str(row) for row, other in enumerate(list_rows(source)) if is_match(span, other))][-1]
        for span in list_rows(spans)
    ]
    source = source.with_columns(type=list(map(str, range(len(source)))))
    assert fill_types(spans, source, nested=nested).columns["type"].tolist() == expected


@pytest.mark.parametrize(
    ("nested", "expected"),
    [
        (False, {"Acme": "organization", "Lake Tarn": "location", "valve": "term"}),
        (True, {"Acme": "organization", "Lake Tarn": "term", "Tarn": "location", "valve": "term"}),
    ],
)
def test_vocabulary_term_has_type_of_equal_or_displaced_span(nested, expected):
    extractor = PhraseExtractor({"Acme": "organization", "Tarn": "location"})
    vocabulary = Vocabulary([("Acme", None), ("Lake Tarn", None), ("valve", None)])
    assert extract_types(extractor, "Acme sent Lake Tarn a valve.", vocabulary=vocabulary, nested=nested) == expected


@pytest.mark.parametrize(("model_type", "expected"), [("person", "term"), (None, None)])
def test_vocabulary_term_has_a_type_only_if_the_model_has_types(model_type, expected):
    extractor, vocabulary = PhraseExtractor({"Ada": model_type}), Vocabulary([("valve", None)])
    assert extract_types(extractor, "A valve.", vocabulary=vocabulary) == {"valve": expected}


def test_ensemble_keeps_types_when_an_untyped_member_scores_higher():
    typed = PhraseExtractor({"Ada": "person", "Tarn": "location"})
    untyped = PhraseExtractor(dict.fromkeys(["Ada", "Lake Tarn", "valve"]), score=0.9)
    text = "Ada sent Lake Tarn a valve."
    expected = {"Ada": "person", "Lake Tarn": "location", "valve": "term"}
    assert extract_types(Ensemble([untyped, typed]), text) == expected
    assert "type" not in Ensemble([untyped, untyped]).find_spans([Document(text)]).columns
