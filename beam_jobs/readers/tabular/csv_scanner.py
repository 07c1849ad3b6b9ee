"""Finds the row boundaries of a CSV or TSV file. The `csv` module then splits each row into cells.

The readers of `csv`, pyarrow and DuckDB cannot find the boundaries. After an unclosed quote they merge or drop the
following rows, and they report no byte offsets at which to split a file into shards.
"""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from beam_jobs.io.lines import MAX_DOCUMENT_BYTES, OversizedRow, RowBuffer, create_line_error
from beam_jobs.readers.tabular.csv_dialect import Dialect

# Lines are scanned again after a stray quote. This factor keeps the total time linear in the file size.
_MAX_RESCAN_FACTOR = 8
_QUOTE = ord('"')  # searching bytes for an integer is several times faster than for a one-byte string
_INCH_MEASURE = re.compile(rb'(?<![^\s(x])\d{1,2}(?:[./]\d+)?"\r?\Z')

type Quoting = Literal["none", "valid", "malformed"]
"""A row whose quoting is "none" is split at every delimiter."""


def scan_rows(
    source: str, lines: Iterable[bytes], dialect: Dialect, first_line: int = 1, header_line_count: int = 0
) -> Iterator[tuple[int, int, bytes, Quoting]]:
    """Yield (byte offset, line number, data, quoting) for each row after line `header_line_count`.

    A line with malformed quotes is a row by itself, and scanning resumes at the next line.
    """
    is_complete_row, ends_inside_quotes = _compile_row_matchers(dialect)
    # With tabs or a single column, a stray quote cannot hide a delimiter, so it is plain text.
    stray_quoting: Quoting = "none" if dialect.delimiter in ("\t", None) else "malformed"
    pushed_back: deque[bytes] = deque()
    unread_lines = iter(lines)
    line_number, offset, rescanned_bytes = first_line, 0, 0
    quoting: Quoting
    while (data := pushed_back.popleft() if pushed_back else next(unread_lines, None)) is not None:
        size, line_count = _get_line_size(data), 1
        if line_number <= header_line_count or _QUOTE not in data or not dialect.uses_quotes:
            quoting = "none"
        elif is_complete_row(data):
            quoting = "valid"
        elif not ends_inside_quotes(data):
            quoting = stray_quoting
        else:
            row, quoting = RowBuffer(), stray_quoting
            row.append_chunk(data)
            row.size = size
            while (line := pushed_back.popleft() if pushed_back else next(unread_lines, None)) is not None:
                row.append_chunk(b"\n" + line)
                row.size += _get_line_size(line) - len(line)
                line_count += 1
                if _are_separate_rows(data, line, line_count, dialect):
                    break
                if _QUOTE in line and is_complete_row(b'"' + line):
                    quoting = "valid"
                    break
                if _QUOTE in line and not ends_inside_quotes(b'"' + line):
                    break
            if quoting == "valid":
                size, data = row.size, row.pop_row()
            elif row.size > MAX_DOCUMENT_BYTES or rescanned_bytes > _MAX_RESCAN_FACTOR * (offset + row.size):
                raise create_line_error(source, line_number, "the quote that opens here is never closed")
            else:
                rescanned_bytes += row.size
                pushed_back.extendleft(row.pop_row().split(b"\n")[:0:-1])
                line_count = 1
        if line_number > header_line_count:
            yield offset, line_number, data, quoting
        offset += size + 1
        line_number += line_count


def split_cells(row: str, quoting: Quoting, dialect: Dialect) -> list[str]:
    """Split `row` into cells, parsing malformed quotes leniently. Raises `ValueError` if that is impossible."""
    row = row.rstrip("\r")
    if quoting == "none":
        cells = row.split(dialect.delimiter) if dialect.delimiter else [row]
        return [cell.lstrip(" ") for cell in cells] if dialect.has_space_after_delimiter else cells
    if len(row) > csv.field_size_limit():
        csv.field_size_limit(2 * MAX_DOCUMENT_BYTES)
    rows, delimiter = [row.replace("\r\n", "\n")], dialect.delimiter or "\0"
    try:
        return next(csv.reader(rows, delimiter=delimiter, skipinitialspace=dialect.has_space_after_delimiter), [])
    except csv.Error:
        raise ValueError("a carriage return stands outside quotes") from None


def _compile_row_matchers(dialect: Dialect) -> tuple[Callable[[bytes], object], Callable[[bytes], object]]:
    """Return a matcher for a line that is a complete row, and one for a line that ends inside a quoted cell."""
    delimiter = re.escape((dialect.delimiter or "\0").encode())
    spaces = rb" *+" if dialect.has_space_after_delimiter else b""
    open_cell = spaces + rb'"[^"]*+(?:""[^"]*+)*+'
    cell = rb'(?:%s"|(?!%s")[^%s]*+)' % (open_cell, spaces, delimiter)
    leading_cells = rb"(?:\xef\xbb\xbf)?+(?:%s%s)*+" % (cell, delimiter)
    return re.compile(leading_cells + cell + rb"\r*").fullmatch, re.compile(leading_cells + open_cell).fullmatch


def _are_separate_rows(first: bytes, last: bytes, line_count: int, dialect: Dialect) -> bool:
    """Return whether the unclosed quote in line `first` is text, judging by the later line `last`."""
    # A CSV writer doubles quotes, and may end rows with CRLF but lines inside a cell with LF.
    if dialect.has_quoting_evidence or b'""' in last or (last.endswith(b"\r") and not first.endswith(b"\r")):
        return False
    if dialect.delimiter is None:
        return _INCH_MEASURE.search(last[-32:]) is not None and b'""' not in first
    return (
        dialect.delimiter == "\t"
        and line_count == 2
        and first.count(b"\t") == last.count(b"\t") == dialect.column_count - 1 > 0
    )


def _get_line_size(line: bytes) -> int:
    return line.size if type(line) is OversizedRow else len(line)
