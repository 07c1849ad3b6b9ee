"""The sequence of checks that determines how each input file's ids are formed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from warehouse.loading.identity.id_columns import check_id_columns
from warehouse.loading.identity.id_scopes import CORPUS_SCOPE, FILE_SCOPE, assign_id_prefixes
from warehouse.loading.identity.moves import find_moved_files, find_repointed_files
from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.identity.rotation import find_rotated_tables
from warehouse.transaction import Transaction

_AMBIGUOUS_ID_COLUMNS = ("uid", "identifier")
"""These often identify a user or a product instead of the row."""


class IdColumn(NamedTuple):
    name: str
    """It is "" for a table with derived ids."""
    is_guessed: bool
    """False if the user named it, or if a version column explains its repeated values."""


@dataclass(frozen=True)
class IdOptions:
    is_column_guessed: bool
    scope: str | None
    is_scope_changed: bool


def resolve_identities(
    transaction: Transaction,
    registry: FileRegistry,
    aliases: Mapping[str, str | None],
    options: IdOptions,
    read_input: Callable[[], Mapping[str, IdColumn]],
) -> None:
    """Update `registry` for the input files, which are the keys of `aliases`.

    `read_input` reads them by the registry's current rules, updates the load views, and returns the id column of each
    table. The checks need the documents, so shards are read again after a check that changes their rules.
    """
    id_columns: dict[str, IdColumn] = {}
    applied_state: object = None

    def read_if_changed() -> None:
        nonlocal applied_state
        registry.assign_unused_origins(aliases)
        if applied_state != (state := (registry.get_id_rules(), dict(registry.moves))):
            applied_state = state
            id_columns.update(read_input())
            for source, column in id_columns.items():
                registry.update_entry(source, id_column=column.name)

    def list_guessed_sources() -> set[str]:
        return {source for source, column in id_columns.items() if column.is_guessed}

    def list_ambiguous_sources() -> set[str]:
        return {
            source
            for source in list_guessed_sources()
            if id_columns[source].name.strip().casefold() in _AMBIGUOUS_ID_COLUMNS
        }

    registry.record_moves(find_repointed_files(transaction, registry, aliases))
    for source, alias in aliases.items():
        if alias:
            registry.update_entry(source, alias=alias)
    _apply_options(registry, aliases, options)
    read_if_changed()

    check_id_columns(transaction, registry, list_guessed_sources(), list_ambiguous_sources())
    read_if_changed()

    registry.record_moves(find_moved_files(transaction, aliases, id_columns))
    read_if_changed()

    sources = [source for source, column in id_columns.items() if column.name]
    undecided = set(_list_undecided_sources(registry, sources, options))
    may_rotate = sources and options.scope != CORPUS_SCOPE
    rotated = find_rotated_tables(transaction, registry, sources, undecided) if may_rotate else set()
    assign_id_prefixes(
        transaction,
        registry,
        sources,
        undecided=undecided | rotated,
        rotated=rotated,
        ambiguous=list_ambiguous_sources() | rotated,
        scope=options.scope,
    )
    read_if_changed()


def _apply_options(registry: FileRegistry, sources: Mapping[str, object], options: IdOptions) -> None:
    """Override the rules detected in earlier loads with the explicit `options`."""
    for source in registry.get_id_rules().keys() & sources.keys():
        if not options.is_column_guessed:
            registry.update_id_rule(source, uses_id_column=True)
        if options.is_scope_changed and options.scope == CORPUS_SCOPE:
            registry.update_id_rule(source, prefix="")


def _list_undecided_sources(registry: FileRegistry, sources: list[str], options: IdOptions) -> list[str]:
    """Return the new `sources`, and those that share a prefix if `options` has just switched to the file scope."""
    separates_files = options.is_scope_changed and options.scope == FILE_SCOPE
    undecided, seen_prefixes = [], set()
    for source in sources:
        prefix = registry.get_entry(source).id_rule.prefix
        if not registry.get_stored_entry(source).id_column or (separates_files and prefix in seen_prefixes):
            undecided.append(source)
        else:
            seen_prefixes.add(prefix)
    return undecided
