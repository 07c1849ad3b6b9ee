"""Locate the parts that hold each document, its tagging and its weak labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warehouse.catalog.views import scan_parquet
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import TRAINING_KEY, Corpus
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction


class PageLocation(NamedTuple):
    version: int
    split: str | None
    character_count: int
    part: Path
    tagged_part: Path | None
    label_part: Path | None


def list_page_locations(transaction: Transaction, corpus: Corpus, labeller: str | None = None) -> list[PageLocation]:
    """Return the non-empty current documents of `corpus`, except those that crashed a worker in training steps.

    The order is pseudo-random and stable, so any prefix is an unbiased sample. `label_part` requires `labeller`.
    """
    labelling = corpus.training.labellings.get(labeller) if labeller else None
    documents = transaction.views.scan_documents(corpus, with_filename=True)
    pages = _fetch_locations(transaction, documents, corpus.training.tagged_parts, labelling.parts if labelling else [])
    crashing_versions = set(corpus.crashing_documents.get(TRAINING_KEY, ()))
    return [page for page in pages if page.version not in crashing_versions]


def list_file_locations(transaction: Transaction, document_paths: Sequence[Path]) -> list[PageLocation]:
    """Return the documents in files that belong to no corpus, one per id, in the order of `list_page_locations`."""
    if not document_paths:
        return []
    documents = f"""(
        SELECT DISTINCT ON (doc_id) doc_id, version, split, characters, filename
        FROM {scan_parquet(document_paths, with_filename=True)}
        ORDER BY doc_id, filename DESC, version)"""
    return _fetch_locations(transaction, documents, [], [])


def _fetch_locations(
    transaction: Transaction, documents: str, tagged_keys: Sequence[str], label_keys: Sequence[str]
) -> list[PageLocation]:
    query = read_sql("page_locations").format(
        documents=documents,
        tagged=transaction.views.scan_parts(PartType.TAGGED, tagged_keys, with_filename=True),
        labels=transaction.views.scan_parts(PartType.LABELS, label_keys, with_filename=True),
    )
    # One command repeats this query, and parts are immutable. Only the latest result is kept, to bound memory.
    if query not in transaction.query_cache:
        rows = transaction.fetch_rows(query)
        paths = {name: name and Path(name) for name in {name for row in rows for name in row[3:]}}
        pages = [
            PageLocation(version, split, character_count, paths[part], paths[tagged_part], paths[label_part])
            for version, split, character_count, part, tagged_part, label_part in rows
        ]
        transaction.query_cache = {query: pages}
    return transaction.query_cache[query]
