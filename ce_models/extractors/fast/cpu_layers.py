"""The layers of the `fast` network as ONNX graphs. A row's result does not depend on the number of rows."""

import numpy as np

from ce_models.documents import FloatArray
from ce_models.extractors.fast.quantization import Encoding, QuantizedConvolution, QuantizedLayer
from ce_models.nn.onnx_graph import INPUT, Constants, Graph, Node

_QUANTIZE_INPUT = Node("QuantizeLinear", [INPUT, "input_scale", "input_zero"], "quantized")


def build_normalization(weight: FloatArray, bias: FloatArray) -> Graph:
    return Graph([Node("LayerNormalization", [INPUT, "weight", "bias"], "output")], {"weight": weight, "bias": bias})


def build_linear(weight: FloatArray, bias: FloatArray) -> Graph:
    """`weight` has the shape (outputs, inputs)."""
    node = (
        Node("Gemm", [INPUT, "weight", "bias"], "output") if bias.any() else Node("MatMul", [INPUT, "weight"], "output")
    )
    return Graph([node], {name: array for name, array in (("weight", weight.T), ("bias", bias)) if name in node.inputs})


def build_quantizer(encoding: Encoding) -> Graph:
    return Graph([_QUANTIZE_INPUT], _name_encodings(input=encoding), output_type="uint8")


def build_dequantizer(encoding: Encoding) -> Graph:
    nodes = [Node("DequantizeLinear", [INPUT, "input_scale", "input_zero"], "output")]
    return Graph(nodes, _name_encodings(input=encoding), input_type="uint8")


def build_quantized_linear(layer: QuantizedLayer, output: Encoding) -> Graph:
    """Map float32 (1, tokens, inputs) to uint8 (1, tokens, outputs). A convolution has the fastest 8-bit kernel."""
    node, constants = _describe_convolution(layer._replace(weight=layer.weight[:, :, None]), "quantized", "output")
    encodings = _name_encodings(input=layer.input, output=output)
    return Graph([_QUANTIZE_INPUT, node], {**constants, **encodings}, output_type="uint8")


def build_convolution(weight: FloatArray, bias: FloatArray) -> Graph:
    """Map (1, tokens, width) to the same shape, with the residual connection. `weight` is (width, width, 3)."""
    # The summation order of the operator Conv depends on the number of tokens, and that of MatMul does not.
    nodes = [
        Node("Pad", [INPUT, "pads"], "padded"),
        Node("Slice", ["padded", "zero", "minus_two", "token_axis"], "before"),
        Node("Slice", ["padded", "two", "end", "token_axis"], "after"),
        Node("Concat", ["before", INPUT, "after"], "windows", {"axis": 2}),
        Node("MatMul", ["windows", "weight"], "products"),
        Node("Add", ["products", "bias"], "convolved"),
        Node("Relu", ["convolved"], "update"),
        Node("Add", [INPUT, "update"], "output"),
    ]
    indices = {"pads": [0, 1, 0] * 2, "token_axis": [1], "zero": [0], "two": [2], "minus_two": [-2], "end": [1 << 40]}
    constants = {name: np.array(values, np.int64) for name, values in indices.items()}
    return Graph(nodes, constants | {"weight": weight.T.reshape(-1, len(weight)), "bias": bias})


def build_quantized_convolution(convolution: QuantizedConvolution) -> Graph:
    """The equivalent of `build_convolution` for uint8 states."""
    layer, update, output = convolution
    node, constants = _describe_convolution(layer, INPUT, "update")
    addends = [INPUT, "input_scale", "input_zero", "update", "update_scale", "update_zero"]
    addition = Node("com.microsoft.QLinearAdd", [*addends, "output_scale", "output_zero"], "output")
    encodings = _name_encodings(input=layer.input, update=update, output=output)
    return Graph([node, addition], {**constants, **encodings}, "uint8", "uint8")


def _describe_convolution(layer: QuantizedLayer, input_name: str, output_name: str) -> tuple[Node, Constants]:
    """Return a node that reads the encodings "input" and `output_name`, and its other constants."""
    inputs = [input_name, "input_scale", "input_zero", "weight", "weight_scales", "weight_zero"]
    inputs += [f"{output_name}_scale", f"{output_name}_zero", "bias"]
    attributes: dict[str, int | list[int]] = {"pads": [layer.weight.shape[2] // 2] * 2, "channels_last": 1}
    constants: Constants = {
        "weight": layer.weight,
        "weight_scales": layer.weight_scales,
        "weight_zero": np.int8(0),
        "bias": layer.bias,
    }
    return Node("com.microsoft.QLinearConv", inputs, output_name, attributes), constants


def _name_encodings(**encodings: Encoding) -> dict[str, np.generic]:
    return {
        f"{name}_{field}": value for name, encoding in encodings.items() for field, value in encoding._asdict().items()
    }
