"""The lookup keys and the letter case of names: link anchors, titles and the surfaces of mentions."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ce_models.arrays import count_in_ranges, count_prefixes
from ce_models.documents import IntArray
from ce_models.languages.english.name_words import BARE_LEGAL_SUFFIXES, DROPPED_LEGAL_SUFFIXES
from ce_models.languages.english.plurals import singularize
from ce_models.text.characters import HOMOGLYPHS, LOWER, UPPER, CharacterTable, CodePoints, classify_characters
from ce_models.text.hashing import Hashes, SliceHasher

LOWER_CASE, CAPITALIZED, UPPER_CASE = range(3)
RESERVED_KEY_COUNT = 4
"""No name has a key below this power of two."""

_IGNORED = 0
_singularize_cached = lru_cache(maxsize=1 << 15)(singularize)


@CharacterTable
def _fold_characters(character: str) -> int:
    """Remove case and accents. Spaces and the marks that vary between spellings of a name become `_IGNORED`."""
    if character.isspace() or HOMOGLYPHS.get(character, character) in "-.,'\"" or not character.isprintable():
        return _IGNORED
    base = unicodedata.normalize("NFD", character)[0]
    return _IGNORED if unicodedata.combining(base) else ord(base.lower()[0])


class Names(NamedTuple):
    """One value per name in each array."""

    keys: Hashes
    """Equal for "U.S." and "us", and for "Coca-Cola" and "Coca Cola". Stored tables depend on these values."""
    first_word_keys: Hashes
    last_word_keys: Hashes
    word_counts: IntArray
    cases: IntArray
    """`LOWER_CASE`, `CAPITALIZED`, or `UPPER_CASE` for two or more capitals without a small letter."""
    is_sentence_case: np.ndarray
    """Whether the first character is the only capital."""


def analyze_names(names: Sequence[str]) -> Names:
    code_points, starts, ends = _concatenate_names(names)
    folded, classes = _fold_characters(code_points), classify_characters(code_points)
    is_kept = folded != _IGNORED
    hasher, kept_counts = SliceHasher(folded[is_kept]), count_prefixes(is_kept)

    spaces = np.flatnonzero(code_points == ord(" "))
    first_space, last_space = np.searchsorted(spaces, starts), np.searchsorted(spaces, ends)
    upper_counts, lower_counts = (count_in_ranges(classes == value, starts, ends) for value in (UPPER, LOWER))
    is_upper_case = (upper_counts > 1) & (lower_counts == 0)
    # The rows are for the whole name, its first word and its last word.
    bounds = np.array([[starts, starts, spaces[last_space - 1]], [ends, spaces[first_space], ends]])
    keys, first_word_keys, last_word_keys = hasher(*kept_counts.take(bounds)) | np.uint64(RESERVED_KEY_COUNT)
    return Names(
        keys=keys,
        first_word_keys=first_word_keys,
        last_word_keys=last_word_keys,
        word_counts=last_space - first_space + 1,
        cases=np.where(is_upper_case, UPPER_CASE, np.where(upper_counts > 0, CAPITALIZED, LOWER_CASE)),
        is_sentence_case=(upper_counts == 1) & (classes[starts] == UPPER),
    )


def hash_spellings(names: Sequence[str]) -> Hashes:
    """Hash the exact characters of each of `names`. The values are multiples of `RESERVED_KEY_COUNT`."""
    code_points, starts, ends = _concatenate_names(names)
    return SliceHasher(code_points)(starts, ends) & ~np.uint64(RESERVED_KEY_COUNT - 1)


def find_fragments(names: Sequence[str]) -> list[int]:
    """Return the indices of the single characters and bare legal forms in `names`. They are parts of other names."""
    return [index for index, name in enumerate(names) if len(name) < 2 or name in BARE_LEGAL_SUFFIXES]


def simplify_name(name: str) -> str | None:
    """Return `name` in the singular, or without its legal form or leading article. None if none of these applies."""
    start, space, last_word = name.rpartition(" ")
    if last_word[-1:] == "s" and last_word.islower():
        return start + space + _singularize_cached(last_word)
    if start and last_word.rstrip(".").lower() in DROPPED_LEGAL_SUFFIXES and not start.islower():
        return start.removesuffix("&")
    return name[4:] if name.startswith(("The ", "the ")) else None


def _concatenate_names(names: Sequence[str]) -> tuple[CodePoints, IntArray, IntArray]:
    """Return the code points of `names` with a space around each, and the start and end of each name."""
    code_points = np.frombuffer(" ".join(["", *names, ""]).encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    lengths = np.fromiter(map(len, names), dtype=np.int64, count=len(names))
    ends = np.cumsum(lengths + 1)
    return code_points, ends - lengths, ends
