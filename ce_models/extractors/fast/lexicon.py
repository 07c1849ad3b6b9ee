"""Lookup tables of words, word pairs and link anchors, keyed by hash.

A bucket is one byte that quantizes a phrase's link statistics. Bucket 0 means that the phrase is absent.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ce_models.documents import IntArray
from ce_models.text.hash_index import HashIndex
from ce_models.text.hashing import Hashes

Keys = NDArray[np.uint32]
Buckets = NDArray[np.uint8]
BUCKET_COUNT = 256
LEXICON_FILE = "lexicon.safetensors"


def to_keys(hashes: Hashes) -> Keys:
    """Truncate `hashes` to 32 bits. In a table of a million keys, one absent phrase in 4,000 collides."""
    return hashes.astype(np.uint32)


class KeyTable(HashIndex):
    keys: Keys

    def find_rows(self, keys: Keys) -> IntArray:
        """Return the one-based row of each of `keys`, or 0 if it is absent."""
        indices, is_present = self.find_indices(keys)
        return (indices + 1) * is_present


@dataclass(frozen=True)
class BucketTable:
    table: KeyTable
    buckets: Buckets
    """Indexed by the one-based rows of `table`; element 0 is for absent keys."""

    def get_buckets(self, keys: Keys) -> Buckets:
        return self.buckets.take(self.table.find_rows(keys))


@dataclass(frozen=True)
class Lexicon:
    words: KeyTable
    """The words that have an embedding."""
    anchors: BucketTable
    pairs: BucketTable

    def save(self, path: Path) -> None:
        # These names are the storage format.
        arrays: dict[str, np.ndarray] = {
            "words.keys": self.words.keys,
            "anchors.keys": self.anchors.table.keys,
            "anchors.grades": self.anchors.buckets,
            "pairs.keys": self.pairs.table.keys,
            "pairs.grades": self.pairs.buckets,
        }
        save_file(arrays, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_file(path)
        anchors, pairs = (
            BucketTable(KeyTable(arrays[f"{name}.keys"]), arrays[f"{name}.grades"]) for name in ("anchors", "pairs")
        )
        return cls(KeyTable(arrays["words.keys"]), anchors, pairs)
