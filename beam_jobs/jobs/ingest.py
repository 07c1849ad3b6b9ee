"""The ingest job: reads a shard of input, and stores the documents that the corpus does not contain yet."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import md5
from itertools import compress, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from beam_jobs.io.formats import Format, detect_format
from beam_jobs.jobs.row_index import RowIndex
from beam_jobs.jobs.splits import assign_split
from beam_jobs.readers.document_slices import DocumentSlice
from beam_jobs.readers.mediawiki.shards import DumpShard
from beam_jobs.readers.mediawiki.wikitext import RENDERER_VERSION
from beam_jobs.readers.planning import READERS_VERSION, CorpusShard
from beam_jobs.readers.records import (
    Record,
    Reject,
    RenderedFile,
    RenderedText,
    Rendering,
    Shard,
    UnreadableRecordError,
)
from beam_jobs.readers.values import serialize_metadata
from ce_models.arrays import find_in_sorted, is_in_sorted
from ce_models.languages.identification import identify_languages
from warehouse import schemas
from warehouse.storage.corpus import CRASH_REASON
from warehouse.storage.files import write_atomically

VERSION = 2
_READ_BYTES_PER_CORE_SECOND = 30_000_000
_HASHED_BYTES_PER_CORE_SECOND = 500_000_000
_WIKITEXT_BYTES_PER_CORE_SECOND = 12_000_000
_RENDERED_BYTES_PER_CORE_SECOND = {Format.MARKDOWN: 4e6, Format.HTML: 4e6, Format.PDF: 2e6, Format.DOCX: 1e6}
_EMPTY_CELL_REASON = "the text cell is empty"
_POSITION_INDEX = schemas.LISTING.get_field_index("position")
_ENTRY_SCHEMA = schemas.LISTING.remove(_POSITION_INDEX)


@dataclass(frozen=True)
class IngestShard:
    """Writes the new documents of `shard`, and a listing of all its records and rejects.

    A document's version is the hash of its content before rendering, so an unchanged document is not rendered again.
    """

    shard: Shard
    shard_index: int
    stored_versions_path: Path
    """A sorted NumPy array of the versions that the corpus contains."""
    documents_path: Path
    page_limit: int | None = None
    unverified_path: Path | None = None
    """The sorted versions and text hashes of documents that an earlier `READERS_VERSION` rendered."""
    row_index_path: Path | None = None
    """The file of a `RowIndex`, if the input is large enough to need one."""
    crashing_versions: frozenset[int] = frozenset()

    def __call__(self, listing_path: Path) -> None:
        """Write `documents_path` and then `listing_path`, whose existence marks both as complete."""
        shard, stored_rows, row_hashes = RowIndex(self.row_index_path).filter_shard(self.shard)
        records, rejects = self._read_shard(shard)
        versions = self._compute_versions(records)
        for index in self._find_outdated(records, versions):
            versions[index : index + 1] = _hash_records([records[index]], seed=READERS_VERSION)
        is_new = self._find_new(versions)

        rendered_texts, reasons_by_version = [], {}
        for index in _find_empty_cells(records):
            reasons_by_version[int(versions[index])], is_new[index] = _EMPTY_CELL_REASON, False
        for index in np.flatnonzero(is_new).tolist():
            try:
                if self.crashing_versions and versions[index] in self.crashing_versions:
                    raise UnreadableRecordError(CRASH_REASON)
                rendered_texts.append(self._render_record(records[index]))
            except UnreadableRecordError as error:
                reasons_by_version[int(versions[index])], is_new[index] = str(error), False
        new_records = list(compress(records, is_new.tolist()))
        documents = self._build_documents(new_records, rendered_texts, versions[is_new], row_hashes)
        write_atomically(self.documents_path, partial(schemas.write_table, documents))

        entries: list[Record | Reject] = [*records, *rejects]
        reject_versions = _hash_contents(reject.row + reject.reason.encode() for reject in rejects)
        reject_nulls = [None] * len(rejects)
        columns = {
            "source": [entry.source for entry in entries],
            "line": [entry.line for entry in entries],
            "doc_id": [entry.doc_id for entry in entries],
            "reason": [*map(reasons_by_version.get, versions.tolist()), *(reject.reason for reject in rejects)],
            "version": np.concatenate([versions, reject_versions]),
            "revised": [record.revised for record in records] + reject_nulls,
            "is_page": [record.redirect is None for record in records] + reject_nulls,
            "is_written": np.pad(is_new, (0, len(rejects))),
        }
        listing = pa.concat_tables([pa.table(columns, _ENTRY_SCHEMA), *map(_list_stored_rows, stored_rows)])
        positions = pa.array((self.shard_index << schemas.POSITION_BITS) + np.arange(len(listing)))
        schemas.write_table(listing.add_column(_POSITION_INDEX, "position", positions), listing_path)

    def estimate_core_seconds(self, stored_bytes: float = 0) -> float:
        """`stored_bytes` is the size of the rows that the row index recognizes."""
        slices = self.shard.slices if isinstance(self.shard, CorpusShard) else ()
        files = [file_slice.file for file_slice in slices if isinstance(file_slice, DocumentSlice)]
        rendering_seconds = sum(
            file.size / _RENDERED_BYTES_PER_CORE_SECOND.get(file.format, math.inf) for file in files
        )
        speed = _WIKITEXT_BYTES_PER_CORE_SECOND if self._is_wiki else _READ_BYTES_PER_CORE_SECOND
        return (
            rendering_seconds + (self.shard.size - stored_bytes) / speed + stored_bytes / _HASHED_BYTES_PER_CORE_SECOND
        )

    def iter_document_attempts(self) -> Iterable[tuple[int, Callable[[], object]]]:
        """Return each record's version with a function that renders it, to isolate a record that crashes a worker."""

        def attempt_rendering(record: Record) -> None:
            with suppress(UnreadableRecordError):
                self._render_record(record)

        records, _ = self._read_shard(self.shard)
        attempts = (partial(attempt_rendering, record) for record in records)
        return zip(self._compute_versions(records).tolist(), attempts, strict=True)

    def exclude_documents(self, versions: frozenset[int]) -> Self:
        return replace(self, crashing_versions=versions)

    @property
    def _is_wiki(self) -> bool:
        return isinstance(self.shard, DumpShard)

    def _read_shard(self, shard: Shard) -> tuple[list[Record], list[Reject]]:
        stream = shard.read_records()
        entries = list(stream if self.page_limit is None else _take_pages(stream, self.page_limit))
        records = [entry for entry in entries if isinstance(entry, Record)]
        rejects = [entry for entry in entries if isinstance(entry, Reject)] if len(records) < len(entries) else []
        return records, rejects

    def _compute_versions(self, records: Sequence[Record]) -> np.ndarray:
        # Pages are hashed before they are rendered, so a new renderer must change every version.
        if self._is_wiki:
            return _hash_records(records, seed=RENDERER_VERSION)
        versions = _hash_records(records)
        # A file whose rendered text changed with some READERS_VERSION is stored with that number as its seed.
        file_indices = np.array([index for index, record in enumerate(records) if record.line is None], dtype=np.intp)
        for seed in range(2, READERS_VERSION + 1) if len(file_indices) else ():
            seeded_versions = _hash_records((records[index] for index in file_indices), seed)
            versions[file_indices] = np.where(self._is_stored(seeded_versions), seeded_versions, versions[file_indices])
        return versions

    def _find_outdated(self, records: Sequence[Record], versions: np.ndarray) -> Iterator[int]:
        """Yield the indices of unchanged files whose stored text differs from the current rendering."""
        if self.unverified_path is None:
            return
        unverified_versions, text_hashes = np.load(self.unverified_path, mmap_mode="r")
        positions, is_unverified = find_in_sorted(versions, unverified_versions)
        for index in np.flatnonzero(is_unverified).tolist():
            with suppress(UnreadableRecordError):
                if _hash_text(self._render_record(records[index]).text) == text_hashes[positions[index]]:
                    continue
            yield index

    def _find_new(self, versions: np.ndarray) -> np.ndarray:
        """Return a mask of the first occurrence of each of `versions` that is not stored."""
        is_new = np.zeros(len(versions), dtype=np.bool_)
        distinct_versions, first_indices = np.unique(versions, return_index=True)
        is_new[first_indices] = ~self._is_stored(distinct_versions)
        return is_new

    def _is_stored(self, versions: np.ndarray) -> np.ndarray:
        return is_in_sorted(versions, np.load(self.stored_versions_path, mmap_mode="r"))

    def _render_record(self, record: Record) -> Rendering:
        if record.redirect is not None:
            return RenderedText("")
        try:
            return self.shard.render_text(record)
        except UnreadableRecordError:
            raise
        except Exception as error:
            # A parser bug on one record must not fail the whole shard.
            raise UnreadableRecordError(f"its markup could not be rendered ({error!r})") from error

    def _build_documents(
        self,
        records: list[Record],
        texts: list[Rendering],
        versions: np.ndarray,
        row_hashes: Mapping[str, Mapping[int | None, int]],
    ) -> pa.Table:
        is_wiki = self._is_wiki
        columns: dict[str, Any] = {
            "version": versions,
            "doc_id": [record.doc_id for record in records],
            "title": [record.title for record in records],
            "text": [rendered.text for rendered in texts],
            "metadata": [record.metadata for record in records],
            "source": [record.source for record in records],
            "characters": [len(rendered.text) for rendered in texts],
            "split": [assign_split(record.doc_id) if is_wiki else None for record in records],
            "links": [_build_link_rows(rendered) if rendered.links else () for rendered in texts],
            "redirect": [record.redirect for record in records],
            "language": identify_languages(rendered.text for rendered in texts),
            "row_hash": [
                hashes.get(record.line) if (hashes := row_hashes.get(record.source)) else None for record in records
            ],
        }
        for index, rendered in enumerate(texts):
            if isinstance(rendered, RenderedFile):
                columns["title"][index] = rendered.title
                columns["metadata"][index] = serialize_metadata(
                    {**orjson.loads(records[index].metadata), **rendered.fields}
                )
        return pa.table(columns, schemas.DOCUMENTS)


