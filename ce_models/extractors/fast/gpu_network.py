"""The `fast` network for inference on a GPU, through PyTorch."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.documents import FloatArray
from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.features import Features
from ce_models.extractors.fast.network import SpanScorer
from ce_models.extractors.fast.quantization import (
    MAX_ACTIVATION,
    Encoding,
    Quantization,
    QuantizedConvolution,
    QuantizedLayer,
    QuantizedRoles,
)
from ce_models.extractors.fast.weights import load_network
from ce_models.nn.devices import move_network, run_inference


class SimulatedLayer(nn.Module):
    """Reproduces the rounding of a CPU's 8-bit layer. The integer sums are small enough to be exact in float32."""

    weight: Tensor
    bias: Tensor
    scales: Tensor

    def __init__(self, layer: QuantizedLayer) -> None:
        super().__init__()
        self.input = layer.input
        weight = layer.weight.reshape(len(layer.weight), -1)
        for name, array in {"weight": weight, "bias": layer.bias, "scales": layer.product_scales}.items():
            self.register_buffer(name, torch.from_numpy(array).float())

    def forward(self, states: Tensor) -> Tensor:
        """Map `states` (tokens, inputs) to (tokens, outputs)."""
        return functional.linear(_count_steps(states, self.input), self.weight, self.bias) * self.scales


class SimulatedRoles(nn.Module):
    def __init__(self, roles: QuantizedRoles) -> None:
        super().__init__()
        self.layer, self.output = SimulatedLayer(roles.layer), roles.output

    def forward(self, states: Tensor) -> Tensor:
        """Map `states` (tokens, width) to (tokens, 3 * span_width)."""
        return _round_values(self.layer(states), self.output)


class SimulatedConvolution(nn.Module):
    def __init__(self, convolution: QuantizedConvolution) -> None:
        super().__init__()
        self.layer, self.update, self.output = SimulatedLayer(convolution.layer), convolution.update, convolution.output

    def forward(self, states: Tensor) -> Tensor:
        """Map `states` (tokens, width) to (tokens, width)."""
        states = _round_values(states, self.layer.input)
        windows = functional.pad(states, (0, 0, 1, 1)).unfold(0, 3, 1).flatten(1)
        return _round_values(states + _round_values(self.layer(windows), self.update), self.output)


def _count_steps(values: Tensor, encoding: Encoding) -> Tensor:
    """Return the 8-bit codes of `values`, minus the code of zero."""
    return (values / float(encoding.scale)).round().clamp(-int(encoding.zero), MAX_ACTIVATION - int(encoding.zero))


def _round_values(values: Tensor, encoding: Encoding) -> Tensor:
    return _count_steps(values, encoding) * float(encoding.scale)


@dataclass(frozen=True)
class GpuNetwork:
    scorer: SpanScorer

    @property
    def config(self) -> NetworkConfig:
        return self.scorer.config

    def predict_logits(self, features: Features) -> FloatArray:
        with run_inference(self.scorer.device):
            return self.scorer(features).float().cpu().numpy()


def load_gpu_network(
    config: NetworkConfig, directory: Path, quantization: Quantization | None, device: str
) -> GpuNetwork:
    scorer = load_network(config, directory)
    if quantization:
        context, convolutions, roles = quantization
        scorer.context.copy_(torch.from_numpy(context.rows * context.scale))
        scorer.span_kinds.copy_(torch.from_numpy(roles.span_kinds * roles.output.scale))
        scorer.set_submodule("roles", SimulatedRoles(roles))
        for name, convolution in convolutions.items():
            scorer.set_submodule(name, SimulatedConvolution(convolution))
    return GpuNetwork(move_network(scorer, device))
