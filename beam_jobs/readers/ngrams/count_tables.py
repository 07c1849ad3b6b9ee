"""Reads `ngram TAB count` tables, such as those derived from Google Books."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from beam_jobs.io.lines import create_line_error, read_numbered_lines
from beam_jobs.readers.tabular.columns import normalize_column_name
from beam_jobs.readers.tabular.csv_dialect import SAMPLE_LINES, Dialect, drop_trailing_empty_cells, find_header
from beam_jobs.readers.tabular.csv_scanner import Quoting, split_cells

_SCHEMA = pa.schema([("ngram", pa.string()), ("count", pa.int64())])
_BATCH_ROWS = 200_000
_COUNT_NAMES = ("count", "frequency")
# Spreadsheets add thousands separators and zero decimals. "1.000" could be either, so it is rejected.
_INTEGER = re.compile(r"(\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(?:\.00?)?")
_SCIENTIFIC_NOTATION = re.compile(r"\d(?:\.\d+)?[eE]\+?(?:0?\d|1[0-4])")


class _Layout(NamedTuple):
    ngram_index: int = 0
    count_index: int = 1
    column_count: int = 2


def read_count_batches(path: Path) -> Iterator[pa.Table]:
    """Yield tables with the columns `ngram` and `count`. Raises `InputError` at the first invalid line."""
    for batch in batched(_read_counts(path), _BATCH_ROWS, strict=False):
        yield pa.table(list(zip(*batch, strict=True)), schema=_SCHEMA)


def _read_counts(path: Path) -> Iterator[tuple[str, int]]:
    is_first_row = True
    for line_number, quoted_cells in read_table_rows(path, lambda cells: bool(_parse_standard_header(cells)), 2):
        cells = [cell.strip('"') for cell in quoted_cells]
        if is_first_row:
            is_first_row = False
            header_layout = _parse_standard_header(cells) or _parse_custom_header(cells)
            ngram_index, count_index, column_count = header_layout or _Layout()
            min_cell_count = max(ngram_index, count_index) + 1
            if header_layout:
                continue
        if not min_cell_count <= len(cells) <= column_count or (count := parse_count(cells[count_index])) is None:
            excerpt = "<TAB>".join(cells)[:80]
            raise create_line_error(path, line_number, f"expected an n-gram, a tab and an integer, got {excerpt!r}.")
        yield cells[ngram_index], count


def read_table_rows(
    path: Path, is_header: Callable[[list[str]], bool], column_count: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, cells) for each non-empty line, starting at the header.

    Each line is one row. `scan_rows` would pair the lone quotation marks that are tokens in Google's n-grams.
    """
    sample = [line[:1000] for _, line in islice(read_numbered_lines(path), SAMPLE_LINES)]
    header = find_header(sample, is_header)
    first_line = header.line if header and is_header(list(header.cells)) else 1
    delimiter = header.dialect.delimiter if header and not any("\t" in line for line in sample) else None
    dialect = Dialect(delimiter or "\t", column_count)
    quoting: Quoting = "valid" if delimiter else "none"
    for line_number, line in islice(read_numbered_lines(path), first_line - 1, None):
        try:
            cells = [cell.strip() for cell in split_cells(line, quoting, dialect)]
        except ValueError as error:
            raise create_line_error(path, line_number, error) from None
        if drop_trailing_empty_cells(cells):
            yield line_number, cells


def _parse_standard_header(cells: Sequence[str]) -> _Layout | None:
    """Return the layout if `cells` name both an n-gram column and a count column."""
    names = list(map(normalize_column_name, cells))
    count_index = next((index for index, name in enumerate(names) if name in _COUNT_NAMES), None)
    if count_index is None or "ngram" not in names:
        return None
    return _Layout(names.index("ngram"), count_index, len(cells))


def _parse_custom_header(cells: Sequence[str]) -> _Layout | None:
    """Return the layout if `cells` are two names. A data row has a number in one of them."""
    if len(cells) != 2 or not all(cell[:1].isalpha() for cell in cells):
        return None
    return _Layout(ngram_index=1, count_index=0) if normalize_column_name(cells[0]) in _COUNT_NAMES else _Layout()


def parse_count(cell: str) -> int | None:
    if cell.isdecimal() and len(cell) <= 15:  # the common case, which is faster without the pattern
        return int(cell)
    if match := _INTEGER.fullmatch(cell):
        return int(match[1].replace(",", ""))
    return round(float(cell)) if _SCIENTIFIC_NOTATION.fullmatch(cell) else None
