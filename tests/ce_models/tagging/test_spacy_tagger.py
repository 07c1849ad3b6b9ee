import textwrap
from itertools import pairwise

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.ml.models import MaxoutWindowEncoder, MultiHashEmbed, build_Tok2Vec_model
from thinc.api import fix_random_seed

from ce_models.spacy_model import locate_spacy_model
from ce_models.tagging import encoder, spacy_networks, spacy_tagger
from ce_models.tagging.spacy_tagger import tag_texts
from ce_models.text.characters import normalize_text

PARAGRAPHS = [
    "Marie Curie moved from Warsaw to Paris in November 1891. The University of Paris paid her 600 francs.",
    'The Royal Society of London didn\'t fund the "water-cooled" engine that Rolls-Royce built near Derby',
    "Lake Victoria",
    "About 40% of Kenyans read The Daily Nation. New York. We met at the Battle of the Somme on 1 July 1916.",
]
TEXT = "\n\n".join(PARAGRAPHS)


def get_tokens(text, tagging):
    return [text[start:end] for start, end in zip(tagging.starts, tagging.ends, strict=True)]


def get_entities(tagging):
    return list(zip(tagging.entity_starts, tagging.entity_ends, tagging.entity_labels, strict=True))


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.load(locate_spacy_model(), exclude=["parser", "attribute_ruler", "lemmatizer"])
    nlp.enable_pipe("senter")
    return nlp


def assert_matches_spacy(nlp, texts):
    for doc, tagging in zip(nlp.pipe(texts), tag_texts(texts), strict=True):
        assert tagging.starts == [token.idx for token in doc]
        assert tagging.tags == [token.tag_ for token in doc]
        assert tagging.sentence_starts == [sentence.start for sentence in doc.sents]
        assert get_entities(tagging) == [(entity.start, entity.end, entity.label_) for entity in doc.ents]


def test_tagging_matches_spacy_pipeline(nlp):
    assert_matches_spacy(nlp, [*PARAGRAPHS, *(" ".join(TEXT.split()[start : start + 9]) for start in range(55))])


def test_tagging_matches_spacy_across_blocks_batches_and_special_cases(monkeypatch, nlp):
    monkeypatch.setattr(encoder, "_BLOCK_TILES", 5)
    monkeypatch.setattr(spacy_networks, "_BATCH_TOKENS", 30)
    assert_matches_spacy(nlp, [*PARAGRAPHS, "I can't, U.S. :) ca n't (gonna) 5km. can't", "a", "a a", "Dr. No's"])


@pytest.mark.parametrize("options", [{"window_size": 1, "depth": 5}, {"window_size": 2, "depth": 2}])
def test_encoder_matches_thinc_for_a_custom_architecture(options):
    fix_random_seed(0)
    embed = MultiHashEmbed(8, ["NORM"], [50], include_static_vectors=False)
    model = build_Tok2Vec_model(embed, MaxoutWindowEncoder(width=8, maxout_pieces=2, **options))
    docs = list(spacy.blank("en").pipe(PARAGRAPHS))
    model.initialize(X=docs)
    for layer in model.walk():
        if layer.has_param("b"):  # With the initial zeros, normalizing the padding would amplify rounding errors.
            layer.set_param("b", np.random.normal(size=layer.get_param("b").shape).astype(np.float32))
    embeddings = np.concatenate(embed.predict(docs))
    token_counts = np.array([len(doc) for doc in docs])
    actual = encoder.Encoder(model).encode_passages(embeddings, np.arange(len(embeddings)), token_counts)
    np.testing.assert_allclose(actual, np.concatenate(model.predict(docs)), atol=1e-3)


def test_paragraph_boundary_ends_sentence():
    [tagging] = tag_texts([TEXT])
    sentence_offsets = {tagging.starts[token] for token in tagging.sentence_starts}
    assert sentence_offsets >= {TEXT.index(paragraph) for paragraph in PARAGRAPHS}
    assert "Marie Curie" in [
        TEXT[tagging.starts[start] : tagging.ends[end - 1]] for start, end, _ in get_entities(tagging)
    ]


def test_typography_changes_only_offsets():
    wrapped = "\n \n".join(textwrap.fill(paragraph, 30) for paragraph in PARAGRAPHS)
    typeset = "\ufeff" + wrapped.translate(str.maketrans({"\n": "\r\n", " ": "\xa0 ", "-": "‑", "'": "’"}))
    plain, retyped = tag_texts([TEXT, typeset])
    assert [normalize_text(token)[0] for token in get_tokens(typeset, retyped)] == get_tokens(TEXT, plain)
    assert (retyped.tags, retyped.sentence_starts) == (plain.tags, plain.sentence_starts)
    assert get_entities(retyped) == get_entities(plain)


def test_long_paragraphs_and_tokens_are_not_truncated():
    texts = ["The pump ran. " * 800 + "Stop", "z" * 200_000 + " valve", "(" * 200_000 + " valve", "oil " * 2000]
    prose, word, brackets, unpunctuated = map(get_tokens, texts, tag_texts(texts))
    assert prose == ["The", "pump", "ran", "."] * 800 + ["Stop"]
    assert word == ["z" * 200_000, "valve"]
    assert brackets[-1] == "valve"
    assert unpunctuated == ["oil"] * 2000


def test_spacy_vocabulary_is_bounded(monkeypatch):
    expected = tag_texts([TEXT])
    monkeypatch.setattr(spacy_tagger, "_MAX_CACHED_WORDS", 0)
    assert tag_texts([TEXT, " ".join(f"novel{number}" for number in range(200))])[:1] == expected
    strings = spacy_tagger._load_pipeline()[0].vocab.strings
    assert "Rolls" in strings
    assert "novel7" not in strings


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text(st.sampled_from("ab İé\u0301🔧.-'(\n\r\t\xa0\u200b\xad\ud800"), max_size=40), max_size=3))
def test_tokens_cover_text_in_order(texts):
    for text, tagging in zip(texts, tag_texts(texts), strict=True):
        normalized = [normalize_text(token)[0] for token in get_tokens(text, tagging)]
        assert all(token.split() == [token] for token in normalized)
        assert "".join(normalized) == "".join(normalize_text(text)[0].split())
        assert all(left[1] <= right[0] for left, right in pairwise(zip(tagging.starts, tagging.ends, strict=True)))
