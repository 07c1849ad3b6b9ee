"""One scan over the parts of many corpora.

A UNION of a query for each corpus would be parsed and bound in full by every statement. Instead, a single scan is
joined to an index of its files. DuckDB passes a filter on `corpus` through that join, and skips the other files.
"""

import glob
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from warehouse.catalog.concept_sql import apply_delta
from warehouse.catalog.views import Views, quote_literal, read_parquet_list, select_added_columns
from warehouse.storage.corpus import StoredTable
from warehouse.storage.part_types import PartType

type Label = str | bool | float

_SQL_TYPES = {str: "VARCHAR", bool: "BOOLEAN", float: "DOUBLE"}


class PartGroup(NamedTuple):
    """Parts of one corpus, and the constant columns that their rows receive."""

    keys: Sequence[str | None]
    labels: Mapping[str, Label]
    """Includes `corpus`. All groups of one scan have the same names and types."""
    retired_part: str | None = None
    """The versions whose rows are hidden."""


def scan_groups(views: Views, part_type: PartType, groups: Sequence[PartGroup]) -> str:
    """Scan the parts of `groups`, which must not be empty, with their labels and without retired rows."""
    groups = [group for group in groups if any(group.keys)] or groups[:1]
    if len(groups) == 1:
        columns = ", ".join(f'{_format_label(value)} AS "{name}"' for name, value in groups[0].labels.items())
        rows = f"(SELECT *, {columns} FROM {views.scan_parts(part_type, groups[0].keys)})"
    else:
        rows = _scan_with_index(views, part_type, groups)
    retired_parts = {group.labels["corpus"]: group.retired_part for group in groups if group.retired_part}
    if not retired_parts:
        return rows
    retired_groups = [PartGroup([key], {"corpus": name}) for name, key in retired_parts.items()]
    retired = scan_groups(views, PartType.VERSIONS, retired_groups)
    return f"(FROM {rows} AS part ANTI JOIN {retired} AS retired USING (corpus, version))"


def scan_tables(
    views: Views, tables: Sequence[tuple[StoredTable, Mapping[str, Label]]], scope_columns: Sequence[str]
) -> str:
    """Scan `tables`, which must not be empty, with their labels. The labels `scope_columns` identify a table."""
    part_type = tables[0][0].part_type
    rows = scan_groups(views, part_type, [PartGroup([table.base_part], labels) for table, labels in tables])
    if deltas := [PartGroup([table.delta_part], labels) for table, labels in tables if table.delta_part]:
        return apply_delta(rows, scan_groups(views, part_type, deltas), part_type, scope_columns)
    return rows


def _scan_with_index(views: Views, part_type: PartType, groups: Sequence[PartGroup]) -> str:
    # Corpora with equal content share parts, so a file can have several index rows.
    index_rows = [(key, *group.labels.values()) for group in groups for key in group.keys if key]
    keys, *label_columns = zip(*index_rows, strict=True)
    directory, suffix = f"{views.parts.directory / part_type}/", quote_literal(part_type.spec.suffix)
    # Lists are encoded as strings, which DuckDB parses ten times as fast.
    paths = (
        f"list_transform({encode_list(list(dict.fromkeys(keys)))}, "
        f"lambda part: {quote_literal(glob.escape(directory))} || part || {suffix})"
    )
    is_uniform = views.has_current_columns(part_type, keys)
    rows = read_parquet_list(paths, with_filename=True, union_by_name=not is_uniform)
    if not is_uniform:
        rows = select_added_columns(rows, part_type.spec.added_columns)
    index_columns = [f"{quote_literal(directory)} || unnest({encode_list(keys)}) || {suffix} AS filename"]
    for name, values in zip(groups[0].labels, label_columns, strict=True):
        column = _format_label(values[0]) if len(set(values)) == 1 else f"unnest({encode_list(values)})"
        index_columns.append(f'{column} AS "{name}"')
    index = f"(SELECT {', '.join(index_columns)})"
    return f"(SELECT * EXCLUDE (filename) FROM {rows} AS part JOIN {index} AS part_index USING (filename))"


def _format_label(value: Label) -> str:
    return quote_literal(value) if isinstance(value, str) else f"{value:e}" if type(value) is float else str(value)


def encode_list(values: Sequence[Label]) -> str:
    encoded = quote_literal(json.dumps(values, separators=(",", ":")))
    return f"""from_json({encoded}, '["{_SQL_TYPES[type(values[0])]}"]')"""
