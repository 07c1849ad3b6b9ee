"""Aggregate links into entities and candidates. DuckDB spills to disk, so memory does not grow with the wiki."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
from duckdb import DuckDBPyConnection

from warehouse.catalog.views import scan_parquet
from warehouse.sql_files import read_sql

ANCHOR_COUNTS_SCHEMA = pa.schema([("anchor", pa.string()), ("title", pa.string()), ("count", pa.int64())])

type StringFunction = tuple[Callable[[list[str]], Any], str]
"""A function from a batch of strings to a value for each, and the SQL type of the values."""

_BATCH_ROWS = 50_000
_SCRIPTS = ("links", "aliases", "entities", "candidates", "entity_classes")


@dataclass(frozen=True)
class LinkDatabase:
    """The tables that the scripts in `sql/linking` create."""

    connection: DuckDBPyConnection

    @classmethod
    def create(
        cls,
        connection: DuckDBPyConnection,
        *,
        documents: str,
        anchor_paths: Sequence[Path],
        context_paths: Sequence[Path],
        functions: Mapping[str, StringFunction],
        variables: Mapping[str, int],
    ) -> Self:
        """Run the scripts on the empty database `connection`. They use `functions` and `variables` by name."""
        for name, (function, sql_type) in functions.items():
            _register_function(connection, name, function, sql_type)
        for name, value in variables.items():
            connection.execute(f"SET VARIABLE {name} = {value:d}")
        connection.register("no_anchor_counts", ANCHOR_COUNTS_SCHEMA.empty_table())
        anchor_counts = scan_parquet(anchor_paths) if anchor_paths else "no_anchor_counts"
        relations = {"documents": documents, "anchor_counts": anchor_counts, "contexts": scan_parquet(context_paths)}
        for name, relation in relations.items():
            connection.execute(f"CREATE VIEW {name} AS FROM {relation}")
        for name in _SCRIPTS:
            connection.execute(read_sql(f"linking/{name}"))
        return cls(connection)

    def get_statistics(self) -> dict[str, int]:
        result = self.connection.execute(read_sql("linking/statistics"))
        return dict(zip((column[0] for column in result.description), result.fetchall()[0], strict=True))

    def iter_candidates(self) -> Iterator[pa.RecordBatch]:
        return self._iter_batches("FROM candidates ORDER BY key, count DESC, entity")

    def iter_tail(self) -> Iterator[pa.RecordBatch]:
        return self._iter_batches("FROM tail ORDER BY hash")

    def iter_entities(self) -> Iterator[tuple[pa.RecordBatch, Iterator[pa.RecordBatch]]]:
        """Yield batches of consecutive entities, each with the rows of their contexts."""
        for batch in self._iter_batches("FROM classified_entities ORDER BY entity"):
            bounds = batch["entity"][0].as_py(), batch["entity"][-1].as_py()
            yield batch, self._iter_batches("FROM entity_contexts WHERE entity BETWEEN ? AND ?", *bounds)

    def write_aliases(self, split: str, output_path: Path) -> None:
        """Write the `title` and `target` of the aliases that the pages of `split` link to."""
        select = """FROM aliases WHERE title IN (
            SELECT target FROM (SELECT unnest(links, recursive := true) FROM documents WHERE split = ?))"""
        self.connection.sql(select, params=[split]).write_parquet(str(output_path))

    def _iter_batches(self, select: str, *parameters: object) -> Iterator[pa.RecordBatch]:
        with self.connection.cursor() as cursor:
            yield from cursor.sql(select, params=parameters).to_arrow_reader(_BATCH_ROWS)


def count_top_words(connection: DuckDBPyConnection, count_paths: Sequence[Path], limit: int) -> tuple[pa.Table, int]:
    """Sum the `count` of each `key` in `count_paths`. Return the `limit` most frequent keys, and the total count."""
    counts = connection.sql(f"SELECT key, sum(count)::BIGINT AS count FROM {scan_parquet(count_paths)} GROUP BY key")
    total_count = counts.sum("count").fetchall()[0][0] or 0
    return counts.order("count DESC, key").limit(limit).to_arrow_table(), total_count


def _register_function(
    connection: DuckDBPyConnection, name: str, function: Callable[[list[str]], Any], sql_type: str
) -> None:
    def apply_function(strings: pa.Array) -> pa.Array:
        return pa.array(function(strings.to_pylist()))

    options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    connection.create_function(name, apply_function, ["VARCHAR"], sql_type, **options)
