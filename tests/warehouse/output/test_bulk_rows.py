"""Rows that DuckDB formats equal those that Python formats."""

import csv
import io
import json
import random

import duckdb
import pytest

from warehouse.output.bulk_rows import write_selects
from warehouse.output.row_formats import write_rows

PARSERS = {
    "table": lambda text: text.split("\n"),
    "csv": lambda text: list(csv.reader(io.StringIO(text, newline=""))),
    "jsonl": lambda text: [json.loads(line) for line in text.split("\n")[:-1]],
}


@pytest.mark.parametrize("row_format", PARSERS)
def test_bulk_output_equals_row_output(row_format):
    generator = random.Random(0)
    alphabet = "ab1.,=+-@#'\"\\{} \t\r\n\x1b\x85\u202e\u2028é語😀"
    texts = ["x" * 70, *("".join(generator.choices(alphabet, k=generator.randrange(6))) for _ in range(300))]
    rows = [(text, index, index / 1000) for index, text in enumerate(texts)]
    expected, actual = io.StringIO(), io.BytesIO()
    write_rows(("text", "rank", "score"), rows, row_format, expected)
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE rows AS SELECT unnest($1) AS text, unnest(range(301)) AS rank", [texts])
        selects = [f"SELECT *, rank / 1000 AS score FROM rows WHERE rank // 100 = {index}" for index in range(5)]
        write_selects(connection, selects, row_format, actual)
    assert PARSERS[row_format](actual.getvalue().decode()) == PARSERS[row_format](expected.getvalue())
