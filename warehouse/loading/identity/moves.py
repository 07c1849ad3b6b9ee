"""Detection of input files that the corpus has stored under another path."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import batched
from pathlib import Path

from warehouse.loading.identity.directory_moves import (
    DirectoryMove,
    FilePair,
    has_same_name,
    propose_moves,
    sample_evenly,
)
from warehouse.loading.identity.file_comparison import FileComparison
from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.relations import create_text_table
from warehouse.sql_files import read_sql
from warehouse.storage.remote import is_deleted
from warehouse.storage.urls import iter_ancestors
from warehouse.transaction import Transaction

_COMPARED_FILES = 64
_COMPARISON_BATCH_SIZE = 5000
_CONCLUSIVE_TEXT_COUNT = 5
_MIN_AGREEING_FILES_OF_A_COPY = 3
_BOILERPLATE_NAME = re.compile(
    r"((un)?licen[cs]e|copying|copyright|notice|code[-_]of[-_]conduct|contributing|security)([-_.]|$)", re.IGNORECASE
)
"""Files that are often equal in unrelated projects."""


def find_repointed_files(
    transaction: Transaction, registry: FileRegistry, aliases: Mapping[str, str | None]
) -> dict[str, str]:
    """Return the previous source of each file that is named through a link whose target has changed."""
    absent = {
        entry.alias: source for source, entry in registry.entries.items() if entry.alias and source not in aliases
    }
    stored = _list_stored_sources(transaction) if absent or any(aliases.values()) else set()
    # A directory may also have been replaced by a link.
    absent |= {source: source for source in stored.difference(aliases)}
    names = {source: alias or source for source, alias in aliases.items() if source not in stored}
    return {source: absent[name] for source, name in names.items() if name in absent}


def find_moved_files(transaction: Transaction, sources: Collection[str], tables: Collection[str]) -> dict[str, str]:
    """Return the previous source of each file whose content, or whose directory's, is stored under another path."""
    stored = _list_stored_sources(transaction)
    new_sources = {source for source in sources if source not in stored}
    create_text_table(transaction, "new_files", source=new_sources)
    if not (
        stored
        and new_sources
        and transaction.count_rows("readable SEMI JOIN new_files USING (source) WHERE is_derived_id(doc_id)")
    ):
        return {}
    create_text_table(transaction, "table_files", source=tables)
    vacated = set(transaction.fetch_values(read_sql("identity/vacated_tables"))) if tables else set()
    absent = stored.difference(sources) | vacated
    if not absent:
        return {}
    create_text_table(transaction, "absent_files", source=absent)
    matches = _match_contents(transaction, vacated)
    proposals = propose_moves(matches, sources, new_sources, absent)
    comparison = FileComparison(equal=set(matches))
    comparison.compare_groups(transaction, [sample_evenly(move.pairs, _COMPARED_FILES) for move in proposals])

    moves: dict[str, str] = {}
    matched_previous_sources: set[str] = set()

    def add_moves(pairs: Iterable[FilePair]) -> None:
        for source, previous in pairs:
            if source not in moves and previous not in matched_previous_sources:
                moves[source] = previous
                matched_previous_sources.add(previous)

    directories: dict[str, str] = {}
    for proposal in proposals:
        if pairs := _select_moved_pairs(transaction, proposal, comparison):
            add_moves(pairs)
            directories.setdefault(proposal.previous_directory, proposal.directory)
    # A copy under another name, next to its original, is a separate file.
    renamed = [pair for pair in matches if pair[1] in vacated or is_deleted(_translate_path(pair[1], directories))]
    add_moves(sorted(renamed, key=lambda pair: not has_same_name(pair)))
    return moves


def _list_stored_sources(transaction: Transaction) -> set[str]:
    return set(transaction.fetch_values("SELECT DISTINCT source FROM live"))


def _translate_path(previous: str, directories: Mapping[str, str]) -> str:
    """Return the path that `previous` would have after the move of the directory that holds it."""
    for parent in (f"{parent}/" for parent in (*iter_ancestors(previous), "")):
        if parent in directories:
            return directories[parent] + previous.removeprefix(parent)
    return previous


def _match_contents(transaction: Transaction, vacated: Collection[str]) -> list[FilePair]:
    """Return the pairs of files that hold mostly the same documents, the largest overlap first."""
    matches = []
    for source, previous, text_count, row_count, smaller_size, larger_size in transaction.fetch_rows(
        read_sql("identity/shared_texts")
    ):
        # Short texts such as "ok" recur in unrelated tables, so repeats count only if nearly all rows agree.
        is_majority = 2 * text_count > smaller_size or row_count >= 0.9 * smaller_size
        is_half = 2 * text_count >= smaller_size and (previous in vacated or is_deleted(previous))
        if (is_majority or is_half) and (text_count >= _CONCLUSIVE_TEXT_COUNT or 3 * row_count >= larger_size):
            matches.append((source, previous))
    return matches


def _select_moved_pairs(transaction: Transaction, move: DirectoryMove, comparison: FileComparison) -> list[FilePair]:
    """Return the pairs of `move` to accept.

    Unrelated directories share file names and a license file, so one equal file does not prove a copy.
    """
    sample = sample_evenly(move.pairs, _COMPARED_FILES)
    agreeing = [pair for pair in sample if pair in comparison.equal or pair in comparison.edited]
    was_deleted = all(is_deleted(previous) for _, previous in sample)
    if not (was_deleted or len(agreeing) >= _MIN_AGREEING_FILES_OF_A_COPY or comparison.equal.intersection(sample)):
        return []
    agreeing_count = len(agreeing) * len(move.pairs) / len(sample)
    agreeing_fraction = agreeing_count / min(move.file_counts)
    is_copy = agreeing_fraction > 0.5 or (agreeing_fraction == 0.5 and agreeing_count >= 2)
    if not (is_copy or (was_deleted and 3 * agreeing_count >= len(move.pairs))):
        return []
    evidence_count = sum(not _is_boilerplate(source) for source, _ in agreeing)
    if not evidence_count and len(agreeing) < len(sample):
        return []
    unrelated_count = len(comparison.unrelated.intersection(sample))
    if was_deleted:
        is_conclusive = evidence_count >= max(1, unrelated_count) or evidence_count >= _MIN_AGREEING_FILES_OF_A_COPY
    else:
        is_conclusive = evidence_count >= _MIN_AGREEING_FILES_OF_A_COPY * max(1, unrelated_count)
    # A few files in common with a much larger directory do not justify replacing the files that differ.
    if is_conclusive and 4 * agreeing_count >= max(move.file_counts):
        return move.pairs
    if len(sample) < len(move.pairs):
        for batch in batched(move.pairs, _COMPARISON_BATCH_SIZE, strict=False):
            comparison.compare_groups(transaction, [batch])
    return [pair for pair in move.pairs if comparison.is_related(pair)]


def _is_boilerplate(source: str) -> bool:
    return bool(_BOILERPLATE_NAME.match(Path(source).name))
