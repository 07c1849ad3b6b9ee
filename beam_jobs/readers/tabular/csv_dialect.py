"""Infers the delimiter, quoting and header row of a CSV or TSV file from its first lines."""

import csv
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from beam_jobs.io.text import decode_text

SAMPLE_LINES = 200
MAX_HEADER_BYTES = 1 << 22

_SAMPLE_BYTES = 1 << 16
_MIN_SAMPLE_LINES = 8
_DELIMITERS = (",", ";", "\t", "|")

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r])"?[,;\t]*', re.IGNORECASE)
_WELL_FORMED_CELL = re.compile(r'[^"]*|"(?:[^"]|"")*+"')
_QUOTED_TAB_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]|"")*+)"(?![^\t\n])')
_QUOTED_LINES = re.compile(r'^"(?:[^"]|"")*+"$', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Dialect:
    delimiter: str | None
    """None for a single column, whose commas are text."""
    column_count: int
    uses_quotes: bool = True
    """False for TSV that was written without quoting, in which a quote is an ordinary character."""
    has_space_after_delimiter: bool = False
    has_quoting_evidence: bool = False
    """Whether the sample shows that a CSV writer quoted the cells. This resolves ambiguous rows."""


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    last_line: int
    cells: tuple[str, ...]
    dialect: Dialect


class _SampleRow(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    """Stripped, and without trailing empty cells."""
    raw_cell_count: int


def read_sample_lines(lines: Iterable[bytes]) -> list[str]:
    """Decode the first of `lines`, keeping their carriage returns."""
    sample, size = [], 0
    for line in islice(lines, SAMPLE_LINES):
        sample.append(decode_text(line[:MAX_HEADER_BYTES]))
        size += len(line)
        if size > (_SAMPLE_BYTES if len(sample) >= _MIN_SAMPLE_LINES else MAX_HEADER_BYTES):
            break
    return sample


def parse_declared_delimiter(sample: list[str]) -> str | None:
    """Return the delimiter of Excel's `sep=;` line, if `sample` starts with one."""
    match = _SEPARATOR_LINE.fullmatch(sample[0].rstrip("\r")) if sample else None
    return match[1] if match else None


def find_header(sample: list[str], has_known_columns: Callable[[list[str]], bool]) -> Header | None:
    """Return the most likely header row of `sample`, or None if it has no row.

    A row whose cells satisfy `has_known_columns` is preferred. A header below titles or notes must be wider than
    they are and as wide as most later rows, which excludes a data row that happens to contain a column name.
    """
    declared_delimiter = parse_declared_delimiter(sample)
    if declared_delimiter:
        sample = ["", *sample[1:]]
    candidates = []
    for delimiter in [declared_delimiter] if declared_delimiter else _DELIMITERS:
        rows = list(_parse_sample_rows(sample, delimiter))
        max_width = 0
        for index, row in enumerate(rows):
            width = len(row.cells)
            if width <= max_width or (width <= 2 and row.cells[0].endswith(":")):
                continue
            later_rows = rows[index + 1 :]
            matching_count = sum(len(later.cells) <= width <= later.raw_cell_count for later in later_rows)
            matches_later_rows = width > 1 and 2 * matching_count >= len(later_rows) > 0
            if matches_later_rows or not max_width:
                priority = (has_known_columns(row.cells), matches_later_rows, -row.line, width)
                candidates.append((priority, delimiter, row))
            max_width = width
    if not candidates:
        return None
    _, delimiter, row = max(candidates, key=lambda candidate: candidate[0])
    dialect = infer_dialect(sample[row.line - 1 :], delimiter, len(row.cells))
    return Header(row.line, row.last_line, tuple(row.cells), dialect)


def infer_dialect(lines: list[str], delimiter: str, column_count: int) -> Dialect:
    """Infer quoting and spacing from `lines`, which start at the header."""
    # CRLF after rows and LF inside cells shows that a CSV writer produced the file.
    has_mixed_newlines = lines[0].endswith("\r") and any('"' in line and line[-1] != "\r" for line in lines[:-1])
    lines = [line.rstrip("\r") for line in lines]
    header = lines[0]
    if column_count == 1:
        # A spreadsheet pads every row to the width of its widest title row.
        trailing_delimiter = next(filter(header.endswith, _DELIMITERS), None)
        has_evidence = has_mixed_newlines or len(_QUOTED_LINES.findall("\n".join(lines))) > 1
        return Dialect(trailing_delimiter, column_count, has_quoting_evidence=has_evidence)
    has_space = header.count(delimiter) == header.count(delimiter + " ")
    if delimiter != "\t":
        return Dialect(delimiter, column_count, has_space_after_delimiter=has_space)
    lines = [line for line in lines if line and len(line) < MAX_HEADER_BYTES // 4]
    escaped_count = _count_escaped_cells("\n".join(lines), column_count)
    unquoted_lines = _QUOTED_TAB_CELL.sub("", "\n".join(lines)).split("\n")
    has_evidence = has_mixed_newlines or escaped_count >= max(1, sum('"' in line for line in unquoted_lines))
    uses_quotes = has_evidence or not _has_bare_quotes(lines, column_count)
    return Dialect(delimiter, column_count, uses_quotes, has_space, has_evidence)


def drop_trailing_empty_cells(cells: list[str]) -> list[str]:
    """Remove the empty cells with which spreadsheets pad a row, in place, and return `cells`."""
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _count_escaped_cells(text: str, column_count: int) -> int:
    """Count the quoted cells of a TSV sample that cannot be plain text which happens to start and end with a quote."""
    rows = text.split("\n")
    row_starts = list(accumulate((len(row) + 1 for row in rows), initial=0))
    is_ragged = [row.count("\t") != column_count - 1 for row in rows]
    count = 0
    for match in _QUOTED_TAB_CELL.finditer(text):
        cell = match[1]
        cell_rows = slice(bisect_right(row_starts, match.start()) - 1, bisect_right(row_starts, match.end()))
        count += '""' in cell or (("\t" in cell or "\n" in cell) and any(is_ragged[cell_rows]))
    return count


def _has_bare_quotes(lines: list[str], column_count: int) -> bool:
    """Return whether each of `lines` is a complete row, and some cell has a quote that a CSV writer would escape."""
    rows = [line.split("\t") for line in lines]
    return all(len(row) >= column_count for row in rows) and not all(
        _WELL_FORMED_CELL.fullmatch(cell) for row in rows for cell in row
    )


def _parse_sample_rows(sample: list[str], delimiter: str) -> Iterator[_SampleRow]:
    lines = (line + "\n" for line in sample)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line_number = reader.line_num + 1
        try:
            raw_cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            continue
        if cells := drop_trailing_empty_cells([cell.strip() for cell in raw_cells]):
            yield _SampleRow(line_number, reader.line_num, cells, len(raw_cells))
