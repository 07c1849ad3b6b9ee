"""The context of a position in a text: the sum of the vectors of the words around it, and its adjacent tokens.

Sums are taken in integers, so the result for a text does not depend on the other texts of the batch.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import is_in_sorted
from ce_models.documents import FloatArray, IntArray, Mask
from ce_models.linking.words import UNKNOWN_WORD, VECTOR_WIDTH, WordTable, split_words

NEIGHBOUR_COUNT = 1024
"""The number of distinct neighbour ids: a byte for a mark or a rare word's case, and then the most frequent words."""

_BLOCK_WORDS = 8
_BYTE_COUNT = 256
_WORD_ID_BITS = 16
_MAX_SKIPPED_SPACES = 16


def _classify_byte(character: str) -> int:
    return ord(("A" if character.isupper() else "a") if character.isalnum() else character)


_BYTE_CLASSES = np.array([_classify_byte(chr(byte)) for byte in range(_BYTE_COUNT)])
_IS_SPACE = np.array([chr(byte).isspace() for byte in range(_BYTE_COUNT)])


class Contexts:
    """The content words of a batch of texts. Each method takes text indices, and character offsets in those texts."""

    def __init__(self, texts: Sequence[str], table: WordTable) -> None:
        self._table, self._words = table, split_words(texts)
        self._ids = np.append(table.find_ids(self._words.keys), UNKNOWN_WORD)
        content_rows = np.flatnonzero(self._ids >= table.first_content_id)
        self._content_ids, self._content_starts = self._ids[content_rows], self._words.starts[content_rows]
        self._content_bounds = np.append(
            np.searchsorted(self._content_starts, self._words.text_starts), len(content_rows)
        )
        self.word_counts = np.diff(self._content_bounds)
        self._content_texts = np.repeat(np.arange(len(texts)), self.word_counts)
        self._block_bounds = np.concatenate([[0], np.cumsum(-(-self.word_counts // _BLOCK_WORDS))])

    def embed_texts(self) -> FloatArray:
        """Return the unit vector (texts, width) of each whole text."""
        return normalize_rows(np.diff(self._block_prefix_sums[self._block_bounds], axis=0))

    def embed_windows(self, texts: IntArray, offsets: IntArray, radius: int) -> FloatArray:
        """Return the unit vector (offsets, width) of about `radius` content words on each side of each offset."""
        first_blocks, block_radius = self._block_bounds[texts], radius // _BLOCK_WORDS
        blocks = first_blocks + (self._find_content_rows(texts, offsets) - self._content_bounds[texts]) // _BLOCK_WORDS
        starts = np.maximum(blocks - block_radius, first_blocks)
        ends = np.minimum(blocks + block_radius + 1, self._block_bounds[texts + 1])
        return normalize_rows(self._block_prefix_sums.take(ends, axis=0) - self._block_prefix_sums.take(starts, axis=0))

    def list_surrounding_words(self, texts: IntArray, starts: IntArray, ends: IntArray, radius: int) -> IntArray:
        """Return the ids (spans, 2 * radius) of the content words around each span, padded with `UNKNOWN_WORD`."""
        before = self._find_content_rows(texts, starts)[:, None] + np.arange(-radius, 0)
        rows = np.hstack([before, self._find_content_rows(texts, ends)[:, None] + np.arange(radius)])
        in_text = (rows >= self._content_bounds[texts, None]) & (rows < self._content_bounds[texts + 1, None])
        return np.append(self._content_ids, UNKNOWN_WORD)[np.where(in_text, rows, -1)]

    def find_neighbours(self, texts: IntArray, starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
        """Return the neighbour id of the token before each span, and of the token after it."""
        text_starts = self._words.text_starts[texts]
        text_ends = self._words.text_ends[texts]
        before = self._skip_white_space(text_starts + starts - 1, -1)
        after = self._skip_white_space(np.minimum(text_starts + ends, text_ends), 1)
        return self._classify_tokens(before), self._classify_tokens(after)

    def contains_words(self, texts: IntArray, word_ids: IntArray) -> Mask:
        pairs = np.sort(self._content_texts << _WORD_ID_BITS | self._content_ids)
        return is_in_sorted(texts << _WORD_ID_BITS | word_ids, pairs)

    def find_rarest_words(self, excluded: "Contexts") -> IntArray:
        """Return the rarest content word of each text that the same text of `excluded` lacks, or `UNKNOWN_WORD`."""
        is_kept = ~excluded.contains_words(self._content_texts, self._content_ids)
        word_ids = np.full(len(self.word_counts), UNKNOWN_WORD)
        np.maximum.at(word_ids, self._content_texts[is_kept], self._content_ids[is_kept])
        return word_ids

    def _skip_white_space(self, positions: IntArray, step: int) -> IntArray:
        """Advance `positions` to the next token or blank line, so that line wrapping does not change a context."""
        line_feed_counts = np.zeros(len(positions), dtype=np.int64)
        for _ in range(_MAX_SKIPPED_SPACES):
            characters = self._words.characters[positions]
            line_feed_counts += characters == ord("\n")
            is_skipped = _IS_SPACE[characters] & (line_feed_counts < 2)
            if not is_skipped.any():
                break
            positions = positions + step * is_skipped
        return positions

    def _classify_tokens(self, positions: IntArray) -> IntArray:
        classes = _BYTE_CLASSES[self._words.characters[positions]]
        rows = np.searchsorted(self._words.starts, positions, "right") - 1
        word_ids, is_word = self._ids[rows], (classes == ord("a")) | (classes == ord("A"))
        initial_classes = _BYTE_CLASSES[self._words.characters[np.append(self._words.starts, 0)[rows]]]
        is_frequent = (word_ids != UNKNOWN_WORD) & (word_ids < NEIGHBOUR_COUNT - _BYTE_COUNT)
        return np.where(is_word, np.where(is_frequent, word_ids + _BYTE_COUNT, initial_classes), classes)

    def _find_content_rows(self, texts: IntArray, offsets: IntArray) -> IntArray:
        return np.searchsorted(self._content_starts, self._words.text_starts[texts] + offsets)

    @cached_property
    def _block_prefix_sums(self) -> NDArray[np.int32]:
        """The prefix sums (blocks + 1, width) over blocks of `_BLOCK_WORDS` words. Each text starts a new block."""
        padded_ids = np.full(self._block_bounds[-1] * _BLOCK_WORDS, UNKNOWN_WORD)
        padding = self._block_bounds * _BLOCK_WORDS - self._content_bounds
        padded_ids[np.arange(len(self._content_ids)) + padding[self._content_texts]] = self._content_ids
        vectors = self._table.vectors.take(padded_ids.reshape(-1, _BLOCK_WORDS).T, axis=0)
        return compute_prefix_sums(vectors.sum(axis=0, dtype=np.int16))


def compute_prefix_sums(vectors: np.ndarray) -> NDArray[np.int32]:
    """Return the prefix sums (rows + 1, width) of integer `vectors`. Differences stay exact after an overflow."""
    sums = np.zeros((len(vectors) + 1, VECTOR_WIDTH), dtype=np.int32)
    np.cumsum(vectors, axis=0, dtype=np.int32, out=sums[1:])
    return sums


def sum_rows_by_group(vectors: np.ndarray, groups: IntArray) -> NDArray[np.int32]:
    """Return the sum (groups, width) of the integer `vectors` in each of `groups`, which are numbered from 0."""
    bounds = np.concatenate([[0], np.cumsum(np.bincount(groups))])
    return np.diff(compute_prefix_sums(vectors[np.argsort(groups)])[bounds], axis=0)


def normalize_rows(vectors: np.ndarray) -> FloatArray:
    """Return `vectors` with unit length. A zero vector stays zero."""
    vectors = vectors.astype(np.float32)
    vectors /= np.sqrt(multiply_rows(vectors, vectors) + np.float32(1e-12))[:, None]
    return vectors


def multiply_rows(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return the dot product of each row of `left` with the same row of `right`."""
    return np.einsum("ij,ij->i", left, right)
