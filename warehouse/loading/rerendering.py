"""Tracking of the documents whose prose an earlier release rendered.

A version hashes the markup, not the prose. When the readers change, each such document is rendered once more the next
time its file is read, and replaced only if the prose differs. Otherwise it only receives its language.
"""

from pathlib import Path

import numpy as np

from warehouse.storage.corpus import Corpus
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction


def mark_unverified(transaction: Transaction, corpus: Corpus, readers_version: int) -> None:
    """Mark all documents as unverified, if `readers_version` differs from the stored one."""
    if corpus.readers_version == readers_version:
        return
    corpus.readers_version = readers_version
    # The versions of a wiki's pages depend on the renderer.
    if corpus.document_parts and not corpus.wiki:
        documents = transaction.views.scan_parts(PartType.DOCUMENTS, corpus.document_parts)
        digests = f"SELECT version, ('0x' || left(md5(text), 15))::BIGINT AS digest FROM {documents}"
        key = compute_part_key("unverified", corpus.document_parts)
        corpus.unverified_part = transaction.write_query(PartType.LISTINGS, key, digests)


def write_unverified_versions(transaction: Transaction, corpus: Corpus, output_path: Path) -> None:
    """Save an array of two rows: the sorted versions, and the digests of their prose."""
    select = f"FROM {transaction.views.scan_parts(PartType.LISTINGS, [corpus.unverified_part])} ORDER BY version"
    columns = transaction.database.execute(select).fetchnumpy()
    with output_path.open("wb") as file:
        np.save(file, np.stack([columns["version"], columns["digest"]]))


def mark_verified(transaction: Transaction, corpus: Corpus) -> None:
    """Remove the versions that the current load has accepted, or that are no longer stored."""
    if corpus.unverified_part is None:
        return
    unverified = transaction.views.scan_parts(PartType.LISTINGS, [corpus.unverified_part])
    remaining = f"FROM {unverified} AS unverified SEMI JOIN stored USING (version) ANTI JOIN accepted USING (version)"
    checksums = transaction.fetch_rows(f"SELECT sum(version), sum(digest) {remaining}")[0]
    key = compute_part_key("unverified", checksums)
    corpus.unverified_part = None if None in checksums else transaction.write_query(PartType.LISTINGS, key, remaining)
