"""Save and load the PyTorch network, in the format that `parameters.py` reads."""

from pathlib import Path

import torch

from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.network import SpanScorer
from ce_models.extractors.fast.parameters import read_parameters
from ce_models.nn.weights import write_tensors


def save_network(network: SpanScorer, directory: Path) -> None:
    tensors = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    embeddings = tensors.pop("spelling")
    scales = embeddings.abs().amax(dim=1, keepdim=True).clamp(min=1e-2) / 127
    half_tensors = {name: tensor.half() for name, tensor in (tensors | {"spelling_scales": scales}).items()}
    write_tensors(half_tensors | {"spelling": (embeddings / scales).round().to(torch.int8)}, directory)


def load_network(config: NetworkConfig, directory: Path) -> SpanScorer:
    """Return the network in `directory`, in float32 and in evaluation mode."""
    tensors = {name: torch.from_numpy(array) for name, array in read_parameters(config, directory).items()}
    network = SpanScorer(config)
    network.load_state_dict(tensors, assign=True)
    return network.eval().requires_grad_(False)
