"""The words that patterns are matched on: spaCy's tokens, with each hyphenated compound merged into one word."""

from dataclasses import dataclass

import numpy as np

from ce_models.documents import Document, IntArray, Tagging
from ce_models.errors import ModelError
from ce_models.spans.filters import MAX_WORD_LENGTH
from ce_models.text.characters import normalize_text

NOUN, ADJECTIVE, VERB, NUMBER, DETERMINER, OF, OTHER = "NJVCDox"

_CLASS_BY_TAG = {
    **dict.fromkeys(["NN", "NNS", "NNP", "NNPS"], NOUN),
    **dict.fromkeys(["JJ", "JJR", "JJS"], ADJECTIVE),
    **dict.fromkeys(["VBD", "VBG", "VBN"], VERB),
    "CD": NUMBER,
    "DT": DETERMINER,
}
MAX_CONCEPT_WORDS = 12
"""A longer run of nouns or names is assumed to be a list without punctuation."""


@dataclass(frozen=True, slots=True)
class Words:
    tagging: Tagging
    tokens: list[str]
    """Each token's normalized text."""
    token_to_word: list[int]
    first_tokens: list[int]
    last_tokens: list[int]
    starts: IntArray
    ends: IntArray
    texts: list[str]
    """Each word's normalized text, in lower case."""
    classes: str
    """Each word's class, as one character."""
    sentence_ids: list[int]

    def get_word_bounds(self, token_index: int) -> tuple[int, int]:
        """Return the first and last token of the word that contains `token_index`."""
        word_index = self.token_to_word[token_index]
        return self.first_tokens[word_index], self.last_tokens[word_index]

    def is_sentence_start(self, token_index: int) -> bool:
        word_index = self.token_to_word[token_index]
        return word_index == 0 or self.sentence_ids[word_index - 1] != self.sentence_ids[word_index]


def extract_words(document: Document) -> Words:
    tagging = document.tagging
    if tagging is None:
        raise ModelError("The dsa labeller requires tagged documents, but `document.tagging` is None.")
    normalized_text, offset_map = normalize_text(document.text)
    source_starts, source_ends = np.array([tagging.starts, tagging.ends], dtype=np.int64)
    starts, ends = np.searchsorted(offset_map, [source_starts, source_ends])
    tokens = [normalized_text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    is_word_start = np.ones(len(tokens) + 1, dtype=np.bool_)
    is_adjacent = ends[:-1] == starts[1:]
    for index in (np.flatnonzero(is_adjacent[:-1] & is_adjacent[1:]) + 1).tolist():
        if tokens[index] == "-" and _is_compound(tokens[index - 1], tokens[index + 1]):
            is_word_start[index : index + 2] = False
    first_tokens, last_tokens = np.flatnonzero(is_word_start[:-1]), np.flatnonzero(is_word_start[1:])

    word_offsets = zip(starts[first_tokens].tolist(), ends[last_tokens].tolist(), strict=True)
    texts = [normalized_text[start:end].lower() for start, end in word_offsets]
    classes = [_classify_word(text, tagging.tags[last]) for text, last in zip(texts, last_tokens.tolist(), strict=True)]
    for index in np.flatnonzero(last_tokens > first_tokens).tolist():
        # "Step-down" and "water-cooled" modify a noun, regardless of the tag of their last token.
        if classes[index] not in (NOUN, NUMBER) and len(texts[index]) <= MAX_WORD_LENGTH:
            classes[index] = ADJECTIVE
    return Words(
        tagging=tagging,
        tokens=tokens,
        token_to_word=(np.cumsum(is_word_start[:-1]) - 1).tolist(),
        first_tokens=first_tokens.tolist(),
        last_tokens=last_tokens.tolist(),
        starts=source_starts[first_tokens],
        ends=source_ends[last_tokens],
        texts=texts,
        classes="".join(classes),
        sentence_ids=np.searchsorted(tagging.sentence_starts, first_tokens, "right").tolist(),
    )


def _is_compound(left: str, right: str) -> bool:
    is_range = left[-1:].isdigit() and right[:1].isdigit()
    return (left[-1:].isalnum() or left.endswith(".")) and right[:1].isalnum() and not is_range


def _classify_word(text: str, tag: str) -> str:
    if text == "of":
        return OF
    # spaCy tags "%" and other symbols as nouns.
    if len(text) > MAX_WORD_LENGTH or not (text[:1].isalnum() or text[-1:].isalnum()):
        return OTHER
    return _CLASS_BY_TAG.get(tag, OTHER)
