"""Prepare training batches ahead of the device."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from ce_models.documents import IntArray
from ce_models.training.batches import BatchReader
from ce_models.training.objective import Objective

_GPU_LOADER_PROCESSES = 2


class PreparedStep(NamedTuple):
    torch_seed: int
    batch: Any


@dataclass(frozen=True)
class _StepDataset(Dataset[PreparedStep]):
    objective: Objective
    batches: BatchReader
    seed: int

    def __getitem__(self, index: tuple[int, IntArray]) -> PreparedStep:
        # Randomness depends only on the step, so a resumed run reproduces an uninterrupted one.
        step, rows = index
        rng = np.random.default_rng([self.seed, step])
        torch_seed = int(rng.integers(1 << 62))
        return PreparedStep(torch_seed, self.objective.prepare_batch(self.batches.read_rows(rows), rng))


def prefetch_steps(
    objective: Objective, batches: BatchReader, seed: int, first_step: int, device: torch.device
) -> Generator[PreparedStep, None, None]:
    """Yield the steps from `first_step` on. For a CPU they are prepared inline, since its cores are all in use."""
    process_count = _GPU_LOADER_PROCESSES if device.type == "cuda" else 0
    yield from DataLoader(
        _StepDataset(objective, batches, seed),
        sampler=batches.iter_steps(first_step),
        batch_size=None,
        collate_fn=lambda step: step,
        num_workers=process_count,
        # The objective holds the network, which cannot be pickled cheaply. The children never use CUDA.
        multiprocessing_context="fork" if process_count else None,
    )
