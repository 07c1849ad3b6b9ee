"""Recognizes the JSON Lines rows that a corpus has stored by a hash of their bytes, which saves parsing them again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, compress, islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.readers.mediawiki.wikitext import RENDERER_VERSION
from beam_jobs.readers.planning import MAX_SHARD_BYTES, MIN_SHARD_BYTES, READERS_VERSION, CorpusShard, FileSlice
from beam_jobs.readers.records import Shard
from beam_jobs.readers.tabular.json import JsonRowReader
from beam_jobs.readers.tabular.rows import TableSlice
from ce_models.arrays import find_in_sorted, is_in_sorted
from warehouse.storage.part_store import compute_part_key

MIN_SLICE_BYTES = 100_000
"""A smaller slice is parsed at once, because a lookup has a fixed cost."""
_SAMPLE_ROWS = 20
_BATCH_ROWS = 200


class FilteredShard(NamedTuple):
    shard: Shard
    """Yields only the rows that are not stored."""
    stored_rows: list[pa.Table]
    """The `version`, `doc_id`, `source` and `line` of the other rows."""
    row_hashes: dict[str, dict[int | None, int]]
    """The hashes of the rows of `shard` that can be indexed, by source and line."""


class RowIndex:
    """The `row_hash`, `version` and `doc_id` of stored documents, from an Arrow file that is sorted by the first."""

    def __init__(self, path: Path | None) -> None:
        self._table = pa.ipc.open_file(pa.memory_map(str(path))).read_all() if path else None
        self._hashes = self._table["row_hash"].to_numpy() if self._table else np.empty(0, np.int64)

    def filter_shard(self, shard: Shard) -> FilteredShard:
        result = FilteredShard(shard, [], {})
        if not isinstance(shard, CorpusShard):
            return result
        slices = list(shard.slices)
        for slice_index, table_slice, reader in _iter_indexed_slices(slices):
            source, (new_rows, lines, hashes) = table_slice.source, self._scan_slice(table_slice, reader)
            positions, is_stored = find_in_sorted(hashes, self._hashes)
            new_hashes = zip(lines[~is_stored].tolist(), hashes[~is_stored].tolist(), strict=True)
            result.row_hashes.setdefault(source, {}).update(new_hashes)
            slices[slice_index] = replace(table_slice, reader=replace(reader, scanned_rows=new_rows))
            if self._table and is_stored.any():
                table = self._table.select(["version", "doc_id"]).take(positions[is_stored])
                table = table.append_column("source", pa.repeat(source, len(table)))
                result.stored_rows.append(table.append_column("line", pa.array(lines[is_stored])))
        return result._replace(shard=replace(shard, slices=tuple(slices)))

    def merge_stored_shards(self, shards: Sequence[Shard]) -> list[tuple[Shard, float]]:
        """Join consecutive shards with few new rows, to save their fixed costs. Pair each with its stored bytes."""
        merged: list[tuple[Shard, float]] = []
        for shard in shards:
            stored_bytes = self._estimate_stored_bytes(shard)
            previous, previous_stored_bytes = merged[-1] if merged else (None, 0)
            if isinstance(previous, CorpusShard) and isinstance(shard, CorpusShard):
                size, total_stored_bytes = previous.size + shard.size, previous_stored_bytes + stored_bytes
                if total_stored_bytes and size <= MAX_SHARD_BYTES and size - total_stored_bytes < MIN_SHARD_BYTES / 2:
                    fingerprint = compute_part_key(previous.fingerprint, shard.fingerprint)
                    merged[-1] = CorpusShard(previous.slices + shard.slices, fingerprint, size), total_stored_bytes
                    continue
            merged.append((shard, stored_bytes))
        return merged

    def _scan_slice(
        self, table_slice: TableSlice, reader: JsonRowReader
    ) -> tuple[list[tuple[int, bytes]], np.ndarray, np.ndarray]:
        """Return the rows that are not stored, and the line and hash of every row."""
        new_rows: list[tuple[int, bytes]] = []
        lines, hashes = list[int](), [np.empty(0, np.int64)]
        # A batch is hashed while it is in the processor's cache.
        for rows in batched(reader.scan_rows(table_slice.source), _BATCH_ROWS, strict=False):
            lines += [line for line, _ in rows]
            hashes.append(_hash_rows(table_slice, rows))
            new_rows += compress(rows, (~is_in_sorted(hashes[-1], self._hashes)).tolist())
        return new_rows, np.array(lines, np.int64), np.concatenate(hashes)

    def _estimate_stored_bytes(self, shard: Shard) -> float:
        """Estimate the size of the stored rows in the local files of `shard`, from the first rows of each slice."""
        stored_bytes = 0.0
        slices = shard.slices if self._table and isinstance(shard, CorpusShard) else ()
        for _, table_slice, reader in _iter_indexed_slices(slices):
            if not isinstance(reader.byte_range.path, RemotePath):
                rows = list(islice(reader.scan_rows(table_slice.source), _SAMPLE_ROWS))
                _, is_stored = find_in_sorted(_hash_rows(table_slice, rows), self._hashes)
                stored_bytes += table_slice.size * int(is_stored.sum()) / max(len(rows), 1)
        return stored_bytes


def count_indexed_bytes(shards: Sequence[Shard]) -> int:
    """Return the size of the rows in `shards` that a `RowIndex` could recognize."""
    slices = [file_slice for shard in shards if isinstance(shard, CorpusShard) for file_slice in shard.slices]
    return sum(table_slice.size for _, table_slice, _ in _iter_indexed_slices(slices))


def _iter_indexed_slices(slices: Sequence[FileSlice]) -> Iterator[tuple[int, TableSlice, JsonRowReader]]:
    """Yield the slices whose listing needs only ids and versions. A derived id also depends on earlier rows.

    Line numbers must identify and order the rows, which excludes JSON arrays.
    """
    for index, item in enumerate(slices):
        if (
            isinstance(item, TableSlice)
            and isinstance(item.reader, JsonRowReader)
            and not item.reader.is_multiline
            and item.layout.id
            and not item.layout.version
            and item.size >= MIN_SLICE_BYTES
        ):
            yield index, item, item.reader


def _hash_rows(table_slice: TableSlice, rows: Sequence[tuple[int, bytes]]) -> np.ndarray:
    """Hash each of `rows` with everything else that determines its record."""
    settings = (READERS_VERSION, RENDERER_VERSION, table_slice.source, table_slice.layout, table_slice.id_rule)
    hashes = map(xxh3_64_intdigest, [data for _, data in rows], repeat(xxh3_64_intdigest(ascii(settings).encode())))
    return np.fromiter(hashes, np.uint64, len(rows)).view(np.int64)
