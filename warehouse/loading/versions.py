"""Selection of the newest version of each document, among the input's records and the stored ones."""

from collections.abc import Callable, Collection, Mapping, Sequence

import pyarrow as pa

from warehouse.loading.partitions import is_in_later_partition
from warehouse.loading.relations import create_text_table
from warehouse.sql_files import read_sql
from warehouse.storage.remote import is_deleted
from warehouse.transaction import Transaction

type RevisionReader = Callable[[str], str]
"""Returns the sort key of the version column in a stored document's metadata."""

_BATCH_ROWS = 10_000


def select_input_versions(transaction: Transaction, sources: Sequence[str]) -> None:
    """Create the relations `accepted` and `repeats`. Of equal revisions, that in the last of `sources` is accepted."""
    order = pa.table({"source": pa.array(sources, pa.string()), "source_index": pa.arange(0, len(sources))})
    transaction.database.register("source_order", order)
    transaction.database.execute(read_sql("select_versions"))


def reject_older_revisions(transaction: Transaction, readers_by_source: Mapping[str, RevisionReader]) -> None:
    """Move the records from `accepted` to `repeats` whose version column is lower than the stored document's."""
    if not readers_by_source:
        return
    result = transaction.database.execute(f"""
        SELECT position, source, revised, metadata
        FROM ({read_sql("replacements")}) AS replacement JOIN contents ON contents.version = stored_version""")
    positions: list[int] = []
    while rows := result.fetchmany(_BATCH_ROWS):
        positions += (
            position
            for position, source, revised, metadata in rows
            if source in readers_by_source and revised < readers_by_source[source](metadata)
        )
    transaction.database.register("older_records", pa.table({"position": pa.array(positions, pa.int64())}))
    _reject_replacements(transaction, "SEMI JOIN older_records USING (position)")


def reject_earlier_partitions(transaction: Transaction, sources: Collection[str], versioned: Collection[str]) -> None:
    """Move the records to `repeats` whose stored document is from a later partition, so that a backfill reverts none.

    `versioned` are those of the input's `sources` that have a version column, which takes precedence.
    """
    if not any("=" in source for source in sources):
        return
    input_sources = set(sources)
    pairs = [
        (source, stored_source)
        for source, stored_source in transaction.fetch_rows(
            f"SELECT DISTINCT source, stored_source FROM ({read_sql('replacements')})"
        )
        if source not in versioned
        and stored_source not in input_sources
        and is_in_later_partition(stored_source, source)
    ]
    deleted_sources = set(filter(is_deleted, {stored_source for _, stored_source in pairs}))
    if pairs := [pair for pair in pairs if pair[1] not in deleted_sources]:
        create_text_table(
            transaction, "backfills", source=(pair[0] for pair in pairs), stored_source=(pair[1] for pair in pairs)
        )
        _reject_replacements(transaction, "SEMI JOIN backfills USING (source, stored_source)")


def _reject_replacements(transaction: Transaction, join: str) -> None:
    transaction.database.execute(f"""
        INSERT INTO repeats
        SELECT position, source, line, doc_id, 'an older version; the one from ' || stored_source || ' is kept'
        FROM ({read_sql("replacements")}) AS replacement {join}""")
