"""A workspace and models stored by the release d4eac28 open unchanged."""

import json
from collections import Counter

import duckdb
import pytest

import warehouse
from beam_jobs.jobs import annotate, ingest
from ce_models.concepts import mention_keys
from ce_models.extractors.fast import wiki_preparation
from ce_models.loading import linker_metadata
from tests.format_v1 import FIXTURE_DIRECTORY, INPUT_DIRECTORY, ORIGINAL_WORKSPACE, copy_workspace, read_files
from tests.spotlight_server import run_spotlight_server

EXPECTED_DIRECTORY = FIXTURE_DIRECTORY / "expected"
EXPECTED = json.loads((EXPECTED_DIRECTORY / "models.json").read_bytes())
VIEWS = sorted(path.stem for path in EXPECTED_DIRECTORY.glob("*.parquet"))


@pytest.fixture(autouse=True)
def stored_workspace(workspace):
    copy_workspace(workspace)


@pytest.fixture
def recorded_step_versions(monkeypatch):
    """Restore the step versions that were raised after the workspace was stored."""
    monkeypatch.setattr(linker_metadata, "LINKER_DIRECTORY", "missing")  # That release had no linker.
    monkeypatch.setattr(annotate, "VERSION", 1)
    monkeypatch.setattr(ingest, "RENDERER_VERSION", 3)
    monkeypatch.setattr(mention_keys, "VERSION", 1)
    monkeypatch.setattr(wiki_preparation, "VERSION", 1)


def assert_views_match(connection, workspace, views):
    for view in views:
        expected = duckdb.read_parquet(str(EXPECTED_DIRECTORY / f"{view}.parquet"))
        actual_rows = connection.table(view).select(*map(duckdb.ColumnExpression, expected.columns)).fetchall()
        expected_rows = [repr(row).replace(ORIGINAL_WORKSPACE, str(workspace)) for row in expected.fetchall()]
        assert expected_rows, view
        assert Counter(map(repr, actual_rows)) == Counter(expected_rows), view


def test_every_view_has_the_recorded_rows_without_any_write(workspace):
    files_before = read_files(workspace)
    assert len(VIEWS) == 14
    assert_views_match(warehouse.connect(workspace), workspace, VIEWS)
    assert read_files(workspace) == files_before


def test_republished_catalog_has_the_recorded_rows(cli, workspace):
    cli("status")
    with duckdb.connect(workspace / "warehouse.duckdb", read_only=True) as connection:
        assert_views_match(connection, workspace, VIEWS)


def test_gc_keeps_the_recorded_rows(cli, workspace):
    cli("gc")
    assert_views_match(warehouse.connect(workspace), workspace, set(VIEWS) - {"runs", "annotations"})


@pytest.mark.parametrize("model", sorted(EXPECTED["mentions"].keys() - {"default"}))  # `default` is not stored.
def test_stored_model_extracts_the_recorded_mentions(cli, model):
    with run_spotlight_server({"steam": 0.9, "boiler": 0.8, "water": 0.3}) as server:
        options = f":url={server.url}" if model == "spotlight" else ""
        mentions = cli.get_rows("extract", EXPECTED["text"], "--model", f"{model}{options}:link=false")
    nulls = dict.fromkeys(["type", "entity", "entity_score"])
    # Headwords have lost their stray capitals since.
    actual, expected = (
        [mention | {"concept": mention["concept"].lower()} for mention in rows]
        for rows in (mentions, EXPECTED["mentions"][model])
    )
    assert actual == [pytest.approx(mention | nulls, abs=0.002) for mention in expected]


@pytest.mark.usefixtures("recorded_step_versions")
def test_repeating_the_recorded_commands_writes_no_part(cli, workspace):
    parts_before = read_files(workspace / "parts")
    for command in EXPECTED["training_commands"]:
        cli(*command.split())
    cli("annotate", "--corpus", "wikipedia")  # The other corpora use the bundled model, which has changed.
    parts_after = read_files(workspace / "parts")
    assert {path: data for path, data in parts_after.items() if path in parts_before or path.stem != "empty"} == (
        parts_before
    )
    assert_views_match(warehouse.connect(workspace), workspace, VIEWS)


def test_annotate_redoes_mentions_of_earlier_annotation_version(cli, workspace):
    parts_before = read_files(workspace / "parts" / "mentions")
    cli("annotate", "--corpus", "notes")
    assert read_files(workspace / "parts" / "mentions").keys() > parts_before.keys()


@pytest.mark.usefixtures("recorded_step_versions")
def test_rereading_documents_with_ids_only_adds_their_languages(cli, workspace):
    directories = [workspace / "parts" / kind for kind in ("documents", "mentions", "tagged")]
    parts_before = [read_files(directory) for directory in directories]
    cli("ingest", INPUT_DIRECTORY / "example-wiki.xml")
    assert [read_files(directory) for directory in directories] == parts_before
    result = cli("annotate", INPUT_DIRECTORY / "notes.jsonl", "--corpus", "notes")
    assert "0 documents added, 0 replaced" in result.stderr
    assert_views_match(warehouse.connect(workspace), workspace, ["documents"])
    assert cli.sql("SELECT DISTINCT corpus, language FROM documents WHERE language IS NOT NULL") == [("notes", "en")]
