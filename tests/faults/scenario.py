"""A scenario is one command that changes a workspace. Each trial runs it on a fresh copy."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

import duckdb
import psutil

from benchmarks.commands import CONCEPTMILL, run_conceptmill
from tests.faults import self_kill

_STATE_QUERIES = [
    "SELECT corpus, doc_id, text FROM documents",
    "SELECT doc_id, start_char, end_char, concept, score, type, entity FROM mentions",
    "SELECT concept, mention_count, document_count, status FROM concepts",
    "SELECT name, architecture FROM models",
    "SELECT line, doc_id, reason FROM rejects",
    *("FROM links", "FROM sentences", "FROM ngrams", "FROM weak_labels", "FROM keyphrases", "FROM decisions"),
]


def open_plain_client(workspace: Path) -> duckdb.DuckDBPyConnection:
    """Open the catalog as any DuckDB client would, without Conceptmill."""
    return duckdb.connect((workspace / "warehouse.duckdb").resolve(), read_only=True)


def hash_state(connection: duckdb.DuckDBPyConnection) -> list[object]:
    """Return a row count and an order-independent hash for each of `_STATE_QUERIES`."""
    template = "SELECT count(*), sum(hash(row)) FROM ({}) AS row"
    return [connection.sql(template.format(query)).fetchall() for query in _STATE_QUERIES]


def hash_published_state(workspace: Path) -> list[object]:
    with open_plain_client(workspace) as connection:
        return hash_state(connection)


@dataclass
class Scenario:
    original_workspace: Path
    command: Sequence[object]
    trial_directory: Path
    rng: Random
    is_repeatable: bool = True
    """False if the command fails in the new state, as `drop` does."""

    def __post_init__(self) -> None:
        workspace = self.copy_workspace()
        self.old_state, start_time = hash_published_state(workspace), time.perf_counter()
        process = self.run_until_operation(workspace, 0)
        assert process.returncode == 0, process.stderr
        self.duration_seconds, self.operation_count = time.perf_counter() - start_time, int(process.stdout.split()[-1])
        self.new_state = hash_published_state(workspace)
        assert self.old_state != self.new_state, "The command changes nothing."

    def copy_workspace(self) -> Path:
        """Replace the previous trial's workspace with a copy of `original_workspace`, and return it."""
        shutil.rmtree(self.trial_directory, ignore_errors=True)
        shutil.copytree(self.original_workspace, workspace := self.trial_directory / "workspace", symlinks=True)
        run_conceptmill(workspace, "status")  # Republishes the catalog for the new path.
        return workspace

    @contextmanager
    def start_command(self, workspace: Path, **options: object) -> Iterator[psutil.Popen]:
        """Yield the running command. After the block, wait for it and store its stderr in `stderr_text`."""
        command = [str(argument) for argument in (CONCEPTMILL, "-w", workspace, *self.command)]
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options) as process:
            yield process
            process.stderr_text = process.communicate()[1]
        assert process.returncode < 0 or "Traceback" not in process.stderr_text, process.stderr_text

    def run_command(self, workspace: Path, **options: object) -> str:
        """Run the command, which may fail, and return its stderr."""
        with self.start_command(workspace, **options) as process:
            pass
        return process.stderr_text

    def run_until_operation(self, workspace: Path, operation_index: int) -> subprocess.CompletedProcess[str]:
        """Run the command, and kill it before its file operation `operation_index`, unless that is 0."""
        command = [sys.executable, "-P", self_kill.__file__, operation_index, "-w", workspace, *self.command]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True)

    def sleep_random_time(self) -> None:
        time.sleep(self.rng.uniform(0, self.duration_seconds))

    def check_recovery(self, workspace: Path) -> str:
        """Check the state after a fault and after a rerun, and return a description of the former."""
        state = hash_published_state(workspace)
        assert state in (self.old_state, self.new_state), "The warehouse is in neither the old nor the new state."
        if not self.is_repeatable:
            run_conceptmill(workspace, "status")  # Publishes a state that is committed, but not yet linked.
        if self.is_repeatable or hash_published_state(workspace) == self.old_state:
            run_conceptmill(workspace, *self.command)
        assert hash_published_state(workspace) == self.new_state, "The rerun differs from a run without faults."
        return "the old state" if state == self.old_state else "the new state"
