"""The temporary relations through which a load compares its input with the corpus."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from warehouse import schemas
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

_LOCATIONS_SCHEMA = schemas.build_schema({"version": "int64", "source": "string"})


def create_load_views(
    transaction: Transaction,
    corpus: Corpus,
    shard_keys: Sequence[str],
    moves: Mapping[str, str],
    cached_listing: str | None = None,
) -> None:
    """Create the views of `load_views.sql`.

    `shard_keys` are the keys of the input's listings and document parts. `moves` is `FileRegistry.moves`.
    `cached_listing` selects the records of the objects that were not read again.
    """
    views, locations_part = transaction.views, corpus.locations_part
    create_text_table(transaction, "moves", source=moves.keys(), previous_source=moves.values())
    transaction.database.register("no_locations", _LOCATIONS_SCHEMA.empty_table())
    relations = {
        "retired": views.scan_parts(PartType.VERSIONS, [corpus.retired_part]),
        "documents": views.scan_parts(PartType.DOCUMENTS, corpus.document_parts),
        "locations": views.scan_parts(PartType.LISTINGS, [locations_part]) if locations_part else "no_locations",
        "listing": _create_listing_view(transaction, shard_keys, cached_listing),
        "all_documents": views.scan_parts(PartType.DOCUMENTS, [*corpus.document_parts, *shard_keys]),
    }
    transaction.database.execute(read_sql("load_views").format(**relations))


def _create_listing_view(transaction: Transaction, shard_keys: Sequence[str], cached_listing: str | None) -> str:
    """Return the name of a view with every record of the input and its line number."""
    select = f"FROM {transaction.views.scan_parts(PartType.LISTINGS, shard_keys)}"
    select += f" UNION ALL BY NAME ({cached_listing})" if cached_listing else ""
    transaction.database.execute(f"CREATE OR REPLACE TEMP VIEW segmented_listing AS {select}")
    if not transaction.count_rows(f"(FROM segmented_listing WHERE line >= {1 << schemas.LINE_BITS} LIMIT 1)"):
        return "segmented_listing"
    transaction.database.execute(read_sql("line_offsets").format(bits=schemas.LINE_BITS))
    return "renumbered_listing"


def create_text_table(transaction: Transaction, name: str, **columns: Iterable[str]) -> None:
    """Register the string `columns` as the relation `name`, so that they need not be formatted into SQL."""
    table = pa.table({column: pa.array(list(values), pa.string()) for column, values in columns.items()})
    transaction.database.register(name, table)


def list_empty_tables(transaction: Transaction, table_sources: Iterable[str]) -> list[str]:
    """Return those of `table_sources` that gave neither a record nor a reject."""
    nonempty_sources = set(transaction.fetch_values("SELECT DISTINCT source FROM listing"))
    return [source for source in table_sources if source not in nonempty_sources]


def list_skipped_files(transaction: Transaction) -> list[tuple[str, str]]:
    """Return the source and reason of each file that the load has rejected as a whole, and that is no document."""
    return transaction.fetch_rows("""
        SELECT source, any_value(reason) FROM listing WHERE line IS NULL
        GROUP BY source HAVING count(*) = 1 AND count(doc_id) = 0 ORDER BY source""")
