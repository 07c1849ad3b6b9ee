"""Sample the documents of files that belong to no corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from warehouse.catalog.views import scan_parquet
from warehouse.sql_files import read_sql
from warehouse.transaction import Transaction


def fetch_balanced_sample(
    transaction: Transaction,
    document_paths: Sequence[Path],
    group_by_source: Mapping[str, int],
    *,
    max_characters: int,
    max_document_characters: int,
) -> list[tuple[int, str]]:
    """Return the group index and text of distinct documents, with an equal share of `max_characters` for each group.

    The order depends only on the texts and their groups, and a smaller sample is a prefix of a larger one. A text
    that exceeds `max_document_characters` is returned with one character more than that.
    """
    if not document_paths:
        return []
    query = read_sql("text_sample").format(documents=scan_parquet(document_paths, with_filename=True))
    parameters = {
        "sources": list(group_by_source),
        "group_indices": list(group_by_source.values()),
        "max_characters": max_characters,
        "max_document_characters": max_document_characters,
    }
    return transaction.database.execute(query, parameters).fetchall()


def count_rejects(transaction: Transaction, listing_paths: Sequence[Path]) -> int:
    return transaction.count_rows(f"{scan_parquet(listing_paths)} WHERE reason IS NOT NULL") if listing_paths else 0
