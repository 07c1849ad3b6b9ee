"""Compute the slopes and angles of n-gram frequency curves: step 3 of Shvets and Wanner, section 4.2."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from warehouse.catalog.connections import open_database
from warehouse.sql_files import read_sql

VERSION = 1
"""An input of the keys of n-gram tables and reference counts. Raise it when their content would change."""

COUNTS_SCHEMA = pa.schema([("pattern", pa.string()), ("ngram", pa.string()), ("frequency", pa.int64())])


def write_pattern_counts(batches: Iterable[pa.Table], output_path: Path) -> int:
    """Write the rows (`ngram`, `count`) of `batches` that match a pattern, and return their number."""
    row_count = 0
    with (
        open_database(output_path.parent, threads="1") as connection,
        pq.ParquetWriter(output_path, COUNTS_SCHEMA, compression="zstd") as writer,
    ):
        for batch in batches:
            connection.register("reference_batch", batch)
            if rows := connection.sql(read_sql("reference_counts")).to_arrow_table():
                writer.write_table(rows.cast(COUNTS_SCHEMA))
                row_count += len(rows)
    return row_count


def write_ngrams(
    connection: DuckDBPyConnection,
    count_parts: Sequence[Path],
    reference_parts: Sequence[Path],
    output_path: Path,
    *,
    page_count: int,
    unit: float,
    reference_unit: float,
) -> None:
    """Write the n-grams of `count_parts`, which cover `page_count` pages, and of `reference_parts` to Parquet.

    Angles measure corpus frequencies per `unit` pages, and reference counts per `reference_unit` occurrences.
    Intermediate tables are temporary, and spill to disk at the memory limit of `connection`.
    """
    with connection.cursor() as cursor:
        for name, parts in (("shard_counts", count_parts), ("reference_counts", reference_parts)):
            paths = [glob.escape(str(part)) for part in parts]
            cursor.register(name, cursor.read_parquet(paths) if paths else COUNTS_SCHEMA.empty_table())
        cursor.execute(read_sql("ngram_counts"))
        cursor.execute(read_sql("curve_slopes"))
        slopes = f"({read_sql('ngram_slopes')})"
        angles = read_sql("ngrams").format(source=slopes, unit=unit, reference_unit=reference_unit)
        cursor.execute(
            f"COPY ({angles}) TO $output_path (FORMAT parquet, COMPRESSION zstd, PRESERVE_ORDER false)",
            {"page_count": max(page_count, 1), "output_path": str(output_path)},
        )
