"""The linker's lookup tables: one NumPy file each, memory-mapped, so that only the rows in use are read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import expand_ranges, group_values
from ce_models.documents import Column, FloatArray, IntArray, Mask, slice_by_document
from ce_models.linking.contexts import normalize_rows
from ce_models.linking.names import RESERVED_KEY_COUNT, analyze_names, find_fragments, hash_spellings, simplify_name
from ce_models.linking.words import VECTOR_WIDTH, WordTable
from ce_models.span_types import BUILTIN_TYPES
from ce_models.text.hashing import Hashes

# The file names and field names are the storage format. Fields named `log_` hold the results of `encode_logarithms`.
CANDIDATE_DTYPE = np.dtype(
    [
        ("entity", "<u4"),
        ("log_count", "u1"),
        ("log_page_count", "u1"),  # Without the links of --anchors.
        ("log_lower_case_count", "u1"),
        ("log_upper_case_count", "u1"),
        ("log_odds_against", "u1"),  # The anchor's links to all other entities, relative to this one.
        ("title_match", "u1"),
        ("title_word", "<u2"),  # The rarest word of the title that the anchor lacks.
    ]
)
ENTITY_DTYPE = np.dtype(
    [
        ("title_end", "<u4"),
        ("log_count", "u1"),
        ("log_context_count", "u1"),
        ("specificity", "u1"),  # The length of the mean of its unit context vectors, times 255.
        ("title_class", "u1"),  # The form of the title, such as "... football team".
        ("type", "u1"),  # An index into `BUILTIN_TYPES`, or `UNTYPED`.
        ("vector", "u1", VECTOR_WIDTH // 4),
    ]
)
NO_MATCH, BASE_TITLE_MATCH, FULL_TITLE_MATCH = range(3)
"""The values of `title_match`. The base title of "Mercury (planet)" is "Mercury"."""
UNTYPED = len(BUILTIN_TYPES)
TITLE_CLASS_COUNT = 256
TAIL_ENTITY = 0
"""Stands for any entity that a size limit left only in `LinkTables.tail`. Its title is the mention's surface."""
VECTOR_LENGTH = 1.9 * VECTOR_WIDTH**0.5
"""The typical length of a decoded entity vector."""

_LOG_SCALE = 16
_TWO_BIT_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
_TWO_BIT_THRESHOLDS = np.array([-0.98, 0, 0.98]) / VECTOR_WIDTH**0.5
"""The optimal quantizer for the normally distributed components of a unit vector (Max, 1960)."""
_LEVELS_BY_BYTE = (2 * (np.arange(256)[:, None] >> _TWO_BIT_SHIFTS & 3) - 3).astype(np.float32)


class CandidateRanges(NamedTuple):
    """The rows of `LinkTables.candidates` for each of several names."""

    starts: IntArray
    ends: IntArray
    is_simplified: Mask
    """Whether the rows are those of `simplify_name(name)`."""


