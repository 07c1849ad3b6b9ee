import os

import pytest

from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import MAX_SHARD_BYTES, MIN_SHARD_BYTES, choose_shard_size, plan_shards
from beam_jobs.readers.records import Record
from beam_jobs.readers.tabular.columns import Columns
from tests.reader_files import create_text_files, read_records


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "A “café” – £5.\n\nNext.\n"),
        ("a.md", "---\ntitle: Café\n---\nA “café”.\n"),
        ("a.html", "<title>Café</title>\n<p>A “café”.\n"),
        ("a.csv", '"id",text\n1,"A “café”,\n£5"\n2,é\n'),
        ("a.jsonl", '{"id":1,"text":"plain"}\n{"id":2,"text":"A “café”"}\n'),
        ("a.json", '[\n{"id":2,"text":"A “café”"}\n]\n'),
    ],
)
def test_encoding_and_line_endings_do_not_change_records(tmp_path, name, content, encoding, newline):
    expected = read_records(tmp_path / name, content)
    assert expected and all(isinstance(record, Record) for record in expected)
    assert read_records(tmp_path / name, content.replace("\n", newline).encode(encoding), shard_bytes=16) == expected


def test_small_files_share_one_shard_with_distinct_ids(tmp_path):
    create_text_files(tmp_path, *(f"{directory}/{number}.txt" for directory in "ab" for number in range(100)))
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("x")

    [shard] = plan_shards(find_inputs([str(tmp_path)]).entries, Columns(), tmp_path / ".s")

    assert len({record.doc_id.encode() for record in shard.read_records()}) == 201


def test_shard_size_grows_with_input_up_to_maximum():
    assert choose_shard_size(0) == choose_shard_size(50_000_000) == MIN_SHARD_BYTES
    assert MIN_SHARD_BYTES < choose_shard_size(300_000_000) < choose_shard_size(10**12) == MAX_SHARD_BYTES


def test_dump_is_read_in_order_with_other_files(tmp_path):
    create_text_files(tmp_path, "a.txt", "c.txt")
    (tmp_path / "b.xml").write_text(
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><page><title>Pump</title><ns>0</ns>'
        "<id>5</id><revision><id>1</id><text>A [[pump]].</text></revision></page></mediawiki>"
    )
    shards = plan_shards(find_inputs([str(tmp_path)]).entries, Columns(), tmp_path / ".s")
    texts = [shard.render_text(record).text for shard in shards for record in shard.read_records()]
    assert texts == ["A heat pump.", "A pump.", "A heat pump."]
