import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ce_models
from ce_models.documents import Spans
from ce_models.linking.names import analyze_names
from tests.format_v1 import FIXTURE_DIRECTORY

NEWS = (
    "The United States raised tariffs on steel, and importers in the U.S. asked the IMF for a report. "
    'Bill Clinton\'s "long-term" plan went to Congress, where Clinton spoke about trade with Japan.'
)


@pytest.fixture(scope="module")
def model():
    return ce_models.load()


def link_surface(model, text, surface):
    start = text.index(surface)
    spans = Spans.from_rows([(0, start, start + len(surface), 1)])
    return model.linker.link_spans([text], spans, [surface]).entities[0]


def extract_links(model, text):
    return [(mention.entity, mention.entity_score) for mention in model.extract([text])[0]]


@pytest.mark.parametrize(
    ("text", "surface", "expected"),
    [
        ("The probe reached Mercury after passing Venus on its orbit around the Sun.", "Mercury", "Mercury (planet)"),
        ("Ores of lead, cadmium and mercury release toxic metal vapour.", "mercury", "Mercury (element)"),
        ("Russian troops left Georgia after talks in Tbilisi with Armenia.", "Georgia", "Georgia (country)"),
        ("Counties of Alabama, Georgia and Tennessee elected a new governor.", "Georgia", "Georgia (U.S. state)"),
        ("The new laptop from Apple runs the same software as the iPhone.", "Apple", "Apple Inc."),
        ("The orchard grows pears, plums and apples for cider.", "apples", "Apple"),
        ("Shares fell, and analysts expect lower earnings next quarter.", "analysts", None),
        ("The buyer was Harlow Tools Inc, a maker of drills.", "Inc", None),
    ],
)
def test_context_and_case_select_entity(model, text, surface, expected):
    assert link_surface(model, text, surface) == expected


def test_aliases_share_entity(model):
    entities = {mention.surface: mention.entity for mention in model.extract([NEWS])[0]}
    assert entities["U.S."] == entities["United States"] == "United States"
    assert entities["Clinton"] == entities["Bill Clinton"] == "Bill Clinton"
    assert entities["IMF"] == "International Monetary Fund"


def test_mentions_of_other_extractors_are_linked():
    dictionary_model = ce_models.load("dictionary", workspace=FIXTURE_DIRECTORY / "workspace")
    assert ("Boiler", pytest.approx(1, abs=0.3)) in extract_links(dictionary_model, "A steam engine has a boiler.")


def test_wrapping_and_typography_do_not_change_links(model):
    retyped = textwrap.fill(NEWS, 20).replace("\n", "\r\n ").translate(str.maketrans("'\"", "’”"))
    assert extract_links(model, retyped) == extract_links(model, NEWS)


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from([*NEWS.split(), "\n", "\n\n", "É", "🔧", "\ud83d"]), min_size=1), max_size=4))
def test_links_of_any_spans_do_not_depend_on_batch(model, word_lists):
    def link_words(texts):
        rows = [(index, *match.span(), 1) for index, text in enumerate(texts) for match in re.finditer("[^ ]+", text)]
        spans = Spans.from_rows(rows)
        return list(zip(*model.linker.link_spans(texts, spans, spans.get_surfaces(texts)), strict=True))

    texts = [" ".join(words) for words in word_lists]
    links = link_words(texts)
    assert links == [link for text in texts for link in link_words([text])]
    assert all(score is None if entity is None else model.linker.threshold <= score <= 1 for entity, score in links)


def test_name_keys_ignore_case_accents_and_punctuation():
    assert len(set(analyze_names(["São Paulo F.C.", "SAO PAULO FC", "sao-paulo fc"]).keys)) == 1
    assert len(set(analyze_names(["C", "C++", "C#"]).keys)) == 3
    assert analyze_names(["United States"]).keys.tolist() == [
        3784050772431891988
    ]  # The stored tables depend on this value.
