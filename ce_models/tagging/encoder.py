"""spaCy's token encoders, evaluated with less arithmetic and the same result up to rounding.

The embedding of a token depends only on its word type, so it is computed once for each type. The convolutions use
Winograd's algorithm F(4, 3), which needs 6 matrix products for 4 tokens where the direct method needs 12: see Lavin and
Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
"""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ce_models.documents import FloatArray, IntArray

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from thinc.api import Model

_TILE_TOKENS = 4
_BLOCK_TILES = 200
"""The intermediate arrays of a block stay in the processor's cache."""
_NORM_EPSILON = 1e-8
_MAXOUT_ENCODER_NAME = re.compile(r"with_array\((residual\(expand_window>>maxout>>layernorm(>>dropout)?\)(>>)?)+\)")

_INPUT_TRANSFORM = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
_KERNEL_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_OUTPUT_TRANSFORM = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)


class _Layer(NamedTuple):
    """A residual layer: a convolution over 3 tokens, maxout, and layer normalization."""

    kernels: FloatArray
    """Shape (6, pieces * width, width)."""
    bias: FloatArray
    """Shape (pieces * width, 1). `gain` and `shift` have the shape (width, 1)."""
    gain: FloatArray
    shift: FloatArray


class Encoder:
    """Evaluates a `spacy.Tok2Vec` model."""

    def __init__(self, model: "Model") -> None:
        self._embed, self._encode = model.get_ref("embed"), model.get_ref("encode")
        self._layers = _convert_layers(self._encode)

    def embed_types(self, word_types: "Doc") -> FloatArray:
        return self._embed.predict([word_types])[0]

    def encode_passages(self, embeddings: FloatArray, type_indices: IntArray, token_counts: IntArray) -> FloatArray:
        """Return the vector of each token, which has the embedding `embeddings[type_indices[token]]`.

        `token_counts` are the lengths of the consecutive passages.
        """
        passage_starts = np.cumsum(token_counts) - token_counts
        if not self._layers:
            return np.concatenate(self._encode.predict(np.split(embeddings[type_indices], passage_starts[1:])))
        # As in spaCy, passages are separated by zero vectors, at least one for each layer. Each passage starts at a
        # tile, so that its rounding does not depend on the others.
        margin = -(-len(self._layers) // _TILE_TOKENS)
        tile_counts = -(-(token_counts + len(self._layers)) // _TILE_TOKENS)
        tile_starts = np.cumsum(tile_counts) - tile_counts + margin
        rows = np.arange(len(type_indices)) + np.repeat(_TILE_TOKENS * tile_starts - passage_starts, token_counts)
        inputs = np.zeros((tile_counts.sum() + 2 * margin, _TILE_TOKENS, embeddings.shape[1]), np.float32)
        inputs.reshape(-1, embeddings.shape[1])[rows] = embeddings[type_indices]
        outputs = np.empty_like(inputs)
        for start in range(0, len(inputs) - 2 * margin, _BLOCK_TILES - 2 * margin):
            block = self._encode_block(inputs[start : start + _BLOCK_TILES])
            outputs[start + margin : start + len(block) - margin] = block[margin:-margin]
        return outputs.reshape(-1, embeddings.shape[1])[rows]

    def _encode_block(self, tiles: FloatArray) -> FloatArray:
        """Apply all layers to `tiles`, of shape (tiles, 4, width). Each layer spoils one more token at both ends."""
        tile_count, _, width = tiles.shape
        # Each tile has the token before it, its own 4 tokens, and the token after it.
        windows = np.zeros((_TILE_TOKENS + 2, width, tile_count), np.float32)
        states = windows[1:-1]
        states[:] = tiles.transpose(1, 2, 0)
        averaging = np.full((1, width), 1 / width, np.float32)
        # All layers share these arrays, because allocating them costs as much as filling them.
        transformed, update = np.empty_like(windows), np.empty_like(states)
        products = np.empty((len(windows), len(self._layers[0].bias), tile_count), np.float32)
        pieces = np.empty((_TILE_TOKENS, products.shape[1] // width, width, tile_count), np.float32)
        for layer in self._layers:
            windows[0, :, 1:], windows[-1, :, :-1] = states[-1, :, :-1], states[0, :, 1:]
            _transform_tiles(_INPUT_TRANSFORM, windows, transformed)
            np.matmul(layer.kernels, transformed, out=products)
            products[1] += layer.bias  # The output transform adds this product once to every token.
            _transform_tiles(_OUTPUT_TRANSFORM, products, pieces)
            pieces.max(axis=1, out=update)
            update -= averaging @ update
            update *= 1 / np.sqrt(np.einsum("pwt,pwt->pt", update, update)[:, None] / width + _NORM_EPSILON)
            update *= layer.gain
            update += layer.shift
            states += update
        return states.transpose(2, 0, 1)


def _transform_tiles(transform: FloatArray, tiles: FloatArray, output: FloatArray) -> None:
    """Multiply the first axis of `tiles` by `transform`, into the contiguous array `output`."""
    np.matmul(transform, tiles.reshape(len(tiles), -1), out=output.reshape(len(output), -1))


def _convert_layers(encode: "Model") -> list[_Layer]:
    """Return the layers of a `spacy.MaxoutWindowEncoder` with a window of 3 tokens, or none for another encoder."""
    if not _MAXOUT_ENCODER_NAME.fullmatch(encode.name):
        return []
    nodes = list(encode.walk(order="dfs_pre"))
    if any(node.attrs.get("window_size", 1) != 1 for node in nodes):
        return []
    maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
    layers = []
    for maxout, norm in zip(maxouts, norms, strict=True):
        width = maxout.get_dim("nO")
        taps = np.asarray(maxout.get_param("W")).transpose(1, 0, 2).reshape(-1, 3, width)
        kernels = np.einsum("kt,oti->koi", _KERNEL_TRANSFORM, taps).astype(np.float32, order="C")
        bias, gain, shift = maxout.get_param("b").T, norm.get_param("G"), norm.get_param("b")
        layers.append(_Layer(kernels, *(np.asarray(vector).reshape(-1, 1) for vector in (bias, gain, shift))))
    return layers
