"""Permissions, durability and copies of a workspace."""

import os
import stat
from pathlib import Path

import duckdb
import pytest

import warehouse
from tests.format_v1 import copy_workspace
from warehouse.storage.files import write_atomically
from warehouse.transaction import lock_workspace

TEXTS = {"a": "The boiler failed."}


def get_permissions(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_new_workspace_is_accessible_to_its_owner_only(cli, workspace):
    cli.annotate(TEXTS)
    assert get_permissions(workspace) == 0o700


def test_directory_created_by_the_user_keeps_its_permissions(cli, workspace):
    workspace.mkdir()
    workspace.chmod(0o755)
    cli.annotate(TEXTS)
    assert get_permissions(workspace) == 0o755


def test_query_spills_into_a_private_directory_that_is_removed(workspace):
    connection = warehouse.connect(copy_workspace(workspace))
    directory = Path(connection.execute("SELECT current_setting('temp_directory')").fetchone()[0]).parent
    assert get_permissions(directory) == 0o700
    del connection
    assert not directory.exists()


def test_content_is_synced_before_the_rename_and_directories_after_it(tmp_path, monkeypatch):
    target, fsync, synced = tmp_path / "parts" / "model", os.fsync, []

    def record_fsync(descriptor):
        synced.append((os.fstat(descriptor).st_ino, target.exists()))
        fsync(descriptor)

    def write_model(directory):
        directory.mkdir()
        (directory / "weights").write_text("1")

    monkeypatch.setattr(os, "fsync", record_fsync)
    write_atomically(target, write_model)
    expected = [(tmp_path, False), (target / "weights", False), (target, False), (target.parent, True)]
    assert synced == [(path.stat().st_ino, is_renamed) for path, is_renamed in expected]


def test_copy_with_dereferenced_links_leaves_no_extra_catalog(cli, workspace):
    copy_workspace(workspace, symlinks=False)
    assert "was modified" not in cli("status").output
    assert "Kept" not in cli("gc").stdout
    assert len(list((workspace / "catalogs").iterdir())) == 1
    assert all(path.is_symlink() for path in (workspace / "models").iterdir())


def test_changes_to_dereferenced_links_are_kept(cli, workspace):
    copy_workspace(workspace, symlinks=False)
    with duckdb.connect(workspace / "warehouse.duckdb") as connection:
        connection.execute("CREATE TABLE own AS SELECT 1")
    (workspace / "models" / "dsa" / "notes.md").write_text("tuned")
    assert "was modified" in cli("status").stdout
    assert cli("gc").stdout.count("Kept") == 2
    assert [path.read_text() for path in workspace.glob("catalogs/*/dsa/notes.md")] == ["tuned"]


def test_status_gives_a_working_command_when_a_copy_cannot_be_republished(cli, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_workspace(workspace)
    # Holding the lock prevents republishing, as a read-only file system does, and also when the tests run as root.
    with lock_workspace(workspace, on_wait=pytest.fail):
        cli("sql", cli("status").stderr.split('"')[1])
    with duckdb.connect("copy.duckdb", read_only=True) as connection:
        assert connection.execute("SELECT count(*) FROM mentions").fetchall() == [(1356,)]
    assert cli("status").stderr == ""
