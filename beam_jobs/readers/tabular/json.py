"""Plans and reads JSON Lines, JSON arrays and pretty-printed JSON."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import orjson

from beam_jobs.errors import InputError
from beam_jobs.io.lines import TOO_LARGE, OversizedRow, split_lines
from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.remote.reading import RemoteFile, map_requests
from beam_jobs.io.text import decode_text
from beam_jobs.readers.records import Reject
from beam_jobs.readers.tabular.byte_ranges import ByteRange, ByteRangeReader
from beam_jobs.readers.tabular.columns import (
    ID_NAMES,
    ColumnLayout,
    Columns,
    NoTextError,
    choose_layout,
    normalize_column_name,
)
from beam_jobs.readers.tabular.fields import iter_field_paths
from beam_jobs.readers.tabular.json_scanner import has_multiline_objects, scan_objects
from beam_jobs.readers.tabular.rows import REJECT_PREFIX_BYTES, Row, TableSlice
from beam_jobs.readers.values import format_id
from warehouse.loading.partitions import parse_partition_values
from warehouse.schemas import LINE_BITS

_SAMPLE_ROWS = 1000
_SAMPLE_BYTES = 4 << 20
_MAX_SAMPLED_LINES = 100_000
_PROBE_BYTES = 1 << 14

_SURROGATE = re.compile("[\ud800-\udfff]")
_MEMBER = re.compile(r"""["']([^"'\\]{1,80})["']\s*:\s*("(?:[^"\\]|\\.){0,2000}"|'[^']{0,2000}'|-?[\d.]+)""")


@dataclass(frozen=True, slots=True)
class JsonRowReader(ByteRangeReader):
    is_multiline: bool
    """Whether objects are delimited by their braces instead of by line feeds."""
    scanned_rows: Sequence[tuple[int, bytes]] | None = None
    """If set, these rows are read instead of `byte_range`."""

    @property
    def head_path(self) -> str | None:
        return super().head_path if self.scanned_rows is None else None

    def scan_rows(self, source: str) -> Iterator[tuple[int, bytes]]:
        if self.scanned_rows is not None:
            return iter(self.scanned_rows)
        return iter_json_rows(source, self.byte_range.read_blocks(), self.is_multiline, self.byte_range.first_line)

    def read_rows(self, source: str, layout: ColumnLayout) -> Iterator[Row | Reject]:
        id_column = layout.id or ID_NAMES[0]
        for line_number, data in self.scan_rows(source):
            try:
                values = parse_object(data)
                # orjson rounds an integer of more than 64 bits, which would merge different ids.
                if values and type(doc_id := values.get(id_column)) is float and abs(doc_id) >= 2.0**63:
                    values = _parse_lenient_json(decode_text(data))
            except ValueError as error:
                yield Reject(source, line_number, _recover_id(data, id_column), str(error), data[:REJECT_PREFIX_BYTES])
                continue
            if values:
                yield line_number, values


