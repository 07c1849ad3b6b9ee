"""Plans and reads Parquet files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from beam_jobs.errors import InputError
from beam_jobs.io.files import open_input
from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.text import read_decompressed_blocks
from beam_jobs.readers.inputs import InputFile, format_source_name
from beam_jobs.readers.tabular.byte_ranges import write_blocks
from beam_jobs.readers.tabular.columns import ColumnLayout, Columns, choose_layout
from beam_jobs.readers.tabular.rows import Row, TableSlice
from warehouse.loading.partitions import parse_partition_values
from warehouse.storage.files import write_if_missing

_MAX_BATCH_ROWS = 4096
_SAMPLE_ROWS = 8
_READ_BUFFER_BYTES = 1 << 20
_MAX_REMOTE_GROUP_BYTES = 32 << 20


@dataclass(frozen=True, slots=True)
class ParquetRowReader:
    path: str
    row_groups: range
    first_row: int
    row_count: int
    size: int
    start: int
    end: int
    """The byte offsets of the row groups."""
    int96_columns: frozenset[str] = frozenset()

    @property
    def head_path(self) -> str | None:
        return None if self.row_groups.start else self.path

    def read_rows(self, source: str, layout: ColumnLayout) -> Iterator[Row]:
        row_number = self.first_row
        with _open_parquet(self.path, source, self.end, self.start) as parquet:
            for batch in parquet.iter_batches(_MAX_BATCH_ROWS, self.row_groups, use_threads=False):
                names, columns = batch.schema.names, [_convert_column(column) for column in batch.columns]
                for name, column in zip(names, columns, strict=True):
                    if name in self.int96_columns:
                        # The type has nanosecond precision, and derived ids depend on how it is formatted.
                        column[:] = [value and f"{value}000" for value in column]
                for values in zip(*columns, strict=True):
                    yield row_number, dict(zip(names, values, strict=True))
                    row_number += 1


def plan_parquet_slices(
    file: InputFile, columns: Columns, shard_bytes: int, scratch_directory: Path
) -> list[TableSlice]:
    schema, readers = plan_parquet_readers(file, shard_bytes, scratch_directory)
    names = list(_iter_column_paths(schema)) if columns.has_nested_field else schema.names
    layout = choose_layout(file.source, names, columns, parse_partition_values(file.source))
    return [TableSlice(file.source, layout, reader) for reader in readers]


def plan_parquet_readers(
    file: InputFile, shard_bytes: int, scratch_directory: Path
) -> tuple[pa.Schema, list[ParquetRowReader]]:
    """Return the schema of `file`, and readers for consecutive row groups of about `shard_bytes`.

    A reader cannot seek inside a row group, so a file with large ones is first rewritten to `scratch_directory`.
    """
    path, source = _decompress_file(file, scratch_directory), format_source_name(file.path)
    max_group_bytes = max(2 * shard_bytes, _MAX_REMOTE_GROUP_BYTES if isinstance(path, RemotePath) else 0)
    with _open_parquet(path, source) as parquet:
        schema = parquet.schema_arrow
        int96_columns = frozenset(column.path for column in parquet.schema if column.physical_type == "INT96")
        groups = _list_row_groups(path, parquet, _estimate_min_row_bytes(parquet))
        if any(group.size > max_group_bytes for group in groups):
            copy_path = scratch_directory / f"{file.digest}-{shard_bytes}.parquet"
            write_if_missing(copy_path, partial(_rewrite_row_groups, parquet, groups, shard_bytes))
            with _open_parquet(str(copy_path), source) as copy:
                groups = _list_row_groups(str(copy_path), copy, min_row_bytes=0)
    return schema, [replace(reader, int96_columns=int96_columns) for reader in _merge_row_groups(groups, shard_bytes)]


def _iter_column_paths(fields: Iterable[pa.Field], prefix: str = "") -> Iterator[str]:
    for field in fields:
        yield prefix + field.name
        data_type = field.type
        while hasattr(data_type, "value_type"):
            data_type = data_type.value_type
        if pa.types.is_struct(data_type):
            yield from _iter_column_paths(data_type, f"{prefix}{field.name}.")


@contextmanager
def _open_parquet(path: str, source: str, end: int = 0, start: int | None = None) -> Iterator[pq.ParquetFile]:
    try:
        # Without a read buffer, Arrow loads a row group's whole column at once.
        # INT96 timestamps, which Spark writes, overflow as nanoseconds after the year 2262.
        with (
            open_input(path, end, start) as stream,
            pq.ParquetFile(
                stream, buffer_size=_READ_BUFFER_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
            ) as parquet,
        ):
            yield parquet
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source}: cannot be read as Parquet ({error})") from None


def _decompress_file(file: InputFile, scratch_directory: Path) -> str:
    """Return the path of `file`, or of a decompressed copy. In data.parquet.gz, .gz often names the internal codec."""
    with open_input(file.path) as stream:
        if stream.read(4) == b"PAR1" or file.path.lower().endswith((".parquet", ".pq")):
            return file.path
    copy_path = scratch_directory / f"{file.digest}.parquet"
    write_if_missing(copy_path, partial(write_blocks, read_decompressed_blocks(file.path)))
    return str(copy_path)


def _estimate_min_row_bytes(parquet: pq.ParquetFile) -> int:
    """Measure the first rows after decoding. Dictionary encoding can make the sizes in the footer far too small."""
    for batch in parquet.iter_batches(_SAMPLE_ROWS, use_threads=False):
        decoded_batch = batch.cast(_remove_dictionary_types(batch.schema))
        return min((decoded_batch.slice(index, 1).nbytes for index in range(len(decoded_batch))), default=0)
    return 0


def _remove_dictionary_types(schema: pa.Schema) -> pa.Schema:
    """Replace dictionary types with their value types, so that a slice does not reference the whole dictionary."""
    return pa.schema(
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field for field in schema
    )


def _list_row_groups(path: str, parquet: pq.ParquetFile, min_row_bytes: int) -> list[ParquetRowReader]:
    groups, first_row = [], 1
    for index in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(index)
        if group.num_rows:
            size = max(group.total_byte_size, min_row_bytes * group.num_rows)
            first, last = group.column(0), group.column(group.num_columns - 1)
            start, end = _get_chunk_offset(first), _get_chunk_offset(last) + last.total_compressed_size
            groups.append(ParquetRowReader(path, range(index, index + 1), first_row, group.num_rows, size, start, end))
        first_row += group.num_rows
    return groups


def _get_chunk_offset(chunk: pq.ColumnChunkMetaData) -> int:
    return int(chunk.dictionary_page_offset or chunk.data_page_offset)


def _merge_row_groups(groups: list[ParquetRowReader], shard_bytes: int) -> list[ParquetRowReader]:
    """Merge consecutive `groups` up to `shard_bytes`, because each reader parses the file's whole footer."""
    merged_groups = groups[:1]
    for group in groups[1:]:
        previous = merged_groups[-1]
        if previous.size + group.size > shard_bytes:
            merged_groups.append(group)
        else:
            merged_groups[-1] = replace(
                previous,
                row_groups=range(previous.row_groups.start, group.row_groups.stop),
                row_count=previous.row_count + group.row_count,
                size=previous.size + group.size,
                end=group.end,
            )
    return merged_groups


