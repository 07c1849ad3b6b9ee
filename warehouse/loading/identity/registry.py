"""The stored state of each input file of a corpus."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from warehouse import schemas
from warehouse.loading.identity.id_rule import IdRule
from warehouse.storage.corpus import Corpus
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction


class FileEntry(NamedTuple):
    alias: str | None = None
    """The path through symbolic links by which the file was last named."""
    id_column: str | None = None
    """The column that supplied the ids when the file was last read. It is "" for a table with derived ids."""
    id_rule: IdRule = IdRule()


_DEFAULT_ENTRY = FileEntry()
_SCHEMA = schemas.build_schema(
    {
        "source": "string",
        "alias": "string",
        "id_column": "string",
        "origin": "string",
        "prefix": "string",
        "uses_id_column": "bool",
        "counts_copies": "bool",
    }
)
"""A row is a source, followed by the fields of its `FileEntry` and `IdRule` in order."""


class FileRegistry:
    """Entries by source. A text file that never moved and has no alias needs none."""

    def __init__(self, transaction: Transaction, corpus: Corpus) -> None:
        self._transaction, self._corpus = transaction, corpus
        self.entries: dict[str, FileEntry] = {}
        if corpus.files_part:
            table = schemas.read_table(transaction.parts.get_path(PartType.LISTINGS, corpus.files_part))
            rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
            self.entries = {source: FileEntry(alias, column, IdRule(*rule)) for source, alias, column, *rule in rows}
        self._stored_entries = dict(self.entries)
        self.moves: dict[str, str] = {}
        """The previous source of each file that this load found to have moved, by current source."""
        self._vacated_sources: set[str] = set()

    def get_entry(self, source: str) -> FileEntry:
        return self.entries.get(source, _DEFAULT_ENTRY)

    def get_stored_entry(self, source: str) -> FileEntry:
        """Return the file's entry as it was before this load."""
        is_vacated = source in self._vacated_sources
        return self._stored_entries.get(self.moves.get(source, "" if is_vacated else source), _DEFAULT_ENTRY)

    def get_id_rules(self) -> dict[str, IdRule]:
        return {
            source: entry.id_rule for source, entry in self.entries.items() if entry.id_rule != _DEFAULT_ENTRY.id_rule
        }

    def list_rekeyed_sources(self) -> list[str]:
        """Return the tables whose id column or prefix this load has changed."""
        return [
            source
            for source, entry in self.entries.items()
            if (stored := self.get_stored_entry(source)).id_rule.prefix != entry.id_rule.prefix
            or stored.id_column not in (None, entry.id_column)
        ]

    def update_entry(self, source: str, **changes: str | None) -> None:
        self.entries[source] = self.get_entry(source)._replace(**changes)  # type: ignore[arg-type]

    def update_id_rule(self, source: str, **changes: str | bool) -> None:
        entry = self.get_entry(source)
        self.entries[source] = entry._replace(id_rule=entry.id_rule._replace(**changes))  # type: ignore[arg-type]

    def record_moves(self, moves: Mapping[str, str]) -> None:
        """Give each file the identity of its previous source, the value in `moves`."""
        for source, previous_source in moves.items():
            previous = self.entries.pop(previous_source, _DEFAULT_ENTRY)
            origin = previous.id_rule.origin or previous_source
            detected = self.get_entry(source).id_rule
            id_rule = IdRule(
                origin=None if origin == source else origin,
                prefix=previous.id_rule.prefix,
                uses_id_column=previous.id_rule.uses_id_column and detected.uses_id_column,
                counts_copies=previous.id_rule.counts_copies or detected.counts_copies,
            )
            self.entries[source] = self.get_entry(source)._replace(id_rule=id_rule)
        self.moves |= moves
        self._vacated_sources = set(self.moves.values())

    def assign_unused_origins(self, sources: Iterable[str]) -> None:
        """Give a unique origin to each of `sources` whose path is the origin of a moved file."""
        used_origins = {entry.id_rule.origin for entry in self.entries.values()}
        for source in sources:
            if source in used_origins and self.get_entry(source).id_rule.origin is None:
                number = 2
                while (origin := f"{number}:{source}") in used_origins:
                    number += 1
                self.update_id_rule(source, origin=origin)

    def save_entries(self) -> None:
        entries = {source: entry for source, entry in self.entries.items() if entry != _DEFAULT_ENTRY}
        if entries == self._stored_entries:
            return
        rows = sorted((source, entry.alias, entry.id_column, *entry.id_rule) for source, entry in entries.items())
        self._corpus.files_part = compute_part_key(rows) if rows else None
        if self._corpus.files_part:
            table = pa.table(list(map(list, zip(*rows, strict=True))), schema=_SCHEMA)
            write_if_missing(
                self._transaction.parts.get_path(PartType.LISTINGS, self._corpus.files_part),
                partial(schemas.write_table, table),
            )
