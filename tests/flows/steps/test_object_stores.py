"""Inputs and exports on a real S3 server."""

import bz2
import gzip
import io
import json
import pickle
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from s3fs import S3FileSystem

from beam_jobs.errors import InputError, TransientError
from beam_jobs.io.remote.copies import localize_input
from beam_jobs.io.snapshots import require_unchanged
from beam_jobs.readers import planning
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.strays import OUTPUT_REASON
from beam_jobs.readers.tabular.columns import Columns
from tests.corpus_loader import CorpusLoader
from tests.s3_server import ACCESS_KEY, PAGE_SIZE, SECRET_KEY, serve_s3
from warehouse.loading import listing_cache
from warehouse.output.destination import open_destination

ROWS = [{"id": f"r{index}", "text": f"Pump {index}. " * 20} for index in range(8000)]


@pytest.fixture(scope="module")
def s3():
    with serve_s3() as server:
        yield server


@pytest.fixture(autouse=True)
def clear_requests(s3):
    s3.requests.clear()


@pytest.fixture
def load(workspace):
    return CorpusLoader(workspace)


def format_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def format_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO(), row_group_size=500, compression="none")
    return file.getvalue()


def list_paths(url, **options):
    return [entry.path for entry in find_inputs([url], **options).entries]


def plan_url(url, scratch_directory, shard_bytes=None):
    """Return the shards of `url` as a worker receives them."""
    shards = planning.plan_shards(find_inputs([url]).entries, Columns(), scratch_directory, shard_bytes)
    return pickle.loads(pickle.dumps(shards))


def read_texts(shards):
    return [shard.render_text(record).text for shard in shards for record in shard.read_records()]


def list_downloaded_keys(s3):
    return {request.path.split("/", 2)[2] for request in s3.pop_downloads()}


def test_listing_follows_pages_in_natural_order_despite_a_dropped_connection(s3):
    keys = [f"in/part{index}.txt" for index in range(3 * PAGE_SIZE)]
    ignored = ["in/", "in/_SUCCESS", "in/_temporary/0/a.txt", "in/.a.txt", "in/drafts/a.txt", "inbox/a.txt"]
    bucket = s3.create_bucket(dict.fromkeys([*keys, *ignored], "A pump."))
    s3.drops["continuation-token"] = 1
    assert list_paths(f"{bucket}/in", patterns=["drafts"]) == [f"{bucket}/{key}" for key in keys]
    assert s3.drops["continuation-token"] == 0
    assert list_paths(f"{bucket}/in/part1?.txt") == [f"{bucket}/{key}" for key in keys[10:]]
    assert list_paths(f"{bucket}/i*/**/a.txt") == [f"{bucket}/in/drafts/a.txt", f"{bucket}/inbox/a.txt"]
    assert not s3.pop_downloads()


@pytest.mark.parametrize(("name", "serialize"), [("a.jsonl", format_lines), ("a.parquet", format_parquet)])
def test_workers_read_byte_ranges_in_place_and_retry_a_dropped_one(s3, tmp_path, name, serialize):
    content = serialize(ROWS)
    bucket = s3.create_bucket({name: content})
    shards = plan_url(f"{bucket}/{name}", tmp_path, shard_bytes=400_000)
    assert sum(request.response_bytes for request in s3.pop_downloads()) < len(content) / 2
    assert read_texts(shards) == [row["text"] for row in ROWS]
    downloads = s3.pop_downloads()
    assert 4 < len(shards) >= len(downloads) / 3 and all(request.byte_range for request in downloads)
    assert sum(request.response_bytes for request in downloads) < 1.4 * len(content)
    assert not list(tmp_path.iterdir())
    s3.drops[name] = 1
    assert read_texts(shards[2:3]) and s3.drops[name] == 0


def test_every_format_is_read_from_a_url(s3, tmp_path, example_dump):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("notes/a.txt", "A seal.")
    contents = {
        "in/a.csv": "id,text\n1,A pump.\n",
        "in/b.jsonl.gz": gzip.compress(b'{"text": "A fan."}'),
        "in/c d#%20é.md": "A *valve*.",
        "in/empty.txt": "",
        "a.zip": archive.getvalue(),
        "wiki.xml.bz2": bz2.compress(example_dump.read_bytes()),
    }
    bucket = s3.create_bucket(contents)
    assert read_texts(plan_url(f"{bucket}/in/", tmp_path)) == ["A pump.", "A fan.", "A valve.", ""]
    assert read_texts(plan_url(f"zip://notes/*.txt::{bucket}/a.zip", tmp_path)) == ["A seal."]
    remote_shards, local_shards = (
        plan_url(f"{bucket}/wiki.xml.bz2", tmp_path),
        plan_url(example_dump.as_uri(), tmp_path),
    )
    remote_ids, local_ids = (
        [page.doc_id for page in shard.read_records()] for shard in (*remote_shards, *local_shards)
    )
    assert remote_ids == local_ids != []


