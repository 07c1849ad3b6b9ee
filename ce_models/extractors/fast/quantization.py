"""The 8-bit form of a layer (Jacob et al. 2018, arXiv:1712.05877, section 2).

Scales are fixed when a model is loaded. Scales that followed each batch would make mentions depend on the batch.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ce_models.documents import FloatArray

MAX_ACTIVATION = 255
_MAX_WEIGHT = 64
"""AVX2 adds two products of an activation and a weight in 16 bits, which greater weights could saturate."""
_RANGE_MARGIN = 1.1
"""Other texts have more extreme activations than the calibration text."""
_STEPS_PER_OCTAVE = 8
_MIN_RANGE = 1e-3
_MAX_SPAN_KIND_STEPS = 10_000
"""Two such rows and the role vectors of the longest span cannot overflow 16 bits."""


class Encoding(NamedTuple):
    """An 8-bit number q stands for `scale * (q - zero)`."""

    scale: np.float32
    zero: np.uint8

    @classmethod
    def from_samples(cls, samples: FloatArray) -> Self:
        negative_range, positive_range = _round_range(-samples.min()), _round_range(samples.max())
        scale = np.float32((negative_range + positive_range) / MAX_ACTIVATION)
        return cls(scale, np.uint8(round(negative_range / scale) if samples.min() < 0 else 0))


class QuantizedLayer(NamedTuple):
    weight: NDArray[np.int8]
    """(outputs, inputs), or (outputs, inputs, 3) for a convolution."""
    weight_scales: FloatArray
    """(outputs,)"""
    bias: NDArray[np.int32]
    """(outputs,), in units of `product_scales`."""
    input: Encoding

    @property
    def product_scales(self) -> FloatArray:
        return self.input.scale * self.weight_scales


class QuantizedConvolution(NamedTuple):
    layer: QuantizedLayer
    update: Encoding
    """For the result of the ReLU. Its zero is 0, so saturation applies the ReLU."""
    output: Encoding
    """For the residual sum. It is the next convolution's input encoding, so states stay in 8 bits between them."""


def quantize_layer(weight: FloatArray, bias: FloatArray, input_encoding: Encoding) -> QuantizedLayer:
    rows = weight.reshape(len(weight), -1)
    weight_scales = np.maximum(np.abs(rows).max(axis=1), _MIN_RANGE) / _MAX_WEIGHT
    return QuantizedLayer(
        weight=np.rint(rows / weight_scales[:, None]).astype(np.int8).reshape(weight.shape),
        weight_scales=weight_scales,
        bias=np.rint(bias / (input_encoding.scale * weight_scales)).astype(np.int32),
        input=input_encoding,
    )


class QuantizedTable(NamedTuple):
    """An embedding table. Sums of its rows are memory-bound, and 16 bits halve the traffic."""

    rows: NDArray[np.int16]
    scale: np.float32
    """A power of two, so that a GPU's float32 sums equal the integer sums."""


def quantize_table(table: FloatArray, summed_row_count: int) -> QuantizedTable:
    """Choose the finest scale at which a sum of `summed_row_count` rows cannot overflow."""
    max_sum = max(summed_row_count * float(np.abs(table).max()), _MIN_RANGE)
    scale = np.float32(2.0 ** math.ceil(math.log2(max_sum / (np.iinfo(np.int16).max - summed_row_count))))
    return QuantizedTable(np.rint(table / scale).astype(np.int16), scale)


class QuantizedRoles(NamedTuple):
    """The layer "roles". A span's hidden layer is then summed in 16 bits, in multiples of `output.scale`."""

    layer: QuantizedLayer
    output: Encoding
    span_kinds: NDArray[np.int16]
    """The table that is added to the same sum."""


def quantize_roles(layer: QuantizedLayer, output: Encoding, span_kinds: FloatArray) -> QuantizedRoles:
    steps = np.rint(span_kinds / output.scale).clip(-_MAX_SPAN_KIND_STEPS, _MAX_SPAN_KIND_STEPS)
    return QuantizedRoles(layer, output, steps.astype(np.int16))


class Quantization(NamedTuple):
    """The parts of a network that run on integers. The other layers are too cheap to be worth a loss of precision."""

    context: QuantizedTable
    convolutions: dict[str, QuantizedConvolution]
    roles: QuantizedRoles


def _round_range(extreme: np.float32) -> float:
    """Round to a coarse grid, so that the rounding errors of different processors give the same scales."""
    steps = round(_STEPS_PER_OCTAVE * np.log2(max(_RANGE_MARGIN * float(extreme), _MIN_RANGE)))
    return 2 ** (steps / _STEPS_PER_OCTAVE)
