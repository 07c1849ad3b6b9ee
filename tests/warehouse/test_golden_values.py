"""Hashes that stored data depends on. The release d4eac28 computed all but those of the bundled model."""

import os

import duckdb
import numpy as np
import pytest

from beam_jobs.io.hashing import hash_file
from beam_jobs.jobs import ingest
from beam_jobs.jobs.splits import assign_split
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.tabular.columns import Columns
from ce_models.loading.metadata import BUNDLED_DIRECTORY
from ce_models.text.hashing import SliceHasher
from tests.format_v1 import INPUT_DIRECTORY
from warehouse.storage.corpus import get_mention_part_key
from warehouse.storage.part_store import compute_part_key


def test_part_keys():
    assert compute_part_key() == "39347ff402b6c53d83115411"
    assert compute_part_key(1, "café", None, True, 2.5) == "38050b5c6c887f23e1bcc0dc"
    assert compute_part_key({"b": [1, 2], "a": None}) == "9960f045fbd207d4e4fbe64f"
    assert get_mention_part_key("a" * 24, "b" * 24) == "3f3bea3dce80d07bc4d34d87"


@pytest.mark.parametrize(
    ("split", "page_ids"),
    [("training", "1 2 3 5"), ("validation", "4 15 17 19"), ("development", "11 47 96 123"), ("test", "8 49 144")],
)
def test_splits(split, page_ids):
    assert {assign_split(page_id) for page_id in page_ids.split()} == {split}


def test_slice_hashes():
    hasher = SliceHasher(np.array([*map(ord, "steam café")], dtype=np.uint32))
    hashes = hasher(np.array([0, 6, 0]), np.array([5, 10, 10]))
    assert hashes.tolist() == [9524236755309680479, 16768209714155076465, 8729722686790233806]


@pytest.mark.parametrize(
    ("line_count", "expected_digest"),
    [
        (0, "99aa06d3014798d86001c324468d497f"),
        (1, "8d7cb7f0927bd903ec81ad39b4021a30"),
        (300_000, "f167caea8d1affb1b2847a68a0830d0d"),
    ],
)
def test_file_digests(tmp_path, line_count, expected_digest):
    (tmp_path / "file").write_bytes(b"steam\n" * line_count)
    assert hash_file(tmp_path / "file") == expected_digest


def test_bundled_model_files():
    """Changing any byte makes every corpus that uses the bundled model be annotated again."""
    paths = [path for path in BUNDLED_DIRECTORY.rglob("*") if path.is_file() and path.suffix != ".md"]
    assert {path.relative_to(BUNDLED_DIRECTORY).as_posix(): hash_file(path) for path in paths} == {
        "lexicon.safetensors": "b69c819c0dba4fd56577f96bbb35b052",
        "linker/candidates.npy": "c0d99c221caf603173853227d185b78d",
        "linker/entities.npy": "77844c1e2da699269eed95e24ef69b34",
        "linker/keys.npy": "318ccaaa4cb376da187e18f1ec0f0c62",
        "linker/linker.json": "8a6899b87956d8e64fb7ae4099b6b24b",
        "linker/ranker.npz": "0f703f5952f6e6e3b6d001bd02f38fce",
        "linker/tail.npy": "ae7680641eb91407d9348d7fd3c10f1c",
        "linker/titles.npy": "ce61836962b6a1fbe0c8aa10e4930cec",
        "linker/words.npy": "564370a6f43a2e47f5e537def823a187",
        "model.json": "71af854861ed0330b469f5a5d098edc7",
        "weights.safetensors": "012722e454467f3c6bc81a693f416954",
    }


def test_document_versions(cli, workspace, monkeypatch):
    monkeypatch.setattr(ingest, "RENDERER_VERSION", 3)  # The release's, which seeds the versions of wiki pages.
    cli("ingest", INPUT_DIRECTORY / "example-wiki.xml", "--limit", 1)
    cli("annotate", INPUT_DIRECTORY / "notes.jsonl", "--corpus", "notes")
    documents = duckdb.read_parquet(str(workspace / "parts" / "documents" / "*.parquet"))
    versions = dict(documents.select("doc_id, version").fetchall())
    assert [versions[doc_id] for doc_id in ("1", "n1", "n6")] == [
        5612430182836243243,
        2218181084635055660,
        -8867328944884107955,
    ]


def test_derived_document_ids(tmp_path, monkeypatch):
    # The ids include a hash of the path, so the paths must not depend on the checkout's location.
    monkeypatch.chdir(INPUT_DIRECTORY)
    files = [
        file._replace(path=os.path.relpath(file.path)) for file in find_inputs(["files"], exclude=tmp_path).entries
    ]
    records = [record for shard in plan_shards(files, Columns(), tmp_path) for record in shard.read_records()]
    assert sorted(record.doc_id for record in records) == [
        "index.md:1b008b8e7db4eadf",
        "index.md:2266044cbec5f7ce",
        "page.html:f8d4a4a6d7062e75",
        "plain.txt:ef50062534b323f3",
        "rows.csv:affa9354601fc524",
        "rows.csv:cc087400fd53193d",
        "rows.jsonl:1601b3e25575af1e",
        "rows.jsonl:1601b3e25575af1e:2",
        "rows.jsonl:2adb7c1023a1d32c",
    ]
