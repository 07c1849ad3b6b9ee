import datetime
import decimal
import json

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.reader_files import (
    plan_file_shards,
    read_records,
    summarize_records,
)


def test_file_is_split_by_decoded_size(tmp_path):
    texts = pa.array(["valve " * 200] * 100).dictionary_encode()
    pq.write_table(pa.table({"id": range(100), "text": texts}), tmp_path / "a.parquet")
    assert len(plan_file_shards(tmp_path / "a.parquet", 10_000)) > 10
    assert [record.line for record in read_records(tmp_path / "a.parquet", shard_bytes=10_000)] == list(range(1, 101))


def test_columns_of_any_type_become_queryable_metadata(tmp_path):
    nanoseconds = pa.timestamp("ns")
    columns = {
        "id": [7.0, 8.0],
        "text": pa.array(["é".encode(), None]),
        "year": [1999, 2000],
        "day": [datetime.date(2020, 1, 2)] * 2,
        "seen": pa.array([[1], [2]], pa.list_(nanoseconds)),
        "price": [decimal.Decimal("1.50")] * 2,
        "tags": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=1)

    records = read_records(tmp_path / "a.parquet")

    assert summarize_records(records) == [(1, "7", "é"), (2, "8", None)]
    query = "select m->>'year', m->>'day', m->>'price', m->'tags'->>'k' from (select ? as m)"
    assert duckdb.execute(query, [records[0].metadata]).fetchall() == [("1999", "2020-01-02", "1.50", "1")]


def test_decimal_id_may_have_38_digits(tmp_path):
    ids = pa.array([decimal.Decimal(10**37 + 1)], pa.decimal128(38, 0))
    pq.write_table(pa.table({"id": ids, "text": ["a"]}), tmp_path / "a.parquet")
    assert [record.doc_id for record in read_records(tmp_path / "a.parquet")] == [str(10**37 + 1)]


@pytest.mark.parametrize("shard_bytes", [None, 1])
def test_int96_timestamp_does_not_overflow(tmp_path, shard_bytes):
    times = pa.array([datetime.datetime(9999, 12, 31), None], pa.timestamp("us"))
    table = pa.table({"text": ["a", "b"], "valid_to": times})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    records = read_records(tmp_path / "a.parquet", shard_bytes=shard_bytes)
    assert [json.loads(record.metadata)["valid_to"] for record in records] == [
        "9999-12-31 00:00:00.000000000",
        None,
    ]
