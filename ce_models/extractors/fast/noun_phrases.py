"""Find noun phrases and their constituents from Penn tags, as supervision for complete technical terms."""

import re
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from ce_models.documents import Tagging
from ce_models.languages.english.stop_words import FUNCTION_WORDS, WordSet
from ce_models.text.tokenizer import BOUNDARY, HYPHENATED, LOWER_CASE, PUNCTUATION, Tokens


class PhraseRole(IntEnum):
    """The position of a span in a noun phrase. The examples are for "large steam turbine blade"."""

    NONE = 0
    FULL_PHRASE = 1
    SUFFIX = 2  # steam turbine blade, turbine blade
    HEAD_NOUN = 3  # blade
    PREFIX = 4  # large steam turbine
    INFIX = 5  # steam turbine
    NOUN = 6  # steam, turbine
    ADJECTIVE = 7  # large
    NAME_FRAGMENT = 8  # York, in "New York"
    # The remaining roles extend beyond a phrase.
    WITH_PARTICIPLE = 9  # distributed system
    WITH_NUMBER = 10  # type 2 diabetes
    WITH_COMPARATIVE = 11  # lower bound
    WITH_OF = 12  # equation of motion
    COORDINATED = 13  # wet and dry etching
    GERUND = 14  # stochastic parsing


# Each word is mapped to one character, so that phrases can be matched by regular expressions. "o" is the word "of".
_CLASS_BY_TAG = {
    **dict.fromkeys(("NN", "NNS"), "N"),
    **dict.fromkeys(("NNP", "NNPS"), "P"),
    **dict.fromkeys(("JJ", "FW"), "J"),
    **dict.fromkeys(("DT", "PRP$", "POS"), "d"),
    **{"VBN": "M", "VBG": "G", "CD": "#", "IN": "i", "CC": "&", "JJR": "c", "JJS": "c"},
}
_OF = WordSet("of")
# A participle is unambiguously a modifier only after a determiner or an adjective ("a reinforced beam").
_PHRASE = re.compile(r"(?:(?<=[dio#&c])M|(?<=[d#c])G|[JNP])(?:[JNP]|(?<=J)[GM]){0,8}(?<=[NP])|[NP]")
_NOUNS = r"[JNP]{0,8}[NP]"
_OTHER_PATTERNS = {
    PhraseRole.ADJECTIVE: re.compile("J"),
    PhraseRole.WITH_PARTICIPLE: re.compile(rf"(?<![JNP])[GM]{_NOUNS}"),
    PhraseRole.WITH_NUMBER: re.compile(rf"{_NOUNS}#(?:{_NOUNS})?"),
    PhraseRole.WITH_COMPARATIVE: re.compile(rf"c{_NOUNS}"),
    PhraseRole.WITH_OF: re.compile(rf"{_NOUNS}o{_NOUNS}"),
    PhraseRole.COORDINATED: re.compile(rf"(?<![JNP])J&J{_NOUNS}|[JNP]{{0,8}}N&NN+"),
    PhraseRole.GERUND: re.compile(r"[JNP]{0,8}(?<=[JNPdio])G(?![JNPd#cM])"),
}


def iter_phrase_roles(tokens: Tokens, tagging: Tagging) -> Iterator[tuple[int, int, PhraseRole]]:
    """Yield (first token, last token, role) for the single text in `tokens`.

    If a span is yielded twice, the later role takes precedence. A hyphenated compound counts as one word.
    """
    first_tokens = np.flatnonzero(tokens.gaps != HYPHENATED).tolist()
    last_tokens = [first - 1 for first in first_tokens[1:]] + [len(tokens) - 1]
    classes = _classify_words(tokens, tagging, first_tokens, last_tokens)
    for role, pattern in _OTHER_PATTERNS.items():
        for match in pattern.finditer(classes):
            yield first_tokens[match.start()], last_tokens[match.end() - 1], role
    for match in _PHRASE.finditer(classes):
        phrase, offset = match[0], match.start()
        for first in range(len(phrase)):
            for last in range(first, len(phrase)):
                if role := _classify_span(phrase, first, last):
                    yield first_tokens[offset + first], last_tokens[offset + last], role


def _classify_span(phrase: str, first: int, last: int) -> PhraseRole:
    """Return the role of the words `first` to `last`, inclusive, in the string of word classes `phrase`."""
    is_prefix, is_suffix = first == 0, last == len(phrase) - 1
    if is_prefix and is_suffix:
        return PhraseRole.FULL_PHRASE
    if phrase[last] not in "NP":
        return PhraseRole.NONE
    if (not is_prefix and phrase[first - 1 : first + 1] == "PP") or phrase[last : last + 2] == "PP":
        return PhraseRole.NAME_FRAGMENT
    if first == last:
        return PhraseRole.HEAD_NOUN if is_suffix else PhraseRole.NOUN
    return PhraseRole.SUFFIX if is_suffix else PhraseRole.PREFIX if is_prefix else PhraseRole.INFIX


def _classify_words(tokens: Tokens, tagging: Tagging, first_tokens: list[int], last_tokens: list[int]) -> str:
    """Return one class character for each word, given the indices of the words' first and last tokens."""
    tag_indices = np.searchsorted(tagging.starts, tokens.starts - tokens.text_starts[0], "right").tolist()
    tags = ["", *tagging.tags]
    is_function_word = FUNCTION_WORDS.contains(tokens).tolist()
    is_of = _OF.contains(tokens).tolist()
    shapes = tokens.shapes.tolist()
    classes = []
    for first, last in zip(first_tokens, last_tokens, strict=True):
        tag = tags[tag_indices[last]]
        word_class = "o" if is_of[last] else _CLASS_BY_TAG.get(tag, "-")
        if first < last:
            word_class = word_class if word_class in "NP" else "J"
        elif shapes[last] in (BOUNDARY, PUNCTUATION) and tag != "POS":
            word_class = "-"
        elif word_class == "J" and is_function_word[last]:
            word_class = "d"
        elif word_class == "P" and shapes[last] == LOWER_CASE:
            word_class = "N"
        classes.append(word_class)
    return "".join(classes)
