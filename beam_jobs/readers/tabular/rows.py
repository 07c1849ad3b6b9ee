"""Converts the rows of JSON, CSV and Parquet files to records, and derives ids for rows that have none."""

import os
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from xxhash import xxh3_64_intdigest

from beam_jobs.io.lines import MAX_DOCUMENT_BYTES, TOO_LARGE
from beam_jobs.io.text import decode_text
from beam_jobs.readers.mediawiki.wikitext import RENDERER_VERSION
from beam_jobs.readers.records import Record, Reject
from beam_jobs.readers.tabular.columns import ColumnLayout, find_column
from beam_jobs.readers.tabular.enterprise import pop_article
from beam_jobs.readers.tabular.fields import get_field, pop_field
from beam_jobs.readers.tabular.revisions import format_revision
from beam_jobs.readers.values import NULL_STRINGS, format_id, serialize_metadata
from warehouse.loading.identity.id_rule import IdRule
from warehouse.loading.partitions import parse_partition_values
from warehouse.storage.urls import is_url

type Row = tuple[int, dict[str, Any]]
"""A line number, and the values by column name."""

REJECT_PREFIX_BYTES = 4096
"""The maximum length of `Reject.row`."""

# pandas writes its index under these names. An insertion shifts the index, so derived ids exclude it.
_INDEX_COLUMNS = frozenset({"", "Unnamed: 0", "__index_level_0__"})
# UTF-8 needs at most 4 bytes per character, so shorter texts need no size check.
_MAX_UNCHECKED_CHARACTERS = MAX_DOCUMENT_BYTES // 4
_JSON_TYPE_NAMES = {dict: "an object", list: "a list", bool: "a boolean", int: "a number", float: "a number"}


class RowReader(Protocol):
    """A picklable reader of consecutive rows of one file."""

    @property
    def size(self) -> int: ...

    @property
    def head_path(self) -> str | None:
        """The file's path, if the rows start at its beginning."""

    def read_rows(self, source: str, layout: ColumnLayout) -> Iterator[Row | Reject]: ...


@dataclass(frozen=True, slots=True)
class TableSlice:
    source: str
    layout: ColumnLayout
    reader: RowReader
    earlier_copy_counts: Mapping[int, int] = field(default_factory=dict)
    """For each content hash, the number of rows without an id that have it in earlier slices of the file."""
    id_rule: IdRule = field(default_factory=IdRule)

    @property
    def size(self) -> int:
        return self.reader.size

    def read_records(self) -> Iterator[Record | Reject]:
        file_name = (self.id_rule.origin or self.source).rpartition(os.sep)[2]
        copy_counts = dict(self.earlier_copy_counts)
        for record, content_hash in self._read_documents():
            if content_hash is not None and isinstance(record, Record):
                copy_count = copy_counts[content_hash] = copy_counts.get(content_hash, 0) + 1
                record.doc_id = f"{file_name}:{content_hash:016x}" + (f":{copy_count}" if copy_count > 1 else "")
            yield record

    def compute_content_hashes(self) -> array[int]:
        """Return the content hash of each row that has no id."""
        return array("Q", (content_hash for _, content_hash in self._read_documents() if content_hash is not None))

    def _read_documents(self) -> Iterator[tuple[Record | Reject, int | None]]:
        """Yield each record. One without an id comes with a hash of the path and the row, and an empty `doc_id`."""
        source, layout = self.source, self.layout
        text_column, id_column, title_column = layout.text[0], layout.id or "id", layout.title
        is_single_column = len(layout.text) == 1 and "." not in text_column and not layout.is_article
        original_source, id_prefix, uses_id_column, _ = self.id_rule
        seed = xxh3_64_intdigest((original_source or source).encode())
        partition_values = parse_partition_values(source)
        revised, markup = "", None
        for row in self.reader.read_rows(source, layout):
            if isinstance(row, Reject):
                has_id = uses_id_column and row.doc_id is not None and row.doc_id not in NULL_STRINGS
                yield replace(row, doc_id=f"{id_prefix}{row.doc_id}" if has_id else None), None
                continue
            line_number, values = row
            # The rows of one JSON file may spell a key differently.
            if (
                is_single_column
                and text_column not in values
                and (name := find_column(values, [text_column])) is not None
            ):
                values[text_column] = values.pop(name)
            if layout.id and id_column not in values and (id_value := pop_field(values, id_column)) is not None:
                values[id_column] = id_value
            doc_id = None
            try:
                if uses_id_column and (doc_id := format_id(values.get(id_column))) is not None:
                    doc_id = None if doc_id in NULL_STRINGS else id_prefix + doc_id
                title = values.get(title_column) if title_column else None
                if layout.version:
                    revised = format_revision(get_field(partition_values | values, layout.version))
                if layout.is_article:
                    text, markup = pop_article(values, text_column)
                elif not is_single_column:
                    text = _pop_joined_text(values, layout.text)
                elif text_column not in values:
                    raise ValueError(f"the row has no {text_column!r} column")
                else:
                    text = values.pop(text_column)
                if type(text) is not str or len(text) > _MAX_UNCHECKED_CHARACTERS:
                    text = _validate_text(text)
                if uses_id_column:
                    values.pop(id_column, None)
                metadata = serialize_metadata(values) if values else "{}"
            except ValueError as error:
                yield (
                    Reject(source, line_number, doc_id, str(error), ascii(values)[:REJECT_PREFIX_BYTES].encode()),
                    None,
                )
                continue

            content_hash = None
            if doc_id is None:
                hashed_metadata = metadata
                if not _INDEX_COLUMNS.isdisjoint(values):
                    hashed_metadata = serialize_metadata(
                        {name: values[name] for name in values.keys() - _INDEX_COLUMNS}
                    )
                content_hash = xxh3_64_intdigest((hashed_metadata + text).encode(), seed)
            # After hashing, so that a file keeps its derived ids when it moves to another partition.
            if partition_values:
                metadata = serialize_metadata(partition_values | values)
            title = (title.strip() or None) if isinstance(title, str) else None
            record = Record(source, line_number, doc_id or "", title, text, metadata, None, revised)
            if markup:
                # The version hashes the markup, so it must change with the renderer.
                record.markup, record.hashed_metadata = markup, f"{metadata}{RENDERER_VERSION}"
            yield record, content_hash


