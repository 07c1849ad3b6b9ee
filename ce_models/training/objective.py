"""The interface through which the trainer optimizes an architecture's network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from torch import Tensor, nn
from torch.optim import Optimizer

Metrics = dict[str, float]


class Objective(Protocol):
    """One training stage. The stages of an architecture share a network, and the last one exports it."""

    @property
    def network(self) -> nn.Module: ...

    @property
    def budget_fraction(self) -> float:
        """This stage's fraction of the steps and of the time budget."""

    @property
    def tokens_per_core_second(self) -> float:
        """A conservative training speed. Planning with it, instead of the clock, makes runs reproducible."""

    @property
    def bfloat16_speedup(self) -> float:
        """The factor on that speed if the CPU supports bfloat16. With 1, training on a CPU uses float32."""

    def create_optimizers(self) -> Sequence[Optimizer]:
        """Return the optimizers, set to their peak learning rates."""

    def prepare_batch(self, examples: pa.RecordBatch, rng: np.random.Generator) -> Any:
        """Return the input of `compute_loss` as picklable CPU data. This may run in a forked process."""

    def compute_loss(self, batch: Any) -> Tensor: ...

    def compute_metrics(self, batches: Iterator[pa.RecordBatch]) -> Metrics:
        """Evaluate on the validation `batches`. The trainer keeps the weights with the lowest metric "loss"."""

    def finish_stage(self, model_directory: Path, best_metrics: Metrics) -> dict[str, Any]:
        """Finish the stage, with its best weights loaded. `best_metrics` is empty without validation data.

        The last stage writes the weights to `model_directory`, and returns the `settings` for `model.json`.
        """
