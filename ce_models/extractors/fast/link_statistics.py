"""Count how pages link phrases and word pairs, and quantize the counts into buckets. Every count is in pages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import find_in_sorted, mark_ranges, shift_left
from ce_models.documents import IntArray, Mask
from ce_models.extractors.fast.features import compute_anchor_keys, compute_pair_keys, compute_word_keys
from ce_models.extractors.fast.lexicon import Buckets, Keys, KeyTable, to_keys
from ce_models.extractors.fast.pages import TokenizedPage
from ce_models.text.tokenizer import BOUNDARY, PUNCTUATION, tokenize

Counts = NDArray[np.int32]

_DISAMBIGUATION_SUFFIX = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True)
class CountTable:
    keys: Keys
    """In ascending order."""
    counts: Counts
    """(keys, columns)"""

    @classmethod
    def from_page(cls, keys: Keys, columns: Sequence[Mask]) -> Self:
        """Count 1 for a key in each of `columns` that is true for any occurrence of it in `keys`."""
        unique_keys, rows = np.unique(keys, return_inverse=True)
        counts = np.zeros((len(unique_keys), len(columns)), dtype=np.int32)
        for column_index, mask in enumerate(columns):
            counts[rows[mask], column_index] = 1
        return cls(unique_keys, counts)

    def take_rows(self, index: Mask | IntArray) -> "CountTable":
        return CountTable(self.keys[index], self.counts[index])

    def take_most_frequent(self, limit: int) -> "CountTable":
        return self.take_rows(np.sort(np.argsort(-self.counts.sum(axis=1), kind="stable")[:limit]))

    def get_counts(self, keys: Keys) -> Counts:
        """Return one row for each of `keys`, with zeros if it is absent."""
        counts = np.zeros((len(keys), self.counts.shape[1]), dtype=np.int32)
        rows, is_present = find_in_sorted(keys, self.keys)
        counts[is_present] = self.counts[rows[is_present]]
        return counts

    @cached_property
    def key_table(self) -> KeyTable:
        return KeyTable(self.keys)


@dataclass(frozen=True)
class LinkStatistics:
    """The counts over all training pages."""

    words: KeyTable
    anchors: CountTable
    pairs: CountTable
    type_votes: CountTable


def sum_tables(tables: Sequence[CountTable]) -> CountTable:
    keys = np.concatenate([table.keys for table in tables])
    order = np.argsort(keys, kind="stable")
    keys, counts = keys[order], np.concatenate([table.counts for table in tables])[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return CountTable(keys[starts], np.add.reduceat(counts, starts, dtype=np.int32) if len(keys) else counts)


def compute_title_keys(titles: Iterable[str]) -> Keys:
    """Return the anchor keys of `titles`, ignoring a suffix such as " (planet)"."""
    tokens = tokenize([_DISAMBIGUATION_SUFFIX.sub("", title) for title in titles])
    boundaries = np.flatnonzero(tokens.shapes == BOUNDARY)
    return to_keys(tokens.hash_phrases(boundaries[:-1] + 1, boundaries[1:] - 1))


def count_words(page: TokenizedPage) -> CountTable:
    return CountTable.from_page(compute_word_keys(page.tokens), [page.tokens.shapes != BOUNDARY])


def count_anchors(page: TokenizedPage, targets: Iterable[str]) -> CountTable:
    """Count whether each phrase occurs, is a link, overlaps a link without matching it, and is among `targets`."""
    title_keys, is_link = compute_title_keys(targets), page.match_candidates(page.links)
    candidate_columns = [np.ones_like(is_link), is_link, page.find_link_overlaps() & ~is_link]
    columns = [np.pad(column, (0, len(title_keys))) for column in candidate_columns]
    keys = np.concatenate([compute_anchor_keys(page.tokens, page.candidates), title_keys])
    return CountTable.from_page(keys, [*columns, ~columns[0]])


def quantize_anchor_counts(counts: Counts) -> Buckets:
    """Return a bucket for each row of `count_anchors`; it is 0 for a phrase that is never a link or a target."""
    occurrences, links, conflicts, targets = counts.T
    buckets = np.digitize(links, [1, 2, 3, 6, 16])
    buckets = buckets * 5 + np.digitize((links + 0.5) / (links + conflicts + 0.5), [0.15, 0.4, 0.7, 0.999])
    buckets = buckets * 4 + np.digitize((links + 0.5) / (occurrences + 0.5), [0.03, 0.2, 0.6])
    buckets = buckets * 2 + (targets > 0)
    return ((buckets + 1) * (links + targets > 0)).astype(np.uint8)


def is_common_anchor(buckets: Buckets) -> Mask:
    """Test whether a phrase is a link on at least two pages, and on a fifth of the pages that contain it."""
    link_bins, _, probability_bins, _ = np.unravel_index(np.maximum(buckets, 1) - 1, (6, 5, 4, 2))
    return (link_bins >= 2) & (probability_bins >= 2)


def count_pairs(page: TokenizedPage) -> CountTable:
    """Count whether each word pair occurs, is inside a link, is split by a link's end, and by a link's start."""
    token_count, (first, last) = len(page.tokens), page.links
    is_word = page.tokens.shapes > PUNCTUATION
    link_ranges = [(first, last), (last, last + 1), (first - 1, first)]
    columns = [np.ones_like(is_word), *(mark_ranges(starts, ends, token_count) for starts, ends in link_ranges)]
    is_pair = is_word & shift_left(is_word)
    return CountTable.from_page(compute_pair_keys(page.tokens)[is_pair], [column[is_pair] for column in columns])


def quantize_pair_counts(counts: Counts) -> Buckets:
    """Return a bucket for each row of `count_pairs`; it is 0 for a rare pair that is never inside a link."""
    occurrences, inside_counts, end_counts, start_counts = counts.T
    buckets = np.digitize(occurrences, [2, 4, 10, 40])
    buckets = buckets * 4 + np.digitize(inside_counts, [1, 2, 5])
    for split_counts in (end_counts, start_counts):
        buckets = buckets * 3 + (split_counts > 0) + (split_counts > inside_counts + 1)
    return ((buckets + 1) * ((inside_counts > 0) | (occurrences >= 4))).astype(np.uint8)
