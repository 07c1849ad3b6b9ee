import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_jobs.errors import InputError
from beam_jobs.readers.tabular.csv_dialect import MAX_HEADER_BYTES
from tests.reader_files import FAST_PROPERTY_SETTINGS, format_csv, read_records, read_texts, summarize_records


@pytest.mark.parametrize(
    "content",
    [
        "id;text\n1;a, b\n",
        "id|text\n1.0|a, b\n",
        'sep=;\nid;text\n1;"a, b"\n',
        'Abstract,,\nExported 1 May,,\n,,\n ID , Text ,\n\n1,"a, b",\n,,\n',
        'Description:,Export\nid,text\n1,"a, b"\n',
        'id, text\n1, "a, b"\n',
        'id,text\nid,text\n1,"a, b"',
    ],
)
def test_spreadsheet_dialects_are_detected(tmp_path, content):
    assert [(record.doc_id, record.text, record.metadata) for record in read_records(tmp_path / "a.csv", content)] == [
        ("1", "a, b", "{}")
    ]


def test_macintosh_csv_keeps_line_feed_in_cell(tmp_path):
    assert summarize_records(read_records(tmp_path / "a.csv", 'id,text\r1,"a\nb"\r2,c')) == [
        (2, "1", "a\nb"),
        (4, "2", "c"),
    ]


@pytest.mark.parametrize("row", ["{}\tImages, text, video", "Images, text, video"])
def test_data_row_containing_column_name_is_not_header(tmp_path, row):
    header = "id\tbody" if "\t" in row else "body"
    records = read_records(tmp_path / "a.tsv", f"{header}\n{row.format(1)}\n{row.format(2).partition(',')[0]}\n")
    assert [record.text for record in records] == ["Images, text, video", "Images"]


def test_single_column_is_not_split_at_commas(tmp_path):
    records = read_records(tmp_path / "a.csv", 'text\na, b; c\n"d\ne"\n"f" g\n')
    assert [record.text for record in records] == ["a, b; c", "d\ne", '"f" g']


def test_malformed_row_does_not_affect_other_rows(tmp_path):
    content = 'text,id\n"open,1\nb,2\n"c\nc",3\nd,d,4\nshort\n5" pipe,6\n"open again,7\nlast,8\n'
    assert summarize_records(read_records(tmp_path / "a.csv", content)) == [
        (2, "1", None),
        (3, "2", "b"),
        (4, "3", "c\nc"),
        (6, "4", None),
        (7, None, None),
        (8, "6", '5" pipe'),
        (9, "7", None),
        (10, "8", "last"),
    ]


def test_quotes_in_unquoted_tsv_are_text(tmp_path):
    texts = ['"Open', "plain", 'a 5"', '"Whole"', '"Yes," she said']
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [record.text for record in read_records(tmp_path / "a.tsv", content)] == texts


@FAST_PROPERTY_SETTINGS
@given(st.lists(st.text('aé ,;"\n', max_size=8), max_size=8), st.sampled_from(",;\t"), st.integers(1, 60))
def test_csv_from_csv_module_round_trips_with_line_numbers(texts, delimiter, shard_bytes):
    rows = [["id", "text"], *enumerate(texts)]
    lines = [format_csv(rows[: number + 1]).count("\n") + 1 for number in range(len(texts))]
    with tempfile.TemporaryDirectory() as directory:
        records = read_records(Path(directory) / "a.csv", format_csv(rows, delimiter=delimiter), shard_bytes)
    assert summarize_records(records) == [(lines[number], str(number), text) for number, text in enumerate(texts)]


@FAST_PROPERTY_SETTINGS
@given(st.text('a,\t"\r\n', max_size=60), st.sampled_from(",\t"), st.integers(1, 30))
def test_records_are_independent_of_shard_size(body, delimiter, shard_bytes):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "a.csv"
        assert read_records(path, f"year{delimiter}text\n{body}") == read_records(path, shard_bytes=shard_bytes)


@pytest.mark.parametrize("line_terminator", ["\n", "\r\n"])
@pytest.mark.parametrize("texts", [["A pump\tleaked.", 'The "fan" failed.', "ok"], ["a\tb"], ['"a"', "b\nc\td"]])
def test_quoted_tab_is_text(tmp_path, texts, line_terminator):
    content = format_csv([["id", "text"], *enumerate(texts)], delimiter="\t", lineterminator=line_terminator)
    assert read_texts(tmp_path / "a.tsv", content) == texts


@FAST_PROPERTY_SETTINGS
@given(st.lists(st.text('a5 \t"\n', max_size=8), max_size=8), st.integers(1, 60))
def test_tsv_from_csv_module_round_trips(texts, shard_bytes):
    content = format_csv([["id", "text"], *enumerate(texts)], delimiter="\t")
    with tempfile.TemporaryDirectory() as directory:
        assert read_texts(Path(directory) / "a.tsv", content, shard_bytes) == texts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("size", ["5", "12", "3/4", "2.5"])
def test_inch_mark_does_not_close_stray_quote_in_single_column(tmp_path, size, newline):
    texts = ['"Great pump', "The fan failed", f'A pipe of {size}"', "ok"]
    assert read_texts(tmp_path / "a.csv", newline.join(["text", *texts, ""])) == texts


@pytest.mark.parametrize(
    ("texts", "line_terminator"),
    [(["Oslo\nBox 12"], "\r\n"), (["Oslo\nBox 12", "a, b"], "\n"), (["Oslo\nCall 555 1234"], "\n")],
)
def test_multiline_cell_in_single_column_may_end_in_number(tmp_path, texts, line_terminator):
    content = format_csv([[text] for text in ["text", *texts]], lineterminator=line_terminator)
    assert read_texts(tmp_path / "a.csv", content) == texts


def test_quote_is_not_a_declared_delimiter(tmp_path):
    assert read_texts(tmp_path / "a.csv", 'sep="\nid,text\n1,a\n') == ["a"]


def test_header_may_be_larger_than_sample(tmp_path):
    names = [f"column_{index}" for index in range(10_000)]
    content = format_csv([["Export"], [*names, "text"], [*names, "a"], [*names, "b"]])
    assert read_texts(tmp_path / "a.csv", content) == ["a", "b"]


def test_header_over_limit_is_an_error(tmp_path):
    with pytest.raises(InputError, match="header exceeds the limit"):
        read_records(tmp_path / "a.csv", "text" + f",{'a' * 999}" * (MAX_HEADER_BYTES // 1000 + 1))
