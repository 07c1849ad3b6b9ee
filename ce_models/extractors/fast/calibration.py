"""Quantize a network when it is loaded, from its activations on a fixed text."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ce_models.documents import FloatArray, Mask
from ce_models.extractors.fast.candidates import find_candidates
from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.cpu_network import CpuNetwork
from ce_models.extractors.fast.features import BUCKET_COLUMNS, compute_features
from ce_models.extractors.fast.lexicon import Lexicon
from ce_models.extractors.fast.quantization import (
    Encoding,
    Quantization,
    QuantizedConvolution,
    quantize_layer,
    quantize_roles,
    quantize_table,
)
from ce_models.text.tokenizer import tokenize

# It has names, terms, numbers and punctuation of many kinds. Changing it changes every model's scores slightly.
_CALIBRATION_TEXT = """
History and early development

In March 1947, Dr. Helen J. Whitmore of the University of California moved to New York City, where she worked for
General Electric and the United Nations until the end of the Korean War. Her book "A Short History of the Steam Engine"
(1962) sold 250,000 copies in the United States, France and Japan; it wasn't translated into Russian.

We propose a convolutional neural network for named-entity recognition, and compare it with support vector machines and
hidden Markov models. Interleukin-2 (IL-2) activates NF-kappaB in human T cells, and 5.5 mg/kg of sodium chloride
lowered the blood pressure of patients with type 2 diabetes mellitus (p < 0.05, Fig. 3B).

BANK OF ENGLAND RAISES INTEREST RATES
LONDON, June 12 - Shares of Acme Holdings Inc. fell 3% to $41.20 on Tuesday, after President Obama said that the
European Union would not cut its tariffs on crude oil, wheat or stainless steel.

Manchester United 2 Real Madrid 1

hey, my iPhone won't connect to the wi-fi router! How do I install Python 3 on Windows 10, or should you use Linux?

The church, a Grade II listed building in the Gothic Revival style, stands beside the River Thames. The band's second
studio album was released by Columbia Records, and won the Grammy Award for Best Rock Album. Species such as the red fox
(Vulpes vulpes), oaks, ferns and mosses are common in the national park, which is also known for its limestone caves.
"""


@dataclass(frozen=True)
class _CalibratingNetwork(CpuNetwork):
    convolutions: dict[str, QuantizedConvolution] = field(default_factory=dict)
    linear_encodings: dict[str, tuple[Encoding, Encoding]] = field(default_factory=dict)
    """For the input and the output of each linear layer."""

    def apply_linear(self, name: str, states: FloatArray) -> FloatArray:
        output = super().apply_linear(name, states)
        self.linear_encodings[name] = Encoding.from_samples(states), Encoding.from_samples(output)
        return output

    def add_convolution(self, name: str, states: FloatArray, is_boundary: Mask) -> FloatArray:
        layer = quantize_layer(*self.get_kernel_and_bias(name), Encoding.from_samples(states))
        output = super().add_convolution(name, states, is_boundary)
        self.convolutions[name] = QuantizedConvolution(layer, *map(Encoding.from_samples, (output - states, output)))
        return output


def quantize_network(config: NetworkConfig, parameters: Mapping[str, FloatArray], lexicon: Lexicon) -> Quantization:
    """Return the integer forms of the costly parts of a network."""
    tokens = tokenize([_CALIBRATION_TEXT])
    network = _CalibratingNetwork(config, parameters)
    network.predict_logits(compute_features(tokens, find_candidates(tokens), lexicon))
    role_input, role_output = network.linear_encodings["roles"]
    role_layer = quantize_layer(*network.get_weight_and_bias("roles"), role_input)
    return Quantization(
        context=quantize_table(parameters["context"], 1 + BUCKET_COLUMNS),
        convolutions=network.convolutions,
        roles=quantize_roles(role_layer, role_output, parameters["span_kinds"]),
    )
