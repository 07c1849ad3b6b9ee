"""Derive the dictionary labeller's phrases and link probabilities from a wiki's pages."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from warehouse import schemas
from warehouse.catalog.views import scan_parquet
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus
from warehouse.transaction import Transaction

PHRASE_COUNTS_SCHEMA = pa.schema([("number", pa.int64()), ("pages", pa.int64()), ("linking_pages", pa.int64())])
"""`number` is the row index of the phrase in the phrase list."""


def hash_redirects(transaction: Transaction, corpus: Corpus) -> list[tuple[int | None]]:
    """Return a value that changes with any redirect of `corpus`. It is an input of the dictionary's part key."""
    documents = transaction.views.scan_documents(corpus)
    return transaction.fetch_rows(f"SELECT bit_xor(version) FROM {documents} WHERE redirect NOTNULL")


def list_phrases(transaction: Transaction, corpus: Corpus, page_versions: Sequence[int], limit: int) -> list[str]:
    """Return the `limit` most frequent anchors, link targets and titles of the pages in `page_versions`."""
    transaction.database.register("counted_pages", pa.table({"version": pa.array(page_versions, pa.int64())}))
    query = read_sql("dictionary_phrases").format(documents=transaction.views.scan_documents(corpus), limit=limit)
    return [phrase for (phrase,) in transaction.fetch_rows(query)]


def write_phrase_list(phrases: Sequence[str], output_path: Path) -> None:
    columns = {"number": pa.array(range(len(phrases)), pa.int64()), "phrase": pa.array(phrases, pa.string())}
    schemas.write_table(pa.table(columns), output_path)


def write_link_probabilities(
    transaction: Transaction, phrase_list_path: Path, count_paths: Sequence[Path], output_path: Path
) -> None:
    """Write each phrase in `phrase_list_path` with its link probability. `count_paths` have `PHRASE_COUNTS_SCHEMA`."""
    transaction.database.register("empty_counts", PHRASE_COUNTS_SCHEMA.empty_table())
    query = read_sql("dictionary").format(
        phrases=scan_parquet([phrase_list_path]), counts=scan_parquet(count_paths) if count_paths else "empty_counts"
    )
    transaction.database.sql(query).write_parquet(str(output_path), compression="zstd")
