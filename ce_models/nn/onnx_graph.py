"""Run small graphs of ONNX operators on NumPy arrays, with ONNX Runtime on the calling thread.

The graphs are serialized here, because importing the `onnx` package would take a quarter of a cold `extract`. The
field numbers are those of https://github.com/onnx/onnx/blob/main/onnx/onnx.proto.
"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

# ONNX Runtime reads this at import. Without it, the official builds send usage events to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # For a program that imported ONNX Runtime first.

type Constants = Mapping[str, np.ndarray | np.generic]

INPUT = "input"

_IR_VERSION = 10
_OPERATOR_SET_VERSIONS = {"": 21, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_INT_ATTRIBUTE, _INTS_ATTRIBUTE = 2, 7


class Node(NamedTuple):
    operator: str
    """The operator's name, after its domain unless that is the default one: "Relu", "com.microsoft.QLinearConv"."""
    inputs: Sequence[str]
    output: str
    attributes: Mapping[str, int | list[int]] = {}


class Graph:
    """A function from the array `INPUT` to the output of the last of `nodes`."""

    def __init__(
        self,
        nodes: Sequence[Node],
        constants: Constants,
        input_type: str = "float32",
        output_type: str = "float32",
    ) -> None:
        self._arguments = nodes, constants, input_type, output_type
        options = onnxruntime.SessionOptions()
        # Parallelism comes from worker processes. A session without threads also survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Each session's arena would keep the memory of its largest batch.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        model = _encode_model(*self._arguments)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._output_names = [nodes[-1].output]

    def __reduce__(self) -> tuple[type, tuple]:
        """Make loaded models picklable, which a session is not."""
        return Graph, self._arguments

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self._session.run(self._output_names, {INPUT: values})[0]


def _encode_model(nodes: Sequence[Node], constants: Constants, input_type: str, output_type: str) -> bytes:
    graph = {
        1: list(map(_encode_node, nodes)),
        2: "graph",
        5: [
            _encode_message({1: list(array.shape), 2: _ELEMENT_TYPES[array.dtype.name], 8: name, 9: array.tobytes()})
            for name, array in constants.items()
        ],
        11: _encode_value_info(INPUT, input_type),
        12: _encode_value_info(nodes[-1].output, output_type),
    }
    operator_sets = [_encode_message({1: domain, 2: version}) for domain, version in _OPERATOR_SET_VERSIONS.items()]
    return _encode_message({1: _IR_VERSION, 7: _encode_message(graph), 8: operator_sets})


def _encode_value_info(name: str, element_type: str) -> bytes:
    return _encode_message({1: name, 2: _encode_message({1: _encode_message({1: _ELEMENT_TYPES[element_type]})})})


def _encode_node(node: Node) -> bytes:
    attributes = [
        _encode_message({1: name, 8: value, 20: _INTS_ATTRIBUTE})
        if isinstance(value, list)
        else _encode_message({1: name, 3: value, 20: _INT_ATTRIBUTE})
        for name, value in node.attributes.items()
    ]
    domain, _, operator = node.operator.rpartition(".")
    return _encode_message({1: list(node.inputs), 2: node.output, 4: operator, 5: attributes, 7: domain})


def _encode_message(fields: Mapping[int, object]) -> bytes:
    """Serialize a Protocol Buffers message. A value is a non-negative integer, a string, bytes or a list of those."""
    pieces: list[bytes] = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                pieces += _encode_varint(number << 3), _encode_varint(value)
            else:
                payload = value if isinstance(value, bytes) else str(value).encode()
                pieces += _encode_varint(number << 3 | 2), _encode_varint(len(payload)), payload
    return b"".join(pieces)


def _encode_varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _encode_varint(value >> 7)
