"""The `fast` network for inference on a CPU, without PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ce_models.arrays import expand_ranges
from ce_models.documents import FloatArray, IntArray, Mask
from ce_models.extractors.fast.architecture import compute_logits, embed_words
from ce_models.extractors.fast.candidates import MAX_TOKENS
from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.cpu_layers import (
    build_convolution,
    build_dequantizer,
    build_linear,
    build_normalization,
    build_quantized_convolution,
    build_quantized_linear,
    build_quantizer,
)
from ce_models.extractors.fast.features import Features, split_features
from ce_models.extractors.fast.quantization import Quantization
from ce_models.nn.onnx_graph import Graph

_CHUNK_TOKENS = 8000
"""The activations of this many tokens fit in the cache."""


@dataclass(frozen=True)
class CpuNetwork:
    """Implements `Operations` in float32, with NumPy for lookups and ONNX Runtime for arithmetic."""

    config: NetworkConfig
    parameters: Mapping[str, FloatArray]
    _graphs: dict[str, Graph] = field(default_factory=dict, init=False)
    """The layers by name. Each is built on first use."""

    def predict_logits(self, features: Features) -> FloatArray:
        word_states, chunks = embed_words(self, features), split_features(features, _CHUNK_TOKENS)
        return np.concatenate([compute_logits(self, chunk, word_states) for chunk in chunks])

    def get_weight_and_bias(self, name: str) -> tuple[FloatArray, FloatArray]:
        weight = self.parameters[f"{name}.weight"]
        return weight, self.parameters.get(f"{name}.bias", np.zeros(len(weight), np.float32))

    def get_kernel_and_bias(self, name: str) -> tuple[FloatArray, FloatArray]:
        """Return the weights (outputs, inputs, 3) and the bias of the convolution `name`."""
        weights = [self.parameters[f"{name}.{position}.weight"] for position in ("before", "own", "after")]
        return np.stack(weights, axis=2), self.parameters[f"{name}.own.bias"]

    def sum_embeddings(self, name: str, rows: np.ndarray) -> FloatArray:
        return _sum_rows(self.parameters[name], rows)

    def take_rows(self, states: np.ndarray, indices: IntArray) -> np.ndarray:
        return states.take(indices, axis=0)

    def apply_linear(self, name: str, states: FloatArray) -> FloatArray:
        if name not in self._graphs:
            self._graphs[name] = build_linear(*self.get_weight_and_bias(name))
        return self._graphs[name](states)

    def add_convolution(self, name: str, states: FloatArray, is_boundary: Mask) -> FloatArray:
        if name not in self._graphs:
            self._graphs[name] = build_convolution(*self.get_kernel_and_bias(name))
        states[np.flatnonzero(is_boundary)] = 0
        return self._graphs[name](states[None])[0]

    def apply_normalization(self, name: str, states: FloatArray) -> FloatArray:
        if name not in self._graphs:
            self._graphs[name] = build_normalization(*self.get_weight_and_bias(name))
        return self._graphs[name](states)

    def pool_spans(self, role_vectors: FloatArray, first: IntArray, last: IntArray) -> FloatArray:
        table = role_vectors.reshape(-1, self.config.span_width)
        # The sum for a span extends that for a shorter span with the same start. `sums` has one block for each length,
        # with a row for each start that has a span of at least that length, so each block extends a prefix of the last.
        extents, max_extents = last - first, np.full(len(role_vectors), -1, dtype=np.int8)
        np.maximum.at(max_extents, first, extents.astype(np.int8))
        starts = np.argsort(-max_extents, kind="stable")
        block_sizes = np.searchsorted(-max_extents[starts], -np.arange(MAX_TOKENS, dtype=np.int8), "right")
        block_starts = np.cumsum(block_sizes) - block_sizes
        offsets, rows = expand_ranges(np.zeros_like(block_sizes), block_sizes)
        sums = table.take(3 * (starts[rows] + offsets) + 2, axis=0)
        previous = table.take(3 * starts[: block_sizes[0]], axis=0)
        for block_start, block_size in zip(block_starts.tolist(), block_sizes.tolist(), strict=True):
            block = sums[block_start : block_start + block_size]
            previous = np.add(block, previous[:block_size], out=block)
        rows_by_start = np.empty_like(starts)
        rows_by_start[starts] = np.arange(len(starts))
        total = sums.take(block_starts[extents] + rows_by_start[first], axis=0)
        total += table.take(3 * last + 1, axis=0)
        return total

    def apply_dropout(self, states: FloatArray, probability: float) -> FloatArray:
        return states

    def apply_relu(self, states: FloatArray) -> FloatArray:
        return np.maximum(states, np.zeros_like(states), out=states)  # NumPy's loop for a scalar is four times slower.


@dataclass(frozen=True)
class QuantizedCpuNetwork(CpuNetwork):
    """The states are uint8 from the first convolution to the normalization, and int16 from "roles" to "heads"."""

    quantization: Quantization

    def __post_init__(self) -> None:
        roles, (head_weight, head_bias) = self.quantization.roles, self.get_weight_and_bias("heads")
        self._graphs["roles"] = build_quantized_linear(roles.layer, roles.output)
        self._graphs["heads"] = build_linear(head_weight * roles.output.scale, head_bias)
        for name, convolution in self.quantization.convolutions.items():
            self._graphs[name] = build_quantized_convolution(convolution)
        if convolutions := list(self.quantization.convolutions.values()):
            self._graphs["quantize"] = build_quantizer(convolutions[0].layer.input)
            self._graphs["dequantize"] = build_dequantizer(convolutions[-1].output)

    def sum_embeddings(self, name: str, rows: np.ndarray) -> np.ndarray:
        if name == "span_kinds":
            return _sum_rows(self.quantization.roles.span_kinds, rows)
        if name == "context":
            return _sum_rows(self.quantization.context.rows, rows) * self.quantization.context.scale
        return super().sum_embeddings(name, rows)

    def apply_linear(self, name: str, states: np.ndarray) -> np.ndarray:
        if name == "roles":
            return self._graphs[name](states[None])[0] - np.int16(self.quantization.roles.output.zero)
        return super().apply_linear(name, states.astype(np.float32, copy=False))

    def add_convolution(self, name: str, states: np.ndarray, is_boundary: Mask) -> np.ndarray:
        if states.dtype != np.uint8:
            states = self._graphs["quantize"](states)
        states[np.flatnonzero(is_boundary)] = self.quantization.convolutions[name].layer.input.zero
        return self._graphs[name](states[None])[0]

    def apply_normalization(self, name: str, states: np.ndarray) -> FloatArray:
        return super().apply_normalization(
            name, self._graphs["dequantize"](states) if states.dtype == np.uint8 else states
        )


def _sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    total = table.take(rows[:, 0], axis=0)
    for column in rows.T[1:]:
        total += table.take(column, axis=0)
    return total
