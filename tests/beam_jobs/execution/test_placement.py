"""The assignment of workers to GPUs, which needs no GPU."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import pytest

from beam_jobs.execution import placement
from beam_jobs.execution.gpu_slots import current_placement
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.execution.options import ExecutionOptions
from beam_jobs.execution.runner import JobRunner
from ce_models.loading.metadata import ModelMetadata
from ce_models.loading.model_spec import Member
from tests.processes import start_process

ACQUIRE_SLOT = """
import sys, pathlib
from beam_jobs.execution.gpu_slots import acquire_slot
print(acquire_slot({"GPU-a": "cuda:0", "GPU-b": "cuda:1"}, 2, pathlib.Path(sys.argv[1])), flush=True)
sys.stdin.read()
"""


def test_processes_fill_gpus_evenly_and_reuse_released_slots(tmp_path, wait_until):
    with ExitStack() as stack:

        def start_worker(index):
            log = tmp_path / f"{index}.log"
            command = sys.executable, "-c", ACQUIRE_SLOT, tmp_path / "slots"
            process = stack.enter_context(start_process(*command, log=log, stdin=subprocess.PIPE))
            return process, wait_until(log.read_text).strip()

        processes, devices = zip(*map(start_worker, range(5)), strict=True)
        assert devices == ("cuda:0", "cuda:1", "cuda:0", "cuda:1", "cpu")
        processes[1].kill()
        processes[1].wait()
        assert start_worker(5)[1] == "cuda:1"


@pytest.mark.parametrize(
    ("workers", "gpu_count", "gpu_speedup", "core_seconds", "expected"),
    [
        (ExecutionOptions(), 2, 4, 1000, ("auto", 16)),
        (ExecutionOptions(workers_per_gpu=20), 2, 4, 1000, ("auto", 24)),
        (ExecutionOptions(), 0, 4, 1000, ("cpu", 24)),
        (ExecutionOptions(), 2, 4, 5, ("cpu", 24)),
        (ExecutionOptions(), 2, 1, 1000, ("cpu", 24)),
        (ExecutionOptions(), 1, 2, 1000, ("cpu", 24)),
        (ExecutionOptions(device="cpu"), 2, 4, 1000, ("cpu", 24)),
        (ExecutionOptions(device="cuda"), 1, 4, 5, ("cuda", 8)),
        (ExecutionOptions(device="cuda"), 1, 1, 5, ("cuda", 24)),
        (ExecutionOptions(device="cuda", cluster="tcp://127.0.0.1:1"), 0, 4, 1000, ("cuda", 24)),
    ],
)
def test_plan_uses_gpus_where_faster(workers, gpu_count, gpu_speedup, core_seconds, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(placement, "count_gpus", lambda _: gpu_count)
    plan = placement.plan_job(workers, 24, gpu_speedup, core_seconds, tmp_path)
    assert (plan.placement.device, plan.worker_count) == expected


def write_placement(path):
    path.write_text(f"{current_placement.get().device} {os.getpid()}")


def test_runner_limits_workers_and_passes_the_placement(tmp_path, monkeypatch):
    monkeypatch.setattr(placement, "count_gpus", lambda _: 1)
    ModelMetadata(architecture="span-ranker", settings={}).save(tmp_path)
    runner = JobRunner(tmp_path / "scratch", ExecutionOptions(worker_count=3, device="cuda", workers_per_gpu=1))
    writers = {tmp_path / "parts" / name: write_placement for name in "abcd"}
    runner.run_job("test", writers, 0, StoredModel((Member(tmp_path),), "digest"))
    assert Counter(path.read_text() for path in writers) == {f"cuda {os.getpid()}": 4}


@pytest.mark.parametrize(("device", "message"), [("tpu", "Unknown device 'tpu'"), ("cuda:99", "is not available")])
def test_commands_reject_an_invalid_device(cli, tmp_path, example_dump, device, message):
    cli.annotate({"a": "A gear pump."}, "--device", "cpu")
    labels = tmp_path / "labels.jsonl"
    labels.write_text('{"text": "A gear pump.", "spans": [[2, 11]]}\n')
    for command in (
        ["extract", "A pump."],
        ["annotate", "--corpus", "c", "--nested"],
        ["diff", "c", "default:flat", "default:nested"],
        ["evaluate", "default", "--data", labels],
        ["run", example_dump],
    ):
        assert message in cli.get_error(*command, "--device", device)
