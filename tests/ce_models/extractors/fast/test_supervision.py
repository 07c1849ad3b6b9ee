"""The labels and the augmentation that define what a `fast` model learns from a wiki."""

import numpy as np
import pytest

from ce_models.extractors.fast.candidates import find_candidates
from ce_models.extractors.fast.examples import Label, concatenate_examples, create_wiki_examples
from ce_models.extractors.fast.features import BOUNDARY_FORM, FORM_AXES, UNKNOWN_WORD, compute_features
from ce_models.extractors.fast.lexicon import LEXICON_FILE, Lexicon
from ce_models.extractors.fast.link_statistics import (
    LinkStatistics,
    count_anchors,
    count_pairs,
    count_words,
    sum_tables,
)
from ce_models.extractors.fast.noise import add_noise
from ce_models.extractors.fast.noun_phrases import PhraseRole, iter_phrase_roles
from ce_models.extractors.fast.pages import TokenizedPage
from ce_models.extractors.fast.type_labels import count_type_votes
from ce_models.loading.metadata import BUNDLED_DIRECTORY
from ce_models.text.tokenizer import ADJACENT, LOWER_CASE, UPPER_CASE, tokenize
from tests.ce_models.training_data import create_page, create_tagging

PARAGRAPH_COUNT = 5000


def find_roles(text, tags):
    """Return the role of each span, by its surface."""
    tokens = tokenize([text])
    first, last, roles = zip(*iter_phrase_roles(tokens, create_tagging(text, tags.split())), strict=True)
    surfaces = tokens.to_spans(np.array(first), np.array(last), np.ones(len(first))).get_surfaces([text])
    return dict(zip(surfaces, roles, strict=True))


def test_roles_within_noun_phrase():
    assert find_roles("a large steam turbine blade broke", "DT JJ NN NN NN VBD") == {
        "large steam turbine blade": PhraseRole.FULL_PHRASE,
        "steam turbine blade": PhraseRole.SUFFIX,
        "turbine blade": PhraseRole.SUFFIX,
        "blade": PhraseRole.HEAD_NOUN,
        "large steam turbine": PhraseRole.PREFIX,
        "large steam": PhraseRole.PREFIX,
        "steam turbine": PhraseRole.INFIX,
        "steam": PhraseRole.NOUN,
        "turbine": PhraseRole.NOUN,
        "large": PhraseRole.ADJECTIVE,
    }


@pytest.mark.parametrize(
    ("text", "tags", "surface", "expected"),
    [
        ("in New York", "IN NNP NNP", "York", PhraseRole.NAME_FRAGMENT),
        ("in new york", "IN NNP NNP", "york", PhraseRole.HEAD_NOUN),
        ("a reinforced beam", "DT VBN NN", "reinforced beam", PhraseRole.FULL_PHRASE),
        ("use distributed systems", "VB VBN NNS", "distributed systems", PhraseRole.WITH_PARTICIPLE),
        ("type 2 diabetes", "NN CD NN", "type 2 diabetes", PhraseRole.WITH_NUMBER),
        ("a lower bound", "DT JJR NN", "lower bound", PhraseRole.WITH_COMPARATIVE),
        ("equation of motion", "NN IN NN", "equation of motion", PhraseRole.WITH_OF),
        ("equation for motion", "NN IN NN", "equation for motion", None),
        ("wet and dry etching", "JJ CC JJ NN", "wet and dry etching", PhraseRole.COORDINATED),
        ("stochastic parsing works", "JJ VBG VBZ", "stochastic parsing", PhraseRole.GERUND),
        ("other pumps", "JJ NNS", "pumps", PhraseRole.FULL_PHRASE),
        ("a step-down transformer", "DT VB NN", "step-down transformer", PhraseRole.FULL_PHRASE),
        ("a step-down transformer", "DT VB NN", "down transformer", None),
    ],
)
def test_role_depends_on_tags_and_context(text, tags, surface, expected):
    assert find_roles(text, tags).get(surface) == expected


@pytest.mark.parametrize(("is_counted", "expected"), [(True, [False, True]), (False, [True, True])])
def test_training_page_is_excluded_from_its_link_statistics(is_counted, expected):
    pages = [create_page(["gear pump", "boiler"]), create_page(["boiler"])]
    tokenized = [TokenizedPage.from_text(page.text, page.links) for page in pages]
    statistics = LinkStatistics(
        sum_tables(list(map(count_words, tokenized))).key_table,
        sum_tables(list(map(count_anchors, tokenized, (page.targets for page in pages)))),
        sum_tables(list(map(count_pairs, tokenized))),
        sum_tables(list(map(count_type_votes, pages, tokenized))),
    )
    batch = concatenate_examples(create_wiki_examples(pages[0], statistics, is_counted=is_counted))
    link_indices = np.flatnonzero(batch.labels & Label.LINK)
    assert (batch.features.anchor_buckets[link_indices] > 0).tolist() == expected


@pytest.fixture(scope="module")
def features():
    """Paragraphs of four tokens, including the boundary that precedes each."""
    tokens = tokenize(["Paris, France"] * PARAGRAPH_COUNT)
    return compute_features(tokens, find_candidates(tokens), Lexicon.load(BUNDLED_DIRECTORY / LEXICON_FILE))


def group_by_paragraph(values):
    """Return the values of "Paris", "," and "France" as three rows, with a column for each paragraph."""
    return values[:-1].reshape(PARAGRAPH_COUNT, 4).T[1:]


def test_noise_preserves_spans_boundaries_and_its_input(features):
    original = [array.copy() for array in features]
    noisy = add_noise(features, 0.5, np.random.default_rng(0))
    np.testing.assert_equal(list(features), original)
    np.testing.assert_equal((noisy.first, noisy.last), (features.first, features.last))
    np.testing.assert_equal(noisy.forms == BOUNDARY_FORM, features.forms == BOUNDARY_FORM)
    np.testing.assert_equal(list(noisy), list(add_noise(features, 0.5, np.random.default_rng(0))))


@pytest.mark.parametrize("word_dropout", [0, 0.35, 1])
def test_word_dropout_replaces_only_word_ids(features, word_dropout):
    noisy = add_noise(features, word_dropout, np.random.default_rng(0))
    paris, comma, _ = group_by_paragraph(noisy.lexical_ids[:, 0])
    assert (paris == UNKNOWN_WORD).mean() == pytest.approx(word_dropout, abs=0.02)
    assert UNKNOWN_WORD not in comma
    np.testing.assert_equal(noisy.lexical_ids[:, 1:], features.lexical_ids[features.word_indices, 1:])


def test_noise_applies_to_entire_paragraphs_at_expected_rates(features):
    noisy = add_noise(features, 0, np.random.default_rng(0))
    shapes, _, gaps_before, gaps_after = map(group_by_paragraph, np.unravel_index(noisy.forms, FORM_AXES))
    lacks_buckets = group_by_paragraph(~noisy.token_buckets.any(axis=1))
    for first_mask, second_mask, expected_rate in [
        (shapes[0] == UPPER_CASE, shapes[2] == UPPER_CASE, 0.02),
        (shapes[0] == LOWER_CASE, shapes[2] == LOWER_CASE, 0.005),
        (gaps_after[0] != ADJACENT, gaps_before[1] != ADJACENT, 0.15),
        (lacks_buckets[0], lacks_buckets[2], 0.05),
    ]:
        np.testing.assert_equal(first_mask, second_mask)
        assert first_mask.mean() == pytest.approx(expected_rate, rel=0.4)
    assert not noisy.anchor_buckets[lacks_buckets[0][noisy.first // 4]].any()
