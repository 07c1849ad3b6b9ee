"""Spread worker processes over the GPUs of their host, with a limit for each GPU.

A slot is a lock file that a process holds until it exits, because its CUDA context lives as long. Locks need no
coordinator, so they work under every Beam runner, and the slot of a killed worker is free for its replacement.
"""

import fcntl
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from itertools import product
from pathlib import Path
from typing import IO, NamedTuple

from ce_models.extras import PYTORCH, require_training_extra

_held_slots: list[IO[str]] = []


class Placement(NamedTuple):
    """Where the workers of a job run its model."""

    device: str = "cpu"
    workers_per_gpu: int = 1
    slot_directory: Path = Path()


current_placement = ContextVar[Placement]("current_placement")
"""The placement of the job whose shard this thread is writing."""


@cache
def assign_device(placement: Placement) -> str:
    """Return this process's device. Workers beyond the limit use the CPU, which gives the same mentions."""
    if placement.device == "cpu":
        return "cpu"
    require_training_extra("This model or device", PYTORCH)
    import torch

    from ce_models.nn.devices import list_devices

    gpus = [device for device in list_devices(placement.device) if device.type == "cuda"]
    # An index means another GPU on another host, or under another CUDA_VISIBLE_DEVICES. A UUID does not.
    devices_by_id = {str(torch.cuda.get_device_properties(gpu).uuid): str(gpu) for gpu in gpus}
    return acquire_slot(devices_by_id, placement.workers_per_gpu, placement.slot_directory)


def acquire_slot(devices_by_id: Mapping[str, str], workers_per_gpu: int, slot_directory: Path) -> str:
    """Lock a free slot of the least used GPU and return its device, or return "cpu" if there is none."""
    slot_directory.mkdir(parents=True, exist_ok=True)
    for slot_number, (gpu_id, device) in product(range(workers_per_gpu), devices_by_id.items()):
        slot = (slot_directory / f"{gpu_id}-{slot_number}").open("a")
        try:
            fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            slot.close()
        else:
            _held_slots.append(slot)
            return device
    return "cpu"
