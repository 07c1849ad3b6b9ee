"""The published catalog, its readers, and `gc`."""

import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import duckdb
import pytest

import warehouse
from warehouse.transaction import begin_transaction

OLD_TEXTS, NEW_TEXTS = {"a": "They have a pump.", "b": "They have a valve."}, {"a": "They have a boiler."}
SURFACES = "SELECT surface FROM mentions ORDER BY ALL"


def query_catalog(workspace, query=SURFACES):
    with duckdb.connect(workspace / "warehouse.duckdb", read_only=True) as connection:
        return connection.execute(query).fetchall()


@contextmanager
def open_shell(workspace, read_only):
    """Open the catalog in another process, and yield a function that runs a query there."""
    script = (
        f"import duckdb, sys; shell = duckdb.connect(sys.argv[1], read_only={read_only})\n"
        "for line in sys.stdin: print(shell.execute(line).fetchall(), flush=True)"
    )
    command = [sys.executable, "-c", script, workspace / "warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:

        def run_query(query):
            print(query, file=shell.stdin, flush=True)
            return shell.stdout.readline().strip()

        run_query("SELECT 1")
        yield run_query


@pytest.mark.parametrize("directory", ["plain", "it's a [mill]* {x}/corpus=y"])
def test_plain_duckdb_client_reads_every_view_of_an_attached_catalog(cli, tmp_path, directory):
    cli.workspace = tmp_path / directory / "workspace"
    cli.workspace.parent.mkdir(parents=True)
    cli.annotate(OLD_TEXTS, corpus="o'brien {0}")
    assert query_catalog(cli.workspace, "SELECT DISTINCT corpus FROM mentions") == [("o'brien {0}",)]
    with duckdb.connect() as connection:
        path = str(cli.workspace / "warehouse.duckdb").replace("'", "''")
        connection.execute(f"ATTACH '{path}' AS mill (READ_ONLY)")
        views = connection.execute("SELECT view_name FROM duckdb_views() WHERE database_name = 'mill'").fetchall()
        counts = {view: len(connection.execute(f"FROM mill.{view}").fetchall()) for (view,) in views}
    assert counts.items() >= {"documents": 2, "mentions": 2, "concepts": 2, "links": 0, "ngrams": 0, "runs": 1}.items()


@pytest.mark.parametrize("read_only", [True, False])
def test_open_shell_blocks_no_writer_and_keeps_its_snapshot_through_gc(cli, workspace, read_only):
    cli.annotate(OLD_TEXTS)
    with open_shell(workspace, read_only) as run_query:
        assert cli.sql(SURFACES) == [("pump",), ("valve",)]
        cli.annotate(NEW_TEXTS, "--prune")
        assert "Kept" in cli("gc").stdout
        assert run_query(SURFACES) == "[('pump',), ('valve',)]"
        assert query_catalog(workspace) == [("boiler",)]
    assert "Kept" not in cli("gc").stdout


def test_python_connection_keeps_its_snapshot_through_gc(cli, workspace):
    cli.annotate(OLD_TEXTS)
    connection = warehouse.connect(workspace)
    cli.annotate(NEW_TEXTS, "--prune")
    cli("gc")
    assert connection.execute(SURFACES).fetchall() == [("pump",), ("valve",)]


def test_modified_catalog_is_retained_and_reported(cli, workspace):
    cli.annotate(OLD_TEXTS)
    catalog = (workspace / "warehouse.duckdb").resolve()
    with duckdb.connect(workspace / "warehouse.duckdb") as shell:
        shell.execute("CREATE TABLE notes AS SELECT 'mine' AS note")
    cli.annotate(NEW_TEXTS, "--prune")
    cli("gc")
    assert str(catalog) in cli("status").stdout
    with duckdb.connect(catalog) as shell:
        assert shell.execute("SELECT note, count(*) FROM notes, mentions GROUP BY ALL").fetchall() == [("mine", 2)]


def test_gc_drops_earlier_versions_and_annotations_but_no_current_row(cli, workspace):
    cli.annotate(OLD_TEXTS, "--nested")
    cli.annotate(NEW_TEXTS, "--flat")
    cli.annotate({"c": "They have a gasket."})
    queries = [f"FROM {view} ORDER BY ALL" for view in ("documents", "mentions", "concepts")]
    expected_rows = [cli.sql(query) for query in queries]
    cli("gc")
    assert [cli.sql(query) for query in queries] == expected_rows
    assert cli.sql("SELECT count(DISTINCT annotation) FROM all_mentions") == [(1,)]
    assert duckdb.sql(f"SELECT count(*) FROM '{workspace}/parts/documents/*.parquet'").fetchall() == [(3,)]
    assert "nothing new to annotate" in cli("annotate", "--corpus", "c").stderr
    cli.annotate(OLD_TEXTS)
    assert cli.sql(SURFACES) == [("gasket",), ("pump",), ("valve",)]


@pytest.mark.parametrize("keep_links", [True, False])
def test_moved_workspace_republishes_its_catalog(cli, workspace, tmp_path, keep_links):
    cli.annotate(OLD_TEXTS)
    cli.workspace = shutil.copytree(workspace, tmp_path / "moved", symlinks=keep_links)
    shutil.rmtree(workspace)
    assert cli.sql(SURFACES) == query_catalog(cli.workspace) == [("pump",), ("valve",)]


def test_second_writer_waits_for_the_lock_and_readers_do_not(cli, workspace):
    cli.annotate(OLD_TEXTS)
    waiting, corpus_names = threading.Event(), []

    def run_second_writer():
        with begin_transaction(workspace, on_wait=waiting.set) as transaction:
            corpus_names.extend(transaction.manifest.corpora)

    writer = threading.Thread(target=run_second_writer)
    with begin_transaction(workspace, on_wait=pytest.fail) as transaction:
        transaction.manifest.rename_corpus("c", "renamed")
        writer.start()
        assert waiting.wait(10)
        assert cli.sql("SELECT DISTINCT corpus FROM documents") == [("c",)]
    writer.join()
    assert corpus_names == ["renamed"]


def test_directory_with_unrelated_files_is_not_initialized(cli, workspace, example_dump):
    (workspace / "parts").mkdir(parents=True)
    assert "not a workspace" in cli.get_error("ingest", example_dump)
    assert "no workspace" in cli.get_error("gc")


def test_sql_errors_are_reported_without_traceback(cli):
    cli.annotate(OLD_TEXTS)
    assert "nonsense" in cli.get_error("sql", "FROM nonsense")
    assert "Nothing was saved" in cli.get_error("sql", "CREATE TABLE notes (note TEXT)")
