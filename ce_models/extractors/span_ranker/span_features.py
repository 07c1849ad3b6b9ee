"""The representation of every span of a batch (equations 1 to 10), and the scorer that reads it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.extractors.span_ranker.config import NetworkConfig


class SpanGrid(NamedTuple):
    """The `max_length` spans that start at each word. Spans that pass a sentence's end are included, and masked."""

    first: Tensor
    """(spans,): the index of the first word."""
    extent: Tensor
    """(spans,): the number of words after the first."""
    last: Tensor
    is_inside: Tensor
    """(spans, words)"""
    is_valid: Tensor
    """(batch, spans): whether the span ends within the sentence."""
    lengths: Tensor
    """(batch,)"""

    @classmethod
    def from_lengths(cls, lengths: Tensor, word_count: int, max_length: int) -> Self:
        positions = torch.arange(word_count, device=lengths.device)
        first = positions.repeat_interleave(max_length)
        extent = torch.arange(max_length, device=lengths.device).repeat(word_count)
        last = (first + extent).clamp(max=word_count - 1)
        is_inside = (positions >= first[:, None]) & (positions <= last[:, None])
        return cls(first, extent, last, is_inside, first + extent < lengths[:, None], lengths)


class SpanFeatures(NamedTuple):
    """The head and the targeted node are represented by their attention weights: see `Scorer`."""

    states: Tensor
    """(batch, words, width): equation 2."""
    node: Tensor
    """(batch, spans, width): equation 3."""
    head_weights: Tensor
    """(batch, spans, words): equation 4."""
    sentence_weights: Tensor
    """(batch, spans, words): equation 8."""


class SpanFeaturizer(nn.Module):
    """Computes the `SpanFeatures` of one feature source."""

    def __init__(self, width: int, max_length: int) -> None:
        super().__init__()
        self.sentence_target, self.term_target = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.zeros(width))
        self.node = nn.Linear(width, max_length * width, bias=False)
        self.node_bias = nn.Parameter(torch.zeros(width))

    def forward(self, states: Tensor, grid: SpanGrid) -> SpanFeatures:
        """Compute the features of each span of `grid` from `states`, which is (batch, words, width)."""
        batch_size, word_count, width = states.shape
        is_word = torch.arange(word_count, device=states.device) < grid.lengths[:, None]
        padding_mask = torch.where(is_word, 0.0, -torch.inf)
        # Equations 1 and 2, multiplied by the sentence length so that the features of long sentences do not vanish.
        word_weights = (states @ self.sentence_target + padding_mask).softmax(-1) * grid.lengths[:, None]
        states = states * word_weights[..., None]

        # Equation 3. A linear layer over concatenated words is a sum of per-word products, which longer spans reuse.
        products = self.node(states).view(batch_size, -1, width)
        max_length = products.shape[1] // word_count
        summands = products.index_select(1, grid.last * max_length + grid.extent)
        node = (
            summands.view(batch_size, word_count, max_length, width).cumsum(2).flatten(1, 2) + self.node_bias
        ).tanh()

        # Equation 4.
        head_weights = ((states @ self.term_target)[:, None] + torch.where(grid.is_inside, 0.0, -torch.inf)).softmax(-1)
        # Equations 7 and 8: the product with a span's mean is the mean of the products with its words.
        mean_weights = (grid.is_inside / grid.is_inside.sum(1, keepdim=True)).to(states.dtype)
        sentence_weights = (mean_weights @ (states @ states.mT) + padding_mask[:, None]).softmax(-1)
        return SpanFeatures(states, node, head_weights, sentence_weights)


class Scorer(nn.Module):
    """A perceptron over equation 10: [node, head, start, end, targeted node] of each source, and the span length.

    That vector is never materialized. The first layer is linear, so it is applied to the words before they are
    weighted or selected, which is several times cheaper. `of_nodes`, `of_words` and `of_length` are its blocks.
    """

    def __init__(self, widths: Sequence[int], config: NetworkConfig) -> None:
        super().__init__()
        self.of_nodes = nn.ModuleList(nn.Linear(width, config.scorer_hidden, bias=False) for width in widths)
        self.of_words = nn.ModuleList(nn.Linear(width, 4 * config.scorer_hidden, bias=False) for width in widths)
        self.lengths = nn.Embedding(config.max_length, config.length_embedding)
        self.of_length = nn.Linear(config.length_embedding, config.scorer_hidden)
        self.logit = nn.Linear(config.scorer_hidden, 1)

    def forward(self, sources: Sequence[SpanFeatures], grid: SpanGrid) -> Tensor:
        """Return the logits, (batch, spans)."""
        return self.compute_logits(self.compute_hidden(sources, grid))

    def compute_logits(self, hidden: Tensor) -> Tensor:
        return self.logit(hidden)[..., 0].float()

    def compute_hidden(self, sources: Sequence[SpanFeatures], grid: SpanGrid) -> Tensor:
        """Return the hidden layer, (batch, spans, scorer_hidden)."""
        hidden = self.of_length(self.lengths.weight)[grid.extent]
        for source, node_layer, word_layer in zip(sources, self.of_nodes, self.of_words, strict=True):
            head, start, end, targeted = word_layer(source.states).chunk(4, dim=-1)
            edges = functional.one_hot(torch.stack([grid.first, grid.last]), head.shape[1]).to(head.dtype)
            weights = [source.head_weights, *edges[:, None].expand(-1, len(head), -1, -1), source.sentence_weights]
            # Equations 5, 6 and 9.
            weighted_sums = torch.cat(weights, 2) @ torch.cat([head, start, end, targeted], 1)
            hidden = hidden + node_layer(source.node) + weighted_sums
        return hidden.relu()
