"""Serialization and migration of `manifest.json`."""

import json
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

import warehouse
from tests.format_v1 import copy_workspace, read_files
from warehouse.storage import migrations
from warehouse.storage.manifest import Manifest
from warehouse.storage.serialization import decode_value, encode_dataclass, serialize_as

CURRENT_VERSION = migrations.FORMAT_VERSION
MENTION_COUNTS = "SELECT corpus, count(*) FROM mentions GROUP BY ALL ORDER BY ALL"
EXPECTED_COUNTS = [("files", 67), ("notes", 49), ("wikipedia", 1240)]

# Runs `rename` with an additional migration, and is killed before the Nth rename of a file.
KILLED_COMMAND = """
import itertools, os, sys
from flows.cli import main
from warehouse.storage import migrations

migrations.MIGRATIONS[migrations.FORMAT_VERSION] = lambda stored: stored
migrations.FORMAT_VERSION += 1
kill_index, counter = int(sys.argv.pop(1)), itertools.count()
sys.addaudithook(lambda event, _: event == "os.rename" and next(counter) == kill_index and os.kill(os.getpid(), 9))
main()
"""


def add_migration(monkeypatch, migration):
    monkeypatch.setitem(migrations.MIGRATIONS, CURRENT_VERSION, migration)
    monkeypatch.setattr(migrations, "FORMAT_VERSION", CURRENT_VERSION + 1)


def read_stored_manifest(workspace):
    return json.loads((workspace / "manifest.json").read_bytes())


def test_stored_name_is_independent_of_the_attribute_name():
    @dataclass
    class Record:
        renamed_attribute: list[int] | None = field(metadata=serialize_as("original"))

    assert encode_dataclass(Record([1])) == {"original": [1]}
    assert decode_value(Record, {"original": [1]}, "record") == Record([1])


def test_every_older_format_has_a_migration():
    assert sorted(migrations.MIGRATIONS) == list(range(1, CURRENT_VERSION))


def test_serialization_keeps_every_migrated_value(workspace):
    stored = read_stored_manifest(copy_workspace(workspace))
    assert json.loads(Manifest.load(workspace).to_json()) == migrations.migrate_manifest(stored)


def test_migration_is_applied_in_memory_and_persisted_by_the_next_publish(cli, workspace, monkeypatch):
    files_before = read_files(copy_workspace(workspace))
    add_migration(monkeypatch, lambda stored: stored | {"runs": []})
    assert warehouse.connect(workspace).sql("FROM runs").fetchall() == []
    assert read_files(workspace) == files_before

    cli("rename", "notes", "logs")
    assert read_stored_manifest(workspace)["format_version"] == CURRENT_VERSION + 1
    assert cli.sql("SELECT command FROM runs") == [("rename",)]


def test_failing_migration_changes_no_file(cli, workspace, monkeypatch):
    def fail_midway(stored):
        stored["corpora"].clear()
        raise OSError("injected failure")

    files_before = read_files(copy_workspace(workspace))
    add_migration(monkeypatch, fail_midway)
    for command in ("status", "gc", "repair"):
        assert "injected failure" in cli.get_error(command)
    assert read_files(workspace) == files_before


def test_kill_at_any_rename_leaves_the_old_format_or_the_new(tmp_path, monkeypatch):
    add_migration(monkeypatch, lambda stored: stored)
    for kill_index in range(20):
        workspace = copy_workspace(tmp_path / str(kill_index))
        original = read_stored_manifest(workspace)
        command = [sys.executable, "-c", KILLED_COMMAND, str(kill_index), "-w", workspace, "rename", "notes", "notes2"]
        assert subprocess.run(command).returncode == -9
        counts = warehouse.connect(workspace).sql(MENTION_COUNTS).fetchall()
        if read_stored_manifest(workspace) != original:
            break
        assert counts == EXPECTED_COUNTS
    assert kill_index > 1
    assert read_stored_manifest(workspace)["format_version"] == CURRENT_VERSION + 1
    assert counts == [("files", 67), ("notes2", 49), ("wikipedia", 1240)]


@pytest.mark.parametrize("command", ["status", "gc", "repair", "drop notes", "annotate --corpus notes"])
def test_newer_format_is_refused_and_not_replaced(cli, workspace, command):
    stored = read_stored_manifest(copy_workspace(workspace))
    (workspace / "manifest.json").write_text(json.dumps(stored | {"format_version": 99}))
    files_before = read_files(workspace)
    assert "needs a newer release of Conceptmill: its format version is 99" in cli.get_error(*command.split())
    assert read_files(workspace) == files_before
