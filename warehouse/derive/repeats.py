"""The parts that identify boilerplate and duplicate documents, which rankings do not count.

The update is incremental. It scans the column `passage` of all mentions, and other columns only in changed documents.
"""

from pathlib import Path

from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus, Repeats, get_mention_part_key
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.references import iter_references
from warehouse.transaction import Transaction

VERSION = 4
"""An input of the keys of these parts. Increment it when their content changes."""


def derive_repeats(transaction: Transaction, corpus: Corpus, annotation_key: str) -> None:
    """Update `repeats` of an annotation whose `concepts_part` is current."""
    views, annotation = transaction.views, corpus.annotations[annotation_key]
    if annotation.repeats.state_key == _compute_state_key(annotation):
        return
    previous, repeats = annotation.repeats, Repeats()
    # Mentions of format 1 have no passages.
    first_part = views.scan_parts(PartType.MENTIONS, corpus.list_mention_parts(annotation_key)[:1])
    if transaction.fetch_values(f"SELECT passage FROM {first_part} LIMIT 1") == [None]:
        return
    relations = {
        "mentions": views.scan_stored_mentions(corpus, annotation_key),
        "previous_passages": views.scan_parts(PartType.PASSAGES, [previous.passages_part]),
        "previous_repeated_mentions": views.scan_parts(PartType.REPEATED_MENTIONS, [previous.repeated_mentions_part]),
    }

    def create_table(name: str, select: str) -> None:
        transaction.database.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {select.format_map(relations)}")

    def write_part(part_type: PartType, *inputs: object) -> str:
        key = compute_part_key(VERSION, *inputs)
        transaction.write_query(part_type, key, read_sql(f"repeats/{part_type}").format_map(relations))
        relations[part_type] = views.scan_parts(part_type, [key])
        return key

    def compute_checksum(table: str) -> tuple[object, ...]:
        return transaction.fetch_rows(f"SELECT sum(hash(row)), count(*) FROM {table} AS row")[0]

    relations["documents"] = views.scan_current_rows(
        corpus, PartType.DOCUMENTS, annotation.document_parts, with_filename=True
    )
    create_table("current_documents", "SELECT version, filename FROM {documents}")
    create_table("added_documents", "FROM current_documents ANTI JOIN {previous_passages} AS previous USING (version)")
    relations["added_mentions"] = _scan_mentions_of(transaction, annotation_key, "added_documents")
    if 4 * transaction.count_rows("added_documents") < transaction.count_rows("current_documents"):
        relations["candidates"] = f"SELECT DISTINCT passage FROM {relations['added_mentions']}"
    else:
        condition = "min(version) < max(version)"
        relations["candidates"] = f"SELECT passage FROM {relations['mentions']} GROUP BY passage HAVING {condition}"
    repeats.passages_part = write_part(PartType.PASSAGES, annotation.concepts_key)

    create_table("shared_passages", read_sql("repeats/shared_passages"))
    if transaction.count_rows("shared_passages"):
        # Each key is a hash of the part's input, so that a part is reused if the changed documents do not affect it.
        checksum = compute_checksum("shared_passages")
        repeats.boilerplate_part = write_part(PartType.BOILERPLATE, checksum)
        repeats.duplicates_part = write_part(PartType.DUPLICATES, checksum)
        create_table("signatures", read_sql("repeats/signatures"))
        create_table(
            "changed_documents", "FROM signatures ANTI JOIN {previous_repeated_mentions} USING (version, signature)"
        )
        relations["changed_mentions"] = _scan_mentions_of(transaction, annotation_key, "changed_documents")
        checksum = compute_checksum("signatures")
        repeats.repeated_mentions_part = write_part(PartType.REPEATED_MENTIONS, annotation_key, checksum)
        relations["concepts"] = views.scan_concepts(annotation)
        create_table("repeated_aliases", read_sql("repeats/repeated_aliases"))
        checksum = compute_checksum("repeated_aliases")
        repeats.discounts_part = write_part(PartType.DISCOUNTS, repeats.repeated_mentions_part, checksum)
    annotation.repeats = repeats
    repeats.state_key = _compute_state_key(annotation)


def _scan_mentions_of(transaction: Transaction, annotation_key: str, table: str) -> str:
    """Scan the stored mentions of the versions in `table`, opening only the parts that contain them."""
    paths = transaction.fetch_values(
        f"SELECT DISTINCT filename FROM current_documents SEMI JOIN {table} USING (version)"
    )
    keys = [get_mention_part_key(Path(path).stem, annotation_key) for path in paths]
    return f"(FROM {transaction.views.scan_parts(PartType.MENTIONS, keys)} AS part SEMI JOIN {table} USING (version))"


def _compute_state_key(annotation: Annotation) -> str:
    keys = [reference.list_keys() for reference in iter_references(annotation.repeats)]
    return compute_part_key(VERSION, annotation.concepts_key, keys)
