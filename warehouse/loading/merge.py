"""Merging the listings of a load into a corpus: which documents are added, replaced, removed and rejected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from warehouse import schemas
from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.pruning import NO_DOCUMENTS, UNIDENTIFIED_ERRORS, select_prunable_documents
from warehouse.loading.relations import create_text_table
from warehouse.loading.rerendering import mark_verified
from warehouse.loading.versions import (
    RevisionReader,
    reject_earlier_partitions,
    reject_older_revisions,
    select_input_versions,
)
from warehouse.maintenance.compaction import PartSlice, regroup_documents
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.remote import is_deleted
from warehouse.transaction import Transaction

_LATEST_REJECTS = "(FROM new_rejects UNION ALL FROM skipped)"
_EXAMPLE_COUNT = 5


@dataclass(frozen=True, kw_only=True)
class Load:
    """An input that has been read into the load views."""

    key: str
    shard_keys: Sequence[str]
    """The keys of its listings and document parts."""
    sources: Sequence[str]
    """The files that were read, in order."""
    revision_readers: Mapping[str, RevisionReader] = field(default_factory=dict)
    """For each source with a version column."""
    file_rejects: Sequence[dict[str, object]] = ()
    """The rejects of the files that yielded no record."""
    unreadable_paths: Sequence[str] = ()
    """Unreachable paths and tables without rows, whose stored documents may still exist."""
    prune: bool = False


@dataclass(frozen=True)
class DocumentChanges:
    """Document counts. The field names are stored in `runs.result`."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    spared: int = 0
    """Absent from the input but not pruned, because they may belong to a rejected row or an unreadable file."""
    rejected: int = 0


@dataclass(frozen=True, kw_only=True)
class LoadResult:
    changes: DocumentChanges
    has_documents: bool
    pruned_fraction: float
    """Relative to the number of documents before the load."""
    empty_count: int
    """The number of added or replaced documents without text."""
    removed_examples: Sequence[str]
    reject_examples: Sequence[str]


def write_stored_versions(transaction: Transaction, corpus: Corpus, output_path: Path) -> None:
    """Save the sorted versions in the document parts of `corpus` as a NumPy array."""
    documents = transaction.views.scan_parts(PartType.DOCUMENTS, corpus.document_parts)
    columns = transaction.database.execute(f"SELECT version FROM {documents} ORDER BY version").fetchnumpy()
    with output_path.open("wb") as file:
        np.save(file, columns["version"])


def write_row_index(transaction: Transaction, corpus: Corpus, output_path: Path) -> None:
    """Save the documents of `corpus` that a later load can recognize by `row_hash`, as an Arrow file in that order."""
    documents = transaction.views.scan_parts(PartType.DOCUMENTS, corpus.document_parts)
    select = (
        f"SELECT row_hash, version, doc_id FROM {documents} WHERE row_hash IS NOT NULL AND NOT is_derived_id(doc_id)"
    )
    table = transaction.database.sql(f"{select} ORDER BY row_hash").to_arrow_table().combine_chunks()
    with pa.ipc.new_file(str(output_path), table.schema) as writer:
        writer.write_table(table)


