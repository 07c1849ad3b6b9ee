"""Plans and reads CSV and TSV files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from beam_jobs.errors import InputError
from beam_jobs.io.lines import TOO_LARGE, OversizedRow, create_line_error, split_lines
from beam_jobs.io.text import NOT_TEXT, decode_text
from beam_jobs.readers.records import Reject
from beam_jobs.readers.tabular.byte_ranges import ByteRange, ByteRangeReader
from beam_jobs.readers.tabular.columns import ColumnLayout, Columns, choose_layout, find_text_columns
from beam_jobs.readers.tabular.csv_dialect import MAX_HEADER_BYTES, Header, find_header, read_sample_lines
from beam_jobs.readers.tabular.csv_scanner import Quoting, scan_rows, split_cells
from beam_jobs.readers.tabular.rows import REJECT_PREFIX_BYTES, Row, TableSlice
from warehouse.loading.partitions import parse_partition_values

# pandas writes integers in this form when their column has a missing value.
_INTEGRAL_FLOAT = re.compile(r"\s*-?[0-9]+\.0")


@dataclass(frozen=True, slots=True)
class CsvRowReader(ByteRangeReader):
    header: Header

    def scan_rows(self, source: str) -> Iterator[tuple[int, int, bytes, Quoting]]:
        lines = split_lines(self.byte_range.read_blocks())
        return scan_rows(source, lines, self.header.dialect, self.byte_range.first_line, self.header.last_line)

    def read_rows(self, source: str, layout: ColumnLayout) -> Iterator[Row | Reject]:
        dialect, header_cells = self.header.dialect, list(self.header.cells)
        names, column_count = _deduplicate_names(header_cells), len(header_cells)
        id_index = names.index(layout.id) if layout.id is not None else None
        text_columns = layout.text
        for _, line_number, data, quoting in self.scan_rows(source):
            cells: list[str] = []
            try:
                cells = split_cells(decode_text(data), quoting, dialect)
                if type(data) is OversizedRow:
                    raise ValueError(TOO_LARGE)
                if quoting == "malformed":
                    raise ValueError("a quote is not closed, or is not doubled inside a quoted field")
                # Concatenated files repeat their header.
                if not any(map(str.strip, cells)) or (cells == header_cells and column_count > 1):
                    continue
                if len(cells) < column_count or (
                    len(cells) > column_count and any(map(str.strip, cells[column_count:]))
                ):
                    raise ValueError(f"the row has {len(cells)} fields, and the header has {column_count}")
            except ValueError as error:
                if quoting == "malformed" and len(cells) < column_count:
                    cells = [cell.strip('"') for cell in split_cells(decode_text(data), "none", dialect)]
                doc_id = _recover_id(cells, names, layout)
                yield Reject(source, line_number, doc_id, str(error), data[:REJECT_PREFIX_BYTES])
                continue
            if id_index is not None and cells[id_index].endswith(".0"):
                cells[id_index] = _normalize_id(cells[id_index])
            values: dict[str, Any] = dict(zip(names, cells, strict=False))
            if "" in cells:
                values = {name: cell if cell or name in text_columns else None for name, cell in values.items()}
            yield line_number, values


def plan_csv_slices(source: str, file_range: ByteRange, columns: Columns, shard_bytes: int) -> list[TableSlice]:
    """Find the header, and split `file_range` at row boundaries into slices of about `shard_bytes`."""
    sample = read_sample_lines(split_lines(file_range.read_blocks()))
    if sample and "\0" in sample[0]:
        raise InputError(f"{source}: {NOT_TEXT}")
    header = find_header(sample, lambda cells: bool(find_text_columns(_deduplicate_names(cells), columns)))
    if header is None:
        if any(decode_text(line).strip(" \r\t,;") for line in split_lines(file_range.read_blocks())):
            raise InputError(f"{source}: no valid header row in the first lines. Check for an unclosed quote.")
        return []
    if len(sample[header.last_line - 1].encode()) >= MAX_HEADER_BYTES:
        raise create_line_error(source, header.line, f"the header exceeds the limit of {MAX_HEADER_BYTES >> 20} MB")
    layout = choose_layout(source, _deduplicate_names(header.cells), columns, parse_partition_values(source))
    if header.cells.count(name := layout.text[0]) > 1 and not columns.text:
        raise InputError(
            f"{source}: two columns are named {name!r}. "
            f"Specify --text-column {name!r} for the first, or '{name}_2' for the second."
        )
    row_starts = ((offset, line) for offset, line, _, _ in CsvRowReader(file_range, header).scan_rows(source))
    byte_ranges = file_range.split_at_rows(row_starts, shard_bytes)
    return [TableSlice(source, layout, CsvRowReader(byte_range, header)) for byte_range in byte_ranges]


def _deduplicate_names(cells: Sequence[str]) -> list[str]:
    """Return `cells` with the suffixes _2, _3 and so on appended to repeated names."""
    last_suffixes: dict[str, int] = {}
    for cell in cells:
        name = cell
        while name in last_suffixes:
            last_suffixes[cell] += 1
            name = f"{cell}_{last_suffixes[cell]}"
        last_suffixes[name] = 1
    return list(last_suffixes)


def _recover_id(cells: list[str], names: list[str], layout: ColumnLayout) -> str | None:
    """Return the id of a rejected row, if it has one."""
    if layout.id is None:
        return None
    index = names.index(layout.id)
    # Extra fields most likely come from the text, so an id after the text is counted from the end of the row.
    if index > max(map(names.index, layout.text)) and len(cells) > len(names):
        index += len(cells) - len(names)
    if index >= len(cells):
        return None
    return _normalize_id(cells[index]).strip()[:1000] or None


def _normalize_id(cell: str) -> str:
    return cell.removesuffix(".0") if _INTEGRAL_FLOAT.fullmatch(cell) else cell