def _rewrite_row_groups(
    parquet: pq.ParquetFile, groups: list[ParquetRowReader], shard_bytes: int, output_path: Path
) -> None:
    schema = _remove_dictionary_types(parquet.schema_arrow)
    with pq.ParquetWriter(output_path, schema, use_dictionary=False, write_statistics=False) as writer:
        for group in groups:
            batch_rows = min(group.row_count * shard_bytes // group.size + 1, _MAX_BATCH_ROWS)
            for batch in parquet.iter_batches(batch_rows, group.row_groups, use_threads=False):
                for small_batch in _split_batch(batch.cast(schema), max_bytes=shard_bytes * 3 // 2):
                    writer.write_batch(small_batch)


def _split_batch(batch: pa.RecordBatch, max_bytes: int) -> Iterator[pa.RecordBatch]:
    if batch.nbytes <= max_bytes or batch.num_rows <= 1:
        yield batch
    else:
        yield from _split_batch(batch.slice(0, batch.num_rows // 2), max_bytes)
        yield from _split_batch(batch.slice(batch.num_rows // 2), max_bytes)


def _convert_column(column: pa.Array) -> list[Any]:
    """Return `column` as Python values."""
    if pa.types.is_temporal(column.type) and not pa.types.is_interval(column.type):
        # `datetime` supports neither nanoseconds nor years after 9999.
        return column.cast(pa.string()).to_pylist()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    try:
        return column.to_pylist(maps_as_pydicts="lossy") if column.type.num_fields else column.to_pylist()
    except UnicodeDecodeError:
        return column.cast(pa.large_binary()).to_pylist()
    except ValueError, OverflowError:
        return column.cast(_replace_temporal_types(column.type)).to_pylist(maps_as_pydicts="lossy")


def _replace_temporal_types(data_type: pa.DataType) -> pa.DataType:
    """Return `data_type` with strings in place of temporal types, at any nesting depth."""
    if pa.types.is_struct(data_type):
        return pa.struct([field.with_type(_replace_temporal_types(field.type)) for field in data_type])
    if pa.types.is_map(data_type):
        return pa.map_(data_type.key_type, _replace_temporal_types(data_type.item_type))
    if data_type.num_fields:
        return pa.large_list(_replace_temporal_types(data_type.value_type))
    return pa.string() if pa.types.is_temporal(data_type) else data_type
