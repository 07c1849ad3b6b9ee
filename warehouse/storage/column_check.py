"""Which parts lack an added column. A scan of all other parts need not open every file to learn its columns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from warehouse.storage.part_store import PartId, PartStore, compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.serialization import serialize_as


@dataclass
class ColumnCheck:
    columns_hash: str | None = field(default=None, metadata=serialize_as("columns"))
    """Identifies the added columns of the release that checked the parts."""
    outdated_keys: list[str] = field(default_factory=list, metadata=serialize_as("outdated"))

    def has_current_columns(self, keys: Iterable[str]) -> bool:
        """Return whether all parts `keys` have every added column. Parts of a running transaction always do."""
        return self.columns_hash == _hash_added_columns() and set(self.outdated_keys).isdisjoint(keys)

    def update_keys(self, store: PartStore, parts: Collection[PartId], previous_parts: Collection[PartId]) -> None:
        """Check those of `parts` that have not been checked as one of `previous_parts`."""
        import pyarrow.parquet as pq

        checked_parts = previous_parts if self.columns_hash == _hash_added_columns() else ()
        previous_keys, self.outdated_keys = set(self.outdated_keys), []
        for part_type, key in parts:
            if not (added_columns := part_type.spec.added_columns):
                continue
            if (part_type, key) in checked_parts:
                is_outdated = key in previous_keys
            else:
                try:
                    is_outdated = not added_columns.keys() <= set(pq.read_schema(store.get_path(part_type, key)).names)
                except OSError, ValueError:  # Corruption is reported by the checksums.
                    is_outdated = True
            if is_outdated:
                self.outdated_keys.append(key)
        self.outdated_keys.sort()
        self.columns_hash = _hash_added_columns()


def _hash_added_columns() -> str:
    return compute_part_key({part_type: list(part_type.spec.added_columns) for part_type in PartType})
