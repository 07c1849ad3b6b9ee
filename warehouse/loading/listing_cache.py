"""The listings of the remote objects that a corpus has read, so that an unchanged object is not downloaded again."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from warehouse import schemas
from warehouse.loading.relations import create_text_table
from warehouse.loading.versions import select_input_versions
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

_MAX_PARTS = 16


class CachedObject(NamedTuple):
    read_key: str
    """A hash of everything that determines the object's records."""
    source: str
    segment: int
    """The object's index in a source that consists of several, else 0."""


class ListingCache:
    def __init__(self, transaction: Transaction, corpus: Corpus) -> None:
        self._transaction, self._corpus = transaction, corpus
        self._reused: Sequence[CachedObject] = ()
        self.layouts_by_key: dict[str, str | None] = {}
        """The serialized column layout of each cached object, or None if it is not a table."""
        if corpus.cached_listing_parts:
            select = f"SELECT read_key, layout FROM {self._scan_cache()} WHERE record_index IS NULL"
            self.layouts_by_key = dict(transaction.fetch_rows(select))

    def select_listing(self, objects: Sequence[CachedObject]) -> str | None:
        """Return SQL for the records of the cached `objects`, or None if there is no object."""
        self._reused = objects
        if not objects:
            return None
        table = _create_table(objects).drop_columns("source").append_column("object_index", pa.arange(0, len(objects)))
        self._transaction.database.register("reused_objects", table)
        return read_sql("cached_listing").format(
            cache=self._scan_cache(), line_bits=schemas.LINE_BITS, position_bits=schemas.POSITION_BITS
        )

    def find_incomplete_objects(self, sources: Sequence[str]) -> set[CachedObject]:
        """Return the selected objects with a record that the load accepts, but whose text is not stored.

        That is a row whose newer version has left the input, or a document that was pruned and collected.
        """
        if not self._reused:
            return set()
        select_input_versions(self._transaction, sources)
        indices = self._transaction.fetch_values(f"""
            SELECT DISTINCT -1 - (position >> {schemas.POSITION_BITS})
            FROM readable ANTI JOIN repeats USING (position) ANTI JOIN contents USING (version)
            WHERE position < 0""")
        return {self._reused[index] for index in indices}

    def store_listings(self, layouts: Mapping[CachedObject, str | None], shard_keys: Sequence[str]) -> None:
        """Add the new objects of `layouts`, which are all objects of the input, from the listings `shard_keys`."""
        transaction, corpus = self._transaction, self._corpus
        if not (objects := [item for item in layouts if item.read_key not in self.layouts_by_key]):
            return
        table = _create_table(objects).append_column("layout", pa.array(map(layouts.get, objects), pa.string()))
        transaction.database.register("read_objects", table)
        listings = transaction.views.scan_parts(PartType.LISTINGS, shard_keys)
        select = read_sql("cache_listing").format(listings=listings, line_bits=schemas.LINE_BITS)
        key = compute_part_key("cached listing", objects, shard_keys, corpus.cached_listing_parts)
        if len(corpus.cached_listing_parts) >= _MAX_PARTS:
            select = f"({select}) UNION ALL BY NAME ({self._select_current_rows(list(layouts))})"
            corpus.cached_listing_parts = []
        corpus.cached_listing_parts = [
            *corpus.cached_listing_parts,
            transaction.write_query(PartType.LISTINGS, key, select),
        ]

    def _select_current_rows(self, objects: Sequence[CachedObject]) -> str:
        """Return SQL for the rows of the input's `objects`, and of other sources that still have documents."""
        read_keys, sources, _ = zip(*objects, strict=True)
        create_text_table(self._transaction, "input_objects", read_key=read_keys, source=sources)
        return f"""
            FROM {self._scan_cache()}
            WHERE read_key IN (SELECT read_key FROM input_objects)
                OR source IN (SELECT source FROM live EXCEPT SELECT source FROM input_objects)"""

    def _scan_cache(self) -> str:
        return self._transaction.views.scan_parts(PartType.LISTINGS, self._corpus.cached_listing_parts)


def _create_table(objects: Sequence[CachedObject]) -> pa.Table:
    return pa.table(dict(zip(CachedObject._fields, map(list, zip(*objects, strict=True)), strict=True)))
