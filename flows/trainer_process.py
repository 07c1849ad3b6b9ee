"""Run the trainer as a subprocess on a prepared training directory."""

import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from filelock import FileLock

from beam_jobs.errors import TransientError
from beam_jobs.execution.options import count_cores
from beam_jobs.execution.progress import ProgressCallbackFactory
from ce_models.training.events import ErrorEvent, ProgressEvent, parse_event
from warehouse.storage.files import write_if_missing

logger = logging.getLogger(__name__)

TRAINED_MODEL = "model"
"""The subdirectory of a training directory that receives the model."""


def check_trainer_device(device: str) -> None:
    """Raise `ModelError` if this host does not have `device`."""
    if device not in ("auto", "cpu"):
        from ce_models.nn.devices import choose_device

        choose_device(device)


def run_trainer_process(
    directory: Path, max_seconds: float, device: str, progress_factory: ProgressCallbackFactory | None
) -> None:
    """Train on `directory` and write its subdirectory `TRAINED_MODEL`, unless that exists."""
    # A trainer in a work pool outlives a killed command, and may still run when the next command submits another.
    with FileLock(directory / "trainer.lock"):
        write_if_missing(
            directory / TRAINED_MODEL, partial(_write_model, directory, max_seconds, device, progress_factory)
        )


def _write_model(
    directory: Path,
    max_seconds: float,
    device: str,
    progress_factory: ProgressCallbackFactory | None,
    model_directory: Path,
) -> None:
    options = ["--max-minutes", str(max_seconds / 60), "--device", device, "--supervised"]
    command = [sys.executable, "-P", "-m", "ce_models.training", str(directory), str(model_directory), *options]
    _supervise_trainer(command, progress_factory("training") if progress_factory else lambda _: None)


def _supervise_trainer(command: list[str], report_progress: Callable[[float], None]) -> None:
    # PyTorch's default of one thread per core ignores a container's CPU quota.
    has_quota = (core_count := count_cores()) < (os.process_cpu_count() or 1)
    environment = {"OMP_NUM_THREADS": str(core_count), **os.environ} if has_quota else None
    error = None
    # In a new session the trainer receives no SIGINT, and exits without a traceback when its stdin closes.
    with Popen(
        command,
        stdin=PIPE,
        stdout=PIPE,
        stderr=STDOUT,
        text=True,
        errors="replace",
        env=environment,
        start_new_session=True,
    ) as process:
        for line in map(str.rstrip, process.stdout or ()):
            event = parse_event(line)
            if isinstance(event, ErrorEvent):
                error = event.to_exception()
                continue
            logger.info("%s", event or line)
            if isinstance(event, ProgressEvent):
                report_progress(event.completed_fraction)
        exit_status = process.wait()
    if exit_status:
        raise error or TransientError(f"The trainer exited with status {exit_status}. Run the command again to resume.")
    report_progress(1)