def test_unchanged_objects_are_not_downloaded_again(s3, load, monkeypatch):
    monkeypatch.setattr(planning, "MIN_SHARD_BYTES", 40_000)
    monkeypatch.setattr(listing_cache, "_MAX_PARTS", 2)
    old_rows = f"{format_lines(ROWS[:200])}\n\n{format_lines(ROWS[200:400])}{{broken\n"
    bucket = s3.create_bucket({"dt=1/a.jsonl": old_rows, "dt=1/b.md": "A fan.", "package.json": "{}"})
    assert load(bucket) == {"added": 401, "rejected": 2}
    s3.pop_downloads()
    assert load(bucket) is None and not s3.pop_downloads()

    s3.put_objects(bucket, {"dt=2/a.jsonl": format_lines([{"id": "r7", "text": "A new pump."}])})
    assert load(bucket, prune=True) == {"replaced": 1, "unchanged": 400, "rejected": 3}
    assert list_downloaded_keys(s3) == {"dt=2/a.jsonl"}
    assert load.sql("SELECT line FROM rejects WHERE line IS NOT NULL ORDER BY line") == [(8,), (403,)]

    # The row that `dt=3` supersedes is never stored, so its object must be read again when it becomes the newest.
    updates = {f"dt={day}/a.jsonl": format_lines([{"id": "r8", "text": f"Day {day}."}]) for day in (3, 4)}
    s3.put_objects(bucket, updates)
    assert load(bucket)["replaced"] == 1 and list_downloaded_keys(s3) == updates.keys()
    s3.delete_object(bucket, "dt=4/a.jsonl")
    s3.put_objects(bucket, {"dt=1/b.md": "A big fan."})
    assert load(bucket, prune=True) == {"replaced": 2, "unchanged": 399, "rejected": 4}
    assert list_downloaded_keys(s3) <= {"dt=1/b.md", "dt=3/a.jsonl"}
    assert load.get_texts().items() >= {"r7": "A new pump.", "r8": "Day 3."}.items()


def test_delta_table_downloads_only_its_new_commits_and_files(s3, load, tmp_path):
    bucket, directory = s3.create_bucket(), tmp_path / "table"
    for day in (1, 2):
        rows = pa.table({"text": [f"Pump {day}.", f"Fan {day}.", "Same."], "day": [day] * 3})
        write_deltalake(directory, rows, partition_by=["day"], mode="append")
    DeltaTable(directory).create_checkpoint()
    s3.upload_directory(bucket, "lake/table", directory)
    assert load(f"{bucket}/lake") == {"added": 6}
    old_keys = list_downloaded_keys(s3) - {"lake/table/_delta_log/_last_checkpoint"}

    DeltaTable(directory).delete("text = 'Fan 1.'")
    s3.upload_directory(bucket, "lake/table", directory)
    assert load(f"{bucket}/lake/table/*/*.parquet", prune=True) == {"unchanged": 5, "removed": 1}
    assert old_keys.isdisjoint(list_downloaded_keys(s3))
    assert load.sql("SELECT DISTINCT source FROM documents") == [(f"{bucket}/lake/table",)]


def test_failed_download_is_a_transient_error_and_never_a_reject(s3, tmp_path, monkeypatch):
    monkeypatch.setattr(S3FileSystem, "retries", 1)
    bucket = s3.create_bucket({"lost.txt": "A pump.", "denied.txt": "A fan."})
    shards = {name: plan_url(f"{bucket}/{name}", tmp_path) for name in ("lost.txt", "denied.txt")}
    s3.drops["lost.txt"] = 1
    with pytest.raises(TransientError, match=f"{bucket}/lost.txt: "):
        read_texts(shards["lost.txt"])
    assert read_texts(shards["lost.txt"]) == ["A pump."]
    s3.denied_paths.add(f"/{bucket.removeprefix('s3://')}/denied.txt")
    with pytest.raises(TransientError, match=r"access denied \(\*\*\* is invalid") as raised:
        read_texts(shards["denied.txt"])
    assert raised.value.__suppress_context__


