"""Options that select the workers and devices of a job."""

from dataclasses import dataclass, replace
from typing import Self

from ce_models.nn.device_names import check_device_name

DEFAULT_WORKERS_PER_GPU = 8


@dataclass(frozen=True, kw_only=True)
class ExecutionOptions:
    worker_count: int | None = None
    """The number of local workers. By default one per core, and none for a job of a few seconds."""
    cluster: str | None = None
    """The address of a Dask scheduler."""
    beam_options: tuple[str, ...] = ()
    device: str = "auto"
    """Where models run: auto, cpu, cuda or cuda:N."""
    workers_per_gpu: int = DEFAULT_WORKERS_PER_GPU

    def with_device(self, device: str | None, work_pool: str | None = None) -> Self:
        """Apply a step's `device`. With `work_pool` it names a device of the trainer's host, and is ignored here."""
        return self if work_pool or device in (None, "auto") else replace(self, device=check_device_name(str(device)))

    @property
    def is_remote(self) -> bool:
        return bool(self.cluster) or self.has_custom_runner

    @property
    def has_custom_runner(self) -> bool:
        return any(option.partition("=")[0] == "--runner" for option in self.beam_options)


def count_cores() -> int:
    """Return the usable cores, within this process's affinity and its container's CPU quota."""
    from dask.system import cpu_count

    return cpu_count()