def plan_json_slices(source: str, file_range: ByteRange, columns: Columns, shard_bytes: int) -> list[TableSlice]:
    """Infer the columns, and split `file_range` at object boundaries into slices of about `shard_bytes`."""
    is_multiline = has_multiline_objects(next(file_range.read_blocks(), b""))
    layout = _infer_layout(source, JsonRowReader(file_range, is_multiline).scan_rows(source), columns)
    if layout is None:
        return []
    row_starts: Iterable[tuple[int, int]]
    if is_multiline:
        row_starts = ((offset, line) for offset, line, _ in scan_objects(source, file_range.read_blocks()))
    elif isinstance(path := file_range.path, RemotePath) and file_range.is_seekable:
        # The probed offsets are only about `shard_bytes` apart.
        row_starts, shard_bytes = _probe_line_starts(path, shard_bytes), shard_bytes // 2
    else:
        row_starts = _sample_line_starts(file_range, step_bytes=shard_bytes // 16 + 1)
    byte_ranges = file_range.split_at_rows(row_starts, shard_bytes)
    return [TableSlice(source, layout, JsonRowReader(byte_range, is_multiline)) for byte_range in byte_ranges]


def iter_json_rows(
    source: str, blocks: Iterator[bytes], is_multiline: bool, first_line: int = 1
) -> Iterator[tuple[int, bytes]]:
    """Yield (line number, data) for each unparsed row of `blocks`."""
    if is_multiline:
        return ((line_number, data) for _, line_number, data in scan_objects(source, blocks, first_line))
    return enumerate(split_lines(blocks), first_line)


def parse_object(data: bytes) -> dict[str, Any] | None:
    """Parse one row, or return None if `data` is blank. Raises `ValueError` with the reason for rejecting the row."""
    if type(data) is OversizedRow:
        raise ValueError(TOO_LARGE)
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        if not (text := decode_text(data).strip().strip("\x1a")):
            return None
        value = _parse_lenient_json(text.removesuffix(","))
    if type(value) is not dict:
        raise ValueError("the row is not a JSON object")
    return value


def _parse_lenient_json(text: str) -> Any:
    """Parse what orjson refuses: NaN, raw tabs in strings, and lone surrogates, which become U+FFFD."""
    try:
        value = json.loads(text, strict=False)
        if "\\ud" in text or "\\uD" in text:
            value = json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except json.JSONDecodeError as error:
        raise ValueError(f"malformed JSON: {error.msg.removesuffix(' at')} at column {error.colno}") from None
    except RecursionError:
        raise ValueError("malformed JSON: nested too deeply") from None
    return value


def _recover_id(data: bytes, id_column: str) -> str | None:
    """Return the value of the least nested `id_column` member in the malformed row `data`."""
    text, id_name = decode_text(data), normalize_column_name(id_column)
    candidates: list[tuple[int, str]] = []
    depth = position = 0
    for member in _MEMBER.finditer(text):
        if normalize_column_name(member[1]) == id_name:
            depth += text.count("{", position, member.start()) - text.count("}", position, member.start())
            position = member.start()
            candidates.append((depth, member[2]))
    if not candidates:
        return None
    _, literal = min(candidates, key=lambda candidate: candidate[0])
    try:
        return format_id(_parse_lenient_json(literal))
    except ValueError:
        return format_id(literal.strip("\"'"))


def _infer_layout(source: str, rows: Iterator[tuple[int, bytes]], columns: Columns) -> ColumnLayout | None:
    """Select columns from the keys of the first `rows`, sampling more until that succeeds. Return None if empty."""
    names: dict[str, Any] = {}
    layout_error: InputError | None = None
    first_invalid_row: tuple[int, bytes, ValueError] | None = None
    while True:
        sampled_bytes = 0
        for line_number, data in islice(rows, _SAMPLE_ROWS):
            try:
                values = parse_object(data) or {}
                names.update(dict.fromkeys(iter_field_paths(values) if columns.has_nested_field else values))
            except ValueError as error:
                first_invalid_row = first_invalid_row or (line_number, data, error)
            if (sampled_bytes := sampled_bytes + len(data) + 1) > _SAMPLE_BYTES:
                break
        if not sampled_bytes:
            break
        try:
            if names:
                return choose_layout(source, names, columns, parse_partition_values(source))
        except InputError as error:
            layout_error = error
            if line_number > _MAX_SAMPLED_LINES:
                break
    if layout_error:
        raise layout_error
    if first_invalid_row is None:
        return None
    line_number, data, parse_error = first_invalid_row
    if not data.lstrip().startswith(b"{") or b"\0" in data:
        raise NoTextError(f"{source}: the file contains no JSON objects (line {line_number}: {parse_error})")
    return ColumnLayout(columns.text or ("text",), columns.id or ID_NAMES[0], None, columns.version)


def _probe_line_starts(path: RemotePath, shard_bytes: int) -> list[tuple[int, int]]:
    """Return the (byte offset, line number) of one line about every `shard_bytes`, without reading the whole object.

    Each one starts a segment, whose lines the load renumbers. That requires the preceding line to give a record.
    """

    def find_row_end(offset: int) -> int:
        with RemoteFile(path) as file:
            file.seek(offset)
            for index, line in enumerate(split_lines(iter(partial(file.read, _PROBE_BYTES), b""))):
                offset += (line.size if type(line) is OversizedRow else len(line)) + 1
                if index and _is_row(line):
                    break
        return offset

    offsets = map_requests(find_row_end, range(shard_bytes, path.version.size, shard_bytes), path)
    starts = sorted({offset for offset in offsets if offset < path.version.size})
    return [(offset, (segment << LINE_BITS) + 1) for segment, offset in enumerate(starts, 1)]


def _is_row(line: bytes) -> bool:
    """Return whether `line` gives a record or a reject."""
    try:
        return bool(parse_object(line))
    except ValueError:
        return True


def _sample_line_starts(file_range: ByteRange, step_bytes: int) -> Iterator[tuple[int, int]]:
    """Yield the (byte offset, line number) of one line about every `step_bytes`."""
    import numpy as np

    block_offset, line_number = 0, 1
    for block in file_range.read_blocks():
        # NumPy counts five times as fast as `bytes.count`.
        is_line_feed, start = np.frombuffer(block, np.uint8) == ord("\n"), 0
        while end := block.find(b"\n", start + step_bytes) + 1:
            line_number += int(np.count_nonzero(is_line_feed[start:end]))
            start = end
            yield block_offset + start, line_number
        if end := block.rfind(b"\n", start) + 1:
            line_number += int(np.count_nonzero(is_line_feed[start:end]))
            yield block_offset + end, line_number
        block_offset += len(block)
