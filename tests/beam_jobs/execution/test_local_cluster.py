import os
import signal
import ssl

import dask.system
import distributed
import pytest
from distributed.comm.core import FatalCommClosedError

from beam_jobs.execution import local_cluster, runner
from beam_jobs.execution.options import ExecutionOptions, count_cores


def write_thread_limit(path):
    path.write_text(os.environ["OMP_NUM_THREADS"] + os.environ["PYTHONSAFEPATH"])


def test_cluster_refuses_clients_without_its_key(tmp_path):
    with local_cluster.start_local_cluster(1, tmp_path) as address:
        with distributed.Client(address) as client:
            assert client.submit(sum, [1, 1]).result() == 2
            addresses = [address, *client.nthreads(), *client.run(lambda dask_worker: dask_worker.nanny).values()]
        assert [item.rpartition(":")[0] for item in addresses] == ["tls://127.0.0.1"] * 3

        other_key = distributed.Security.temporary()
        with pytest.raises((OSError, FatalCommClosedError, ssl.SSLError)):
            distributed.Client(address, security=other_key, timeout=1)
        with pytest.raises(OSError, match=r"closed|Timed out"):
            distributed.Client(address.replace("tls:", "tcp:"), timeout=1)


def test_spawned_workers_get_their_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(local_cluster, "_START_METHOD", "spawn")
    job_runner = runner.JobRunner(tmp_path / "scratch", ExecutionOptions(worker_count=2))
    writers = {tmp_path / name: write_thread_limit for name in "ab"}
    try:
        job_runner.run_job("test", writers, 0)
    finally:
        job_runner.stop_workers()
    assert [path.read_text() for path in writers] == ["11", "11"]


def test_interrupt_during_startup_closes_the_started_cluster(tmp_path, monkeypatch):
    clusters, create_cluster = [], distributed.LocalCluster

    def interrupt_and_create(**options):
        signal.raise_signal(signal.SIGINT)
        clusters.append(create_cluster(**options))
        return clusters[0]

    monkeypatch.setattr(distributed, "LocalCluster", interrupt_and_create)
    with pytest.raises(KeyboardInterrupt), local_cluster.start_local_cluster(1, tmp_path):
        pytest.fail("the interrupt was lost")
    assert clusters[0].status.name == "closed"


def test_core_count_respects_the_cpu_quota(monkeypatch):
    monkeypatch.setattr(dask.system, "_try_extract_cgroup_cpu_quota", lambda: (50_000, 100_000))
    assert count_cores() == 1