def compute_page_limits(shards: Sequence[Shard], limit: int | None) -> list[int | None]:
    """Return the page limit of each shard that is needed for `limit` pages in total. None means the whole shard."""
    if limit is None:
        return [None] * len(shards)
    limits: list[int | None] = []
    for shard in shards:
        page_count = sum(map(_is_page, _take_pages(shard.read_records(), limit)))
        limit -= page_count
        limits.append(None if limit else page_count)
        if not limit:
            break
    return limits


def _list_stored_rows(rows: pa.Table) -> pa.Table:
    """Complete one of `FilteredShard.stored_rows` with the other columns of a listing."""
    constants = {"reason": pa.scalar(None, pa.string()), "revised": "", "is_page": True, "is_written": False}
    columns = {name: pa.repeat(value, len(rows)) for name, value in constants.items()}
    return pa.table(columns | {name: rows[name] for name in rows.column_names}, _ENTRY_SCHEMA)


def _take_pages(entries: Iterable[Record | Reject], page_count: int) -> Iterator[Record | Reject]:
    """Yield `entries` until `page_count` pages are reached. Redirects and rejects do not count."""
    for entry in entries:
        yield entry
        if not (page_count := page_count - _is_page(entry)):
            return


def _is_page(entry: Record | Reject) -> bool:
    return isinstance(entry, Record) and entry.redirect is None


def _find_empty_cells(records: Sequence[Record]) -> list[int]:
    """Return the indices of CSV rows without text, such as totals and units. CSV writes null as an empty cell."""
    blank_indices = (index for index, record in enumerate(records) if not record.text or record.text.isspace())
    return [index for index in blank_indices if detect_format(records[index].source) in (Format.CSV, Format.TSV)]


def _hash_records(records: Iterable[Record], seed: int = 0) -> np.ndarray:
    return _hash_contents(map(_serialize_record, records), seed)


def _serialize_record(record: Record) -> bytes:
    metadata = record.hashed_metadata or record.metadata
    return f"{record.doc_id}\0{record.title}\0{metadata}\0{record.redirect}\0{record.text}".encode()


def _hash_contents(contents: Iterable[bytes], seed: int = 0) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, contents, repeat(seed)), dtype=np.uint64).view(np.int64)


def _hash_text(text: str) -> int:
    """Compute the same hash as `warehouse.loading.rerendering` does in DuckDB."""
    return int(md5(text.encode(), usedforsecurity=False).hexdigest()[:15], 16)


def _build_link_rows(rendered: Rendering) -> list[tuple[int, int, str, str]]:
    return [(start, end, rendered.text[start:end], target) for start, end, target in rendered.links]