def apply_load(transaction: Transaction, corpus: Corpus, registry: FileRegistry, load: Load) -> LoadResult:
    """Update `corpus` with `load`, which the load views must describe."""
    create_text_table(transaction, "sources", source=load.sources)
    create_text_table(transaction, "unreadable_paths", source=load.unreadable_paths)
    create_text_table(transaction, "rekeyed_files", source=registry.list_rekeyed_sources())
    transaction.database.register("skipped", pa.Table.from_pylist(list(load.file_rejects), schemas.REJECTS))
    select_input_versions(transaction, load.sources)
    if corpus.document_parts:
        reject_older_revisions(transaction, load.revision_readers)
        if not load.prune:
            reject_earlier_partitions(transaction, load.sources, load.revision_readers)
    transaction.database.execute(read_sql("resolve_load"))
    rekeyed_count = _retire_rekeyed_documents(transaction)

    has_documents = bool(transaction.count_rows("(FROM readable LIMIT 1)"))
    prune = load.prune and has_documents
    pruned = select_prunable_documents(transaction, corpus, registry, load.unreadable_paths) if prune else NO_DOCUMENTS
    pruned_count, missing_count, rejected_stored_count, accepted_count, incoming_count = (
        transaction.count_rows(f"{relation} WHERE is_page")
        for relation in (
            pruned,
            "missing",
            "(FROM absent WHERE is_rejected AND NOT was_retired)",
            "accepted",
            "incoming",
        )
    )
    replaced_count = rekeyed_count + transaction.count_rows(
        "incoming SEMI JOIN (FROM absent WHERE NOT was_retired) USING (doc_id) WHERE is_page"
    )
    changes = DocumentChanges(
        added=max(incoming_count - replaced_count, 0),
        replaced=min(replaced_count, incoming_count),
        unchanged=accepted_count - incoming_count,
        removed=pruned_count + rejected_stored_count + max(replaced_count - incoming_count, 0),
        spared=missing_count - pruned_count if prune else 0,
        rejected=transaction.count_rows(_LATEST_REJECTS),
    )
    new_documents = transaction.views.scan_parts(PartType.DOCUMENTS, load.shard_keys)
    result = LoadResult(
        changes=changes,
        has_documents=has_documents,
        pruned_fraction=pruned_count and pruned_count / transaction.count_rows("live WHERE is_page"),
        empty_count=transaction.count_rows(
            f"{new_documents} SEMI JOIN incoming USING (version) WHERE characters = 0 AND redirect IS NULL"
        ),
        removed_examples=transaction.fetch_values(
            f"SELECT doc_id FROM {pruned} ORDER BY doc_id LIMIT {_EXAMPLE_COUNT}"
        ),
        reject_examples=transaction.fetch_values(
            f"SELECT concat_ws(':', source, line) || ': ' || reason FROM {_LATEST_REJECTS} "
            f"ORDER BY source, line LIMIT {_EXAMPLE_COUNT}"
        ),
    )

    if pruned_count == missing_count:
        corpus.harmless_rejects_part = transaction.write_versions(UNIDENTIFIED_ERRORS)
    _store_rejects(transaction, corpus, prune, compute_part_key(load.key, load.shard_keys, load.file_rejects))
    if corpus.document_parts and not corpus.wiki:
        _store_locations(transaction, corpus)
    registry.save_entries()
    mark_verified(transaction, corpus)
    corpus.document_parts += regroup_documents(transaction, _list_new_slices(transaction, load.shard_keys))
    retired = "SELECT version FROM absent WHERE was_retired OR is_replaced OR is_rejected"
    corpus.retired_part = transaction.write_versions(f"({retired} UNION SELECT version FROM {pruned})")
    return result


def _retire_rekeyed_documents(transaction: Transaction) -> int:
    """Retire the documents that the input supplies under a new id, and return their number."""
    if not transaction.count_rows("rekey_candidates"):
        return 0
    update = f"UPDATE absent SET is_replaced = true WHERE version IN ({read_sql('rekeyed_versions')})"
    return int(transaction.fetch_values(update)[0])


def _store_locations(transaction: Transaction, corpus: Corpus) -> None:
    source_count = transaction.count_rows("(SELECT first_source FROM stored UNION FROM sources)")
    if source_count == 1 and not corpus.locations_part:
        return
    transaction.database.execute(f"CREATE OR REPLACE TEMP TABLE locations AS {read_sql('locations')}")
    checksum, row_count = transaction.fetch_rows("SELECT sum(hash(version, source)), count(*) FROM locations")[0]
    key = compute_part_key("locations", checksum, row_count)
    corpus.locations_part = transaction.write_query(PartType.LISTINGS, key, "FROM locations") if row_count else None


def _store_rejects(transaction: Transaction, corpus: Corpus, prune: bool, load_key: str) -> None:
    """Store the new rejects. An earlier one is kept until its file is read again, or its document is accepted."""
    earlier = transaction.views.scan_parts(PartType.REJECTS, [corpus.rejects_part])
    sources = transaction.fetch_values(f"""
        SELECT DISTINCT source FROM {earlier}
        WHERE parse_filename(source) IN (SELECT parse_filename(source) FROM {_LATEST_REJECTS})
            AND source NOT IN (FROM sources UNION SELECT source FROM skipped)""")
    create_text_table(transaction, "deleted_files", source=filter(is_deleted, sources))
    select = read_sql("merged_rejects").format(latest=_LATEST_REJECTS, earlier=earlier, prune=prune)
    row_count = transaction.count_rows(f"({select})")
    key = compute_part_key(load_key, corpus.rejects_part, prune, row_count)
    corpus.rejects_part = transaction.write_query(PartType.REJECTS, key, select) if row_count else None


def _list_new_slices(transaction: Transaction, shard_keys: Sequence[str]) -> list[PartSlice]:
    """Return slices that contain each incoming version once, although several shards may have written it."""
    rows = transaction.fetch_rows(f"""
        SELECT position >> {schemas.POSITION_BITS} AS shard, count(*), list(version) FILTER (NOT is_kept)
        FROM (
            SELECT
                position, version,
                version IN (SELECT version FROM incoming)
                    AND position = min(position) OVER (PARTITION BY version) AS is_kept
            FROM listing WHERE is_written
        )
        GROUP BY shard ORDER BY shard""")
    return [
        PartSlice(shard_keys[shard_index], frozenset(dropped_versions or ()))
        for shard_index, written_count, dropped_versions in rows
        if written_count > len(dropped_versions or ())
    ]
