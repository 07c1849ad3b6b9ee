"""Annotating a corpus, and annotating it again."""

import json
import shutil

import pytest

from ce_models.loading.metadata import BUNDLED_DIRECTORY
from tests.corpus_files import get_last_result, get_texts

TEXTS = {
    "a": "The heat exchanger failed in Grundy County.",
    "b": "Two heat exchangers were shipped to Rotterdam.",
    "c": "A steam turbine blade cracked.",
}
MENTIONS = "SELECT doc_id, start_char, end_char, surface, concept, score FROM mentions ORDER BY ALL"


def get_modification_times(workspace):
    return {path: path.stat().st_mtime_ns for path in workspace.rglob("*") if path.is_file()}


@pytest.fixture
def other_model(tmp_path):
    directory = shutil.copytree(BUNDLED_DIRECTORY, tmp_path / "other")
    metadata = json.loads((directory / "model.json").read_text())
    metadata["settings"]["choice"]["flat_threshold"] = 0.8
    (directory / "model.json").write_text(json.dumps(metadata))
    return directory


def test_mention_offsets_match_the_stored_text_and_variants_share_a_concept(cli):
    texts = {**TEXTS, "d": "İİİ 🔧  a heat-\r\nexchanger\0 leaked", "empty": ""}
    cli.annotate(texts)
    assert get_texts(cli) == texts
    assert all(texts[doc_id][start:end] == surface for doc_id, start, end, surface, *_ in cli.sql(MENTIONS))
    assert cli.sql("SELECT mention_count, document_count FROM concepts WHERE concept = 'heat exchanger'") == [(3, 3)]
    assert cli.sql("SELECT count(*) FROM mentions ANTI JOIN concepts USING (corpus, concept)") == [(0,)]


def test_stored_mentions_equal_extract_output(cli):
    cli.annotate({"a": TEXTS["a"]})
    assert [surface for _, _, _, surface, *_ in cli.sql(MENTIONS)] == ["heat exchanger", "Grundy County"]
    query = (
        "SELECT start_char, end_char, surface, concept, score, type, entity, entity_score FROM mentions ORDER BY ALL"
    )
    assert cli.get_rows("sql", query) == cli.get_rows("extract", TEXTS["a"])
    assert cli.get_rows("extract", TEXTS["a"]) == [
        json.loads(line) for line in cli("extract", "--format", "jsonl", stdin=TEXTS["a"]).stdout.splitlines()
    ]


def test_unchanged_rerun_writes_nothing(cli, workspace):
    cli.annotate(TEXTS)
    expected = get_modification_times(workspace)
    cli.annotate(TEXTS)
    cli("annotate", "--corpus", "c")
    assert get_modification_times(workspace) == expected


def test_incremental_run_equals_fresh_run(cli, new_cli):
    cli.annotate(TEXTS)
    cli.annotate({"b": "A gear pump leaked.", "c": TEXTS["c"], "d": "The boiler is new."})
    assert get_last_result(cli)["load"] == {
        "added": 1,
        "replaced": 1,
        "unchanged": 1,
        "removed": 0,
        "spared": 0,
        "rejected": 0,
    }
    fresh_cli = new_cli()
    fresh_cli.annotate({**TEXTS, "b": "A gear pump leaked.", "d": "The boiler is new."})
    for query in (MENTIONS, "FROM concepts ORDER BY ALL"):
        assert cli.sql(query) == fresh_cli.sql(query)


def test_reverted_document_is_not_annotated_again(cli):
    cli.annotate(TEXTS)
    expected = cli.sql(MENTIONS)
    cli.annotate({"a": "A gear pump leaked."})
    cli.annotate(TEXTS)
    assert get_last_result(cli)["annotate"]["parts_annotated"] == 0
    assert cli.sql(MENTIONS) == expected


def test_metadata_can_be_queried_and_updated(cli):
    cli.annotate([{"id": 1, "text": "A pump.", "year": 2020}])
    cli.annotate([{"id": 1, "text": "A pump.", "year": 2021}])
    assert cli.sql("SELECT doc_id, metadata->>'year' FROM documents") == [("1", "2021")]


