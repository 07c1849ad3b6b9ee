"""Each commit frees superseded files, but none that a reader, a user's table or an interrupted command needs."""

import gc
from datetime import UTC, datetime

import duckdb
import pytest

import warehouse
from flows.context import open_step_context
from tests.format_v1 import read_files
from tests.warehouse.catalog.test_publishing import NEW_TEXTS, OLD_TEXTS, SURFACES, open_shell, query_catalog
from warehouse import transaction
from warehouse.catalog import connections, retention
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_types import PartType
from warehouse.storage.run_log import has_flow_run
from warehouse.storage.workspace import RUN_LOG_FILE, list_catalogs


@pytest.fixture(autouse=True)
def annotated_workspace(cli):
    cli.annotate(OLD_TEXTS)


def list_unreferenced_parts(workspace):
    stored_parts = {(path.parent.name, path.stem) for path in workspace.glob("parts/*/*")}
    return stored_parts - set(Manifest.load(workspace).list_parts())


def record_unchanged_run(workspace, flow_run_id="f1"):
    with open_step_context(workspace, "annotate", {"flow_run": flow_run_id}, always_record=True):
        pass


def test_commit_frees_the_previous_catalog_and_its_parts_but_no_annotation(cli, workspace):
    cli.annotate(NEW_TEXTS, "--nested")
    assert len(list_catalogs(workspace)) == 1
    assert list_unreferenced_parts(workspace) == set()
    assert cli.sql("SELECT DISTINCT nested FROM all_mentions WHERE surface = 'valve' ORDER BY ALL") == [
        (False,),
        (True,),
    ]


def test_readers_keep_their_snapshots_until_they_close(cli, workspace):
    with open_shell(workspace, read_only=True) as run_query:
        cli.annotate(NEW_TEXTS, "--prune")
        connection = warehouse.connect(workspace)
        cli("drop", "c")
        cli.annotate({"z": "They have a gasket."})
        assert run_query(SURFACES) == "[('pump',), ('valve',)]"
        assert connection.execute(SURFACES).fetchall() == [("boiler",)]
    del connection
    gc.collect()
    record_unchanged_run(workspace)
    assert (len(list_catalogs(workspace)), list_unreferenced_parts(workspace)) == (1, set())


def test_reader_retries_if_its_catalog_is_freed_before_it_takes_the_lock(cli, workspace, monkeypatch):
    def load_then_commit(root):
        monkeypatch.undo()
        manifest = Manifest.load(root)
        cli.annotate(NEW_TEXTS, "--prune")
        return manifest

    monkeypatch.setattr(connections, "load_manifest", load_then_commit)
    assert warehouse.connect(workspace).execute(SURFACES).fetchall() == [("boiler",)]


def test_table_created_while_a_catalog_is_being_checked_is_kept(cli, workspace, monkeypatch):
    (directory,) = list_catalogs(workspace)

    def modify_after_check(_directory):
        with duckdb.connect(directory / "warehouse.duckdb") as shell:
            shell.execute("CREATE TABLE notes AS SELECT 'mine' AS note")
        return False

    monkeypatch.setattr(retention, "is_catalog_modified", modify_after_check)
    cli.annotate(NEW_TEXTS, "--prune")
    with duckdb.connect(directory / "warehouse.duckdb") as shell:
        assert shell.execute("SELECT note, count(*) FROM notes, mentions GROUP BY ALL").fetchall() == [("mine", 2)]


def test_replaced_models_and_the_parts_of_interrupted_commands_are_left_to_gc(cli, workspace):
    for key in ("old", "new"):
        with transaction.begin_transaction(workspace, on_wait=pytest.fail) as writer:
            writer.parts.get_path(PartType.MODELS, key).mkdir(parents=True)
            writer.manifest.register_model("m", key, architecture="fast", settings={}, origin={}, scores={})
            writer.write_query(PartType.TAGGED, "uncommitted", "SELECT 1")
    assert list_unreferenced_parts(workspace) == {("models", "old"), ("tagged", "uncommitted")}
    cli("gc")
    assert list_unreferenced_parts(workspace) == set()


def test_failure_to_delete_does_not_fail_the_command(cli, monkeypatch):
    def refuse_removal(path):
        raise PermissionError(f"injected failure for {path}")

    monkeypatch.setattr(retention, "remove_path", refuse_removal)
    assert "could not be deleted: injected failure" in cli.annotate(NEW_TEXTS, "--prune").stderr
    assert cli.sql(SURFACES) == [("boiler",)]


def test_unchanged_scheduled_run_adds_only_its_row(cli, workspace):
    connection, files_before = warehouse.connect(workspace), read_files(workspace)
    record_unchanged_run(workspace)
    assert [path.name for path, data in read_files(workspace).items() if files_before.get(path) != data] == [
        RUN_LOG_FILE
    ]
    assert query_catalog(workspace, "SELECT run_id, settings ->> 'flow_run' FROM runs") == [(1, None), (2, "f1")]
    assert connection.execute("SELECT count(*) FROM runs").fetchall() == [(1,)]
    assert (has_flow_run(workspace, [], "f1"), has_flow_run(workspace, [], "f2")) == (True, False)
    cli("rename", "c", "d")
    assert cli.sql("SELECT run_id, command FROM runs") == [(1, "annotate"), (2, "annotate"), (3, "rename")]


def test_run_that_was_committed_but_not_logged_is_shown_once(cli, workspace):
    log_before = (workspace / RUN_LOG_FILE).read_bytes()
    with transaction.begin_transaction(workspace, on_wait=pytest.fail) as writer:
        writer.manifest.rename_corpus("c", "d")
        writer.manifest.record_run(
            command="rename", settings={}, started_at=datetime.now(UTC), seconds=1, status="completed", result={}
        )
    query = "SELECT run_id FROM runs"
    assert query_catalog(workspace, query) == [(1,), (2,)]
    (workspace / RUN_LOG_FILE).write_bytes(log_before + b'\n{"run_id":2,"comm')
    assert cli.sql(query) == query_catalog(workspace, query) == [(1,), (2,)]
    record_unchanged_run(workspace)
    assert cli.sql(query) == query_catalog(workspace, query) == [(1,), (2,), (3,)]


def test_deleted_run_log_loses_only_earlier_rows(cli, workspace):
    cli("rename", "c", "d")
    (workspace / RUN_LOG_FILE).unlink()
    assert cli.sql("SELECT run_id FROM runs") == [(2,)]
    record_unchanged_run(workspace)
    assert query_catalog(workspace, "SELECT run_id FROM runs") == [(2,), (3,)]
