"""Crash limits, and the isolation of documents that crash their worker."""

import os
import sys
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import pytest

from beam_jobs.errors import TransientError
from beam_jobs.execution.crash_tracker import CrashTracker
from tests.processes import CRASH_TRIGGER, create_fault_injection_environment, run_conceptmill


class SimulatedCrash(Exception):
    pass


@dataclass(frozen=True)
class CrashingWriter:
    """Writes the versions of its documents, and crashes on those in `crashing_versions`."""

    versions: frozenset[int]
    crashing_versions: frozenset[int]

    def __call__(self, path):
        for version in self.versions:
            self.process_document(version)
        path.write_text(str(sorted(self.versions)))

    def process_document(self, version):
        if version in self.crashing_versions:
            raise SimulatedCrash

    def iter_document_attempts(self):
        return [(version, partial(self.process_document, version)) for version in sorted(self.versions)]

    def exclude_documents(self, versions):
        return replace(self, versions=self.versions - versions)


def retry_until_finished(tracker, part, writer):
    """Retry `part` as the runner does, and return the number of crashes."""
    for crash_count in range(100):
        try:
            tracker.write_part(part, writer)
        except SimulatedCrash:
            continue
        return crash_count
    raise AssertionError("The tracker enforced no limit.")


@pytest.fixture
def tracker(tmp_path, monkeypatch):
    """A tracker whose markers outlive a `SimulatedCrash`, as they outlive a killed process."""
    unlink = os.unlink

    def unlink_unless_crashed(path, **options):
        if not isinstance(sys.exception(), SimulatedCrash):
            unlink(path, **options)

    monkeypatch.setattr(os, "unlink", unlink_unless_crashed)
    return CrashTracker(tmp_path / "scratch")


def test_crashing_document_is_excluded_after_three_isolated_crashes(tracker, tmp_path):
    part = tmp_path / "part"
    assert retry_until_finished(tracker, part, CrashingWriter(frozenset({1, 2, 3}), frozenset({2}))) == 2 + 3
    assert (part.read_text(), tracker.list_crashing_documents([part])) == ("[1, 3]", {2})


def test_shard_fails_at_the_crash_limit_and_can_be_retried(tracker, tmp_path):
    def crash(_path):
        raise SimulatedCrash

    part = tmp_path / "part"
    with pytest.raises(TransientError, match=r"Shard part failed after 5 worker crashes \(limit 5\)"):
        retry_until_finished(tracker, part, crash)
    assert (part.exists(), tracker.count_crashes([part])) == (False, 0)


@pytest.mark.parametrize("crashing_count", [10, 11])
def test_shard_fails_with_more_than_ten_crashing_documents(tracker, tmp_path, crashing_count):
    part, writer = tmp_path / "part", CrashingWriter(frozenset(range(12)), frozenset(range(crashing_count)))
    is_over_limit = crashing_count > 10
    with pytest.raises(TransientError, match="11 crashing documents") if is_over_limit else nullcontext():
        retry_until_finished(tracker, part, writer)
    assert part.exists() != is_over_limit


def test_page_that_crashes_ingest_is_rejected(cli, new_cli, example_dump, tmp_path):
    dump_path = tmp_path / "wiki.xml"
    dump_path.write_text(example_dump.read_text(encoding="utf-8").replace("'''", f"{CRASH_TRIGGER} '''", 1), "utf-8")
    run_ingest = partial(
        run_conceptmill, "-w", cli.workspace, "ingest", dump_path, env=create_fault_injection_environment(tmp_path)
    )
    # A job this small first runs in the command's own process.
    assert run_ingest().returncode == -9
    resumed = run_ingest()
    assert resumed.returncode == 0, resumed.stderr

    reference_cli = new_cli()
    reference_cli("ingest", dump_path)
    query = f"SELECT doc_id, text FROM documents WHERE NOT contains(text, '{CRASH_TRIGGER}') ORDER BY ALL"
    assert cli.sql("SELECT doc_id, text FROM documents ORDER BY ALL") == reference_cli.sql(query)
    ((doc_id,),) = reference_cli.sql(f"SELECT doc_id FROM documents WHERE contains(text, '{CRASH_TRIGGER}')")
    assert cli.sql("SELECT doc_id FROM rejects WHERE contains(reason, 'worker')") == [(doc_id,)]