def test_invalid_rows_and_repeated_ids_are_rejected_with_line_numbers(cli):
    rows = [{"id": "a", "text": "A pump."}, "{broken", {"id": "a", "text": "A valve."}, {"id": "a", "text": "A pump."}]
    assert "3 rejected" in cli.annotate(rows).stderr
    assert get_texts(cli) == {"a": "A pump."}
    rejects = cli.sql("SELECT line, reason FROM rejects ORDER BY line")
    assert [line for line, _ in rejects] == [1, 2, 3]
    assert "repeated id" in rejects[2][1]
    cli.annotate(rows[:1])
    assert cli.sql("FROM rejects") == []


def test_document_repeated_in_another_shard_is_stored_once(cli):
    filler = {"id": "filler", "text": " " * 1_500_000}
    cli.annotate([{"id": "a", "text": "A pump."}, filler, {"id": "a", "text": "A pump."}])
    assert cli.sql("SELECT doc_id, surface FROM mentions") == [("a", "pump")]
    assert cli.sql("SELECT doc_id, line FROM rejects") == [("a", 1)]


def test_prune_removes_missing_documents_but_not_rejected_ones(cli):
    cli.annotate(TEXTS)
    cli.annotate([{"id": "a", "text": TEXTS["a"]}, '{"id": "b", "text": "Two hea'], "--prune")
    assert get_texts(cli) == {"a": TEXTS["a"], "b": TEXTS["b"]}
    assert cli.sql("SELECT DISTINCT doc_id FROM mentions ORDER BY ALL") == [("a",), ("b",)]


def test_prune_keeps_documents_when_a_rejected_row_has_no_id(cli):
    cli.annotate(TEXTS)
    assert "were kept" in cli.annotate([{"id": "a", "text": TEXTS["a"]}, "garbled"], "--prune").stderr
    assert get_texts(cli) == TEXTS


def test_previously_rejected_row_does_not_block_pruning(cli):
    rows = ["garbled", *({"id": doc_id, "text": text} for doc_id, text in TEXTS.items())]
    cli.annotate(rows)
    cli.annotate(rows[:3], "--prune")
    assert get_texts(cli).keys() == {"a", "b"}


@pytest.mark.parametrize("content", ["", "\n\n", '{"id": "a", "text": 3'])
def test_prune_refuses_an_input_without_documents(cli, tmp_path, content):
    cli.annotate(TEXTS)
    (tmp_path / "next.jsonl").write_text(content)
    assert "Error" in cli.get_error("annotate", tmp_path / "next.jsonl", "--corpus", "c", "--prune")
    assert get_texts(cli) == TEXTS


def test_corpus_stores_its_model_and_switching_back_recomputes_nothing(cli, other_model):
    cli.annotate(TEXTS, "--nested")
    nested = cli.sql(MENTIONS)
    cli("annotate", "--corpus", "c", "--model", other_model, "--flat")
    assert len(cli.sql(MENTIONS)) < len(nested)
    cli.annotate(TEXTS)
    assert cli.sql("SELECT DISTINCT model FROM mentions") == [(str(other_model),)]
    assert cli.sql("SELECT count(DISTINCT annotation) FROM all_mentions") == [(2,)]
    cli("annotate", "--corpus", "c", "--model", "default", "--nested")
    assert get_last_result(cli)["annotate"]["parts_annotated"] == 0
    assert cli.sql(MENTIONS) == nested


def test_vocabulary_adds_mentions_and_stop_list_removes_them(cli, tmp_path):
    (tmp_path / "terms.csv").write_text("term,id\nblade cracked,T1\n")
    (tmp_path / "stop.txt").write_text("Heat Exchanger\n")
    cli.annotate(TEXTS, "--vocabulary", tmp_path / "terms.csv", "--stop-list", tmp_path / "stop.txt")
    assert cli.sql("SELECT concept, identifier FROM concepts WHERE identifier NOTNULL") == [("blade cracked", "T1")]
    assert cli.sql("FROM mentions WHERE surface LIKE 'heat exch%'") == []
    cli("annotate", "--corpus", "c", "--stop-list", "none")
    assert len(cli.sql("FROM mentions WHERE surface LIKE 'heat exch%' OR surface = 'blade cracked'")) == 3


