import json
import struct
import sys
import uuid
import zlib
from base64 import z85encode

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from beam_jobs.errors import InputError
from tests.corpus_files import write_files
from tests.reader_files import read_records

ROWS = pa.table({"id": [1, 2, 3], "text": ["A pump.", "A fan.", "A seal."], "site": ["a b/%", "a b/%", None]})


def read_rows(path, **columns):
    return sorted((record.doc_id, record.text, json.loads(record.metadata)) for record in read_records(path, **columns))


def add_deletion_vector(directory, row_index):
    """Commit a deletion as Spark does, since deltalake rewrites the file instead."""
    log_directory = directory / "_delta_log"
    actions = map(json.loads, (log_directory / f"{0:020}.json").read_text().splitlines())
    [add] = [action["add"] for action in actions if "add" in action]
    # A magic number, and one 32-bit Roaring bitmap with one array container of one value.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, row_index)
    name = uuid.UUID(int=7)
    content = b"\x01" + struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    (directory / f"deletion_vector_{name}.bin").write_bytes(content)
    vector = {"storageType": "u", "pathOrInlineDv": z85encode(name.bytes).decode(), "offset": 1}
    vector |= {"sizeInBytes": len(bitmap), "cardinality": 1}
    commit = [{"remove": {"path": add["path"], "dataChange": True}}, {"add": add | {"deletionVector": vector}}]
    (log_directory / f"{1:020}.json").write_text("\n".join(map(json.dumps, commit)))


@pytest.mark.parametrize(
    "configuration", [{"delta.enableChangeDataFeed": "true"}, {"delta.columnMapping.mode": "name"}]
)
def test_every_path_into_a_table_reads_its_current_snapshot(tmp_path, configuration):
    directory = tmp_path / "my table"
    write_deltalake(directory, ROWS, partition_by=["site"], configuration=configuration)
    DeltaTable(directory).delete("id = 2")
    DeltaTable(directory).update({"text": "'A new pump.'"}, predicate="id = 1")
    expected = [("1", "A new pump.", {"site": "a b/%"}), ("3", "A seal.", {"site": None})]
    for path in (directory, tmp_path, directory / "**/*.parquet", directory / "*"):
        assert read_rows(path) == expected


def test_deletion_vector_hides_its_rows(tmp_path):
    directory = tmp_path / "my table"
    write_deltalake(directory, ROWS, configuration={"delta.enableDeletionVectors": "true"})
    add_deletion_vector(directory, row_index=1)
    assert [text for _, text, _ in read_rows(directory)] == ["A pump.", "A seal."]


def test_compaction_keeps_derived_ids_and_identical_rows(tmp_path):
    for _ in range(2):
        write_deltalake(tmp_path, pa.table({"post": [{"body": "A pump."}]}), mode="append")
    rows = read_rows(tmp_path, text="post.body")
    DeltaTable(tmp_path).optimize.compact()
    assert read_rows(tmp_path, text="post.body") == rows and len({doc_id for doc_id, _, _ in rows}) == 2


def test_unreadable_tables_are_errors_that_name_the_cause(tmp_path, monkeypatch):
    write_deltalake(tmp_path / "incomplete", ROWS)
    next((tmp_path / "incomplete").glob("*.parquet")).unlink()
    write_files(tmp_path, {f"corrupt/_delta_log/{0:020}.json": "{", "iceberg/metadata/v1.metadata.json": "{}"})
    causes = {
        "incomplete": "not in the table's directory",
        "corrupt": "cannot be read as a Delta",
        "iceberg": "Iceberg",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_records(tmp_path / name)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"conceptmill\[delta\]"):
        read_records(tmp_path / "incomplete")
