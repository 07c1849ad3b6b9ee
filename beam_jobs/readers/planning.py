"""Plans shards: splits large files into slices, and packs small slices and files together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import xxhash

from beam_jobs.io.formats import COMPRESSION_SUFFIXES, TABLE_FORMATS, Format
from beam_jobs.io.remote.reading import prefetch_heads
from beam_jobs.readers.document_slices import DocumentSlice
from beam_jobs.readers.documents.files import DocumentFile, render_file
from beam_jobs.readers.inputs import InputFile
from beam_jobs.readers.mediawiki.wikitext import Site, render_wikitext
from beam_jobs.readers.records import Record, Reject, RenderedText, Rendering, Shard
from beam_jobs.readers.strays import RejectedFile, find_stray_reason
from beam_jobs.readers.tabular.byte_ranges import create_file_range
from beam_jobs.readers.tabular.columns import NO_COLUMN, ColumnLayout, Columns, NoTextError
from beam_jobs.readers.tabular.json import plan_json_slices
from beam_jobs.readers.tabular.rows import TableSlice, apply_id_rule
from warehouse.loading.identity.id_rule import IdRule

READERS_VERSION = 3
"""Increment it when the same file would give different records or different rendered text."""

MIN_SHARD_BYTES = 1 << 20
MAX_SHARD_BYTES = 16 << 20
_TARGET_SHARD_COUNT = 64
_COMPRESSION_RATIO = 4
# Opening a file costs about as much as annotating this many bytes. It also bounds the number of files in a shard.
_FILE_OVERHEAD_BYTES = 256
_PLANNED_FORMATS = (*TABLE_FORMATS, Format.DUMP)
_DEFAULT_ID_RULE = IdRule()

type FileSlice = TableSlice | DocumentSlice | RejectedFile


@dataclass(frozen=True, slots=True)
class CorpusShard:
    slices: tuple[FileSlice, ...]
    fingerprint: str
    size: int

    def read_records(self) -> Iterator[Record | Reject]:
        for file_slice in prefetch_heads(self.slices, _get_head_path):
            yield from file_slice.read_records()

    def render_text(self, record: Record) -> Rendering:
        if record.markup:
            return _render_article(record)
        return render_file(record) if record.line is None else RenderedText(record.text)


def plan_shards(
    files: Sequence[InputFile],
    columns: Columns,
    scratch_directory: Path,
    shard_bytes: int | None = None,
    *,
    encoding: str | None = None,
    id_rules: Mapping[str, IdRule] | None = None,
) -> list[Shard]:
    """Divide `files` into shards of about `shard_bytes`, preserving their order.

    Large files that are not seekable are copied to `scratch_directory`. `id_rules` maps each source whose rule
    differs from the default to that rule.
    """
    id_rules = id_rules or {}
    shard_bytes = shard_bytes or choose_shard_size(sum(map(_estimate_text_bytes, files)))
    shards: list[Shard] = []
    slices: list[FileSlice] = []
    slice_keys: list[str] = []
    pending_bytes = 0

    def flush_shard() -> None:
        nonlocal pending_bytes
        if slices:
            key = repr((READERS_VERSION, columns, encoding, slice_keys)).encode()
            size = sum(file_slice.size for file_slice in slices)
            shards.append(CorpusShard(tuple(slices), xxhash.xxh3_128_hexdigest(key), size))
        slices.clear()
        slice_keys.clear()
        pending_bytes = 0

    # Planning reads no document file.
    fetched_files = prefetch_heads(files, lambda file: file.format in _PLANNED_FORMATS and file.path)
    for source, group in groupby(fetched_files, attrgetter("source")):
        file, id_rule = next(group), id_rules.get(source, _DEFAULT_ID_RULE)
        file_keys, file_slices = [file.content_key], list[FileSlice]()
        if not file.is_named and (reason := find_stray_reason(file, columns)):
            file_slices.append(RejectedFile(source, reason))
        elif file.format is Format.DUMP:
            from beam_jobs.readers.mediawiki.shards import plan_dump_shards

            flush_shard()
            shards += plan_dump_shards(file.path, scratch_directory)
        elif file.format in TABLE_FORMATS:
            if columns.id == NO_COLUMN:
                id_rule = id_rule._replace(uses_id_column=False)
            try:
                table_slices = _plan_table_slices(file, columns, encoding, shard_bytes, scratch_directory)
            except NoTextError as error:
                if file.is_named:
                    raise
                file_slices.append(RejectedFile(source, str(error).removeprefix(f"{source}: ")))
            else:
                for data_file in group:
                    file_keys.append(f"{data_file.content_key} {data_file.segment}")
                    table_slices += _plan_table_slices(data_file, columns, encoding, shard_bytes, scratch_directory)
                file_slices += apply_id_rule(table_slices, id_rule)
        else:
            document_file = DocumentFile(file.path, file.format, _estimate_text_bytes(file), encoding, id_rule.origin)
            file_slices.append(DocumentSlice(document_file, file.is_named))
        source_key = f"{xxhash.xxh3_128_hexdigest(ascii(file_keys).encode())} {file.segment} {shard_bytes} {id_rule[:]}"
        for index, file_slice in enumerate(file_slices):
            if pending_bytes + file_slice.size > shard_bytes:
                flush_shard()
            slices.append(file_slice)
            slice_keys.append(f"{source_key} {index}")
            pending_bytes += file_slice.size + _FILE_OVERHEAD_BYTES
    flush_shard()
    return shards


def get_layouts(shards: Sequence[Shard]) -> dict[str, ColumnLayout]:
    """Return the column layout of each table file in `shards`, by source."""
    slices = (file_slice for shard in shards if isinstance(shard, CorpusShard) for file_slice in shard.slices)
    return {file_slice.source: file_slice.layout for file_slice in slices if isinstance(file_slice, TableSlice)}


def choose_shard_size(total_bytes: int) -> int:
    """Return a power of two, so that a slightly larger corpus is split at the same offsets."""
    shard_bytes = MIN_SHARD_BYTES
    while shard_bytes < MAX_SHARD_BYTES and shard_bytes * _TARGET_SHARD_COUNT < total_bytes:
        shard_bytes *= 2
    return shard_bytes


def _get_head_path(file_slice: FileSlice) -> str | None:
    """Return the path of the file whose first bytes `file_slice` reads, if any."""
    if isinstance(file_slice, TableSlice):
        return file_slice.reader.head_path
    return file_slice.file.path if isinstance(file_slice, DocumentSlice) else None


def _render_article(record: Record) -> RenderedText:
    if record.markup is Format.DUMP:
        return render_wikitext(record.text, Site())
    from beam_jobs.readers.documents import markup

    return RenderedText(markup.render_html(record.text, record.title))


def _estimate_text_bytes(file: InputFile) -> int:
    is_compressed = file.format is Format.PARQUET or file.path.lower().endswith(COMPRESSION_SUFFIXES)
    return file.size * (_COMPRESSION_RATIO if is_compressed else 1)


def _plan_table_slices(
    file: InputFile, columns: Columns, encoding: str | None, shard_bytes: int, scratch_directory: Path
) -> list[TableSlice]:
    source = file.source
    if file.delta:
        from beam_jobs.readers.tabular.delta import plan_delta_slices

        return plan_delta_slices(file, file.delta, columns, shard_bytes, scratch_directory)
    if file.format is Format.PARQUET:
        from beam_jobs.readers.tabular.parquet import plan_parquet_slices

        return plan_parquet_slices(file, columns, shard_bytes, scratch_directory)
    file_range = create_file_range(file, shard_bytes, scratch_directory, encoding)
    if file.format is Format.JSON:
        return plan_json_slices(source, file_range, columns, shard_bytes)
    from beam_jobs.readers.tabular.csv import plan_csv_slices

    return plan_csv_slices(source, file_range, columns, shard_bytes)