def test_abbreviation_is_resolved_across_the_corpus_until_it_is_ambiguous(cli):
    select = "SELECT concept FROM mentions WHERE doc_id = 'b' AND surface = 'ACV'"
    cli.annotate({"a": "The air control valve (ACV) stuck.", "b": "The ACV crossed the bay."})
    assert cli.sql(select) == [("air control valve",)]
    assert cli.sql("SELECT shared_documents FROM cooccurring('acv') WHERE concept = 'bay'") == [(1,)]
    cli.annotate({"c": "An air cushion vehicle (ACV) hovers."}, name="more.jsonl")
    assert cli.sql(select) == [("ACV",)]


def test_concept_has_the_most_frequent_link_target_as_article(cli, example_dump):
    cli.annotate({"a": "Both boilers failed."})
    cli("ingest", example_dump)
    assert cli.sql("SELECT article, article_share FROM concepts WHERE concept = 'boilers'") == [("Boiler", 1.0)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl", "--corpus", "c"], "missing.jsonl"),
        (["--corpus", "unknown"], "no corpus 'unknown'"),
        (["--corpus", "c", "--model", "unknown"], "no model 'unknown'"),
        (["--corpus", "c", "--vocabulary", "missing.txt"], "missing.txt"),
        (["--corpus", "c", "--prune"], "--prune requires PATH"),
    ],
)
def test_invalid_argument_is_reported_and_changes_nothing(cli, workspace, arguments, message):
    cli.annotate(TEXTS)
    manifest = (workspace / "manifest.json").read_bytes()
    assert message in cli.get_error("annotate", *arguments)
    assert (workspace / "manifest.json").read_bytes() == manifest


def test_prune_distinguishes_new_rejects_from_known_rejects(cli):
    rows = [{"id": doc_id, "text": text} for doc_id, text in TEXTS.items()]
    cli.annotate(["garbled", *rows])
    cli.annotate(["damaged", *rows[1:]], "--prune")
    assert get_texts(cli) == TEXTS


def test_prune_keeps_documents_of_an_unreadable_file(cli, tmp_path):
    directory = tmp_path / "input"
    directory.mkdir()
    (directory / "here.jsonl").write_text('{"id": "a", "text": "A pump."}')
    (tmp_path / "away.jsonl").write_text('{"id": "b", "text": "A valve."}')
    (directory / "linked.jsonl").symlink_to(tmp_path / "away.jsonl")
    cli("annotate", directory, "--corpus", "c")
    (tmp_path / "away.jsonl").unlink()
    cli("annotate", directory, "--corpus", "c", "--prune")
    assert get_texts(cli).keys() == {"a", "b"}


def test_ingest_refuses_a_corpus_of_user_documents(cli, example_dump):
    cli.annotate({"1": "A pump."})
    assert "not a wiki" in cli.get_error("ingest", example_dump, "--corpus", "c")


def test_extract_decodes_standard_input_with_a_byte_order_mark(cli):
    outputs = [
        cli("extract", stdin=TEXTS["a"].encode(encoding)).stdout for encoding in ("utf-8", "utf-8-sig", "utf-16")
    ]
    assert outputs == [cli("extract", TEXTS["a"]).stdout] * 3


def test_concept_seen_only_at_line_end_is_displayed_without_line_break(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The steam tur-\nbine, a step-\ndown gear and a gas com\xad\npressor failed.")
    terms = ["gas compressor", "steam turbine", "step-down gear"]
    (tmp_path / "terms.txt").write_text("\n".join(terms))
    cli("annotate", tmp_path / "a.txt", "--corpus", "plant", "--vocabulary", tmp_path / "terms.txt")
    assert {row["concept"] for row in cli.get_rows("sql", "FROM concepts")} >= set(terms)
