"""The Arrow schemas of parts, built from the columns in `warehouse.storage.part_types`, and Parquet I/O."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.storage.part_types import TAGGING_COLUMNS, Columns, ColumnType, PartType


def get_schema(part_type: PartType) -> pa.Schema:
    return build_schema({**part_type.spec.columns, **part_type.spec.added_columns})


def build_schema(columns: Columns) -> pa.Schema:
    return pa.schema([(name, _to_arrow_type(column_type)) for name, column_type in columns.items()])


def _to_arrow_type(column_type: ColumnType) -> pa.DataType:
    if isinstance(column_type, str):
        return pa.type_for_alias(column_type)
    if isinstance(column_type, list):
        return pa.list_(_to_arrow_type(column_type[0]))
    return pa.struct(list(build_schema(column_type)))


DOCUMENTS = get_schema(PartType.DOCUMENTS)
MENTIONS = get_schema(PartType.MENTIONS)
LISTING = get_schema(PartType.LISTINGS)
REJECTS = get_schema(PartType.REJECTS)
TAGGED = get_schema(PartType.TAGGED)
LABELS = get_schema(PartType.LABELS)
TAGGING = build_schema(TAGGING_COLUMNS)

LINE_BITS = 32
"""The `line` of a record in `LISTING` is `segment << LINE_BITS | line in segment`. See `line_offsets.sql`."""
POSITION_BITS = 32
"""The `position` of a record in `LISTING` is `shard_index << POSITION_BITS | record_index`."""

# These encodings make a mention part a tenth smaller than dictionaries do.
_MENTION_ENCODINGS = {"start_char": "DELTA_BINARY_PACKED", "end_char": "DELTA_BINARY_PACKED", "passage": "PLAIN"}
_MENTION_OPTIONS: dict[str, Any] = {
    "column_encoding": _MENTION_ENCODINGS,
    "use_dictionary": [name for name in MENTIONS.names if name not in _MENTION_ENCODINGS],
}


def write_table(table: pa.Table, path: Path) -> None:
    # No query can use min/max statistics of whole texts.
    statistics: Any = [name for name in table.column_names if name not in ("text", "metadata")]
    options = _MENTION_OPTIONS if table.schema == MENTIONS else {}
    pq.write_table(table, path, compression="zstd", compression_level=1, write_statistics=statistics, **options)


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    # `pq.read_table` would import the much heavier dataset module.
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)
