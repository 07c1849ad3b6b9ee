"""A load that recognizes stored rows by their hash has the same result as one that parses them."""

import json
import random

import pytest

from beam_jobs.jobs import row_index
from beam_jobs.readers import planning
from beam_jobs.readers.tabular import json as json_reader
from flows.context import open_step_context
from flows.settings import AnnotateSettings
from flows.steps.ingest import load_files
from warehouse.storage.part_types import PartType


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(row_index, "MIN_SLICE_BYTES", 0)
    monkeypatch.setattr(planning, "MIN_SHARD_BYTES", 500)


def load_file(workspace, path, **options):
    """Return the changes, documents and rejects after loading `path`."""
    with open_step_context(workspace, "load", {}) as context:
        load_files(context, AnnotateSettings(paths=(str(path),), corpus="c", force_prune=True, **options))
        transaction, corpus = context.transaction, context.transaction.manifest.get_corpus("c")
        documents = f"SELECT doc_id, version, text FROM {transaction.views.scan_documents(corpus)} ORDER BY ALL"
        rejects = f"FROM {transaction.views.scan_parts(PartType.REJECTS, [corpus.rejects_part])} ORDER BY ALL"
        return context.result["load"], transaction.fetch_rows(documents), transaction.fetch_rows(rejects)


def format_row(doc_id, text="The pump leaks."):
    return json.dumps({"id": doc_id, "text": text, "note": "The valve is open."})


def test_random_edits_give_the_same_corpus_as_parsing(tmp_path, monkeypatch):
    rng, path = random.Random(0), tmp_path / "rows.jsonl"
    rows = [format_row(f"id-{index}") for index in range(20)] + [format_row(None)] * 2
    for _ in range(3):
        path.write_text("\n".join(rows))
        actual = load_file(tmp_path / "indexed", path)
        with monkeypatch.context() as patch:
            patch.setattr(row_index, "MIN_SLICE_BYTES", 10**9)
            assert actual == load_file(tmp_path / "parsed", path)
        del rows[rng.randrange(len(rows))]
        for row in (rng.choice(rows), format_row(None), format_row("id-3", str(rng.random())), format_row("id-x", 1)):
            rows.insert(rng.randrange(len(rows)), row)


def test_last_row_with_a_repeated_id_is_kept_in_a_one_line_array(tmp_path):
    path, rows = tmp_path / "rows.json", [format_row("a"), format_row("b"), format_row("c")]
    path.write_text("[{}]".format(",\n".join(rows)))
    load_file(tmp_path / "workspace", path)
    path.write_text("[{}]".format(",".join([*rows, format_row("b", "The pump works.")])))
    _, documents, _ = load_file(tmp_path / "workspace", path)
    assert [text for _, _, text in documents] == ["The pump leaks.", "The pump works.", "The pump leaks."]


def test_stored_rows_are_parsed_only_under_other_columns(tmp_path, monkeypatch):
    path, rows = tmp_path / "rows.jsonl", [format_row(f"id-{index}") for index in range(20)]
    path.write_text("\n".join(rows))
    load_file(tmp_path / "workspace", path)
    path.write_text("\n".join([*rows, format_row("new")]))
    parsed_rows, parse_object = [], json_reader.parse_object
    with monkeypatch.context() as patch:
        patch.setattr(json_reader, "_SAMPLE_ROWS", 1)
        patch.setattr(json_reader, "parse_object", lambda data: parsed_rows.append(data) or parse_object(data))
        changes, *_ = load_file(tmp_path / "workspace", path)
    assert (changes["added"], changes["unchanged"]) == (1, 20)
    assert [json.loads(row)["id"] for row in parsed_rows] == ["id-0", "new"]  # The first one gives the columns.
    assert load_file(tmp_path / "workspace", path, text_column=("note",))[0]["replaced"] == 21
