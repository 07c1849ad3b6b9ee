"""Detection of tables with ids whose stored rows are now in another file, while their path holds other rows."""

from collections.abc import Collection

from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.relations import create_text_table
from warehouse.sql_files import read_sql
from warehouse.transaction import Transaction


def find_rotated_tables(
    transaction: Transaction, registry: FileRegistry, sources: Collection[str], undecided: Collection[str]
) -> set[str]:
    """Return those of `sources` whose prefix must be decided again, because another file takes over their rows."""
    if len({*sources, *(source for source, entry in registry.entries.items() if entry.id_column)}) < 2:
        return set()
    # This test is much cheaper than the next one, and suffices if rows were only added.
    if not transaction.count_rows("(FROM readable ANTI JOIN live USING (version)) SEMI JOIN live USING (doc_id)"):
        return set()
    create_text_table(transaction, "id_tables", source=sources)
    transaction.database.execute(read_sql("identity/overwritten_rows"))
    if not transaction.count_rows("overwritten_rows"):
        return set()
    pairs = transaction.fetch_rows(read_sql("identity/rotated_tables"))
    rotated: set[str] = set()
    # A successor that keeps a different prefix cannot take over the rows, unless it is rotated too.
    while additions := {
        source
        for source, successor in pairs
        if source not in rotated
        and (
            successor in undecided
            or successor in rotated
            or registry.get_entry(successor).id_rule.prefix == registry.get_entry(source).id_rule.prefix
        )
    }:
        rotated |= additions
    return rotated
