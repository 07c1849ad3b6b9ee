"""Hash slices of an array in constant time each, so that no vocabulary grows with the text."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ce_models.documents import IntArray

Hashes = NDArray[np.uint64]

_BASE = 0x9E3779B97F4A7C15
# NumPy would convert a scalar to an array in every operation.
_MIXER = np.array(0xD6E8FEB86659FD93, dtype=np.uint64)
_HALF_WIDTH = np.array(32, dtype=np.uint64)


class SliceHasher:
    """A polynomial hash modulo 2**64 over prefix sums. Stored models depend on its values."""

    def __init__(self, values: NDArray[np.uint32] | Hashes) -> None:
        powers, self._inverse_powers = _compute_powers(max(len(values).bit_length(), 17))
        self._sums = np.zeros(len(values) + 1, dtype=np.uint64)
        self._sums[1:] = values
        self._sums[1:] *= powers[: len(values)]
        self._sums.cumsum(out=self._sums)

    def __call__(self, starts: IntArray, ends: IntArray) -> Hashes:
        hashes = (self._sums.take(ends) - self._sums.take(starts)) * self._inverse_powers.take(starts)
        return mix_hashes(hashes)


def mix_hashes(hashes: Hashes) -> Hashes:
    hashes = hashes ^ (hashes >> _HALF_WIDTH)
    for _ in range(2):
        hashes *= _MIXER
        hashes ^= hashes >> _HALF_WIDTH
    return hashes


@lru_cache(maxsize=4)
def _compute_powers(size_bits: int) -> tuple[Hashes, Hashes]:
    """Return the first `2**size_bits` powers of `_BASE` and of its modular inverse."""

    def compute_series(base: int) -> Hashes:
        return np.cumprod(np.full(1 << size_bits, base, dtype=np.uint64), dtype=np.uint64)

    return compute_series(_BASE), compute_series(pow(_BASE, -1, 1 << 64))
