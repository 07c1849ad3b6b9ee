"""The queries that group mentions into concepts, and that apply a corpus's aliases to its mentions."""

from collections.abc import Sequence

from warehouse.sql_files import read_sql
from warehouse.storage.part_types import PartType


def select_concepts(stored_mentions: str) -> str:
    """Return the SELECT of the rows of a concepts part."""
    forms, aliases = format_stage("forms", stored_mentions), format_stage("aliases")
    return (
        f"WITH forms AS MATERIALIZED ({forms}), aliases AS MATERIALIZED ({aliases}), "
        f"grouped AS MATERIALIZED ({select_grouped_concepts(stored_mentions)}), "
        f"containers AS ({select_containers()}) FROM ({format_stage('stored_rows')})"
    )


def select_grouped_concepts(stored_mentions: str) -> str:
    """Return the SELECT of the concepts without their container counts. It reads `forms` and `aliases`."""
    redundant_mentions = format_stage("redundant_mentions", stored_mentions)
    return f"WITH redundant_mentions AS ({redundant_mentions}) FROM ({format_stage('concepts')})"


def select_containers() -> str:
    """Return the SELECT of the container counts of the relation `grouped`."""
    return f"WITH signed_concepts AS (SELECT *, 1 AS sign FROM grouped) FROM ({format_stage('containers')})"


def apply_delta(base: str, delta: str, part_type: PartType, scope_columns: Sequence[str] = ()) -> str:
    """Return a relation of `base` with the changes in `delta`. Both are matched on `scope_columns` too."""
    select = read_sql("concepts/with_delta").format(
        base=base, delta=delta, count_column=part_type.spec.count_column, scope=_format_scope(scope_columns)
    )
    return f"({select})"


def format_stage(stage: str, stored_mentions: str = "") -> str:
    return read_sql(f"concepts/{stage}").format(mentions=stored_mentions)


def apply_aliases(stored_mentions: str, concepts: str, scope_columns: Sequence[str] = ()) -> str:
    """Return a relation of `stored_mentions` with the keys of `concepts`. Both are matched on `scope_columns` too."""
    scope = _format_scope(scope_columns)
    return f"({read_sql('concepts/merged_mentions').format(mentions=stored_mentions, concepts=concepts, scope=scope)})"


def _format_scope(scope_columns: Sequence[str]) -> str:
    return "".join(f"{name}, " for name in scope_columns)
