import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xopen import xopen

from beam_jobs.errors import InputError
from beam_jobs.io.lines import MAX_DOCUMENT_BYTES
from tests.reader_files import format_csv, plan_file_shards, read_records, read_texts

TABLE_NAMES = ["a.jsonl", "a.json", "a.csv", "a.tsv", "a.parquet"]


def write_rows(path, rows):
    if ".parquet" in path.name:
        buffer = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(rows), buffer)
        content = buffer.getvalue()
    elif ".jsonl" in path.name:
        content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    elif ".json" in path.name:
        content = json.dumps(rows, indent=1).encode()
    else:
        table = [list(rows[0]), *(row.values() for row in rows)]
        content = format_csv(table, delimiter="\t" if ".tsv" in path.name else ",").encode()
    with xopen(path, "wb", threads=0) as stream:
        stream.write(content)
    return path


@pytest.mark.parametrize("name", [*TABLE_NAMES, "a.jsonl.gz", "a.csv.bz2", "a.tsv.xz", "a.json.zst", "a.parquet.gz"])
def test_all_table_formats_give_same_records_split_or_unsplit(tmp_path, name):
    texts = [f' Café "{number}",\n\n{{a}}\\ valve ' for number in range(200)]
    rows = [{"Year": "1999", "Doc ID": index, "BODY": text, "Title": "T"} for index, text in enumerate(texts)]
    path = write_rows(tmp_path / name, rows)

    records = read_records(path)

    assert [(record.source, record.doc_id, record.title, record.text, record.metadata) for record in records] == [
        (str(path), str(index), "T", text, '{"Title":"T","Year":"1999"}') for index, text in enumerate(texts)
    ]
    assert len(plan_file_shards(path, 1000)) > 5
    assert read_records(path, shard_bytes=1000) == records


@pytest.mark.parametrize("name", TABLE_NAMES)
def test_derived_ids_are_stable_when_rows_are_inserted(tmp_path, name):
    rows = [{"text": f"Sentence number {number % 7}", "year": str(number % 2)} for number in range(100)]
    path = write_rows(tmp_path / name, rows)
    ids = [record.doc_id for record in read_records(path, shard_bytes=200)]
    assert len(set(ids)) == 100
    assert ids == [record.doc_id for record in read_records(path)]

    write_rows(path, [{"text": "New", "year": "0"}, *rows])
    assert [record.doc_id for record in read_records(path)][1:] == ids
    (tmp_path / "other").mkdir()
    assert set(ids).isdisjoint(record.doc_id for record in read_records(write_rows(tmp_path / "other" / name, rows)))


def test_derived_id_ignores_pandas_index_column(tmp_path):
    [before] = read_records(tmp_path / "a.csv", ",text\n0,valve\n")
    assert read_records(tmp_path / "a.csv", ",text\n0,pump\n1,valve\n")[1].doc_id == before.doc_id


@pytest.mark.parametrize("name", TABLE_NAMES)
def test_ambiguous_columns_require_column_options(tmp_path, name):
    path = write_rows(tmp_path / name, [{"key": "k", "abstract": "short", "body": "text"}])
    with pytest.raises(InputError, match=r"'key', 'abstract', 'body'.*--text-column"):
        read_records(path)
    with pytest.raises(InputError, match=r"no column 'nr'.*--id-column"):
        read_records(path, text="body", id="nr")
    assert [(record.doc_id, record.text) for record in read_records(path, text="Abstract", id="KEY")] == [
        ("k", "short")
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 99)[:-9], "truncated"),
        ("a.csv.zst", b"id,text\n", "corrupt"),
        ("a.jsonl", b"id,text\n1,a\n", "no JSON objects"),
        ("a.json", b'[{"text": "a"},\n{"text": "b', "line 2.*never closed"),
        ("a.parquet", b"PAR1 and no more", "Parquet"),
        ("a.csv", b"PK\x03\x04\x00\x00", "not text"),
        ("a.csv", b'text,"id\na,1\n', "columns are"),
        ("a.csv", b"text,text\na,b\n", "two columns"),
        ("a.csv", b"a,b\n1,text\n2,more\n", "'a', 'b'"),
    ],
)
def test_unusable_file_raises_error_with_file_name(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_records(tmp_path / name, content)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_empty_table_has_no_records(tmp_path, name):
    assert read_records(tmp_path / name, "\ufeff\r\n") == []


@pytest.mark.parametrize(
    ("name", "before", "filler", "after"),
    [
        ("a.jsonl", '{"text": "', "a", '", "id": "big"}\n{"id": "next", "text": "b"}'),
        ("a.csv", 'id,text\nbig,"', "a" * 9999 + "\n", '"\nnext,b\n'),
    ],
    ids=["jsonl", "csv"],
)
def test_oversized_row_is_rejected_with_its_id(tmp_path, name, before, filler, after):
    (tmp_path / name).write_text(before + filler * (MAX_DOCUMENT_BYTES // len(filler) + 1) + after)
    reject, record = read_records(tmp_path / name)
    assert (reject.doc_id, reject.reason) == ("big", "larger than the limit of 64 MB a document")
    assert (record.doc_id, record.line) == ("next", reject.line + 1 + filler.count("\n") * 6401)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@pytest.mark.parametrize("shard_bytes", [None, 10])
def test_invalid_byte_affects_one_character_for_any_shard_size(tmp_path, name, shard_bytes):
    header, template = (b"text\n", b"%s\n") if name == "a.csv" else (b"", b'{"text": "%s"}\n')
    rows = ["café".encode(), "café".encode() + b"\xff", "It’s".encode("cp1252")]
    content = header + b"".join(template % row for row in rows)
    assert read_texts(tmp_path / name, content, shard_bytes) == ["café", "café\ufffd", "It’s"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", "text,year\na\n", "the row has 1 fields, and the header has 2"),
        ("a.csv", 'text,year\n"a,1\n', "a quote is not closed, or is not doubled inside a quoted field"),
        ("a.csv", 'text,year\n"a",1\r2\n', "a carriage return stands outside quotes"),
        ("a.jsonl", '{"text": "a"}\n[1]', "the row is not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"year": 1}', "the row has no 'text' column"),
        ("a.jsonl", '{"text": 1}', "the text is a number, not a string"),
        ("a.jsonl", '{"text": "a", "id": []}', "the id is neither a string nor a number"),
    ],
)
def test_reason_of_reject_without_id_is_stable(tmp_path, name, content, reason):
    """Workspaces store hashes of these reasons to recognize such rejects in later loads."""
    reject = read_records(tmp_path / name, content)[-1]
    assert (reject.doc_id, reject.reason) == (None, reason)
