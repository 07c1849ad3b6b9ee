"""Integer ids for strings, and joins on them, so that Python code runs once per distinct value."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import reduce
from itertools import count
from operator import getitem, or_
from typing import Any

import numpy as np

from ce_models.arrays import mark_run_starts
from ce_models.documents import Column, IntArray, Mask, Spans


def factorize[Value: Hashable](values: Iterable[Value]) -> tuple[IntArray, list[Value]]:
    """Return the index of each of `values` among the distinct ones, and those in order of first occurrence."""
    ids: defaultdict[Value, int] = defaultdict(count().__next__)
    return np.fromiter(map(ids.__getitem__, values), dtype=np.int64), list(ids)


def is_any_of(codes: Column, *values: int) -> Mask:
    """Return `np.isin(codes, values)`, without its overhead, which dominates for a short text."""
    return reduce(or_, (codes == value for value in values))


def map_to_mask(predicate: Callable[[Any], object], values: Collection[Any]) -> Mask:
    return np.fromiter(map(predicate, values), dtype=np.bool_, count=len(values))


def factorize_surfaces(texts: Sequence[str], spans: Spans) -> tuple[IntArray, Column]:
    """Return `factorize` of the substrings of `texts` that `spans` cover."""
    slices = map(slice, spans.start.data, spans.end.data)
    ids, surfaces = factorize(map(getitem, map(texts.__getitem__, spans.document.data), slices))
    return ids, to_object_array(surfaces)


def to_object_array(values: Sequence[object]) -> Column:
    return np.fromiter(values, dtype=object, count=len(values))


def pair_ids(high: IntArray, low: IntArray) -> IntArray:
    """Combine two ids below 2**31 into one that sorts like the pair."""
    return high << 32 | low


def find_unambiguous(queries: IntArray, groups: IntArray, values: IntArray) -> IntArray:
    """Return for each of `queries` an index at which `groups` equals it, or -1 if `values` differs among those."""
    if not len(groups):
        return np.full(len(queries), -1)
    order = np.argsort(groups, kind="stable")
    groups, values = groups[order], values[order]
    starts = np.flatnonzero(mark_run_starts(groups))
    is_unambiguous = np.minimum.reduceat(values, starts) == np.maximum.reduceat(values, starts)
    positions = np.searchsorted(groups[starts[:-1]], queries)
    return np.where((groups[starts[positions]] == queries) & is_unambiguous[positions], order[starts[positions]], -1)
