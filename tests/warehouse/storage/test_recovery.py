"""Workspaces whose manifest is missing or invalid."""

import json
import shutil

import pytest

import warehouse
from tests.format_v1 import INPUT_DIRECTORY, copy_workspace, read_files
from warehouse.catalog import publishing
from warehouse.errors import WorkspaceError
from warehouse.storage.files import remove_path
from warehouse.transaction import begin_transaction, initialize_workspace

TEXTS = {"a": "The boiler failed."}
COMMANDS = [
    ["status"],
    ["sql", "FROM documents"],
    ["gc"],
    ["drop", "notes"],
    ["annotate", INPUT_DIRECTORY / "notes.jsonl", "--corpus", "notes"],
    ["ingest", INPUT_DIRECTORY / "example-wiki.xml"],
]


@pytest.mark.parametrize(
    "content", [None, "", "[]", '{"format_version": 1, "corpora": {}}', '{"format_version": 1, "corpora": []}']
)
def test_commands_refuse_until_repair_restores_the_manifest(cli, workspace, content):
    copy_workspace(workspace)
    expected_status, manifest = cli.get_rows("status"), workspace / "manifest.json"
    manifest.unlink() if content is None else manifest.write_text(content)
    files_before = read_files(workspace)
    for command in COMMANDS:
        assert "conceptmill repair" in cli.get_error(*command)
    assert read_files(workspace) == files_before

    assert f"Restored manifest.json from {workspace / 'catalogs' / '000016'}" in cli("repair").stdout
    cli("gc")
    assert cli.get_rows("status") == expected_status
    assert cli.sql("SELECT count(*) FROM models") == [(7,)]
    assert [path.read_text() for path in workspace.glob("damaged/*")] == ([] if content is None else [content])


@pytest.mark.parametrize(
    "remaining_names",
    [["catalogs"], ["conceptmill.lock", "parts"], ["conceptmill.lock", "parts", "scratch", "digests.json"]],
)
def test_partial_copy_is_refused_by_the_entry_points_of_all_writers(workspace, remaining_names):
    (copy_workspace(workspace) / "scratch").mkdir()
    for path in workspace.iterdir():
        if path.name not in remaining_names:
            remove_path(path)
    files_before = read_files(workspace)
    with pytest.raises(WorkspaceError, match="is missing"):
        initialize_workspace(workspace)
    # A failed scheduled run records its failure with these arguments.
    with (
        pytest.raises(WorkspaceError, match="is missing"),
        begin_transaction(workspace, pytest.fail, allow_corruption=True),
    ):
        pass
    assert read_files(workspace) == files_before


def test_invalid_field_is_named(cli, workspace):
    manifest = copy_workspace(workspace) / "manifest.json"
    stored = json.loads(manifest.read_bytes())
    stored["corpora"]["notes"]["documents"] = "abc"
    manifest.write_text(json.dumps(stored))
    assert "corpora.notes.documents has type str, expected list" in cli.get_error("status")


def test_repair_skips_a_catalog_whose_copy_is_invalid(cli, workspace):
    cli.annotate(TEXTS)
    with warehouse.connect(workspace):  # The reader keeps the first catalog.
        cli.annotate({"b": "We saw a gear pump."})
    (workspace / "manifest.json").unlink()
    (workspace / "catalogs" / "000002" / "manifest.json").write_text("")
    assert f"Skipped {workspace / 'catalogs' / '000002'}" in cli("repair").stdout
    assert cli.sql("SELECT doc_id FROM documents") == [("a",)]


def test_repair_without_any_copy_changes_nothing(cli, workspace):
    (copy_workspace(workspace) / "manifest.json").unlink()
    shutil.rmtree(workspace / "catalogs")
    files_before = read_files(workspace)
    assert "nor any of its catalogs" in cli.get_error("repair")
    assert read_files(workspace) == files_before


def test_repair_leaves_a_foreign_manifest_unchanged(cli, workspace):
    workspace.mkdir()
    (workspace / "manifest.json").write_text('{"name": "web app"}')
    files_before = read_files(workspace)
    assert "not a Conceptmill manifest" in cli.get_error("repair")
    assert read_files(workspace) == files_before


@pytest.mark.parametrize("failing_call_index", [0, 1, 2])
def test_first_command_resumes_after_failing_at_any_step_of_publishing(cli, workspace, monkeypatch, failing_call_index):
    write_atomically, written_paths = publishing.write_atomically, []

    def write_or_fail(path, write):
        if len(written_paths) == failing_call_index:
            raise OSError("injected failure")
        written_paths.append(path)
        write_atomically(path, write)

    command = ["annotate", INPUT_DIRECTORY / "notes.jsonl", "--corpus", "notes"]
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "write_atomically", write_or_fail)
        assert "injected failure" in cli.get_error(*command)
    mention_times = {path: path.stat().st_mtime_ns for path in workspace.glob("parts/mentions/*")}
    cli(*command)
    assert cli.sql("SELECT count(*) FROM documents") == [(6,)]
    assert {path: path.stat().st_mtime_ns for path in workspace.glob("parts/mentions/*")} == mention_times
