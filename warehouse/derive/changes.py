"""The documents that a transaction adds to and removes from a corpus, from which derived parts are updated."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warehouse.sql_files import read_sql
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

MIN_UPDATED_BYTES = 10_000_000
"""Tables derived from less stored text than this are rebuilt, which is as fast and stores no intermediate tables."""
MAX_CHANGED_FRACTION = 0.2


class DocumentSet(NamedTuple):
    parts: Sequence[str]
    retired_part: str | None


def is_worth_updating(transaction: Transaction, document_parts: Sequence[str]) -> bool:
    paths = (transaction.parts.get_path(PartType.DOCUMENTS, key) for key in document_parts)
    return sum(path.stat().st_size for path in paths) >= MIN_UPDATED_BYTES


def find_changed_parts(transaction: Transaction, old: DocumentSet, new: DocumentSet) -> dict[str, list[str]] | None:
    """Create `added_versions` and `removed_versions`, and return their document parts under "added" and "removed".

    Return None if so many documents changed that rebuilding is faster.
    """
    views = transaction.views
    skipped_parts = set(old.parts) & set(new.parts) if old.retired_part == new.retired_part else set()
    relations = {}
    for name, documents in (("old", old), ("new", new)):
        keys = [key for key in documents.parts if key not in skipped_parts]
        relations[f"{name}_documents"] = views.scan_parts(PartType.DOCUMENTS, keys, with_filename=True)
        relations[f"{name}_retired"] = views.scan_parts(PartType.VERSIONS, [documents.retired_part])
    transaction.database.execute(read_sql("updates/versions").format(**relations))
    document_count = transaction.count_rows(views.scan_parts(PartType.DOCUMENTS, new.parts))
    if transaction.count_rows("changed_versions") > MAX_CHANGED_FRACTION * document_count:
        return None
    return {
        change: [
            Path(path).stem for path in transaction.fetch_values(f"SELECT DISTINCT filename FROM {change}_versions")
        ]
        for change in ("added", "removed")
    }
