import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ce_models.text.tokenizer import BOUNDARY, tokenize

TEXTS = st.text(st.sampled_from("aB3 -.,'()\n\r\t\u00a0\u0301\u00ad\u2011İ🔧s"), max_size=40)


def split_words(texts):
    tokens = tokenize(texts)
    indices = np.flatnonzero(tokens.shapes != BOUNDARY)
    return tokens.to_spans(indices, indices, np.ones(len(indices), np.float32)).get_surfaces(texts)


def test_tokenize_handles_initials_possessives_numbers_and_hyphens():
    text = "The U.S. pump's step-\n down, O'Brien: 12,369.5 (e\u0301te\u0301) 🔧"
    assert "|".join(split_words([text])) == "The|U.S.|pump|'s|step|down|,|O'Brien|:|12,369.5|(|e\u0301te\u0301|)|🔧"


@given(st.lists(TEXTS, max_size=4))
def test_tokens_are_stripped_and_independent_of_batch(texts):
    actual = split_words(texts)
    assert all(word and word == word.strip() for word in actual)
    assert actual == [word for text in texts for word in split_words([text])]


def test_phrase_hash_ignores_case_and_position_but_not_order():
    tokens = tokenize(["x Heat-Exchanger", "heat  exchanger", "exchanger heat"])
    first = np.array([2, 5, 8])
    hyphenated, spaced, reordered = tokens.hash_phrases(first, first + 1)
    assert hyphenated == spaced != reordered
