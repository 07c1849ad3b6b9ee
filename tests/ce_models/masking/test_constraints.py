import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ce_models
from ce_models.documents import AnnotationLevel, Document, Tagging
from ce_models.masking.masked_tagging import adapt_tagging
from ce_models.masking.masked_text import mask_text
from ce_models.model import Model
from ce_models.tagging.sentencizer import segment_text
from ce_models.text.sentences import split_sentences
from ce_models.vocabulary import Vocabulary
from tests.pattern_extractor import PatternExtractor


@pytest.fixture(scope="module")
def model():
    return ce_models.load(device="cpu")


def extract_surfaces(model, text, **options):
    return [mention.surface for mention in model.extract([text], **options)[0]]


def match_terms(text, *terms):
    vocabulary = Vocabulary([(term, None) for term in terms])
    return extract_surfaces(Model(PatternExtractor("(?!)")), text, vocabulary=vocabulary)


def test_any_extractor_returns_whole_words_and_no_masked_text():
    text = "Mix 2,4-dinitroaniline, Mg2+ via https://example.org/mix_rate now"
    expected = ["Mix", "2,4-dinitroaniline", "Mg2+", "via", "now"]
    assert extract_surfaces(Model(PatternExtractor(r"\w+")), text) == expected
    assert extract_surfaces(Model(PatternExtractor(r"via.*now")), text) == []


@pytest.mark.parametrize(
    ("text", "included", "excluded"),
    [
        ("The gear box is at https://example.org/files/notes.html now.", ["gear box"], ["https", "org", "html"]),
        ("Call fan_set_speed before the control loop starts.", ["control loop"], ["fan", "speed"]),
        ("Patients with heart failure3,4 often take aspirin⁵ daily.", ["heart failure", "aspirin"], []),
        ("The salt dissolves in N,N-dimethylacetamide and binds Mg2+ there.", ["N,N-dimethylacetamide", "Mg2+"], []),
        ("gear box\ndrive belt\nair filter", ["drive belt"], ["drive belt\nair filter"]),
        ("The heat\nexchanger failed after ten years in the cooling tower.", ["heat\nexchanger"], []),
    ],
)
def test_bundled_model_reads_masked_text(model, text, included, excluded):
    surfaces = set(extract_surfaces(model, text, nested=True))
    assert surfaces >= set(included) and surfaces.isdisjoint(excluded)


def test_hyphenated_word_has_key_and_display_form_of_joined_word(model):
    [[mention], [expected]] = model.extract(["The steam tur-\nbine failed.", "The steam turbine failed."])
    assert (mention.surface, mention.concept, mention.key) == ("steam tur-\nbine", "steam turbine", expected.key)


def test_abbreviation_of_chemical_name_has_its_concept(model):
    [mentions] = model.extract(["It dissolves in N,N-dimethylformamide (DMF)."])
    assert [mention.concept for mention in mentions[-2:]] == ["N,N-dimethylformamide"] * 2


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("read_csv", "Use read_csv, pd.read_csv(x) or read_csv_auto.", ["read_csv"] * 2),
        ("example.org", "See example.org or https://example.org/a.", ["example.org"] * 2),
        ("--dry-run", "Pass --dry-run first.", ["--dry-run"]),
        ("printf", "Call printf() here.", ["printf"]),
        ("pump", "The pump at pump.example.org runs pump_start.", ["pump"]),
        ("gear box", "gear\tbox and gear box¹²", ["gear box"]),
        ("gearwheel", "Two gear-\nwheels broke.", ["gear-\nwheels"]),
        ("data base", "A data-\nbase broke.", ["data-\nbase"]),
        ("bine", "A tur-\nbine broke.", []),
        ("AT&T", "Call AT&amp;T.", ["AT&amp;T"]),
    ],
)
def test_vocabulary_matches_repaired_text_and_whole_identifiers(term, text, expected):
    assert match_terms(text, term) == expected


def test_tagging_is_adapted_to_masked_text():
    text = "Ann sent {{ x }} a tur-\nbine\tOslo"
    starts, ends = zip(*(match.span() for match in re.finditer(r"\w+|\S", text)), strict=True)
    tagging = Tagging(starts, ends, ["NN"] * len(starts), [0], [0, 4, 11], [1, 5, 12], ["PERSON", "ORG", "GPE"])
    masked = mask_text(text)
    adapted = adapt_tagging(tagging, masked)
    sentences = split_sentences(masked.prose, adapted)
    assert [sentence.words for sentence in sentences] == [["Ann", "sent", "it", "a", "turbine"], ["Oslo"]]
    assert adapted.tags[2] == "PRP"
    assert (adapted.entity_starts, adapted.entity_ends, adapted.entity_labels) == ([0, 5], [1, 6], ["PERSON", "GPE"])


TEXTS = st.lists(
    st.sampled_from(
        [*" \n\t.-", " ", "gear pump", "tur-\nbine", "a_b", "<br>", "&amp;", "&nbsp;", "Mg2+", "[1]", "$x$", "f(x)"]
    ),
    max_size=12,
).map("".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS)
def test_adapted_tagging_has_ordered_visible_tokens(text):
    masked = mask_text(text)
    tagging = adapt_tagging(segment_text(text), masked)
    assert all(end <= start for end, start in zip(tagging.ends, tagging.starts[1:], strict=False))
    sentences = split_sentences(masked.prose, tagging)
    assert all(sentence.words and all(map(str.strip, sentence.words)) for sentence in sentences)
    assert sum(len(sentence.words) for sentence in sentences) == len(tagging.starts)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(TEXTS, max_size=4))
def test_mentions_have_original_offsets_and_do_not_depend_on_batch(model, texts):
    for text, mentions in zip(texts, model.extract(texts), strict=True):
        assert mentions == model.extract([text])[0]
        assert all(text[mention.start_char : mention.end_char] == mention.surface for mention in mentions)
        assert all(left.end_char <= right.start_char for left, right in pairwise(mentions))


def test_stored_tagging_gives_same_spans_as_new_tagging():
    model = Model(PatternExtractor(r"\w+", AnnotationLevel.TOKENS))
    text = "A gear pump at example.org/a_b"
    spans = model.find_spans([Document(text), Document(text, segment_text(text))])
    assert spans.get_surfaces([text] * 2) == ["A", "gear", "pump", "at"] * 2
