"""Run a job: a Beam pipeline over shards, each of which writes one part.

A part that exists is complete, so its shard is skipped. Resuming needs no other state.
"""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from beam_jobs.errors import TransientError
from beam_jobs.execution.crash_tracker import CrashTracker, PartWriter
from beam_jobs.execution.gpu_slots import Placement
from beam_jobs.execution.job import Shard, open_job
from beam_jobs.execution.local_cluster import start_fork_server, start_local_cluster
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.execution.options import ExecutionOptions, count_cores
from beam_jobs.execution.placement import plan_job
from beam_jobs.execution.progress import ProgressCallbackFactory, show_progress

_MIN_CLUSTER_CORE_SECONDS = 5
"""A shorter job finishes in this process before workers could start."""
_MIN_SHARED_CORE_SECONDS = 1
"""The same limit when workers must start anyway, for a later job."""
_ATTRIBUTE_CACHE_SECONDS = 65
"""By default an NFS client may hide a new file for 60 seconds."""
_POLL_SECONDS = 0.5


@dataclass
class JobRunner:
    """Runs the jobs of one command. Local workers start on demand, and are reused until `stop_workers`."""

    scratch_directory: Path
    options: ExecutionOptions = field(default_factory=ExecutionOptions)
    progress_factory: ProgressCallbackFactory | None = None
    _scheduler_address: str | None = None
    _running_worker_count: int = 0
    _expects_workers: bool = False
    _resources: ExitStack = field(default_factory=ExitStack)

    @property
    def crash_tracker(self) -> CrashTracker:
        return CrashTracker(self.scratch_directory)

    def run_job(
        self, job_name: str, writers: Mapping[Path, PartWriter], core_seconds: float, model: StoredModel | None = None
    ) -> int:
        """Write the missing parts and return their count.

        `core_seconds` is the estimated cost of all `writers`, and `model` the one that they apply, if any.
        """
        missing_parts = _list_missing_parts(writers)
        if not missing_parts:
            return 0
        self.scratch_directory.mkdir(exist_ok=True)
        core_seconds *= len(missing_parts) / len(writers)
        placement, worker_count = Placement(), self._choose_worker_count(core_seconds)
        if model:
            placement, worker_count = plan_job(
                self.options, worker_count, model.gpu_speedup, core_seconds, self.scratch_directory
            )
        # A shard that has crashed a process before must not run in the driver.
        needs_workers = min(worker_count, len(missing_parts)) > 1 or self.crash_tracker.count_crashes(missing_parts)
        if needs_workers and not self.options.is_remote:
            self._start_workers(worker_count)
        is_short = core_seconds <= _MIN_CLUSTER_CORE_SECONDS
        with show_progress(job_name, list(writers), self.progress_factory):
            if is_short and not (self._scheduler_address or self.options.cluster or self.options.beam_options):
                self._write_directly([(path, writers[path]) for path in missing_parts], placement)
            else:
                self._write_parts({path: writers[path] for path in missing_parts}, placement)
        return len(missing_parts)

    def prepare_workers(self, core_seconds: float, *modules: str) -> None:
        """Start importing `modules` on another core, if a later job that costs `core_seconds` would use workers."""
        if self._choose_worker_count(core_seconds) > 1 and not self.options.is_remote:
            self._expects_workers = True
            start_fork_server(*modules)

    def stop_workers(self) -> None:
        self._resources.close()
        self._scheduler_address = None

    def _choose_worker_count(self, core_seconds: float) -> int:
        min_core_seconds = _MIN_SHARED_CORE_SECONDS if self._expects_workers else _MIN_CLUSTER_CORE_SECONDS
        return self.options.worker_count or (count_cores() if core_seconds > min_core_seconds else 1)

    def _start_workers(self, worker_count: int) -> None:
        if self._scheduler_address is None or worker_count not in (1, self._running_worker_count):
            self.stop_workers()
            cluster = start_local_cluster(worker_count, self.scratch_directory)
            self._scheduler_address = self._resources.enter_context(cluster)
            self._running_worker_count = worker_count

    def _write_directly(self, shards: list[Shard], placement: Placement) -> None:
        """Write `shards` in this process. Importing Beam would take about as long as a short job does."""
        with open_job(self.scratch_directory, placement) as job:
            for shard in shards:
                job.write_shard(shard)

    def _write_parts(self, writers: Mapping[Path, PartWriter], placement: Placement) -> None:
        """Resubmit the missing parts for as long as each pipeline run writes a part or records a crash."""
        pending_parts = list(writers)
        while pending_parts:
            crash_count = self.crash_tracker.count_crashes(writers)
            self._run_pipeline([(path, writers[path]) for path in pending_parts], placement)
            has_crashed = self.crash_tracker.count_crashes(writers) != crash_count
            timeout = _ATTRIBUTE_CACHE_SECONDS if self.options.is_remote and not has_crashed else 0
            submitted_parts, pending_parts = pending_parts, _wait_for_parts(pending_parts, timeout)
            if pending_parts == submitted_parts and not has_crashed:
                raise TransientError(
                    f"The workers made no progress on {len(pending_parts):,} shards. "
                    f"Check that they can start, and that they can access {self.scratch_directory.parent}."
                )

    def _run_pipeline(self, shards: list[Shard], placement: Placement) -> None:
        from beam_jobs.execution.pipeline import run_pipeline

        with open_job(self.scratch_directory, placement) as job:
            run_pipeline(shards, job, self.options, self._scheduler_address)


def _list_missing_parts(paths: Collection[Path]) -> list[Path]:
    # Listing a directory makes an NFS client revalidate it, whereas `exists` may return a cached failed lookup.
    directories = {path.parent for path in paths}
    for directory in directories:
        directory.mkdir(parents=True, exist_ok=True)
    names_by_directory = {directory: set(os.listdir(directory)) for directory in directories}  # noqa: PTH208
    return [path for path in paths if path.name not in names_by_directory[path.parent]]


def _wait_for_parts(paths: Collection[Path], timeout: float) -> list[Path]:
    """Return those of `paths` that are still missing after at most `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while (missing_parts := _list_missing_parts(paths)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return missing_parts
