"""Vectorized operations on ranges, neighbours and sorted arrays. Range ends are exclusive."""

from typing import NamedTuple, cast

import numpy as np

from ce_models.documents import IntArray, Mask


def expand_ranges(starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
    """Return the range index and the value of every integer in every range."""
    sizes = ends - starts
    range_indices = np.arange(len(starts)).repeat(sizes)
    return range_indices, np.arange(len(range_indices)) + (ends - sizes.cumsum()).take(range_indices)


def mark_ranges(starts: IntArray, ends: IntArray, size: int) -> Mask:
    """Return a mask of length `size` that is true inside any range."""
    depth_changes = np.bincount(starts, minlength=size + 1) - np.bincount(ends, minlength=size + 1)
    return depth_changes[:size].cumsum() > 0


def count_in_ranges(mask: Mask, starts: IntArray, ends: IntArray) -> IntArray:
    """Count the true elements of `mask` in each range."""
    prefix_counts = count_prefixes(mask)
    return prefix_counts.take(ends) - prefix_counts.take(starts)


def count_prefixes(mask: Mask) -> IntArray:
    """Count the true elements of `mask` before each index, including the index `len(mask)`."""
    counts = np.zeros(len(mask) + 1, dtype=np.int64)
    counts[1:] = mask
    return counts.cumsum(out=counts)


def mark_run_starts(values: np.ndarray) -> Mask:
    """Test whether each of `values` is the first, or differs from its predecessor."""
    is_start = np.empty(len(values), dtype=np.bool_)
    is_start[:1] = True
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def sort_distinct(values: np.ndarray) -> np.ndarray:
    """Return `np.unique(values)`, whose hash table is slower than sorting for integers."""
    values = np.sort(values)
    return values[mark_run_starts(values)]


class Groups(NamedTuple):
    """The groups of equal elements of an array, numbered in ascending order of value."""

    ids: IntArray
    """The group of each element."""
    rows: IntArray
    """The index of an arbitrary element of each group."""

    def count_elements(self) -> IntArray:
        return np.bincount(self.ids)

    def find_first_rows(self) -> IntArray:
        first_rows = self.rows.copy()
        np.minimum.at(first_rows, self.ids, np.arange(len(self.ids)))
        return first_rows

    def sum_values(self, values: np.ndarray) -> np.ndarray:
        """Return, for each element, the sum of `values` over its group."""
        return np.bincount(self.ids, values).take(self.ids)


def group_values(values: np.ndarray) -> Groups:
    """Group equal `values`. `np.unique` has more overhead, and uses a slower, stable sort to return indices."""
    order = values.argsort()
    is_start = mark_run_starts(values.take(order))
    ids = np.empty_like(order)
    ids[order] = count_prefixes(is_start)[1:] - 1
    return Groups(ids, order[is_start])


def shift_right[Array: np.ndarray](values: Array) -> Array:
    """Return each element's predecessor, wrapping around. `np.roll` is ten times slower on short arrays."""
    return cast(Array, np.concatenate([values[-1:], values[:-1]]))


def shift_left[Array: np.ndarray](values: Array) -> Array:
    """Return each element's successor, wrapping around."""
    return cast(Array, np.concatenate([values[1:], values[:1]]))


def find_in_sorted(values: np.ndarray, sorted_values: np.ndarray) -> tuple[IntArray, Mask]:
    """Return the index of each of `values` in `sorted_values`, and whether it is present.

    The index of an absent value is clipped, so that it is valid unless `sorted_values` is empty.
    """
    if not len(sorted_values):
        return np.zeros(values.shape, dtype=np.int64), np.zeros(values.shape, dtype=np.bool_)
    indices = sorted_values[:-1].searchsorted(values)
    return indices, sorted_values.take(indices) == values


def is_in_sorted(values: np.ndarray, sorted_values: np.ndarray) -> Mask:
    """Return `np.isin(values, sorted_values)`, by binary search."""
    return find_in_sorted(values, sorted_values)[1]
