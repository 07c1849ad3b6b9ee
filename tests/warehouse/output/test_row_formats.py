import csv
import io
import json

import duckdb

from warehouse.output.row_formats import write_result


def format_query(query, row_format):
    output = io.StringIO()
    write_result(duckdb.connect().execute(query), row_format, output)
    return output.getvalue()


def test_json_lines_keep_types():
    query = """SELECT '{"year": 2020}'::JSON AS metadata, ['a'] AS variants, 1.50 AS share, NULL AS none, '=x' AS t"""
    assert json.loads(format_query(query, "jsonl")) == {
        "metadata": {"year": 2020},
        "variants": ["a"],
        "share": 1.5,
        "none": None,
        "t": "=x",
    }
    assert json.loads(format_query("SELECT 10::HUGEINT << 100 AS huge", "jsonl")) == {"huge": 10 << 100}


def test_csv_escapes_formulas():
    (_, row) = csv.reader(io.StringIO(format_query("SELECT '=1+1', '@x', '-x', '-3.5', -2, 'a,\"b\"'", "csv")))
    assert row == ["'=1+1", "'@x", "'-x", "-3.5", "-2", 'a,"b"']


def test_table_has_one_line_per_row_and_escapes_control_characters():
    lines = format_query("SELECT 'a' || chr(10) || chr(27) AS text, range AS n FROM range(1500)", "table").splitlines()
    assert len(lines) == 1502
    assert lines[2].split() == ["a\\n\\x1b", "0"]


def test_table_escapes_bidirectional_controls_and_keeps_joiners():
    lines = format_query("SELECT 'a\u202eb\u2066c\u200dd' AS text", "table").splitlines()
    assert lines[2] == "a\\u202eb\\u2066c\u200dd"


def test_duplicate_column_names_and_carriage_returns_are_preserved():
    assert json.loads(format_query("SELECT 1 AS a, 2 AS a", "jsonl")) == {"a": 1, "a_1": 2}
    assert list(csv.reader(io.StringIO(format_query("SELECT 'a' || chr(13) || 'b' AS t", "csv")))) == [["t"], ["a\rb"]]
