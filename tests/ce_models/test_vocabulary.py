import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.concepts.surface_keys import compute_concept_key
from ce_models.documents import Spans
from ce_models.text.tokenizer import BOUNDARY, tokenize
from ce_models.text.windows import WINDOW_CHARACTERS
from ce_models.vocabulary import Vocabulary


def apply_vocabulary(text, terms=(), stop_terms=(), model_pattern="(?!)", nested=False):
    spans = Spans.from_rows((0, *match.span(), 0.5) for match in re.finditer(model_pattern, text))
    vocabulary = Vocabulary([(term, None) for term in terms], stop_terms)
    return vocabulary.apply([text], spans, nested=nested).get_surfaces([text])


@pytest.mark.parametrize(
    ("term", "surface"),
    [
        ("heat exchanger", "HEAT EXCHANGERS"),
        ("heat exchangers", "heat-\r\n   exchanger"),
        ("mouse", "Mice"),
        ("email", "e-mails"),
        ("IL-2", "IL2"),
        ("IL2", "IL‑2"),
        ("dna", "DNA"),
        ("café", "cafe\u0301"),
        ("C++", "C++"),
        (".NET", ".NET"),
        ("poly(A)", "poly(A)"),
        ("US", "U.S."),
        ("McDonald's", "McDonald’s"),
        ("Hodgkin lymphoma", "Hodgkin's lymphoma"),
        ("however", "However"),
    ],
)
def test_term_matches_variants(term, surface):
    assert apply_vocabulary(f"İİ 🔧 See {surface}, then stop.", [term]) == [surface]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("pump", "A pumpkin and a heatpump."),
        ("US", "Tell us."),
        ("aid", "AIDS"),
        ("notable", "It is not able."),
        ("heat exchanger", "Add heat\n\nexchanger"),
        ("heat exchanger", "Add heat. Exchangers help."),
        ("heat exchanger", "heat " + "." * 5000 + " exchanger"),
        (" ", "A pump."),
    ],
)
def test_term_does_not_match_other_text(term, text):
    assert apply_vocabulary(text, [term]) == []


def test_longest_term_replaces_overlapping_spans_unless_nested():
    text, terms = "The hot steam turbine blade root and a pump.", ["steam turbine", "turbine blade root"]
    assert apply_vocabulary(text, terms, model_pattern="blade|pump") == ["turbine blade root", "pump"]
    assert apply_vocabulary(text, terms, model_pattern="steam turbine|blade|pump", nested=True) == [
        *terms,
        "blade",
        "pump",
    ]


@pytest.mark.parametrize("nested", [False, True])
def test_terms_score_one_and_do_not_cross_documents(nested):
    texts = ["A gear", "pump and a fan", "", "gear pump"]
    model_spans = Spans.from_rows([(1, 11, 14, 0.5), (3, 0, 9, 0.25)])
    spans = Vocabulary([("gear pump", None)], []).apply(texts, model_spans, nested=nested)
    assert (spans.document.tolist(), spans.score.tolist()) == ([1, 3], [0.5, 1.0])


@pytest.mark.parametrize("word_count", [2, 400])
def test_term_is_found_across_window_boundary(word_count):
    term = " ".join(f"link{number}" for number in range(word_count))
    text = "x " * (WINDOW_CHARACTERS // 2 - 3) + term + " x" * 9000 + " " + term
    assert apply_vocabulary(text, [term], nested=True) == [term, term]


def test_stop_terms_match_variants_and_override_terms():
    text = "Figures show a pump and a fan."
    assert apply_vocabulary(text, ["pump"], ["figure", "Pumps"], model_pattern="Figures|pump|fan") == ["fan"]


def test_abbreviation_of_stop_term_is_removed_unless_listed():
    text, model_pattern = "An air control valve (ACV) and a fan.", "air control valve|ACV|fan"
    assert apply_vocabulary(text, [], ["air control valve"], model_pattern) == ["fan"]
    assert apply_vocabulary(text, ["ACV"], ["air control valve"], model_pattern) == ["ACV", "fan"]
    assert apply_vocabulary(text, [], ["ACV"], model_pattern) == ["air control valve", "fan"]


def test_identifier_lookup_survives_pickling():
    vocabulary = Vocabulary([("pump", None), ("pumps", "P1"), ("pump", "P2"), ("fan", None)], [])
    vocabulary.apply(["pump"], Spans.from_rows([]), nested=False)
    copy = pickle.loads(pickle.dumps(vocabulary))
    assert [copy.identifier(compute_concept_key(term)) for term in ("PUMPS", "fan", "gear")] == ["P1", None, None]
    assert len(copy.apply(["two pumps"], Spans.from_rows([]), nested=False)) == 1


WORDS = "pump Pumps e mail emails IL 2 IL2 US us U.S. C + mice mouse's non linear CD4 é ACVs acv media"
PHRASES = st.lists(
    st.tuples(st.sampled_from(WORDS.split()), st.sampled_from([" ", " ", "-", "-\n", ". ", "\n\n", ""])).map("".join),
    min_size=1,
    max_size=8,
).map("".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(PHRASES, st.data())
def test_index_matches_exhaustive_search(text, data):
    tokens = tokenize([text])
    starts, ends = tokens.starts - tokens.text_starts[0], tokens.ends - tokens.text_starts[0]
    surfaces = [
        text[starts[first] : ends[last]]
        for first in range(len(tokens))
        for last in range(first, len(tokens))
        if (tokens.shapes[first : last + 1] != BOUNDARY).all()
    ]
    terms = data.draw(st.lists(st.sampled_from(surfaces + WORDS.split()), min_size=1, max_size=4))
    keys = set(map(compute_concept_key, terms))
    assert apply_vocabulary(text, terms, nested=True) == [
        surface for surface in surfaces if compute_concept_key(surface) in keys
    ]
