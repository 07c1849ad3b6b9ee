"""The parameters of the `fast` network, and the PyTorch implementation of the `Operations` that define it.

The modules' attribute names are the keys of `weights.safetensors`.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.arrays import expand_ranges
from ce_models.documents import IntArray, Mask
from ce_models.extractors.fast.architecture import compute_logits, embed_words
from ce_models.extractors.fast.candidates import MAX_TOKENS
from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.features import CONTEXT_ROWS, UNKNOWN_WORD, Features
from ce_models.extractors.fast.heads import Head
from ce_models.extractors.fast.lexicon import BUCKET_COUNT
from ce_models.nn.devices import to_device


class Convolution(nn.Module):
    """A residual convolution with a ReLU, and one linear layer for each of the previous, current and next token.

    As matrix products, it trains twice as fast on a CPU as `nn.Conv1d`, and a token's output does not depend on the
    batch size.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.before, self.after = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.own = nn.Linear(width, width)

    def forward(self, states: Tensor) -> Tensor:
        """Map `states` (tokens, width) to (tokens, width)."""
        padded = functional.pad(states, (0, 0, 1, 1))
        output = self.own(states)
        # Autocast does not cast the operands of in-place operators, which are faster on a CPU.
        for neighbours, layer in ((padded[:-2], self.before), (padded[2:], self.after)):
            output.addmm_(neighbours.to(output.dtype), layer.weight.T.to(output.dtype))
        return states + output.relu_()


class SpanScorer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        # The embeddings of `Features.lexical_ids`, and their projection to `width`.
        self.spelling = nn.Parameter(torch.empty(UNKNOWN_WORD + 1 + config.word_count, config.embedding_width))
        self.widen = nn.Linear(config.embedding_width, config.width, bias=False)
        # The embeddings of `Features.forms` and `Features.token_buckets`.
        self.context = nn.Parameter(torch.empty(CONTEXT_ROWS, config.width))
        self.convolutions = nn.ModuleList(Convolution(config.width) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        # Three vectors per token: for the spans that start at it, that end at it, and that contain it.
        self.roles = nn.Linear(config.width, 3 * config.span_width)
        # The embeddings of a span's length, and of its anchor bucket for one, two, or more tokens.
        self.span_kinds = nn.Parameter(torch.empty(MAX_TOKENS + 3 * BUCKET_COUNT, config.span_width))
        self.heads = nn.Linear(config.span_width, len(Head) + len(config.types))

    @property
    def device(self) -> torch.device:
        return self.context.device

    def initialize_embeddings(self) -> None:
        for table, std in ((self.spelling, 0.02), (self.context, 0.1), (self.span_kinds, 0.05)):
            nn.init.normal_(table, std=std)

    def forward(self, features: Features) -> Tensor:
        """Return logits of the shape (spans, heads + types)."""
        return compute_logits(self, features, embed_words(self, features))

    def sum_embeddings(self, name: str, rows: np.ndarray) -> Tensor:
        return self._sum_rows(getattr(self, name), rows, sparse=name == "spelling")

    def take_rows(self, states: Tensor, indices: IntArray) -> Tensor:
        return states.index_select(0, to_device(indices, self.device))

    def apply_linear(self, name: str, states: Tensor) -> Tensor:
        return self.get_submodule(name)(states)

    def add_convolution(self, name: str, states: Tensor, is_boundary: Mask) -> Tensor:
        token_mask = to_device(~is_boundary, self.device).to(states.dtype)[:, None]
        return self.get_submodule(name)(states * token_mask)

    def apply_normalization(self, name: str, states: Tensor) -> Tensor:
        return self.get_submodule(name)(states)

    def pool_spans(self, role_vectors: Tensor, first: IntArray, last: IntArray) -> Tensor:
        table = role_vectors.float().view(-1, self.config.span_width)
        lengths = last - first + 1
        _, token_indices = expand_ranges(first, last + 1)
        offsets = to_device(np.cumsum(lengths) - lengths, self.device)
        inner_sums = self._sum_rows(table, 3 * token_indices + 2, offsets)
        return inner_sums + self._sum_rows(table, np.column_stack([3 * first, 3 * last + 1]))

    def apply_dropout(self, states: Tensor, probability: float) -> Tensor:
        return functional.dropout(states, probability, self.training)

    def apply_relu(self, states: Tensor) -> Tensor:
        return states.relu()

    def _sum_rows(
        self, table: Tensor, rows: np.ndarray, offsets: Tensor | None = None, *, sparse: bool = False
    ) -> Tensor:
        """Sum `table[rows]` over the last axis of `rows`, or over the segments that start at `offsets`."""
        return functional.embedding_bag(to_device(rows, self.device), table, offsets, mode="sum", sparse=sparse)
