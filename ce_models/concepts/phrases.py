"""Surfaces as arrays of word ids, so that Python code runs once per distinct word, and not once per surface."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count, repeat
from operator import itemgetter, methodcaller, ne
from typing import Any

import numpy as np

from ce_models.arrays import count_in_ranges, mark_ranges
from ce_models.concepts.factorization import factorize, map_to_mask, to_object_array
from ce_models.concepts.surface_keys import (
    IRREGULAR_WORDS,
    MIN_REGULAR_WORD_LENGTH,
    compute_concept_key,
    get_name_word_key,
    get_phrase_word_key,
    get_single_word_key,
    is_irregular_word_key,
    is_plural_word,
    join_word_keys,
)
from ce_models.documents import Column, IntArray, Mask
from ce_models.languages.english.letter_case import COMMON, UNKNOWN, USUALLY_NAME, classify_words
from ce_models.languages.english.plurals import PLURAL_ENDINGS
from ce_models.masking.edits import FILLER
from ce_models.text.characters import collapse_white_space


class Phrases:
    """The words of all surfaces, concatenated. A range of words is a pair of indices into this sequence.

    The masks have one element per word of the sequence.
    """

    def __init__(self, surfaces: Sequence[str]) -> None:
        forms = normalize_forms(surfaces)
        self.forms = to_object_array(forms)
        word_counts = np.fromiter(map(str.count, forms, repeat(" ")), np.int64, len(forms)) + 1
        self.ends = np.cumsum(word_counts)
        self.starts = self.ends - word_counts
        self._word_ids, self._words = factorize(" ".join(forms).split(" ") if forms else [])
        self._lower_case_words = list(map(str.lower, self._words))
        self._word_masks: dict[frozenset[str], Mask] = {}

    @cached_property
    def words(self) -> Column:
        return to_object_array(self._words)[self._word_ids]

    def test_words(self, predicate: Callable[[str], Any]) -> Mask:
        return map_to_mask(predicate, self._words)[self._word_ids]

    def is_in(self, words: frozenset[str]) -> Mask:
        """Test whether each word is in `words`, ignoring its case, its dots and a final comma."""
        if words not in self._word_masks:
            ids_by_word, is_listed = self._folded[1], np.zeros(len(self._words), dtype=np.bool_)
            is_listed.put([ids_by_word[word] for word in ids_by_word.keys() & words], True)
            self._word_masks[words] = is_listed[self.folded_ids]
        return self._word_masks[words]

    @cached_property
    def folded_ids(self) -> IntArray:
        """Equal for words that differ only in case, dots or a final comma."""
        return self._folded[0][self._word_ids]

    @cached_property
    def has_capital(self) -> Mask:
        return np.fromiter(map(ne, self._words, self._lower_case_words), np.bool_, len(self._words))[self._word_ids]

    @cached_property
    def is_lower_case(self) -> Mask:
        return self.test_words(str.islower)

    @cached_property
    def is_title_case(self) -> Mask:
        return self.test_words(str.istitle)

    @cached_property
    def is_common(self) -> Mask:
        return self._word_classes == COMMON

    @cached_property
    def is_usually_name(self) -> Mask:
        return self._word_classes == USUALLY_NAME

    @cached_property
    def is_in_dictionary(self) -> Mask:
        return self._word_classes != UNKNOWN

    @cached_property
    def first_letters(self) -> IntArray:
        """The code point of each word's first character, in lower case."""
        return np.array(self._lower_case_words, dtype="U1").view(np.uint32).astype(np.int64)[self._word_ids]

    @cached_property
    def last_initials(self) -> IntArray:
        """Like `first_letters`, but of the part after each word's last hyphen."""
        parts = map(itemgetter(2), map(methodcaller("rpartition", "-"), self._lower_case_words))
        return np.array(list(parts), dtype="U1").view(np.uint32).astype(np.int64)[self._word_ids]

    def has_plural_head(self, starts: IntArray, ends: IntArray) -> Mask:
        """Test whether the head of each range is a plural: "gear pumps", "degrees of freedom"."""
        of_id = self._words.index("of") if "of" in self._words else -1
        of_indices = np.append(np.flatnonzero(self._word_ids == of_id), len(self._word_ids))
        next_of = of_indices[np.searchsorted(of_indices[:-1], starts + 1)]
        head_ids = self._word_ids[np.where(next_of < ends - 1, next_of, ends) - 1]
        return self._map_distinct(is_plural_word, head_ids, False).astype(np.bool_)

    def join_words(self, starts: IntArray, ends: IntArray) -> Column:
        return _join_ranges(self.words, starts, ends)

    def compute_keys(self, starts: IntArray, ends: IntArray) -> Column:
        """Vectorize `compute_concept_key` over the given ranges."""
        keys, is_single = np.empty(len(starts), dtype=object), ends - starts == 1
        if not len(keys):
            return keys
        keys[is_single] = self._map_distinct(get_single_word_key, self._word_ids[starts[is_single]], self._regular_keys)
        keys[~is_single] = _join_ranges(self._word_keys[0], starts[~is_single], ends[~is_single])
        rows = np.flatnonzero(~is_single & (count_in_ranges(self._word_keys[1], starts, ends) > 0))
        keys[rows] = list(map(join_word_keys, keys[rows]))
        # Normalization can split or remove a word.
        rows = np.flatnonzero(count_in_ranges(~self._is_ascii[self._word_ids], starts, ends))
        keys[rows] = list(map(compute_concept_key, self.join_words(starts[rows], ends[rows])))
        return keys

    def compute_name_keys(self, starts: IntArray, ends: IntArray) -> Column:
        """Vectorize `compute_name_key` over the given ranges."""
        keys, indices = self.words.copy(), np.flatnonzero(mark_ranges(starts, ends, len(self._word_ids)))
        capitalized_words = to_object_array(list(map(str.capitalize, self._words)))
        keys[indices] = self._map_distinct(get_name_word_key, self._word_ids[indices], capitalized_words)
        return _join_ranges(keys, starts, ends)

    @cached_property
    def _word_classes(self) -> IntArray:
        return classify_words(self._lower_case_words)[self._word_ids]

    @cached_property
    def _folded(self) -> tuple[IntArray, dict[str, int]]:
        """The folded id of each distinct word, and the id of each folded word."""
        folded_words = map(str.strip, map(methodcaller("replace", ".", ""), self._lower_case_words), repeat(","))
        ids_by_word: dict[str, int] = {}
        return np.fromiter(map(ids_by_word.setdefault, folded_words, count()), np.int64), ids_by_word

    @cached_property
    def _word_keys(self) -> tuple[Column, Mask]:
        """The key that each word has within a phrase, and whether it needs `join_word_keys`."""
        indices = np.flatnonzero(np.repeat(self.ends - self.starts > 1, self.ends - self.starts))
        keys, is_irregular = self.words.copy(), np.zeros(len(self._word_ids), dtype=np.bool_)
        keys[indices] = self._map_distinct(get_phrase_word_key, self._word_ids[indices], self._regular_keys)
        is_irregular[indices] = self._map_distinct(_is_irregular_word, self._word_ids[indices], False)
        return keys, is_irregular

    @cached_property
    def _regular_keys(self) -> Column:
        return to_object_array(self._lower_case_words)

    @cached_property
    def _is_ascii(self) -> Mask:
        return map_to_mask(str.isascii, self._words)

    @cached_property
    def _is_regular(self) -> Mask:
        """Whether the key of each distinct word is simply its lower case. That holds for about two in three."""
        words, lower_case_words = self._words, self._lower_case_words
        return (
            map_to_mask(str.isalpha, words)
            & self._is_ascii
            & (map_to_mask(str.islower, words) | map_to_mask(str.istitle, words))
            & (np.fromiter(map(len, words), np.int64, len(words)) >= MIN_REGULAR_WORD_LENGTH)
            & ~map_to_mask(methodcaller("endswith", PLURAL_ENDINGS), lower_case_words)
            & ~map_to_mask(IRREGULAR_WORDS.__contains__, lower_case_words)
        )

    def _map_distinct(self, function: Callable[[str], object], word_ids: IntArray, regular: Column | bool) -> Column:
        """Return `function` of each of `word_ids`. `regular` holds its values for the regular distinct words."""
        is_required = np.bincount(word_ids, minlength=len(self._words)) > 0
        distinct_ids = np.flatnonzero(is_required & ~self._is_regular)
        values = np.full(len(self._words), regular, dtype=object)
        values[distinct_ids] = to_object_array(list(map(function, map(self._words.__getitem__, distinct_ids.tolist()))))
        return values[word_ids]


def normalize_forms(surfaces: Iterable[str]) -> list[str]:
    """Remove the soft hyphens of `surfaces`, and collapse their white space."""
    return collapse_white_space([surface.replace(FILLER, "") for surface in surfaces])


def _is_irregular_word(word: str) -> bool:
    return is_irregular_word_key(get_phrase_word_key(word))


def _join_ranges(values: Column, starts: IntArray, ends: IntArray) -> Column:
    ranges = map(values.tolist().__getitem__, map(slice, starts.tolist(), ends.tolist()))
    return np.fromiter(map(" ".join, ranges), dtype=object, count=len(starts))
