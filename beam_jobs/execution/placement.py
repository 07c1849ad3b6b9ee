"""Decide whether a job's model runs on GPUs, and with how many local workers."""

from pathlib import Path
from typing import NamedTuple

from beam_jobs.execution.gpu_slots import Placement
from beam_jobs.execution.options import ExecutionOptions
from ce_models.extras import PYTORCH, require_training_extra

_MIN_AUTO_CORE_SECONDS = 30
"""A shorter job would not recover the seconds that each worker takes to initialize CUDA."""


class JobPlan(NamedTuple):
    placement: Placement
    worker_count: int


def plan_job(
    options: ExecutionOptions, worker_count: int, gpu_speedup: float, core_seconds: float, scratch_directory: Path
) -> JobPlan:
    """Choose the placement and worker count. `gpu_speedup` is per worker; at 1, `auto` stays on the CPU."""
    cpu_plan, is_auto = JobPlan(Placement(), worker_count), options.device == "auto"
    if options.device == "cpu" or (is_auto and (gpu_speedup <= 1 or core_seconds < _MIN_AUTO_CORE_SECONDS)):
        return cpu_plan
    placement = Placement(options.device, options.workers_per_gpu, scratch_directory / "gpu-slots")
    if options.is_remote:  # Each worker finds the GPUs of its own host.
        return JobPlan(placement, worker_count)
    slot_count = count_gpus(options.device) * options.workers_per_gpu
    if slot_count * gpu_speedup > worker_count:
        # A further worker, on the CPU, would delay the job with its last shard.
        return JobPlan(placement, min(slot_count, worker_count))
    return cpu_plan if is_auto else JobPlan(placement, worker_count)


def count_gpus(device_name: str) -> int:
    require_training_extra("This model or device", PYTORCH)
    from ce_models.nn.devices import list_devices  # Importing PyTorch takes seconds.

    return sum(device.type == "cuda" for device in list_devices(device_name))
