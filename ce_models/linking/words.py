"""Split texts into context words, and look them up in the linker's vocabulary.

The extractors' tokenizer would cost more than the rest of linking. A topic needs less precision: here a word is a run
of Latin-1 letters and digits, and its key is its first eight bytes, which also merges the inflections of long words.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ce_models.documents import IntArray
from ce_models.text.characters import HOMOGLYPHS
from ce_models.text.hashing import Hashes

VECTOR_WIDTH = 64
WORD_DTYPE = np.dtype([("key", "<u8"), ("log_frequency", "<f4"), ("vector", "i1", VECTOR_WIDTH)])
UNKNOWN_WORD = 0
MAX_WORD_COUNT = 32_000
SAMPLE_RADIUS = 20
"""The word vectors are learned from this many content words on each side of a link."""

_STOP_WORD_LOG_FREQUENCY = np.log(1e-3)
_KEY_BYTES = 8
_KEY_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_KEY_BYTES + 1)], dtype=np.uint64)
_SLOT_BITS = 19
_SLOT_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PADDING = "\n\n"


def _fold_byte(character: str) -> int:
    if character.isdecimal():
        return ord("0")
    return ord(unicodedata.normalize("NFD", character)[0].lower()) if character.isalpha() else 0


_FOLDED_BYTES = bytes(_fold_byte(chr(byte)) for byte in range(256))


class Words(NamedTuple):
    """The words of concatenated texts."""

    characters: NDArray[np.uint8]
    """One byte per character. Two line feeds precede and follow each text."""
    text_starts: IntArray
    text_ends: IntArray
    starts: IntArray
    keys: Hashes


def split_words(texts: Sequence[str]) -> Words:
    joined = _PADDING.join(["", *texts, " " * _KEY_BYTES])
    if not joined.isascii():
        for homoglyph, mark in HOMOGLYPHS.items():
            joined = joined.replace(homoglyph, mark)
    data = joined.encode("latin-1", "replace")
    lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    folded = data.translate(_FOLDED_BYTES)
    in_word = np.frombuffer(folded, dtype=np.uint8) != 0
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    windows = np.ndarray(len(folded) - _KEY_BYTES + 1, dtype="<u8", buffer=folded, strides=1)
    keys = windows[starts] & _KEY_MASKS.take(ends - starts, mode="clip")
    text_starts = np.cumsum(lengths + len(_PADDING)) - lengths
    return Words(np.frombuffer(data, dtype=np.uint8), text_starts, text_starts + lengths, starts.copy(), keys)


@dataclass(frozen=True)
class WordTable:
    rows: np.ndarray
    """Of `WORD_DTYPE`: `UNKNOWN_WORD`, and then the words in descending order of frequency. A word's id is its row."""

    @classmethod
    def from_counts(cls, keys: Hashes, counts: IntArray, total_count: int) -> "WordTable":
        """Build a table with zero vectors from `keys` in descending order of `counts`.

        Of the words that share a hash slot only the most frequent is kept, so that a lookup is one probe.
        """
        kept = np.sort(np.unique(_compute_slots(keys), return_index=True)[1])[:MAX_WORD_COUNT]
        rows = np.zeros(len(kept) + 1, dtype=WORD_DTYPE)
        rows["key"][1:] = keys[kept]
        counts = np.concatenate([counts[kept][-1:] / 2 if len(kept) else [1], counts[kept]])
        rows["log_frequency"] = np.log(counts / max(total_count, 1))
        return cls(rows)

    def find_ids(self, keys: Hashes) -> IntArray:
        ids = self._ids_by_slot.take(_compute_slots(keys)).astype(np.int64)
        return ids * (self._keys.take(ids) == keys)

    def find_first_words(self, texts: Sequence[str]) -> IntArray:
        """Return the id of the word that each of `texts` starts with, or `UNKNOWN_WORD`."""
        words = split_words(texts)
        rows = np.searchsorted(words.starts, words.text_starts)
        starts_with_word = np.append(words.starts, 0)[rows] == words.text_starts
        return self.find_ids(np.append(words.keys, np.uint64(0))[rows]) * starts_with_word

    @cached_property
    def first_content_id(self) -> int:
        """The words with a lower id are too frequent to indicate a topic, or are `UNKNOWN_WORD`."""
        return 1 + int((self.rows["log_frequency"][1:] > _STOP_WORD_LOG_FREQUENCY).sum())

    @cached_property
    def vectors(self) -> NDArray[np.int8]:
        return np.ascontiguousarray(self.rows["vector"])

    @cached_property
    def _keys(self) -> Hashes:
        return np.ascontiguousarray(self.rows["key"])

    @cached_property
    def _ids_by_slot(self) -> NDArray[np.uint16]:
        ids = np.zeros(1 << _SLOT_BITS, dtype=np.uint16)
        ids[_compute_slots(self._keys[1:])] = np.arange(1, len(self.rows))
        return ids


def _compute_slots(keys: Hashes) -> IntArray:
    return (keys * _SLOT_MULTIPLIER >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
