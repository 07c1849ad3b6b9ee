"""Updates of a stored table that write only its changed rows."""

from warehouse.catalog.concept_sql import apply_delta
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import StoredTable
from warehouse.transaction import Transaction

MAX_DELTA_FRACTION = 0.15
"""A delta with more rows than this fraction of its base is merged into it, because every scan reads both."""


def replace_rows(
    transaction: Transaction, table: StoredTable, keys: str, rows: str, state_key: str, order_clause: str = ""
) -> StoredTable:
    """Return `table` with the keys that the SELECT `keys` returns replaced by their rows in the relation `rows`.

    `order_clause` sorts the base part if that is written again.
    """
    views, part_type = transaction.views, table.part_type
    base = views.scan_parts(part_type, [table.base_part])
    delta = views.scan_parts(part_type, [table.delta_part]) if table.delta_part else f"(FROM {rows} LIMIT 0)"
    transaction.database.execute(read_sql("updates/delta").format(keys=keys, rows=rows, delta=delta))
    if transaction.count_rows("new_delta") > MAX_DELTA_FRACTION * transaction.count_rows(base):
        select = f"FROM {apply_delta(base, 'new_delta', part_type)} {order_clause}"
        return StoredTable(part_type, transaction.write_query(part_type, state_key, select))
    return table._replace(
        delta_part=transaction.write_query(part_type, table.get_delta_key(state_key), "FROM new_delta")
    )
