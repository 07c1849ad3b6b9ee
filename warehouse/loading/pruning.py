"""Distinguishing documents that were deleted from the input from those that are absent because of a read error."""

import os
from collections.abc import Iterator, Mapping, Sequence

from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.relations import create_text_table
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_types import PartType
from warehouse.storage.urls import iter_ancestors
from warehouse.transaction import Transaction

NO_DOCUMENTS = "(FROM missing LIMIT 0)"
STRAY_PREFIX = "skipped: "
"""Starts the reason of a file that is known to contain no document, and so does not block pruning."""
_REJECTS_WITHOUT_ID = (
    f"(SELECT version FROM listing WHERE NOT starts_with(reason, '{STRAY_PREFIX}') AND doc_id IS NULL)"
)
# Only the file name is hashed, so that a known error is still recognized after its directory moves.
_PATH_HASHES = (
    "(SELECT source, (md5_number_lower(parse_filename(source)) >> 1)::BIGINT AS version FROM unreadable_paths)"
)
UNIDENTIFIED_ERRORS = f"({_REJECTS_WITHOUT_ID} UNION ALL SELECT version FROM {_PATH_HASHES})"
"""Hashes of the errors that could concern any document: rejected rows without an id, and `unreadable_paths`."""


def select_prunable_documents(
    transaction: Transaction, corpus: Corpus, registry: FileRegistry, unreadable_paths: Sequence[str]
) -> str:
    """Return SQL for the rows of `missing` to remove.

    It is empty if the input has a new reject without `doc_id`, because that row could be any missing document.
    Documents at or below one of `unreadable_paths` are never removed.
    """
    known_errors = transaction.views.scan_parts(PartType.VERSIONS, [corpus.harmless_rejects_part])
    if transaction.count_rows(f"({_REJECTS_WITHOUT_ID} EXCEPT ALL FROM {known_errors})"):
        return NO_DOCUMENTS
    if not unreadable_paths:
        return "missing"
    path_by_alias = {alias: path for path in unreadable_paths for alias in (os.path.realpath(path), path)}
    retained_sources, matched_paths = set(), set()
    for source in transaction.fetch_values("SELECT DISTINCT source FROM missing"):
        if ancestors := set(_find_unreadable_ancestors((source, registry.get_entry(source).alias), path_by_alias)):
            retained_sources.add(source)
            matched_paths |= ancestors
    # A newly unreadable path without stored documents may be the new name of any file that has left the input.
    new_paths = transaction.fetch_values(f"SELECT source FROM {_PATH_HASHES} ANTI JOIN {known_errors} USING (version)")
    create_text_table(transaction, "retained_files", source=retained_sources)
    deleted = "FROM missing ANTI JOIN retained_files USING (source)"
    return f"({deleted})" if matched_paths.issuperset(new_paths) else f"({deleted} SEMI JOIN sources USING (source))"


def _find_unreadable_ancestors(paths: Sequence[str | None], path_by_alias: Mapping[str, str]) -> Iterator[str]:
    for path in filter(None, paths):
        yield from filter(None, (path_by_alias.get(ancestor) for ancestor in (path, *iter_ancestors(path))))
