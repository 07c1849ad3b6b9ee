"""The complete state of a training stage, in one safetensors file."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from ce_models.training.objective import Metrics


@dataclass
class StageProgress:
    planned_steps: int
    step: int = 0
    seconds: float = 0.0
    validation_losses: list[float] = field(default_factory=list)
    best_step: int = 0
    best_metrics: Metrics = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Return the stored form, as in checkpoints and in `model.json`."""
        fields = asdict(self)
        fields["best_figures"] = fields.pop("best_metrics")
        return fields

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        fields = dict(stored)
        fields["best_metrics"] = fields.pop("best_figures")
        return cls(**fields)


@dataclass
class Checkpoint:
    path: Path
    network: nn.Module
    optimizers: Sequence[Optimizer]
    progress: StageProgress
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def save_state(self) -> None:
        tensors = {f"network/{name}": tensor.contiguous() for name, tensor in self.network.state_dict().items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self.best_weights.items()}
        # An optimizer's Python scalars must be restored as such, or its arithmetic rounds differently.
        scalars: dict[str, Any] = {}
        for optimizer_index, optimizer in enumerate(self.optimizers):
            for parameter_index, state in optimizer.state_dict()["state"].items():
                for name, value in state.items():
                    key = f"{optimizer_index}/{parameter_index}/{name}"
                    (tensors if torch.is_tensor(value) else scalars)[key] = value
        metadata = {"progress": json.dumps(self.progress.to_dict()), "numbers": json.dumps(scalars)}
        _write_atomically(self.path, tensors, metadata)

    def restore_state(self) -> None:
        """Load the file into `network`, `optimizers`, `progress` and `best_weights`."""
        with safe_open(self.path, "pt") as file:
            metadata, keys = file.metadata(), file.keys()
            values = {key: file.get_tensor(key).clone() for key in keys} | json.loads(metadata["numbers"])
        self.progress = StageProgress.from_dict(json.loads(metadata["progress"]))
        states_by_prefix: dict[str, dict[str, Tensor]] = {}
        for key, value in values.items():
            prefix, _, name = key.rpartition("/")
            states_by_prefix.setdefault(prefix, {})[name] = value
        self.network.load_state_dict(states_by_prefix.pop("network"))
        self.best_weights = states_by_prefix.pop("best", {})
        optimizer_states = [optimizer.state_dict() for optimizer in self.optimizers]
        for prefix, state in states_by_prefix.items():
            optimizer_index, parameter_index = map(int, prefix.split("/"))
            optimizer_states[optimizer_index]["state"][parameter_index] = state
        for optimizer, optimizer_state in zip(self.optimizers, optimizer_states, strict=True):
            optimizer.load_state_dict(optimizer_state)


def _write_atomically(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]) -> None:
    """Replace `path` so that it holds either the old or the new checkpoint, even after a power failure."""
    temporary_path = path.with_suffix(".tmp")
    save_file(tensors, temporary_path, metadata)
    _sync_path(temporary_path)
    temporary_path.replace(path)
    _sync_path(path.parent)


def _sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