def apply_id_rule(slices: Sequence[TableSlice], id_rule: IdRule) -> list[TableSlice]:
    """Return the `slices` of one source, configured to form their ids by `id_rule`."""
    if not id_rule.uses_id_column:
        slices = [replace(table_slice, layout=replace(table_slice.layout, id=None)) for table_slice in slices]
    slices = [replace(table_slice, id_rule=id_rule) for table_slice in slices]
    # A remote source is downloaded for this only after the load has found identical rows in it.
    if len(slices) > 1 and (id_rule.counts_copies or (slices[0].layout.id is None and not is_url(slices[0].source))):
        return _count_earlier_copies(slices)
    return slices


def _pop_joined_text(values: dict[str, Any], columns: Sequence[str]) -> str:
    """Remove `columns` from `values`, and return their texts as paragraphs. Raises `ValueError` if all are null."""
    texts = [text for column in columns for text in _iter_texts(pop_field(values, column))]
    if not texts:
        raise ValueError(f"the row has no text in {' or '.join(map(repr, columns))}")
    return "\n\n".join(text for text in texts if text and not text.isspace())


def _iter_texts(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _iter_texts(item)
    elif value is not None and value == value:  # pandas writes a missing title as NaN
        yield str(value) if type(value) in (int, float) else _validate_text(value)


def _validate_text(value: object) -> str:
    """Return `value` as a string. Raises `ValueError` if it has another type or exceeds `MAX_DOCUMENT_BYTES`."""
    if isinstance(value, bytes):
        value = decode_text(value)
    if not isinstance(value, str):
        type_name = "null" if value is None else _JSON_TYPE_NAMES.get(type(value), f"a {type(value).__name__}")
        raise ValueError(f"the text is {type_name}, not a string")
    if len(value.encode()) > MAX_DOCUMENT_BYTES:
        raise ValueError(TOO_LARGE)
    return value


def _count_earlier_copies(slices: list[TableSlice]) -> list[TableSlice]:
    """Set `earlier_copy_counts`, so that identical rows in different `slices` get different ids. Reads every row."""
    import numpy as np

    from ce_models.arrays import find_in_sorted

    hashes_by_slice = [np.frombuffer(table_slice.compute_content_hashes(), np.uint64) for table_slice in slices]
    sorted_hashes = np.concatenate(hashes_by_slice)
    sorted_hashes.sort()
    repeated_hashes = np.unique(sorted_hashes[1:][sorted_hashes[1:] == sorted_hashes[:-1]])
    if not len(repeated_hashes):
        return slices
    running_counts = np.zeros(len(repeated_hashes), np.int64)
    for slice_index, hashes in enumerate(hashes_by_slice):
        indices, is_repeated = find_in_sorted(hashes, repeated_hashes)
        indices, counts = np.unique(indices[is_repeated], return_counts=True)
        seen_indices = indices[running_counts[indices] > 0]
        copy_counts = zip(repeated_hashes[seen_indices].tolist(), running_counts[seen_indices].tolist(), strict=True)
        slices[slice_index] = replace(slices[slice_index], earlier_copy_counts=dict(copy_counts))
        running_counts[indices] += counts
    return slices
