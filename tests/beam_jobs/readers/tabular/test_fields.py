"""Several and nested text columns, partition columns, version columns and Wikimedia Enterprise rows."""

import io
import json
import tarfile
from datetime import timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_jobs.errors import InputError
from beam_jobs.readers.tabular.revisions import format_revision
from tests.corpus_files import write_files
from tests.reader_files import FAST_PROPERTY_SETTINGS, plan_file_shards, read_records

TICKETS = [
    {
        "key": {"id": 1},
        "title": "Pump leak",
        "fields": {"body": "It broke.", "team": "a"},
        "notes": [{"text": "Done."}],
    },
    {"key": {"id": 2}, "title": None, "fields": {"body": "A fan.", "team": "b"}, "notes": []},
    {"key": {"id": 3}, "title": None, "fields": None, "notes": None},
]
ARTICLE = {
    "name": "Gear pump",
    "identifier": 12,
    "abstract": "Only the abstract.",
    "version": {"identifier": 900},
    "is_part_of": {"identifier": "enwiki"},
    "in_language": {"identifier": "en"},
}
BODY = {
    "wikitext": "A '''gear pump''' moves [[oil]].<ref>A book</ref>",
    "html": "<p>A <b>gear pump</b> moves fuel.</p>",
}


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    else:
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def render_texts(path, **columns):
    return [shard.render_text(row).text for shard in plan_file_shards(path, **columns) for row in shard.read_records()]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_repeated_and_nested_text_columns_are_joined(tmp_path, name):
    path = write_rows(tmp_path / name, TICKETS)
    first, second, reject = read_records(path, text=("Title", "fields.BODY", "notes.text"), id="key.id")
    assert (first.doc_id, first.title, first.text) == ("1", "Pump leak", "Pump leak\n\nIt broke.\n\nDone.")
    assert (second.text, json.loads(second.metadata)) == ("A fan.", {"fields": {"team": "b"}, "notes": []})
    assert (reject.doc_id, reject.reason) == ("3", "the row has no text in 'title' or 'fields.body' or 'notes.text'")
    with pytest.raises(InputError, match=r"no column 'fields.text'.*'fields.body'"):
        read_records(path, text=("title", "fields.text"))


def test_csv_text_columns_may_be_empty_or_contain_a_dot(tmp_path):
    records = read_records(tmp_path / "a.csv", "subject,a.b\nLeak,It broke.\n,A fan.\n", text=("subject", "a.b"))
    assert [(record.text, record.metadata) for record in records] == [("Leak\n\nIt broke.", "{}"), ("A fan.", "{}")]


def test_partition_columns_are_metadata_and_uncommitted_files_are_skipped(tmp_path):
    directory = "lake/year=2020/site=a%2Fb/team=__HIVE_DEFAULT_PARTITION__"
    write_rows(tmp_path / directory / "a.parquet", [{"text": "A pump.", "year": 1999}])
    write_files(tmp_path / directory, {"b.txt": "A fan.", "_temporary/0/a.txt": "Aborted.", "_committed_1": ""})
    for argument in ("lake", "lake/**/*.*"):
        row, file = (json.loads(record.metadata) for record in read_records(tmp_path / argument))
        assert row == {"year": 1999, "site": "a/b", "team": None}
        assert file.items() >= {"year": "2020", "site": "a/b"}.items()


@pytest.mark.parametrize(
    "versions",
    [
        [None, -3, "0.5", 2, "9", "10.0", 1e3, 2**70],
        ["", "2023-12-31", "2024/1/2", "3.1.2024 9:05", "2024-01-03T12:00:00+02:00", "2024-01-03 10:30:00.5 UTC"],
        ["Fri, 05 Jan 2024 10:00:00 GMT", "Jan 6, 2024", "1 February 2024", {"$date": "2024-02-02T00:00:00Z"}],
        ["2024-01-31 12:05 AM", "31/Jan/24 9:05 AM", "Jan 31, 2024, 12:05 PM", "2024/1/31 1:05:00 pm"],
        ["2024-01-31 13:00:00.000 +0100", "2024-01-31 12:30:00.000 Z", "2024-01-31 05:00:00.000 -0800"],
        ["v1.2.9", "v1.2.10", "1.10.0", "v2", "rev 11"],
    ],
)
def test_versions_sort_by_their_value(versions):
    keys = list(map(format_revision, versions))
    assert keys == sorted(set(keys))


_OFFSETS = st.integers(-720, 720).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@FAST_PROPERTY_SETTINGS
@given(st.tuples(*[st.datetimes(timezones=_OFFSETS)] * 2) | st.tuples(*[st.integers(-(2**64), 2**64)] * 2))
def test_version_keys_have_the_order_of_their_values(pair):
    first, second = pair
    assert (format_revision(first) < format_revision(str(second))) == (first < second)


def test_ambiguous_version_is_a_reject_that_names_the_value(tmp_path):
    [reject] = read_records(tmp_path / "a.csv", "id,text,updated\n1,A pump.,01/02/2024\n", version="updated")
    assert reject.doc_id == "1" and "'01/02/2024' is not a number or an unambiguous timestamp" in reject.reason
    with pytest.raises(InputError, match=r"no column 'changed'.*--version-column"):
        read_records(tmp_path / "a.csv", version="changed")


def test_enterprise_rows_give_their_articles(tmp_path):
    path = write_rows(tmp_path / "a.ndjson", [ARTICLE | {"article_body": BODY}])
    [record] = read_records(path)
    assert (record.doc_id, record.title, record.revised) == ("12", "Gear pump", format_revision(900))
    assert "article_body" not in record.metadata
    assert render_texts(path) == ["A gear pump moves oil."]
    assert render_texts(path, text="article_body.html") == ["Gear pump\n\nA gear pump moves fuel."]
    assert render_texts(path, text="abstract") == ["Only the abstract."]
    sections = [{"type": "section", "has_parts": [{"type": "paragraph", "value": "One."}, {"type": "image"}]}]
    assert render_texts(write_rows(path, [ARTICLE | {"sections": sections * 2}])) == ["One.\n\nOne."]


def test_enterprise_snapshot_is_read_from_its_tar_file(tmp_path):
    with tarfile.open(path := tmp_path / "enwiki_namespace_0_chunk_0.tar.gz", "w:gz") as archive:
        for index, row in enumerate([ARTICLE | {"article_body": BODY}, ARTICLE | {"event": {"type": "delete"}}]):
            member = tarfile.TarInfo(f"./enwiki_{index}.ndjson")
            member.size = len(data := json.dumps(row).encode())
            archive.addfile(member, io.BytesIO(data))
    article, reject = read_records(path)
    assert (article.text, reject.line, reject.reason) == (BODY["wikitext"], 2, "the article was deleted")
    with pytest.raises(InputError, match="truncated or corrupt"):
        read_records(path, path.read_bytes()[:-12])
