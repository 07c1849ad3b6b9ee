"""Validation of detected id columns, so that rows that share an id within one file are not lost."""

from collections.abc import Collection

from warehouse.errors import WorkspaceError
from warehouse.loading.identity.registry import FileRegistry
from warehouse.sql_files import read_sql
from warehouse.transaction import Transaction


def check_id_columns(
    transaction: Transaction, registry: FileRegistry, guessed: Collection[str], ambiguous: Collection[str]
) -> None:
    """Update the id rules of files with repeated ids, or raise `WorkspaceError` if the user must decide.

    `guessed` are the sources whose id column was detected, and `ambiguous` those where its name is inconclusive.
    """
    if not transaction.count_rows("repeated_ids"):
        return
    for source, row_count, lost_row_count, repeats_derived_id in transaction.fetch_rows(
        read_sql("identity/repeated_ids")
    ):
        if repeats_derived_id:
            registry.update_id_rule(source, counts_copies=True)
        if source in ambiguous and lost_row_count:
            registry.update_id_rule(source, uses_id_column=False)
        elif source in guessed and lost_row_count >= max(2, row_count / 2):
            column = registry.get_entry(source).id_column
            raise WorkspaceError(
                f"{source}: {lost_row_count:,} of {row_count:,} rows repeat a value of the column {column!r}, so it "
                "may not identify documents. Pass --id-column none to keep every row, "
                "--id-column to keep the last row of each value, or --version-column to keep its newest. "
                "Nothing changed."
            )
