"""Keyphrases of single texts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ce_models
from ce_models.documents import Spans
from ce_models.keyphrases.salience import MAX_CANDIDATES, compute_salience
from ce_models.keyphrases.words import split_phrases

ARTICLE = """Heat Pumps Replace Gas Boilers

A heat pump moves thermal energy into a building. Most heat pumps use a refrigerant and a compressor, and a heat pump
needs less energy than a gas boiler. The installer brought a ladder and a van."""


@pytest.fixture(scope="module")
def model():
    return ce_models.load()


def rank_phrases(*phrases):
    """Return the candidates among `phrases`, which are mentions in this order, best first."""
    spans = Spans.from_rows((0, 100 * index, 100 * index + 50, 0.9) for index in range(len(phrases)))
    surfaces = list(phrases)
    key_ids = np.array([surfaces.index(surface) for surface in surfaces])
    spans = spans.with_columns(key_id=key_ids, repaired_surface=surfaces, is_abbreviation=np.zeros(len(spans), bool))
    shares = compute_salience(spans)
    return list(dict.fromkeys(phrases[row] for row in np.argsort(-shares, kind="stable") if shares[row]))


def test_subject_ranks_first_in_its_body_spelling(model):
    (keyphrases,) = model.extract_keyphrases([ARTICLE], top=4)
    assert (keyphrases[0].keyphrase, keyphrases[0].score) == ("heat pump", pytest.approx(1, abs=0.002))
    assert len(keyphrases) == 4
    assert not {"ladder", "van"} & {phrase.keyphrase for phrase in keyphrases}


def test_keyphrases_do_not_depend_on_the_batch(model):
    texts = ["", ARTICLE, "It is.", "A gas boiler and a heat pump."]
    assert model.extract_keyphrases(texts) == [model.extract_keyphrases([text])[0] for text in texts]


def test_single_letter_words_do_not_collide_across_documents():
    def compute_shares(document_count):
        surfaces = ["U.S. Army", "heat pump"] * document_count
        spans = Spans.from_rows((row // 2, 100 * row, 100 * row + 50, 0.9) for row in range(len(surfaces)))
        columns = {"key_id": np.arange(len(spans)) % 2, "is_abbreviation": np.zeros(len(spans), bool)}
        return compute_salience(spans.with_columns(repaired_surface=surfaces, **columns)).tolist()

    # The document indices include the code points of "s" and "u".
    assert compute_shares(128) == compute_shares(1) * 128


def test_invalid_arguments_raise(model):
    with pytest.raises(TypeError, match=r"use extract_keyphrases\(\[text\]\)"):
        model.extract_keyphrases("A pump.")
    with pytest.raises(ValueError, match="top must be at least 1"):
        model.extract_keyphrases(["A pump."], top=0)


def test_near_duplicates_of_a_better_phrase_are_removed():
    variants = ["batteries", "storing battery", "Battery-Stores", "large battery store"]
    assert rank_phrases(*["battery store"] * 9, *variants, "battery store fire") == [
        "battery store",
        "battery store fire",
    ]


def test_much_more_frequent_word_is_kept_beside_its_phrase():
    filler = [f"part{index}" for index in range(60)]
    ranking = rank_phrases(*["ingress controller"] * 4, *filler, *["ingress"] * 18, *["controller"] * 5)
    assert ranking[:2] == ["ingress controller", "ingress"]
    assert "controller" not in ranking


def test_times_and_sources_rank_below_other_phrases():
    assert rank_phrases("industry sources", "Friday evening", "pipeline leaks")[0] == "pipeline leaks"


def test_candidate_count_is_limited():
    assert len(rank_phrases(*(f"part{index}" for index in range(200)))) == MAX_CANDIDATES


@settings(max_examples=50)
@given(st.lists(st.text("aBs -\n\0é+", min_size=1, max_size=9), min_size=1, max_size=6))
def test_any_surfaces_give_a_keyphrase_and_their_word_counts(phrases):
    assert rank_phrases(*phrases)
    expected = [len(phrase.replace("-", " ").replace("\0", " ").split()) for phrase in phrases]
    assert np.diff(split_phrases(phrases).bounds).tolist() == expected


def test_extract_command_prints_ranked_keyphrases(cli):
    rows = cli.get_rows("extract", ARTICLE, "--keyphrases", "--top", 2)
    assert [row["rank"] for row in rows] == [1, 2]
    assert rows[0]["keyphrase"] == "heat pump"
    assert "--top requires --keyphrases" in cli.get_error("extract", ARTICLE, "--top", 2)
