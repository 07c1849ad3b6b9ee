"""Write millions of rows in the formats of `row_formats`. DuckDB formats them, several times as fast as Python."""

import io
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

from duckdb import DuckDBPyConnection

from warehouse.catalog.views import quote_literal
from warehouse.output.control_characters import CONTROL_CHARACTER, escape_control_characters
from warehouse.output.row_formats import WIDTH_SAMPLE_ROW_COUNT, compute_column_widths, write_rows

_CONCURRENT_SELECTS = 2
"""The last stage of a small query runs on one thread, so it overlaps with the next query."""
_SURROGATES_START = 0xD800
_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER false",
    "jsonl": "FORMAT json",
    "table": "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''",
}

type _IsTextByColumn = Mapping[str, bool]


def write_selects(connection: DuckDBPyConnection, selects: Sequence[str], row_format: str, output: IO[bytes]) -> None:
    """Write the rows of `selects`, in order. They have the same text and number columns, without NULL.

    They run on other cursors, and so cannot read temporary tables. The first sets the column widths of a table.
    """
    limit = WIDTH_SAMPLE_ROW_COUNT if row_format == "table" else 0
    sample = connection.execute(f"FROM ({selects[0]}) LIMIT {limit}")
    is_text = {name: str(column_type) == "VARCHAR" for name, column_type, *_ in sample.description}
    columns, sampled_rows = list(is_text), sample.fetchall()
    header = io.StringIO()
    write_rows(columns, sampled_rows, row_format, header)
    output.write("".join(header.getvalue().splitlines(keepends=True)[:2]).encode())
    if row_format == "table":
        expressions = _select_table_line(is_text, compute_column_widths(columns, sampled_rows))
    else:
        expressions = _select_csv_cells(is_text) if row_format == "csv" else "*"

    with tempfile.TemporaryDirectory(prefix="conceptmill-") as directory:

        def write_file(index: int) -> Path:
            path = Path(directory) / str(index)
            with connection.cursor() as cursor:
                select = f"SELECT {expressions} FROM ({selects[index]})"
                cursor.execute(f"COPY ({select}) TO {quote_literal(str(path))} ({_COPY_OPTIONS[row_format]})")
            return path

        with ThreadPoolExecutor(_CONCURRENT_SELECTS) as executor:
            for path in executor.map(write_file, range(len(selects)), buffersize=_CONCURRENT_SELECTS + 1):
                with path.open("rb") as file:
                    shutil.copyfileobj(file, output)
                path.unlink()
    output.flush()


def _select_csv_cells(is_text: _IsTextByColumn) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    template = r"""if(
        ascii({0}) IN (9, 13, 43, 45, 61, 64) AND NOT regexp_full_match({0}, '[+-][\d.,]+'), '''' || {0}, {0}
    )"""
    return ", ".join((template if flag else "{}").format(f'"{name}"') for name, flag in is_text.items())


def _select_table_line(is_text: _IsTextByColumn, widths: Sequence[int]) -> str:
    def join_cells(text_template: str) -> str:
        cells = []
        for (name, flag), width in zip(is_text.items(), widths, strict=True):
            text = (text_template if flag else "{}::VARCHAR").format(f'"{name}"')
            # `rpad` and `lpad` would truncate, and are slower.
            padding = f"repeat(' ', {width} - length({text}))"
            cells.append(f"{text}, {padding}" if flag else f"{padding}, {text}")
        return f"""concat({", '  ', ".join(cells)})"""

    characters = CONTROL_CHARACTER.findall("".join(map(chr, range(_SURROGATES_START))))
    code_points = list(map(ord, characters))
    escapes = ", ".join(quote_literal(escape_control_characters(character)) for character in characters)
    escape_template = (
        f"array_to_string([coalesce([{escapes}][list_position({code_points}, unicode(letter))], letter) "
        "FOR letter IN string_split({}, '')], '')"
    )
    pattern = "".join(rf"\x{{{code_point:x}}}" for code_point in code_points)
    texts = ", ".join(f'"{name}"' for name, flag in is_text.items() if flag)
    return f"if(regexp_matches(concat({texts}), '[{pattern}]'), {join_cells(escape_template)}, {join_cells('{}')})"
