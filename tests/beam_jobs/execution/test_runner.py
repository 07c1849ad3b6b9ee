import errno
import os
import signal
import threading
from functools import partial
from pathlib import Path

import pytest

from beam_jobs.errors import ConfigurationError, InputError, TransientError
from beam_jobs.execution import runner as runner_module
from beam_jobs.execution.gpu_slots import Placement
from beam_jobs.execution.job import open_job
from beam_jobs.execution.options import ExecutionOptions
from beam_jobs.execution.runner import JobRunner
from ce_models.errors import ModelError, ServerUnavailableError


def write_part(path):
    path.write_text("new")


def write_then_raise(error, path):
    path.write_text("incomplete")
    raise error


def crash_once(marker_path, path):
    if not marker_path.exists():
        marker_path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    write_part(path)


@pytest.fixture(scope="module")
def cluster_runner(tmp_path_factory):
    runner = JobRunner(tmp_path_factory.mktemp("scratch"), ExecutionOptions(worker_count=2))
    yield runner
    runner.stop_workers()


@pytest.fixture
def in_process_runner(tmp_path_factory):
    return JobRunner(tmp_path_factory.mktemp("scratch"), ExecutionOptions(worker_count=1))


@pytest.fixture
def remote_runner(tmp_path):
    return JobRunner(tmp_path / "scratch", ExecutionOptions(beam_options=("--runner=FnApiRunner",)))


@pytest.fixture(params=["in_process_runner", "cluster_runner"])
def runner(request):
    return request.getfixturevalue(request.param)


def test_run_job_writes_only_missing_parts(runner, tmp_path):
    (tmp_path / "0").write_text("old")
    writers = {tmp_path / str(index): write_part for index in range(4)}
    assert runner.run_job("test", writers, 0) == 3
    assert [path.read_text() for path in writers] == ["old", "new", "new", "new"]


@pytest.mark.parametrize(
    ("error", "expected_class"),
    [
        (InputError("dump-\udcff.xml: truncated"), InputError),
        (ConfigurationError("invalid setting"), ConfigurationError),
        (ModelError("corrupt model"), ModelError),
        (ServerUnavailableError("HTTP 503"), TransientError),
        (OSError(errno.ENOSPC, "No space left on device"), TransientError),
    ],
    ids=lambda value: type(value).__name__ if isinstance(value, Exception) else "",
)
def test_shard_error_reaches_the_driver_and_leaves_no_files(runner, tmp_path, error, expected_class):
    writer = partial(write_then_raise, error)
    with pytest.raises(expected_class) as raised:
        runner.run_job("test", {tmp_path / "a": writer, tmp_path / "b": writer}, 0)
    assert (raised.type, str(raised.value)) == (expected_class, str(error))
    assert [*tmp_path.iterdir(), *runner.scratch_directory.glob("job-*")] == []


def test_empty_failure_file_is_reported_as_a_full_disk(tmp_path):
    with pytest.raises(TransientError, match="disk full"), open_job(tmp_path, Placement()) as job:
        job.marker_path.with_suffix(".0.json").touch()


@pytest.mark.parametrize("interruption", [KeyboardInterrupt(), SystemExit(143)], ids=repr)
def test_interrupt_in_a_shard_propagates_unchanged(in_process_runner, tmp_path, caplog, interruption):
    writers = {tmp_path / "a": partial(write_then_raise, interruption)}
    with pytest.raises(type(interruption)) as raised:
        in_process_runner.run_job("test", writers, 0)
    assert raised.value.args == interruption.args
    assert (list(tmp_path.iterdir()), [record for record in caplog.records if record.exc_info]) == ([], [])
    assert in_process_runner.crash_tracker.count_crashes(writers) == 0


def test_exit_in_a_worker_is_a_transient_error(cluster_runner, tmp_path):
    writer = partial(write_then_raise, SystemExit(1))
    with pytest.raises(TransientError, match="interrupted by SystemExit"):
        cluster_runner.run_job("test", {tmp_path / "a": writer, tmp_path / "b": writer}, 0)


def test_shard_of_a_killed_worker_is_retried(cluster_runner, tmp_path):
    writers = {tmp_path / name: partial(crash_once, tmp_path / "crashed") for name in "abc"}
    cluster_runner.run_job("test", writers, 0)
    assert [path.read_text() for path in writers] == ["new"] * 3


def test_parts_are_found_despite_cached_failed_lookups(remote_runner, tmp_path, monkeypatch):
    part, exists = tmp_path / "part", Path.exists
    monkeypatch.setattr(Path, "exists", lambda path, **options: path != part and exists(path, **options))
    assert remote_runner.run_job("test", {part: Path.touch}, 0) == 1


def test_remote_parts_may_appear_late(remote_runner, tmp_path, monkeypatch):
    part = tmp_path / "part"
    monkeypatch.setattr(JobRunner, "_run_pipeline", lambda *_: threading.Timer(0.3, part.touch).start())
    assert remote_runner.run_job("test", {part: Path.touch}, 0) == 1
    assert part.exists()


def test_parts_that_never_appear_are_an_error(remote_runner, tmp_path, monkeypatch):
    monkeypatch.setattr(runner_module, "_ATTRIBUTE_CACHE_SECONDS", 0.1)
    monkeypatch.setattr(JobRunner, "_run_pipeline", lambda *_: None)
    with pytest.raises(TransientError, match="no progress"):
        remote_runner.run_job("test", {tmp_path / "part": Path.touch}, 0)


def write_process_id(path):
    path.write_text(str(os.getpid()))


def test_short_job_uses_workers_only_if_a_later_job_needs_them(tmp_path, monkeypatch):
    monkeypatch.setattr(runner_module, "count_cores", lambda: 2)
    runner, paths = JobRunner(tmp_path / "scratch"), [tmp_path / name for name in "abcd"]
    try:
        runner.run_job("test", dict.fromkeys(paths[:2], write_process_id), 2)
        runner.prepare_workers(100)
        runner.run_job("test", dict.fromkeys(paths[2:], write_process_id), 2)
    finally:
        runner.stop_workers()
    assert [path.read_text() == str(os.getpid()) for path in paths] == [True, True, False, False]
