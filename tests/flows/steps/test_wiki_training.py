"""Training on the example dump, by single steps and as one flow."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import ce_models

COMMAND = [str(Path(sys.executable).with_name("conceptmill"))]
RESULT_QUERIES = [
    "SELECT doc_id, start_char, end_char, concept, score, entity FROM mentions ORDER BY ALL",
    "FROM ngrams ORDER BY ALL",
    "FROM weak_labels ORDER BY ALL",
    "SELECT model, f1, mentions_per_100_words FROM evaluations WHERE data = 'wikipedia test pages' ORDER BY ALL",
]


@pytest.fixture(scope="module")
def stepwise_cli(new_cli, example_dump):
    cli = new_cli()
    cli("ingest", example_dump)
    cli("tag")
    cli("ngrams")
    cli("label")
    cli("train", "fast", "--name", "wikipedia")
    cli("link", "wikipedia", "--name", "wikipedia")
    cli("evaluate", "dsa")
    cli("evaluate", "wikipedia")
    cli("evaluate", "wikipedia", "--protocol", "linking")
    cli("annotate", "--corpus", "wikipedia", "--model", "wikipedia")
    return cli


def test_trained_model_loads_by_name_and_finds_concepts(stepwise_cli):
    assert stepwise_cli.get_rows("evaluate", "wikipedia")[0]["f1"] > 0.5
    (mentions,) = ce_models.load("wikipedia", workspace=stepwise_cli.workspace).extract(
        ["A steam engine has a boiler."]
    )
    assert "boiler" in [mention.surface for mention in mentions]


def test_held_out_pages_are_neither_counted_nor_labelled(stepwise_cli):
    assert stepwise_cli.sql("SELECT DISTINCT split FROM weak_labels JOIN documents USING (doc_id) ORDER BY ALL") == [
        ("training",),
        ("validation",),
    ]
    overcounted_query = """
        SELECT count(*) FROM ngrams
        WHERE frequency > (SELECT count(*) FROM documents WHERE split = 'training' AND contains(lower(text), ngram))"""
    assert stepwise_cli.sql(overcounted_query) == [(0,)]
    assert stepwise_cli.sql("SELECT max(frequency) > 1 FROM ngrams") == [(True,)]


def test_label_reports_scores_of_each_variant(stepwise_cli):
    scores = {row.pop("variant"): row for row in stepwise_cli.get_rows("label")}
    assert list(scores) == ["chosen thresholds", "no threshold", "no n-grams"]
    assert scores["chosen thresholds"]["f1"] >= scores["no threshold"]["f1"] > scores["no n-grams"]["f1"] > 0
    # The grid search scores the development pages with its own vectorized code.
    (evaluation,) = stepwise_cli.get_rows("evaluate", "dsa", "--corpus", "wikipedia", "--split", "development")
    for metric in ("precision", "recall", "f1", "mentions_per_100_words"):
        assert scores["chosen thresholds"][metric] == evaluation[metric]


def test_evaluate_scores_labelled_files(stepwise_cli, tmp_path):
    rows = [
        {"id": 1, "text": "The boiler failed.", "spans": [[4, 10]]},
        {"id": 2, "text": "It rains.", "spans": [[0, 2]]},
    ]
    for index, row in enumerate(rows):
        (tmp_path / f"{index}.jsonl").write_text(json.dumps(row))
    (scores,) = stepwise_cli.get_rows("evaluate", "dsa", "--data", tmp_path / "0.jsonl", tmp_path / "1.jsonl")
    assert (scores["precision"], scores["recall"]) == (1.0, 0.5)


def test_reference_table_adds_ngrams(cli, example_dump, tmp_path):
    (tmp_path / "books.tsv").write_text("brass_NOUN band_NOUN\t900\nbrass_NOUN tack_NOUN\t3\n")
    cli("ingest", example_dump, "--limit", 5)
    cli("ngrams", "--reference", tmp_path / "books.tsv")
    cli("ngrams")
    assert cli.sql("SELECT reference_frequency, alpha1 > 0 FROM ngrams WHERE ngram = 'brass band'") == [(900, True)]


def test_tagging_starts_with_held_out_pages_and_extends_with_budget(cli, example_dump):
    tagged = "SELECT DISTINCT split, doc_id FROM sentences JOIN documents USING (doc_id)"
    cli("ingest", example_dump)
    cli("tag", "--max-minutes", 1e-6)
    initial_pages = cli.sql(tagged)
    assert len(initial_pages) == 3
    assert {"development", "test"} < {split for split, _ in initial_pages}
    cli("tag", "--max-minutes", 1)
    assert cli.sql("SELECT (result->>'$.tag.pages')::INT FROM runs WHERE run_id = 3") == [(len(cli.sql(tagged)) - 3,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--name", "../x"], "Invalid model name"), (["--name", "x", "--device", "cuda:99"], "is not available")],
)
def test_train_rejects_invalid_options(stepwise_cli, options, message):
    assert message in stepwise_cli.get_error("train", "fast", *options)


@pytest.mark.slow
def test_killed_run_leaves_no_process_and_resumes_to_same_rows(cli, workspace, example_dump, stepwise_cli):
    command = [*COMMAND, "-w", workspace, "run", example_dump, "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        while not list(workspace.glob("scratch/training-*/counts/*")):
            assert run.poll() is None
            time.sleep(0.05)
        process_tree = psutil.Process(run.pid).children(recursive=True)
        addresses = {
            connection.laddr.ip
            for process in [psutil.Process(run.pid), *process_tree]
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        os.kill(run.pid, signal.SIGKILL)
    assert addresses == {"127.0.0.1"}
    _, alive = psutil.wait_procs(process_tree, timeout=20)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert not (workspace / "warehouse.duckdb").exists()

    tagged = {path: path.stat().st_mtime_ns for path in workspace.glob("parts/tagged/*")}
    resumed = subprocess.run(command[:-2], capture_output=True, text=True)
    assert resumed.returncode == 0, resumed.stderr
    assert "Top concepts" in resumed.stdout
    assert "Error" not in resumed.stderr
    assert {path: path.stat().st_mtime_ns for path in workspace.glob("parts/tagged/*")} == tagged
    for query in RESULT_QUERIES:
        assert cli.sql(query) == stepwise_cli.sql(query)