def test_object_that_changes_while_it_is_read_is_an_error(s3):
    bucket = s3.create_bucket({"a.txt": "A pump."})
    snapshots = {entry.path: entry.snapshot for entry in find_inputs([bucket]).entries}
    with require_unchanged(snapshots, []):
        s3.put_objects(bucket, {"b.txt": "A new object."})
    with pytest.raises(InputError, match=r"a\.txt changed"), require_unchanged(snapshots, []):
        s3.put_objects(bucket, {"a.txt": "A seal."})


def test_invalid_urls_are_errors_that_name_the_cause(s3, monkeypatch):
    bucket = s3.create_bucket({"a.png": "x"})
    causes = {
        f"{bucket}/missing": "no such bucket, file or directory",
        "s3://missing-bucket/": "no such bucket, file or directory",
        f"{bucket}/a.png": "unsupported file type",
        f"s3://{ACCESS_KEY}:{SECRET_KEY}@bucket/a.txt": "^s3://bucket/a.txt: a bucket's URL takes no credentials",
        "s4://bucket/a.txt": "Protocol not known: s4",
        "gs://bucket/a.txt": r"pip install 'conceptmill\[gcs\]'",
    }
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    for url, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            find_inputs([url])


def test_local_copy_follows_the_objects(s3, tmp_path):
    bucket = s3.create_bucket({"labels/a.txt": "1", "labels/b.txt": "2", "labels/c.txt": "3"})
    localize_input(f"{bucket}/labels", tmp_path)
    s3.pop_downloads()
    s3.delete_object(bucket, "labels/a.txt")
    s3.put_objects(bucket, {"labels/b.txt": "4"})
    directory = tmp_path / localize_input(f"{bucket}/labels", tmp_path)
    assert {path.name: path.read_text() for path in directory.iterdir()} == {"b.txt": "4", "c.txt": "3"}
    assert list_downloaded_keys(s3) == {"labels/b.txt"}


def test_failed_export_uploads_nothing(s3):
    bucket = s3.create_bucket({"out.jsonl": "old"})
    with pytest.raises(KeyError), open_destination(f"{bucket}/out.jsonl") as file:
        file.write(b"partial")
        raise KeyError
    assert s3.get_object(bucket, "out.jsonl") == b"old"


def test_commands_read_and_write_urls_and_store_no_credential(s3, cli):
    bucket = s3.create_bucket({"in/a.jsonl": format_lines([{"id": 1, "text": "A blue frobnicator."}])})
    s3.put_objects(bucket, {"signed.txt": "A gear pump.", "terms.txt": "blue frobnicator"})
    signed_url = S3FileSystem().sign(f"{bucket}/signed.txt")
    assert ACCESS_KEY in signed_url
    results = [
        cli("annotate", f"{bucket}/in", signed_url, "--corpus", "c", "--vocabulary", f"{bucket}/terms.txt"),
        cli("export", "c", "-o", f"{bucket}/out.jsonl.gz"),
        cli.invoke("export", "c", "-o", f"{bucket}/in/a.jsonl"),
        cli.invoke("annotate", signed_url.replace("signed.txt", "missing.txt"), "--corpus", "c"),
    ]
    rows = list(map(json.loads, gzip.decompress(s3.get_object(bucket, "out.jsonl.gz")).splitlines()))
    assert [row["text"] for row in rows] == ["A blue frobnicator.", "A gear pump."] and [2, 18] in rows[0]["spans"]
    assert "is an input of the corpus 'c'" in results[2].stderr and "missing.txt: no such" in results[3].stderr

    cli("report", "c", "-o", f"{bucket}/out.html")
    outputs = [record for shard in plan_url(f"{bucket}/out.*", cli.workspace) for record in shard.read_records()]
    assert [reject.reason for reject in outputs] == [OUTPUT_REASON] * 2

    stored = [result.output.encode() for result in results]
    for path in filter(lambda path: path.is_file(), cli.workspace.rglob("*")):
        stored.append(
            repr(pq.read_table(path).to_pylist()).encode() if path.suffix == ".parquet" else path.read_bytes()
        )
    assert any(b"signed.txt" in data for data in stored)
    assert not any(secret.encode() in data for data in stored for secret in (ACCESS_KEY, SECRET_KEY, "Signature"))
