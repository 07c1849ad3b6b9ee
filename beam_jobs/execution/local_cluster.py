"""Worker processes on this machine, reachable only over loopback and with a key that this process holds."""

import logging
import multiprocessing.forkserver
import multiprocessing.resource_tracker
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from beam_jobs.errors import TransientError

_LOOPBACK = "127.0.0.1"
_START_METHOD = "spawn" if sys.platform == "darwin" else "forkserver"
"""On macOS, a process that forks after loading system frameworks crashes."""
_DASK_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # A worker that is busy with one long document sends late heartbeats, and must not be removed.
    "distributed.scheduler.worker-ttl": None,
    # With Dask's default, malloc releases memory after every batch, and the next batch page-faults it in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
_WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    # Otherwise a warehouse.py in the current directory would shadow our package.
    "PYTHONSAFEPATH": "1",
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}


def start_fork_server(*modules: str) -> None:
    """Start the process that workers are forked from. It imports `modules` while this process continues."""
    if _START_METHOD != "forkserver":
        return
    with _restore_environment():
        os.environ.update(_WORKER_ENVIRONMENT)
        multiprocessing.set_forkserver_preload(["beam_jobs.execution.worker_preload", *modules])
        # Workers inherit the signal mask, so Ctrl-C reaches only this process, which then terminates them.
        # The tracker is started first because starting it unblocks SIGINT.
        multiprocessing.resource_tracker.ensure_running()
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            multiprocessing.forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


@contextmanager
def start_local_cluster(worker_count: int, scratch_directory: Path) -> Iterator[str]:
    """Start `worker_count` workers and yield the scheduler's address. They exit even if this process is killed."""
    start_fork_server()

    import dask
    from distributed import LocalCluster

    import beam_jobs.execution.pipeline  # noqa: F401
    from beam_jobs.execution.cluster_security import ClusterSecurity

    # `silence_logs` alone misses what reaches a handler that Beam may have put on the root logger.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    scratch_directory.mkdir(exist_ok=True)
    security = ClusterSecurity.temporary()
    settings = _DASK_SETTINGS | security.get_client_settings()
    settings["distributed.worker.multiprocessing-method"] = _START_METHOD
    with ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(dir=scratch_directory))
        stack.enter_context(dask.config.set(settings | {"temporary-directory": directory}))
        with _defer_interrupts(), _restore_environment(), _convert_startup_errors():
            os.environ.update(_WORKER_ENVIRONMENT)
            cluster = LocalCluster(
                n_workers=worker_count,
                threads_per_worker=1,
                host=_LOOPBACK,
                security=security,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,
                local_directory=directory,
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        yield cluster.scheduler_address


@contextmanager
def _defer_interrupts() -> Iterator[None]:
    """Deliver SIGINT and SIGTERM after the block, because Dask cannot close a cluster that is still starting."""
    received_signals: list[int] = []
    signal_numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {
        number: signal.signal(number, lambda number, _: received_signals.append(number)) for number in signal_numbers
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received_signals:
            signal.raise_signal(received_signals[0])


@contextmanager
def _convert_startup_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise TransientError(f"A worker crashed during startup ({error}). Run the command again to resume.") from error


@contextmanager
def _restore_environment() -> Iterator[None]:
    """Restore `os.environ` after the block, so that the trainer does not inherit the workers' thread limits."""
    saved_environment = dict(os.environ)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved_environment)
