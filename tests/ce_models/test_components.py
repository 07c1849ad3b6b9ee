import re
from unittest.mock import Mock

import pytest

from ce_models import components
from ce_models.components import COMPONENTS, Component
from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.model import Mention, Model
from ce_models.vocabulary import Vocabulary


class TypedExtractor:
    """Marks a few words, and sets the column "type"."""

    required_level = AnnotationLevel.TEXT

    def find_spans(self, documents, *, nested=False):
        spans = Spans.from_rows(
            (index, *match.span(), 0.12345)
            for index, document in enumerate(documents)
            for match in re.finditer(r"(?i)pumps?|air\scontrol valve|ACV", document.text)
        )
        return spans.with_columns(type=["term"] * len(spans))


def annotate_texts(texts, column_name, **options):
    columns = Model(TypedExtractor()).annotate(list(map(Document, texts)), [column_name], **options)
    return columns[column_name].tolist()


def test_component_inputs_are_outputs_of_earlier_components():
    available_names = set()
    for component in COMPONENTS:
        assert available_names.issuperset(component.inputs)
        available_names.update(component.outputs)


def test_new_component_runs_only_if_its_column_is_requested(monkeypatch):
    add_key_lengths = Mock(wraps=lambda _, spans: spans.with_columns(key_length=list(map(len, spans.columns["key"]))))
    monkeypatch.setattr(components, "COMPONENTS", (*COMPONENTS, Component(add_key_lengths, ("key",), ("key_length",))))
    annotate_texts(["Two pumps."], "concept")
    add_key_lengths.assert_not_called()
    assert annotate_texts(["Two pumps."], "key_length") == [4]


def test_extractor_column_survives_vocabulary():
    vocabulary = Vocabulary([("pump", None), ("fan", None)], ["ACV"])
    assert annotate_texts(["ACV, fan, pump"], "type", vocabulary=vocabulary) == ["term", "term"]


def test_column_without_component_is_null():
    assert annotate_texts(["pump"], "entity") == [None]


def test_first_mention_is_marked_per_concept_and_document():
    assert annotate_texts(["pump ACV pumps", "", "Pump"], "is_first_in_document") == [True, True, False, True]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["pumps pump pumps", "Pump"], ["pump"] * 4),
        (["pumps Pump pump"], ["pump"] * 3),
        (["An air\ncontrol valve (ACV). The ACV."], ["air control valve"] * 3),
    ],
)
def test_headword_is_singular_unabbreviated_and_lower_case(texts, expected):
    assert annotate_texts(texts, "concept") == expected


@pytest.mark.parametrize(
    ("terms", "expected"),
    [([("ACV", "A1")], [None, "A1"]), ([("ACV", "A1"), ("air control valve", "V1")], ["V1", "V1"])],
)
def test_abbreviation_prefers_identifier_of_long_form(terms, expected):
    assert annotate_texts(["An air control valve (ACV)."], "identifier", vocabulary=Vocabulary(terms)) == expected


def test_extract_returns_tuples_with_documented_fields():
    assert Mention._fields[:7] == ("start_char", "end_char", "surface", "concept", "score", "key", "type")
    assert Model(TypedExtractor()).extract(["", "Two Pumps."]) == [
        [],
        [(4, 9, "Pumps", "pumps", 0.123, "pump", "term", None, None)],
    ]
