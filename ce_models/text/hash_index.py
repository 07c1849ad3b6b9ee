"""Look up many hashes at once in a fixed set of hashes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import find_in_sorted
from ce_models.documents import IntArray, Mask

_MIN_INDEXED_QUERIES = 1000
"""For fewer queries a binary search is as fast, and a short command does not pay for building the index."""
_MIN_PREFIX_BITS = 15
_PROBE_COUNT = 3


@dataclass(frozen=True, eq=False)
class HashIndex:
    keys: NDArray[np.unsignedinteger]
    """In ascending order. Lookups are fast if they are uniformly distributed."""

    def find_indices(self, queries: NDArray[np.unsignedinteger]) -> tuple[IntArray, Mask]:
        """Return an index into `keys` for each of `queries`, which have the same dtype, and whether it is present."""
        if len(queries) < _MIN_INDEXED_QUERIES or not len(self.keys):
            return find_in_sorted(queries, self.keys)
        indices = self._first_indices.take(self._get_prefixes(queries)).astype(np.int64)
        pending = np.flatnonzero(self.keys.take(indices) < queries)
        for _ in range(_PROBE_COUNT):
            if not len(pending):
                break
            indices[pending] = next_indices = np.minimum(indices.take(pending) + 1, len(self.keys) - 1)
            pending = pending[self.keys.take(next_indices) < queries.take(pending)]
        indices[pending] = find_in_sorted(queries.take(pending), self.keys)[0]
        return indices, self.keys.take(indices) == queries

    def contains(self, queries: NDArray[np.unsignedinteger]) -> Mask:
        return self.find_indices(queries)[1]

    @property
    def _prefix_bits(self) -> int:
        return max(len(self.keys).bit_length(), _MIN_PREFIX_BITS)

    def _get_prefixes(self, hashes: NDArray[np.unsignedinteger]) -> IntArray:
        return (hashes >> (8 * self.keys.itemsize - self._prefix_bits)).astype(np.int64)

    @cached_property
    def _first_indices(self) -> NDArray[np.unsignedinteger]:
        """For each prefix, the index of the first key with that prefix or a greater one, or else of the last key."""
        counts = np.bincount(self._get_prefixes(self.keys), minlength=1 << self._prefix_bits)
        indices = np.minimum(np.cumsum(counts) - counts, len(self.keys) - 1)
        return indices.astype(np.min_scalar_type(len(self.keys)))
