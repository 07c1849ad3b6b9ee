"""The worker's side of a job: write one shard's part, and report a failure to the driver.

Results travel through the workspace, because every Beam runner wraps and logs exceptions differently and not all of
them return elements. The result of a successful shard is its part. That of a failed one is a `ShardFailure` in JSON.
"""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from beam_jobs.errors import ConfigurationError, InputError, TransientError
from beam_jobs.execution.crash_tracker import CrashTracker, PartWriter
from beam_jobs.execution.gpu_slots import Placement, current_placement
from ce_models.errors import DeviceMemoryError, ModelError, ServerUnavailableError

type Shard = tuple[Path, PartWriter]
"""The path of a part, and the writer that produces it."""

_TRANSIENT_ERRORS = (TransientError, ServerUnavailableError, DeviceMemoryError, OSError)
_PERMANENT_ERRORS = (ConfigurationError, InputError, ModelError)
"""Subclasses come before their base classes."""
_SHARD_LOCK = threading.Lock()
"""A remote worker may have several threads, but spaCy and the models are loaded once per process."""


@dataclass(frozen=True)
class ShardFailure:
    error_class: str
    """The name of a class in `_PERMANENT_ERRORS`, or of `TransientError`."""
    message: str

    @classmethod
    def from_error(cls, error: Exception) -> Self:
        if isinstance(error, _TRANSIENT_ERRORS):
            return cls(TransientError.__name__, str(error))
        return cls(next(base.__name__ for base in _PERMANENT_ERRORS if isinstance(error, base)), str(error))

    @classmethod
    def read_file(cls, path: Path) -> Self:
        try:
            return cls(**json.loads(path.read_bytes()))
        except ValueError:
            return cls(TransientError.__name__, f"A worker could not write to {path.parent}. Is the disk full?")

    def to_error(self) -> Exception:
        error_classes = {base.__name__: base for base in (TransientError, *_PERMANENT_ERRORS)}
        return error_classes[self.error_class](self.message)


@dataclass(frozen=True)
class Job:
    """The state that all shards of one pipeline run share."""

    marker_path: Path
    """Workers process shards only while this file exists. One that cannot see the workspace skips them all."""
    placement: Placement

    def write_shard(self, shard: Shard) -> None:
        """Write the part of `shard`. An expected error stops the job and is saved; any other one propagates."""
        try:
            with _SHARD_LOCK, current_placement.set(self.placement):
                if self.marker_path.exists():
                    CrashTracker(self.marker_path.parent).write_part(*shard)
        except (*_TRANSIENT_ERRORS, *_PERMANENT_ERRORS) as error:
            self._save_failure(ShardFailure.from_error(error))
        except Exception:
            raise
        except BaseException as interruption:
            if threading.current_thread() is threading.main_thread():
                # Ctrl-C or a cancellation in the driver. Without this flag, Beam logs it and raises a RuntimeError.
                interruption._tagged_with_step = True  # type: ignore[attr-defined]
                raise
            message = f"A worker was interrupted by {type(interruption).__name__}. Run the command again to resume."
            self._save_failure(ShardFailure(TransientError.__name__, message))

    def _save_failure(self, failure: ShardFailure) -> None:
        self.marker_path.unlink(missing_ok=True)
        with suppress(OSError):
            path = self.marker_path.with_suffix(f".{uuid.uuid4().hex}.json")
            path.write_text(json.dumps(asdict(failure)), encoding="ascii")


@contextmanager
def open_job(scratch_directory: Path, placement: Placement) -> Iterator[Job]:
    """Yield a job whose shards can run during the block. Afterwards, raise the error of a failed shard, if any."""
    job = Job(scratch_directory / f"job-{uuid.uuid4().hex}", placement)
    job.marker_path.touch()
    try:
        yield job
    finally:
        job.marker_path.unlink(missing_ok=True)
    errors = []
    for path in scratch_directory.glob(f"{job.marker_path.name}.*.json"):
        errors.append(ShardFailure.read_file(path).to_error())
        path.unlink()
    if errors:
        # A permanent error takes precedence, because a retry would not resolve it.
        raise min(errors, key=lambda error: isinstance(error, TransientError))
