"""A real Dask scheduler with separate worker processes."""

import json
import os
from contextlib import ExitStack

import psutil
import pytest

from tests.processes import get_program_path, run_conceptmill, start_process

MENTIONS = "SELECT doc_id, start_char, end_char, concept, score FROM mentions ORDER BY ALL"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path, wait_until):
    """Yield the scheduler's address and two workers, which have no nanny to restart them."""
    with ExitStack() as stack:
        dask_program, scheduler_path = get_program_path("dask"), tmp_path / "scheduler.json"
        command = [dask_program, "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", scheduler_path]
        stack.enter_context(start_process(*command, log=tmp_path / "scheduler.log", cwd=tmp_path))
        wait_until(lambda: scheduler_path.exists() and scheduler_path.read_text().endswith("}"))
        address = json.loads(scheduler_path.read_text())["address"]
        command = [dask_program, "worker", address, *LOOPBACK, "--no-nanny", "--nthreads", 1]
        workers = [
            stack.enter_context(start_process(*command, log=tmp_path / f"{index}.log", cwd=tmp_path))
            for index in range(2)
        ]
        yield address, workers


def has_loaded_model(process):
    return any("safetensors" in mapping.path for mapping in process.memory_maps())


def test_cluster_matches_a_local_run_despite_a_killed_worker(cluster, cli, new_cli, example_dump, tmp_path, wait_until):
    (address, workers), local_cli = cluster, new_cli()
    local_cli("ingest", example_dump)
    local_cli("annotate", "--corpus", "wikipedia")
    cli("ingest", example_dump, "--cluster", address)

    command = [get_program_path("conceptmill"), "-w", cli.workspace, "annotate", "--corpus", "wikipedia"]
    with start_process(*command, log=tmp_path / "log", env=os.environ | {"CONCEPTMILL_CLUSTER": address}) as driver:
        # Only the worker that has the shard loads the library that reads weights.
        (busy_worker, *_) = wait_until(lambda: list(filter(has_loaded_model, workers)))
        busy_worker.kill()
        assert psutil.Popen.wait(driver, 180) == 0, (tmp_path / "log").read_text()
    assert cli.sql(MENTIONS) == local_cli.sql(MENTIONS)


def test_beam_options_select_the_runner(cli, example_dump):
    assert "NoSuchRunner" in cli.get_error("ingest", example_dump, "--beam-options", "--runner=NoSuchRunner")
    cli("ingest", example_dump, "--beam-options", "--runner=BundleBasedDirectRunner")
    assert cli.sql("SELECT count(*) > 10 FROM documents") == [(True,)]


def test_workers_import_nothing_from_the_current_directory(tmp_path):
    (tmp_path / "warehouse.py").write_text("raise SystemExit('the module of the user was imported')")
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("A gear pump feeds the boiler. " * 20_000)
    process = run_conceptmill("annotate", "a.txt", "b.txt", "--corpus", "c", "--workers", 2, cwd=tmp_path, timeout=120)
    assert process.returncode == 0, process.stderr
    assert "2 documents added" in process.stderr
