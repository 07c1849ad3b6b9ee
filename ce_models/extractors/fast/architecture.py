"""The definition of the `fast` network: residual convolutions over tokens, then a perceptron over each candidate span.

It is written against `Operations`, which `network.py` implements with PyTorch for training and for GPUs, and
`cpu_network.py` without PyTorch. Layer names are the prefixes of the keys in `weights.safetensors`.
"""

from typing import Any, Protocol

import numpy as np

from ce_models.documents import IntArray, Mask
from ce_models.extractors.fast.candidates import MAX_TOKENS
from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.features import BOUNDARY_FORM, BUCKET_OFFSETS, Features
from ce_models.extractors.fast.lexicon import BUCKET_COUNT

type Array = Any
"""A matrix of the backend's type."""

_LEXICAL_DROPOUT = 0.1


class Operations(Protocol):
    """The layers of one network on one backend. An operation may overwrite its `states` argument."""

    @property
    def config(self) -> NetworkConfig: ...

    def sum_embeddings(self, name: str, rows: np.ndarray) -> Array:
        """Sum the `rows` (items, columns) of the table `name` over the columns."""

    def take_rows(self, states: Array, indices: IntArray) -> Array: ...

    def apply_linear(self, name: str, states: Array) -> Array:
        """Apply the linear layer `name`."""

    def add_convolution(self, name: str, states: Array, is_boundary: Mask) -> Array:
        """Zero the rows `is_boundary` of `states`, and return `states + relu(convolution(states))`.

        The convolution `name` has kernel size 3. Only another convolution or `apply_normalization` may read the result.
        """

    def apply_normalization(self, name: str, states: Array) -> Array:
        """Apply the layer normalization `name`."""

    def pool_spans(self, role_vectors: Array, first: IntArray, last: IntArray) -> Array:
        """Return one vector per span, from three per token in `role_vectors` (tokens, 3 * span_width).

        It sums the first vector of token `first`, the second of token `last`, and the third of each token of the span.
        """

    def apply_dropout(self, states: Array, probability: float) -> Array: ...

    def apply_relu(self, states: Array) -> Array: ...


def compute_logits(operations: Operations, features: Features, word_states: Array) -> Array:
    """Return logits of the shape (spans, heads + types). `word_states` is the result of `embed_words`."""
    return _score_spans(operations, _encode_tokens(operations, features, word_states), features)


def embed_words(operations: Operations, features: Features) -> Array:
    """Return states of the shape (words, width), which all chunks of `features` share."""
    states = operations.apply_dropout(operations.sum_embeddings("spelling", features.lexical_ids), _LEXICAL_DROPOUT)
    return operations.apply_linear("widen", states)


def _encode_tokens(operations: Operations, features: Features, word_states: Array) -> Array:
    """Return states of the shape (tokens, width)."""
    context_rows = np.vstack([features.forms, features.token_buckets.T + BUCKET_OFFSETS[:, None]])
    states = operations.sum_embeddings("context", context_rows.T)
    states += operations.take_rows(word_states, features.word_indices)
    # Boundary tokens are zeroed in every layer, so no information crosses a paragraph or a document.
    is_boundary = features.forms == BOUNDARY_FORM
    for layer in range(operations.config.depth):
        states = operations.add_convolution(f"convolutions.{layer}", states, is_boundary)
    return operations.apply_normalization("norm", states)


def _score_spans(operations: Operations, states: Array, features: Features) -> Array:
    length_rows = features.last - features.first
    bucket_rows = MAX_TOKENS + np.minimum(length_rows, 2) * BUCKET_COUNT + features.anchor_buckets
    hidden = operations.pool_spans(operations.apply_linear("roles", states), features.first, features.last)
    hidden += operations.sum_embeddings("span_kinds", np.array([length_rows, bucket_rows]).T)
    return operations.apply_linear("heads", operations.apply_relu(hidden))
