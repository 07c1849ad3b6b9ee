"""Plans and reads the data files of a Delta table."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from beam_jobs.io.delta import DeltaFile
from beam_jobs.readers.inputs import InputFile
from beam_jobs.readers.tabular.columns import ColumnLayout, Columns, choose_layout
from beam_jobs.readers.tabular.parquet import ParquetRowReader, plan_parquet_readers
from beam_jobs.readers.tabular.rows import Row, TableSlice
from warehouse.schemas import LINE_BITS

_PHYSICAL_NAME = "delta.columnMapping.physicalName"


@dataclass(frozen=True, slots=True)
class DeltaRowReader:
    """Applies the table's schema, partition values and deletion vector to the rows of a data file."""

    reader: ParquetRowReader
    file: DeltaFile

    @property
    def size(self) -> int:
        return self.reader.size

    @property
    def head_path(self) -> str | None:
        return self.reader.head_path

    def read_rows(self, source: str, layout: ColumnLayout) -> Iterator[Row]:
        schema, deleted_rows = orjson.loads(self.file.schema), frozenset(self.file.deleted_rows)
        has_column_mapping = _PHYSICAL_NAME in self.file.schema
        # A file that is older than a column lacks it.
        null_values = dict.fromkeys(field["name"] for field in schema["fields"])
        for row_number, values in self.reader.read_rows(source, layout):
            if row_number - 1 not in deleted_rows:
                values = _map_columns(values, schema) if has_column_mapping else null_values | values
                yield (self.file.segment << LINE_BITS) + row_number, values | self.file.partition_values


def plan_delta_slices(
    file: InputFile, delta_file: DeltaFile, columns: Columns, shard_bytes: int, scratch_directory: Path
) -> list[TableSlice]:
    names = list(_iter_column_paths(orjson.loads(delta_file.schema), is_nested=columns.has_nested_field))
    layout = choose_layout(file.source, names, columns)
    _, readers = plan_parquet_readers(file, shard_bytes, scratch_directory)
    return [TableSlice(file.source, layout, DeltaRowReader(reader, delta_file)) for reader in readers]


def _iter_column_paths(data_type: Any, prefix: str = "", *, is_nested: bool) -> Iterator[str]:
    if isinstance(data_type, dict):
        yield from _iter_column_paths(data_type.get("elementType"), prefix, is_nested=is_nested)
        for field in data_type.get("fields", ()):
            yield prefix + field["name"]
            if is_nested:
                yield from _iter_column_paths(field["type"], f"{prefix}{field['name']}.", is_nested=True)


def _map_columns(value: Any, data_type: Any) -> Any:
    """Replace the physical field names in `value` with those of the Delta type `data_type`, and omit dropped ones."""
    if value is None or isinstance(data_type, str):
        return value
    if data_type["type"] == "array":
        return [_map_columns(item, data_type["elementType"]) for item in value]
    if data_type["type"] == "map":
        return {key: _map_columns(item, data_type["valueType"]) for key, item in value.items()}
    return {
        field["name"]: _map_columns(value.get(field["metadata"].get(_PHYSICAL_NAME, field["name"])), field["type"])
        for field in data_type["fields"]
    }
