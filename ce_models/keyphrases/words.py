"""Split phrases into stemmed words, and compare them, with array operations only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ce_models.arrays import count_in_ranges, expand_ranges, sort_distinct
from ce_models.documents import IntArray, Mask
from ce_models.text.hashing import Hashes, SliceHasher

_SEPARATOR = 0
_SUFFIX_GROUPS = ((b"s",), (b"ing", b"ed", b"ie", b"e", b"y"))
"""One suffix of each group is removed, in this order."""
_MIN_STEM_BYTES = 3
_IS_WORD_BYTE = np.array([chr(value).isalnum() or chr(value) in "+#" or value > 127 for value in range(256)])


@dataclass(frozen=True)
class PhraseWords:
    stems: Hashes
    """The hash of each word's stem, phrase after phrase."""
    bounds: IntArray
    """The words of phrase `i` are `stems[bounds[i]:bounds[i + 1]]`."""
    token_counts: IntArray
    """For each phrase, as separated by white space: "fine-grained" is one token and two words."""
    letter_counts: IntArray
    capital_counts: IntArray
    has_line_break: Mask

    def list_words(self, phrases: IntArray) -> tuple[IntArray, IntArray]:
        """Return the index into `phrases`, and the index into `stems`, of every word of `phrases`."""
        return expand_ranges(self.bounds[phrases], self.bounds[phrases + 1])


def split_phrases(phrases: Sequence[str]) -> PhraseWords:
    joined = "\0".join(["", *phrases, ""])
    if joined.count("\0") > len(phrases) + 1:
        return split_phrases([phrase.replace("\0", " ") for phrase in phrases])
    encoded = joined.encode("utf-8", "surrogatepass")
    raw, lower = np.frombuffer(encoded, np.uint8), np.frombuffer(encoded.lower(), np.uint8)
    separators = np.flatnonzero(raw == _SEPARATOR)
    in_word = _IS_WORD_BYTE.take(raw)
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    bounds = np.searchsorted(starts, separators)

    def count_bytes(mask: Mask) -> IntArray:
        return np.diff(np.searchsorted(np.flatnonzero(mask), separators))

    follows_space = (raw[starts - 1] <= ord(" ")) & (raw[starts - 1] != _SEPARATOR)
    return PhraseWords(
        stems=SliceHasher(lower.astype(np.uint32))(starts, _find_stem_ends(lower, starts, ends)),
        bounds=bounds,
        token_counts=1 + count_in_ranges(follows_space, bounds[:-1], bounds[1:]),
        letter_counts=np.diff(np.append(0, np.cumsum(ends - starts))[bounds]),
        capital_counts=count_bytes(raw != lower),
        has_line_break=count_bytes(raw == ord("\n")) > 0,
    )


def _find_stem_ends(letters: np.ndarray, starts: IntArray, ends: IntArray) -> IntArray:
    for suffixes in _SUFFIX_GROUPS:
        last_letters = [letters.take(ends - offset, mode="clip") for offset in range(1, max(map(len, suffixes)) + 1)]
        lengths = np.zeros(len(ends), dtype=np.int64)
        for suffix in reversed(suffixes):
            matches = [column == letter for column, letter in zip(last_letters, reversed(suffix), strict=False)]
            lengths[np.logical_and.reduce(matches) & (ends - starts - len(suffix) >= _MIN_STEM_BYTES)] = len(suffix)
        ends = ends - lengths
    return ends


def count_shared_words(phrases: IntArray, word_ids: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return `(first, second, count)` for the pairs of phrases that share words, with `first <= second`.

    Each element of the arguments is a word of a phrase. A repeated word counts once.
    """
    phrase_count = int(phrases.max(initial=0)) + 1
    word_ids, phrases = np.divmod(sort_distinct(word_ids * phrase_count + phrases), phrase_count)
    first, second = expand_ranges(np.arange(len(word_ids)), np.searchsorted(word_ids, word_ids, "right"))
    pairs, counts = np.unique(phrases[first] * phrase_count + phrases[second], return_counts=True)
    first_phrases, second_phrases = np.divmod(pairs, phrase_count)
    return first_phrases, second_phrases, counts
