import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.concepts.abbreviations import add_definition_spans, find_definitions
from ce_models.concepts.surface_keys import compute_concept_key
from ce_models.documents import Document, Spans
from ce_models.model import Model
from tests.pattern_extractor import PatternExtractor

DEFINITIONS = [
    ("Fit the air control valve (ACV) first.", "ACV", "air control valve"),
    ("Fit the ACV (air control valve) first.", "ACV", "air control valve"),
    ("Both air control valves (ACVs) stuck.", "ACVs", "air control valves"),
    ("An air control valve (ACV; see below) stuck.", "ACV", "air control valve"),
    ("An air control valve (ACV, part 7) stuck.", "ACV", "air control valve"),
    ("The “air control valve” (“ACV”) stuck.", "ACV", "air control valve"),
    ("An air control actuator (ACA) stuck.", "ACA", "air control actuator"),
    ("It has six degrees of freedom (DOF).", "DOF", "degrees of freedom"),
    ("Ask the Office for Rail and Road (ORR).", "ORR", "Office for Rail and Road"),
    ("We took an electrocardiogram (ECG).", "ECG", "electrocardiogram"),
    ("Levels of interleukin 2 (IL-2) rose.", "IL-2", "interleukin 2"),
    ("It binds messenger RNA (mRNA).", "mRNA", "messenger RNA"),
    ("A step-down transformer (SDT) hums.", "SDT", "step-down transformer"),
    ("Ask the Rail Safety Board (the “RSB”) first.", "RSB", "Rail Safety Board"),
    ('Ask the Rail Safety Board (hereinafter referred to as "RSB").', "RSB", "Rail Safety Board"),
    ("Ask the Rail Safety Board (“RSB” or the “Board”).", "RSB", "Rail Safety Board"),
    ("An air control valve (or ACV for short) stuck.", "ACV", "air control valve"),
    ("An air control valve [ACV] stuck.", "ACV", "air control valve"),
    ("An air control valve, or ACV, stuck.", "ACV", "air control valve"),
    ("An air control valve, also known as an ACV, stuck.", "ACV", "air control valve"),
    ("An electrocardiogram, abbreviated ECG, was taken.", "ECG", "electrocardiogram"),
    ("The ACV, short for air control valve, stuck.", "ACV", "air control valve"),
    ("ACV stands for air control valve in this manual.", "ACV", "air control valve"),
    ("Ask the e\u0301cole normale (E\u0301N).", "E\u0301N", "e\u0301cole normale"),
]


def list_definitions(text):
    return [(text[slice(*definition.short)], text[slice(*definition.long)]) for definition in find_definitions(text)]


def match_spans(texts, pattern):
    return Spans.from_rows(
        (document, *match.span(), 0.5) for document, text in enumerate(texts) for match in re.finditer(pattern, text)
    )


def compute_keys(texts, pattern):
    columns = Model(PatternExtractor(pattern)).annotate(list(map(Document, texts)), ["key", "is_abbreviation"])
    return list(zip(columns["key"].tolist(), columns["is_abbreviation"].tolist(), strict=True))


@pytest.mark.parametrize(("text", "short", "long"), DEFINITIONS)
def test_definition_is_found_and_added_as_spans(text, short, long):
    assert list_definitions(text) == [(short, long)]
    assert set(add_definition_spans([text], Spans.from_rows([]), nested=False).get_surfaces([text])) == {short, long}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(DEFINITIONS), st.data())
def test_line_wrapping_preserves_definitions(case, data):
    text, short, long = case
    gap = st.sampled_from([" ", "\n", "\r\n", "  ", "\n    ", "\u00a0"])
    wrapped = re.sub(" |(?<=-)", lambda _: data.draw(gap), text)
    assert [tuple(map(compute_concept_key, pair)) for pair in list_definitions(wrapped)] == [
        (compute_concept_key(short), compute_concept_key(long))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The valve was sold (1998).",
        "The valve (see above) stuck.",
        "Anna Berg (SWE) won.",
        "Iron in ink (III) fades.",
        "It needs air.\n\nControl valve (ACV)",
        "It needs air\r\n\r\ncontrol valve (ACV)",
        "It needs air. Control valves (ACV) help.",
        "The old red lever (old) broke.",
        "The TRX4-null (TRX4) line died.",
        "(ACV) stands first.",
        "Pay in cash, or USD if you prefer.",
        "Buy an ACV, or a pump.",
        "The valve failed [AB12].",
    ],
)
def test_other_parentheses_are_not_definitions(text):
    assert list_definitions(text) == []


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*"()[] \n-,;'\"é\u0301", ", or ", "air ", "valve", " (AV)", "AV ", "a", "2"])).map(
        "".join
    )
)
def test_definition_spans_are_well_formed(text):
    spans = add_definition_spans([text], Spans.from_rows([]), nested=False)
    assert (spans.start[1:] >= spans.end[:-1]).all()
    for surface in spans.get_surfaces([text]):
        assert surface == surface.strip() != ""
        assert not re.search(r"[()]|\n\s*\n", surface)


def test_short_form_gets_long_form_key_only_in_defining_document():
    texts = ["The ACV leaks. An air control valve (ACV) is cheap. Buy ACVs.", "The ACV (new) is here."]
    key = compute_concept_key("air control valve")
    assert compute_keys(texts, "ACVs?|air control valve") == [
        (key, True),
        (key, False),
        (key, True),
        (key, True),
        (compute_concept_key("ACV"), False),
    ]


def test_short_form_keeps_own_key_if_long_form_is_not_a_mention():
    assert compute_keys(["An air control valve (ACV)."], "ACV") == [(compute_concept_key("ACV"), False)]


def test_short_form_does_not_match_lower_case_word():
    text = "A cold air return duct (CARD) needs a card."
    assert compute_keys([text], "cold.*duct|CARD|card")[1:] == [
        (compute_concept_key("cold air return duct"), True),
        (compute_concept_key("card"), False),
    ]


def test_nearest_preceding_definition_applies():
    text = "A pressure valve (PV) hisses. The PV shut. PV (present value) is money. The PV fell."
    keys = compute_keys([text], "PV|pressure valve|present value")
    assert [key for key, is_short in keys if is_short] == ["pressure valve"] * 2 + ["present value"] * 2


@pytest.mark.parametrize(
    ("nested", "expected"),
    [
        (False, ["left ventricular ejection fraction", "LVEF", "rest"]),
        (True, ["left ventricular", "left ventricular ejection fraction", "ejection fraction", "LVEF", "rest"]),
    ],
)
def test_long_form_replaces_partial_spans(nested, expected):
    texts = ["", "The left ventricular ejection fraction (LVEF) at rest."]
    spans = match_spans(texts, "left ventricular|ejection fraction|LVEF|rest")
    assert add_definition_spans(texts, spans, nested=nested).get_surfaces(texts) == expected


@pytest.mark.parametrize(
    "text", ["Made in Camden (CA).", "A step-down transformer (DT).", "At 90 beats per minute (bpm)."]
)
def test_unconfident_definition_adds_no_spans(text):
    assert list_definitions(text)
    assert len(add_definition_spans([text], Spans.from_rows([]), nested=False)) == 0
