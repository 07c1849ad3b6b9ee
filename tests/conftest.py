"""Shared fixtures. Commands run in this process, on real workspaces in temporary directories."""

import json
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from flows.cli import conceptmill
from warehouse.catalog import retention

retention.GRACE_SECONDS = 0

# Test processes run side by side, and threads that spin for a shared core are a hundred times slower.
os.environ["OMP_NUM_THREADS"] = "1"

# A background job or nohup ignores these signals, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Cli:
    """`cli("annotate", path, "--corpus", "c")` runs a command in `cli.workspace`, and asserts that it succeeds."""

    workspace: Path

    def __call__(self, *arguments, stdin=None):
        result = self.invoke(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result

    def invoke(self, *arguments, stdin=None):
        command_line = ["-w", str(self.workspace), *map(str, arguments)]
        return CliRunner().invoke(conceptmill, command_line, input=stdin, catch_exceptions=False)

    def get_error(self, *arguments):
        """Run a command that must fail, and return its stderr."""
        result = self.invoke(*arguments)
        assert result.exit_code != 0, result.output
        return result.stderr

    def get_rows(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--format", "jsonl").stdout.splitlines()]

    def sql(self, query):
        return [tuple(row.values()) for row in self.get_rows("sql", query)]

    def annotate(self, documents, *options, corpus="c", name="documents.jsonl"):
        """Write a dict of texts by id, or a list of rows and raw lines, and annotate it."""
        if isinstance(documents, dict):
            documents = [{"id": doc_id, "text": text} for doc_id, text in documents.items()]
        path = self.workspace.parent / name
        lines = [row if isinstance(row, str) else json.dumps(row) for row in documents]
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return self("annotate", path, "--corpus", corpus, *options)


@pytest.fixture(scope="session")
def new_cli(tmp_path_factory):
    """Return a factory of `Cli` objects with separate workspaces, for fixtures that several tests share."""
    return lambda: Cli(tmp_path_factory.mktemp("cli") / "workspace")


@pytest.fixture
def cli(workspace):
    return Cli(workspace)


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture(scope="session")
def example_dump():
    return Path(__file__).parent.parent / "examples" / "example-wiki.xml"


@pytest.fixture(scope="session")
def wait_until():
    """`wait_until(condition)` polls `condition` and returns its first true value, or fails after `seconds`."""

    def poll_condition(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"The condition was still false after {seconds} s."
            time.sleep(0.1)
        return value

    return poll_condition
