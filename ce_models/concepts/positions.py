"""The position of a mention in its sentence, which determines whether its capitals are significant."""

from collections.abc import Sequence

import numpy as np

from ce_models.concepts.factorization import is_any_of
from ce_models.documents import IntArray
from ce_models.text.characters import PARAGRAPH_SEPARATOR, CharacterTable, CodePoints

ISOLATED, SENTENCE_START, MID_SENTENCE = range(3)
"""An isolated mention is not next to a lower-case word, as in a heading or a table cell."""

_OTHER, _LOWER, _UPPER, _COMMA, _QUOTE, _SPACE, _NEWLINE = range(7)
_MAX_GAP = 200
"""In characters."""
_MAX_WORD_LENGTH = 30
_SEPARATOR = "\0" * 3


def find_positions(texts: Sequence[str], documents: IntArray, starts: IntArray, ends: IntArray) -> IntArray:
    """Return the position of each span, given by its document index and offsets."""
    lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts)) + len(_SEPARATOR)
    offsets = (np.cumsum(lengths) - lengths + len(_SEPARATOR))[documents]
    text = np.frombuffer(_SEPARATOR.join(["", *texts, ""]).encode("utf-32-le", "surrogatepass"), dtype=np.uint32)

    previous = offsets + starts - 1
    previous = _skip_gap(text, previous - (_classify(text[previous]) == _QUOTE), -1)
    word_starts = previous.copy()
    rows = np.arange(len(previous))
    for _ in range(_MAX_WORD_LENGTH):
        if not len(rows := rows[_classify(text[word_starts[rows]]) == _LOWER]):
            break
        word_starts[rows] -= 1
    # A sentence-initial "The" counts as a lower-case word.
    is_article = (previous - word_starts == 2) & (text[word_starts] == ord("T")) & (text[previous] == ord("e"))
    follows_word = (word_starts < previous) & ((_classify(text[word_starts]) != _UPPER) | is_article)
    is_mid_sentence = follows_word | (_classify(text[previous]) == _COMMA)

    following = offsets + ends
    following = _skip_gap(text, following + is_any_of(_classify(text[following]), _COMMA, _QUOTE), 1)
    return np.select([is_mid_sentence, _classify(text[following]) == _LOWER], [MID_SENTENCE, SENTENCE_START], ISOLATED)


def _skip_gap(text: CodePoints, indices: IntArray, step: int) -> IntArray:
    """Advance `indices` by `step` over white space, but not over a blank line."""
    rows, has_newline = np.arange(len(indices)), np.zeros(len(indices), dtype=np.bool_)
    for _ in range(_MAX_GAP):
        classes = _classify(text[indices[rows]])
        is_first_newline = (classes == _NEWLINE) & ~has_newline[rows]
        has_newline[rows[is_first_newline]] = True
        if not len(rows := rows[(classes == _SPACE) | is_first_newline]):
            break
        indices[rows] += step
    return indices


def _get_character_class(character: str) -> int:
    if character.isspace():
        return _NEWLINE if character == "\n" else _OTHER if ord(character) == PARAGRAPH_SEPARATOR else _SPACE
    if character.isalpha():
        return _LOWER if character.islower() else _UPPER
    return _COMMA if character in ",;" else _QUOTE if character in "\"“”'‘’(" else _OTHER


_classify = CharacterTable(_get_character_class)
