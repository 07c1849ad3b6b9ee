"""Print rows as a table, CSV or JSON Lines."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

import orjson

from warehouse.output.control_characters import escape_control_characters

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

WIDTH_SAMPLE_ROW_COUNT = 1000
_MAX_PADDING = 60
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,]+$)")
_JSON_TYPES = (bool, list, tuple, dict)

Rows = Iterable[Sequence[Any]]


class _Json(str):
    """A value of a JSON column."""


class _LineFeedWriter(NamedTuple):
    """Converts CRLF row endings to LF. `csv.writer` quotes a carriage return only if its line terminator has one."""

    output: TextIO

    def write(self, row: str) -> None:
        self.output.write(row.removesuffix("\r\n") + "\n")


def write_result(result: DuckDBPyConnection, row_format: str, output: TextIO) -> None:
    """Stream the rows of an executed query."""
    columns = [column[0] for column in result.description]
    is_json = [str(column[1]) == "JSON" for column in result.description]
    rows: Rows = chain.from_iterable(iter(lambda: result.fetchmany(2048), []))
    if any(is_json):
        rows = (
            [_Json(cell) if flag and cell else cell for cell, flag in zip(row, is_json, strict=True)] for row in rows
        )
    write_rows(columns, rows, row_format, output)


def write_rows(columns: Sequence[str], rows: Rows, row_format: str, output: TextIO) -> None:
    if row_format == "jsonl":
        names = [
            f"{name}_{columns[:index].count(name)}" if name in columns[:index] else name
            for index, name in enumerate(columns)
        ]
        output.writelines(_format_json(dict(zip(names, row, strict=True))) + "\n" for row in rows)
    elif row_format == "csv":
        csv.writer(_LineFeedWriter(output)).writerows(map(_format_csv_cell, row) for row in chain([columns], rows))
    else:
        output.writelines(line.rstrip() + "\n" for line in _iter_table_lines(columns, iter(rows)))


def _format_json(value: object) -> str:
    dump = partial(
        orjson.dumps, default=_encode_json_value, option=orjson.OPT_PASSTHROUGH_SUBCLASS | orjson.OPT_NON_STR_KEYS
    )
    try:
        return dump(value).decode()
    except orjson.JSONEncodeError:
        return dump(_convert_integers_to_decimals(value)).decode()


def _convert_integers_to_decimals(value: object) -> object:
    """Convert the integers in `value`, because orjson supports 64 bits and DuckDB 128."""
    if isinstance(value, dict):
        return {str(key): _convert_integers_to_decimals(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_convert_integers_to_decimals(item) for item in value]
    return Decimal(value) if type(value) is int else value


def _encode_json_value(value: object) -> object:
    if isinstance(value, _Json):
        return orjson.Fragment(re.sub(r"[\r\n]", " ", value))
    return orjson.Fragment(str(value)) if isinstance(value, Decimal) else str(value)


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    return _format_json(value) if isinstance(value, _JSON_TYPES) else str(value)


def _format_csv_cell(value: object) -> str:
    """Format `value`, with a leading apostrophe if a spreadsheet would evaluate it as a formula."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return _format_cell(value)


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `_format_csv_cell` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _format_table_row(row: Sequence[Any]) -> list[str]:
    return [escape_control_characters(_format_cell(value)) for value in row]


def compute_column_widths(columns: Sequence[str], sampled_rows: Rows) -> list[int]:
    cells_by_column = zip(*map(_format_table_row, [columns, *sampled_rows]), strict=True)
    return [min(max(map(len, cells)), _MAX_PADDING) for cells in cells_by_column]


def _iter_table_lines(columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> Iterator[str]:
    sampled_rows = list(islice(rows, WIDTH_SAMPLE_ROW_COUNT))
    widths = compute_column_widths(columns, sampled_rows)
    is_number = [
        any(type(row[index]) in (int, float, Decimal) for row in sampled_rows) for index in range(len(columns))
    ]
    for row in chain([columns, ["-" * width for width in widths]], sampled_rows, rows):
        aligned = zip(_format_table_row(row), widths, is_number, strict=True)
        yield "  ".join(
            cell.rjust(width) if is_right_aligned else cell.ljust(width) for cell, width, is_right_aligned in aligned
        )
