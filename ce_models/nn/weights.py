"""The weight file of a model directory."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from safetensors.torch import save as serialize_tensors
from torch import Tensor, nn

from ce_models.nn.weight_file import WEIGHTS_FILE


def write_tensors(tensors: Mapping[str, Tensor], directory: Path) -> None:
    cpu_tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    # `save_file` would create the file with the mode 0600.
    (directory / WEIGHTS_FILE).write_bytes(serialize_tensors(cpu_tensors))


def read_tensors(directory: Path) -> dict[str, Tensor]:
    return load_file(directory / WEIGHTS_FILE)


def save_weights(network: nn.Module, directory: Path) -> None:
    write_tensors(network.state_dict(), directory)


def load_weights(network: nn.Module, directory: Path, *, allow_extra_rows: bool = False) -> None:
    """Load `network`'s weights. With `allow_extra_rows`, rows beyond the stored ones keep their current values."""
    tensors = read_tensors(directory)
    if allow_extra_rows:
        state = network.state_dict()
        tensors = {name: torch.cat([tensor, state[name][len(tensor) :].cpu()]) for name, tensor in tensors.items()}
    network.load_state_dict(tensors)