@dataclass(frozen=True)
class LinkTables:
    keys: Hashes
    """The name key of each row of `candidates`, in ascending order."""
    candidates: np.ndarray
    """Of `CANDIDATE_DTYPE`. Row N below `RESERVED_KEY_COUNT` is `TAIL_ENTITY` with N + 1 links."""
    entities: np.ndarray
    titles: NDArray[np.uint8]
    """The titles of `entities` in UTF-8, each followed by a line feed."""
    tail: Hashes
    """In ascending order: `hash_spellings(anchor)` plus a reserved row, for anchors that spell their own title."""
    words: WordTable

    @classmethod
    def load(cls, directory: Path) -> Self:
        # `asarray` keeps the mapping, and avoids the overhead of the `memmap` subclass in every operation.
        keys, candidates, entities, titles, tail, words = (
            np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r"))
            for name in ("keys", "candidates", "entities", "titles", "tail", "words")
        )
        return cls(keys, candidates, entities, titles, tail, WordTable(words))

    def find_candidates(self, names: Sequence[str], keys: Hashes) -> CandidateRanges:
        """Look up each of `names` by its entry in `keys`, or else in `tail`, or else in its simplified form."""
        starts, ends = self._find_rows(keys)
        missing = np.flatnonzero(starts == ends)
        if len(self.tail) and len(missing):
            hashes = hash_spellings([names[row] for row in missing.tolist()])
            reserved_rows = self.tail.take(np.searchsorted(self.tail, hashes), mode="clip") - hashes
            in_tail = reserved_rows < RESERVED_KEY_COUNT
            starts[missing[in_tail]], ends[missing[in_tail]] = reserved_rows[in_tail], reserved_rows[in_tail] + 1
            missing = missing[~in_tail]
        simplified = {row: name for row in missing.tolist() if (name := simplify_name(names[row]))}
        rows = np.fromiter(simplified, dtype=np.int64, count=len(simplified))
        if simplified:
            starts[rows], ends[rows] = self._find_rows(analyze_names(list(simplified.values())).keys)
        fragments = find_fragments(names)
        ends[fragments] = starts[fragments]
        is_simplified = np.zeros(len(names), dtype=np.bool_)
        is_simplified[rows] = True
        return CandidateRanges(starts, ends, is_simplified)

    def list_candidate_titles(self, names: Sequence[str]) -> list[list[str]]:
        """Return the candidates of each of `names`, the most linked first."""
        ranges = self.find_candidates(names, analyze_names(names).keys)
        name_indices, rows = expand_ranges(ranges.starts, ranges.ends)
        titles = self.get_titles(self.candidates["entity"][rows].astype(np.int64), names, name_indices).tolist()
        return [titles[name_rows] for name_rows in slice_by_document(name_indices, len(names))]

    def get_titles(self, entity_ids: IntArray, names: Sequence[str], name_indices: IntArray) -> Column:
        """Return the title of each of `entity_ids`, which are candidates of the `names` at `name_indices`."""
        inverse, rows = group_values(entity_ids)
        distinct_ids = entity_ids[rows]
        title_ends = self.entities["title_end"]
        starts = np.where(distinct_ids > 0, title_ends[distinct_ids - 1], 0).astype(np.int64)
        _, offsets = expand_ranges(starts, title_ends[distinct_ids].astype(np.int64))
        titles = np.array(self.titles.take(offsets).tobytes().decode().split("\n"), dtype=object)[inverse]
        is_tail = entity_ids == TAIL_ENTITY
        titles[is_tail] = [names[index][0].upper() + names[index][1:] for index in name_indices[is_tail].tolist()]
        return titles

    def _find_rows(self, keys: Hashes) -> tuple[IntArray, IntArray]:
        # Binary searches in key order stay in the CPU cache.
        order = np.argsort(keys)
        starts, ends = np.empty((2, len(keys)), dtype=np.int64)
        starts[order], ends[order] = (np.searchsorted(self.keys, keys[order], side) for side in ("left", "right"))
        return starts, ends


@contextmanager
def open_array_writer(dtype: np.dtype, path: Path) -> Iterator[Callable[[np.ndarray], object]]:
    """Yield a function that appends rows to the one-dimensional `.npy` file `path`."""
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": (0,)}
    with path.open("wb") as file:
        # NumPy pads the header, so that the final length fits in place.
        np.lib.format.write_array_header_1_0(file, header)
        header_size = file.tell()
        yield lambda rows: file.write(rows.astype(dtype).tobytes())
        row_count = (file.tell() - header_size) // dtype.itemsize
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header | {"shape": (row_count,)})


def write_array(dtype: np.dtype, batches: Iterable[np.ndarray], output_path: Path) -> None:
    with open_array_writer(dtype, output_path) as append_rows:
        for rows in batches:
            append_rows(rows)


def encode_logarithms(values: np.ndarray) -> NDArray[np.uint8]:
    """Quantize `log(1 + values)` to one byte, which saturates at 8 million."""
    return np.minimum(np.round(_LOG_SCALE * np.log1p(values)), 255).astype(np.uint8)


def decode_logarithms(codes: NDArray[np.uint8]) -> FloatArray:
    """Return `log(1 + value)` for each of `codes`."""
    return codes * np.float32(1 / _LOG_SCALE)


def encode_vectors(vectors: np.ndarray) -> NDArray[np.uint8]:
    """Quantize the direction of each of `vectors` (rows, width) to two bits per component."""
    codes = np.digitize(normalize_rows(vectors), _TWO_BIT_THRESHOLDS).astype(np.uint8)
    return (codes.reshape(len(vectors), -1, 4) << _TWO_BIT_SHIFTS).sum(axis=2, dtype=np.uint8)


def decode_vectors(entities: np.ndarray) -> FloatArray:
    """Return the vectors (rows, width) of `entities`. Each component is -3, -1, 1 or 3."""
    return _LEVELS_BY_BYTE.take(entities["vector"], axis=0).reshape(-1, VECTOR_WIDTH)
