"""The concepts of a large corpus, updated from the mentions of its changed documents.

The result equals that of `select_concepts`, whose stages this runs on the affected keys. The stored tables are only
scanned for those keys. Unchanged mentions are read only if a key loses its best score or moves to another concept.
"""

import duckdb

from warehouse.catalog.concept_sql import format_stage, select_containers, select_grouped_concepts
from warehouse.derive.changes import DocumentSet, find_changed_parts
from warehouse.derive.deltas import replace_rows
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus, StoredTable, get_mention_part_key
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

_CONCEPT_ORDER = "ORDER BY mention_count DESC, type"
"""In this order, a query for the frequent concepts or for one type skips most row groups."""


def has_stages(annotation: Annotation, key: str) -> bool:
    """Return whether `annotation` has the concepts of the state `key`, and the tables that update them."""
    return (
        annotation.concepts.has_state(key)
        and annotation.forms.has_state(_compute_forms_key(key))
        and annotation.containers.has_state(key)
        and annotation.aliases_part == key
    )


def write_concepts(transaction: Transaction, annotation: Annotation, mentions: str, key: str) -> None:
    """Write the concepts of the relation `mentions`, and their stages, for the state `key`."""

    def write_table(part_type: PartType, select: str, part_key: str = key) -> StoredTable:
        return StoredTable(part_type, transaction.write_query(part_type, part_key, select))

    scan_table = transaction.views.scan_table
    forms = write_table(PartType.FORMS, _select_hashed_forms(mentions), _compute_forms_key(key))
    with_forms = f"WITH forms AS NOT MATERIALIZED (FROM {scan_table(forms)})"
    aliases = write_table(PartType.ALIASES, f"{with_forms} FROM ({format_stage('aliases')})")
    select_grouped = f"{with_forms}, aliases AS (FROM {scan_table(aliases)}) FROM ({select_grouped_concepts(mentions)})"
    transaction.database.execute(f"CREATE OR REPLACE TEMP TABLE grouped AS {select_grouped}")
    containers = write_table(PartType.CONTAINERS, select_containers())
    select_rows = f"WITH containers AS (FROM {scan_table(containers)}) FROM ({format_stage('stored_rows')})"
    concepts = write_table(PartType.CONCEPTS, f"{select_rows} {_CONCEPT_ORDER}")
    annotation.set_concepts(concepts, forms, containers, aliases.base_part)
    transaction.database.execute("DROP TABLE grouped")


def update_concepts(transaction: Transaction, corpus: Corpus, committed: Corpus, annotation_key: str, key: str) -> bool:
    """Write the same tables as `write_concepts`, given those of `committed`. Return False if that would be slower."""
    annotation, old = corpus.annotations[annotation_key], committed.annotations[annotation_key]
    changed_parts = find_changed_parts(
        transaction,
        DocumentSet(old.document_parts, committed.retired_part),
        DocumentSet(annotation.document_parts, corpus.retired_part),
    )
    if changed_parts is None:
        return False
    views = transaction.views
    relations = {
        "old_forms": views.scan_table(old.forms),
        # With the rows that the delta replaces, whose edges can only enlarge a component.
        "stored_forms": views.scan_parts(PartType.FORMS, [old.forms_part, old.forms_delta_part]),
        "old_aliases": views.scan_parts(PartType.ALIASES, [old.aliases_part]),
        "old_containers": views.scan_table(old.containers),
        "old_concepts": views.scan_concepts(old),
        "redundant_mentions": format_stage("redundant_mentions", "first_mentions"),
        **{stage: format_stage(stage) for stage in ("aliases", "concepts", "containers", "stored_rows")},
    }
    for change, parts in changed_parts.items():
        rows = views.scan_parts(PartType.MENTIONS, [get_mention_part_key(part, annotation_key) for part in parts])
        relations[f"{change}_mentions"] = f"(FROM {rows} AS mention SEMI JOIN {change}_versions USING (version))"
        relations[f"{change}_forms"] = _select_hashed_forms(relations[f"{change}_mentions"])

    def run_script(name: str) -> None:
        transaction.database.execute(read_sql(f"updates/{name}").format_map(relations))

    run_script("forms")
    run_script("affected_concepts")
    # Without keys, no part needs to be opened.
    needs_mentions = transaction.count_rows("rescanned_keys")
    relations["mentions"] = views.scan_stored_mentions(corpus, annotation_key if needs_mentions else None)
    run_script("concepts")
    run_script("containers")
    _write_changes(transaction, annotation, old, key)
    return True


def _write_changes(transaction: Transaction, annotation: Annotation, old: Annotation, key: str) -> None:
    """Store the tables of `old` in `annotation`, with the changes that the scripts in `sql/updates` have computed."""
    forms_key = _compute_forms_key(key)
    forms = replace_rows(transaction, old.forms, "SELECT key FROM touched_keys", "affected_forms", forms_key)
    containers = replace_rows(
        transaction, old.containers, "SELECT key FROM container_changes", "affected_containers", key
    )
    concept_keys = "SELECT key FROM replaced_concepts UNION SELECT key FROM changed_concepts"
    concepts = replace_rows(transaction, old.concepts, concept_keys, "changed_concepts", key, _CONCEPT_ORDER)
    old_aliases = transaction.views.scan_parts(PartType.ALIASES, [old.aliases_part])
    aliases = f"FROM {old_aliases} AS old ANTI JOIN old_connected_forms USING (key) UNION ALL FROM connected_aliases"
    annotation.set_concepts(concepts, forms, containers, transaction.write_query(PartType.ALIASES, key, aliases))


def _select_hashed_forms(mentions: str) -> str:
    return read_sql("updates/hashed_forms").format(forms=format_stage("forms", mentions))


def _compute_forms_key(key: str) -> str:
    """The forms contain results of DuckDB's `hash`, which may differ between its releases."""
    return compute_part_key(PartType.FORMS, key, duckdb.__version__)
