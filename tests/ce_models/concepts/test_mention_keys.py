"""Keys and headwords within one document. See `parse_marked_texts` for the notation."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.concepts.phrases import Phrases
from ce_models.concepts.surface_keys import compute_concept_key, compute_name_key
from ce_models.model import Model
from ce_models.vocabulary import Vocabulary
from tests.pattern_extractor import PatternExtractor, parse_marked_texts


def extract(marked_text, *, with_types=True, terms=None):
    texts, extractor = parse_marked_texts([marked_text], with_types=with_types)
    return Model(extractor).extract(texts, vocabulary=terms and Vocabulary(terms))[0]


def number_concepts(mentions):
    """Return a digit for each mention, equal for those of one concept."""
    keys = [mention.key for mention in mentions]
    return "".join(str(list(dict.fromkeys(keys)).index(key)) for key in keys)


CASES_FOR_ANY_MODEL = [
    ("They sued {Shell|organization} over {shells}.", "01"),
    ("{Turkey|location} exports {turkeys} from {Turkey|location}.", "010"),
    ("It runs on {Windows|product} near a {window}.", "01"),
    ("The {SAD|organization} score made a {sad} face.", "01"),
    ("Keep {MAP} high.\n\n{MAP}\n\nRead the {map}.", "001"),
    ("{BOILER}\n\nThe {boiler} leaks. {Boilers} rust.", "000"),
    ("{Heat Exchanger|product}\n\nClean the {heat exchanger}.", "00"),
    ("We met {Ilse Tamura|person}. {Tamura|person} left, said {Dr. Tamura|person}.", "000"),
    ("We met {Ilse Tamura|person} and {Kenji Tamura|person}. {Tamura|person} left.", "012"),
    ("We met {Kenji R. Tamura|person}. {Kenji Tamura|person} sat, and {Tamura|person} left.", "000"),
    ("We met {Kenji Tamura|person} and {Mrs Tamura|person}.", "01"),
    ("Shares of {Norvik Holdings Inc|organization} fell, and {Norvik|organization} said why.", "00"),
    ("Staff of {Texas Air Corp|organization} live in {Texas|location}.", "01"),
    ("They left {West Germany|location} for {Germany|location}.", "01"),
    ("They toured the {Americas|location} and {America|location}.", "01"),
    ("Ask the {Rail Safety Board|organization}. Last year the {RSB|organization} agreed.", "00"),
    ("{ACV}: {air control valve}", "00"),
    ("We use {DuckDB|product}, and import {duckdb}.", "00"),
]


@pytest.mark.parametrize("with_types", [True, False])
@pytest.mark.parametrize(("text", "expected"), CASES_FOR_ANY_MODEL)
def test_mentions_are_grouped_with_or_without_types(text, expected, with_types):
    assert number_concepts(extract(text, with_types=with_types)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{Britain|location|United Kingdom} is the {U.K.|location|United Kingdom}", "00"),
        ("From {Java|location|Java} to {Java|product|Java (programming language)}", "01"),
        ("A {valve|term|Valve} and two {valves}.", "00"),
        ("The {Central Bank|organization|Central bank} is a {central bank}.", "00"),
        ("Ask {Norvik Inc|organization} or {Norvik|organization|Norvik Group}.", "00"),
        ("Ask {Norvik Logistics Inc|organization} or {Norvik|organization|Norvik Group}.", "00"),
        ("Ask {Norvik Logistics Inc|organization} or {Norvik|person|Norvik (village)}.", "00"),
        ("Ask {Norvik Lumber Inc|organization} or {Norvik|organization|Norvik Group}.", "01"),
        ("Ask {Norway Ltd|organization|Norway} in {Norway|location|Norway}.", "01"),
        ("Two {APIs|term|API} and one {API|organization|Application programming interface}.", "00"),
        ("Both {IL-1β|term|Interleukin 1 beta} and {IL-1beta|term|IL1B} rose.", "00"),
        ("{Jaguar} is a car, unlike a {jaguar}.", "01"),
        ("Both {Japanese|name|Japan} cars are from {Japan|location|Japan}.", "01"),
        ("One {Democrat|name} met two {Democrats|name}.", "00"),
        ("Ask {Norvik Research|organization}, not {Norvik|organization}.", "01"),
        ("Paint the {White House|location} like a {white house}.", "01"),
        ("A {primary cell response}" + " and so on" * 40 + " or {PCR}.", "01"),
    ],
)
def test_types_and_links_decide_concepts(text, expected):
    assert number_concepts(extract(text)) == expected


def test_definition_overrides_link_of_abbreviation():
    mentions = extract("An {air control valve} ({ACV|name|Apple cider vinegar}) stuck.")
    assert [(mention.key, mention.entity) for mention in mentions] == [("air control valve", None)] * 2


@pytest.mark.parametrize(
    ("text", "key", "headword"),
    [
        ("{Kubernetes} runs it.", "Kubernetes", "Kubernetes"),
        ("It runs on {Windows|product}.", "Windows", "Windows"),
        ("Use {duckdb}, {duckdb} or {DuckDB|product}.", "duckdb", "DuckDB"),
        ("{Direct current} flows.", "direct current", "direct current"),
        ("{Human DNA} varies.", "human dna", "human DNA"),
        ("{Gaussian noise} adds up.", "gaussian noise", "Gaussian noise"),
        ("Start a {Windows server}.", "window server", "Windows server"),
        ("Two {wind farms}, more {wind farms}, one {wind farm}.", "wind farm", "wind farm"),
        ("Six {degrees of freedom}, more {degrees of freedom}, a {degree of freedom}.", *["degree of freedom"] * 2),
        ("So {Tamura|person}, {Tamura|person}, {Ilse Tamura|person}.", "Ilse Tamura", "Ilse Tamura"),
        ("In the {U.S.|location|United States} or {America|location|United States}.", "United States", "America"),
    ],
)
def test_key_and_headword(text, key, headword):
    assert {(mention.key, mention.concept) for mention in extract(text)} == {(key, headword)}


def test_terms_with_one_identifier_are_one_concept():
    terms = [("myocardial infarction", "D1"), ("heart attack", "D1"), ("stroke", "D2")]
    mentions = extract("Two heart attacks, a stroke and a myocardial infarction.", terms=terms)
    assert [mention.concept for mention in mentions] == ["myocardial infarction", "stroke", "myocardial infarction"]
    assert [Vocabulary(terms).identifier(mention.key) for mention in mentions] == ["D1", "D2", "D1"]


def test_listed_name_and_noun_keep_their_identifiers():
    terms = [("Apple", "Q312"), ("apple", "Q89")]
    mentions = extract("{Apple|organization} sells no apples, says Apple. Apples rot.", terms=terms)
    assert [Vocabulary(terms).identifier(mention.key) for mention in mentions] == ["Q312", "Q89", "Q312", "Q89"]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["CAT scan"], "Let the cat scan the room before the CAT scans.", ["CAT scans"]),
        (["MAP"], "A map shows MAP values.", ["MAP"]),
        (["map"], "A map shows MAP values.", ["map"]),
        (["PUMP", "HEAT EXCHANGER"], "A pump feeds the heat exchanger.", ["pump", "heat exchanger"]),
        (["Turkey"], "They raise turkeys in Turkey.", ["Turkey"]),
        (["Pump", "Turkey"], "A pump and a turkey.", ["pump", "turkey"]),
        (["Norway"], "The {Bank of Norway|organization} is in Norway.", ["Bank of Norway", "Norway"]),
        (["Norvik"], "Ask {Norvik Inc|organization}.", ["Norvik"]),
        (["valve"], "A {relief valve} stuck.", ["valve"]),
    ],
)
def test_vocabulary_respects_acronyms_and_names(terms, text, expected):
    assert [mention.surface for mention in extract(text, terms=[(term, None) for term in terms])] == expected


def test_conflicting_entries_are_listed():
    terms = [("gear pump", "P1"), ("Gear Pumps", "P2"), ("gear pumps", "P1"), ("Apple", "A1"), ("apple", "A2")]
    pump_message, apple_message = Vocabulary([*terms, ("fan", "F1"), ("fans", None)]).list_conflicts()
    assert "'gear pump' (P1) and 'Gear Pumps' (P2) are one term" in pump_message
    assert "'Apple' (A1) and 'apple' (A2) differ only in case" in apple_message


WORDS = "The Mr Inc. Co & of e non - ' 's U.S. MAP map Maps IL-2 ACVs α é ´ \xad \0 Tamura Ilse , ( ) data 7"
WORDS += " Pump pumps mice Vertebrae women multi goods Co nucleus Alumni"
SURFACES = st.lists(st.sampled_from([*WORDS.split(" "), "\n"]), min_size=1, max_size=5).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(SURFACES, max_size=6))
def test_vectorized_keys_equal_scalar_keys(surfaces):
    phrases = Phrases(surfaces)
    assert phrases.compute_keys(phrases.starts, phrases.ends).tolist() == list(map(compute_concept_key, surfaces))
    names = phrases.compute_name_keys(phrases.starts, phrases.ends).tolist()
    assert names == [compute_name_key(form) for form in phrases.forms]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(SURFACES, max_size=5).map("; ".join), max_size=4))
def test_keys_do_not_depend_on_other_documents(texts):
    model = Model(PatternExtractor(r"[^;\s](?:[^;]*[^;\s])?"))
    assert model.extract(texts) == [model.extract([text])[0] for text in texts]
