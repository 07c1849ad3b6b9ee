"""Equations 1 to 7 of Shvets and Wanner, with Luong's attention in place of equation 3, as in their experiments."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.extractors.pointer_generator.config import NetworkConfig
from ce_models.nn.layers import BiLstm, run_lstm


class Sources(NamedTuple):
    feature_ids: Tensor
    """(batch, 2 × words, features): rows of the embedding table, for each word and then its tag."""
    lengths: Tensor
    """(batch,), in words."""
    copy_ids: Tensor
    """(batch, words): each word's id in the extended vocabulary, which is the generator's plus the source's words."""


class Memory(NamedTuple):
    states: Tensor
    """(batch, 2 × words, hidden): the encoder states h."""
    padding_mask: Tensor
    """(batch, 2 × words): an additive mask, minus infinity at padding and zero elsewhere."""
    copy_ids: Tensor
    word_feature_ids: Tensor
    """(batch, words, features)"""


class DecoderState(NamedTuple):
    hidden: Tensor
    """(batch, layers, hidden)"""
    cell: Tensor
    coverage: Tensor
    """(batch, 2 × words): c, equation 2."""


class DecoderOutput(NamedTuple):
    probabilities: Tensor
    """(batch, steps, generated + words): P(w), equation 1."""
    copy_attention: Tensor
    """(batch, steps, words)"""
    state: DecoderState


class PointerGenerator(nn.Module):
    """The names of its submodules and parameters are the keys of stored weights."""

    generator_feature_ids: Tensor

    def __init__(
        self, config: NetworkConfig, embedding_count: int, generator_feature_ids: Tensor, dropout: float = 0.0
    ) -> None:
        """Create the layers. `generator_feature_ids` is (generated, features), for the generator's vocabulary."""
        super().__init__()
        hidden, embedding = config.hidden, config.embedding
        self.config, self.dropout, self.scale = config, dropout, hidden**-0.5 if config.scaled_scores else 1.0
        self.register_buffer("generator_feature_ids", generator_feature_ids, persistent=False)
        self.embeddings = nn.EmbeddingBag(embedding_count, embedding, mode="sum")
        nn.init.normal_(self.embeddings.weight, std=0.3 / generator_feature_ids.shape[1] ** 0.5)
        self.encoder = BiLstm(embedding, hidden, config.layers, dropout)
        self.bridge = nn.Linear(hidden, 2 * config.layers * hidden)
        layer_dropout = dropout if config.layers > 1 else 0.0
        self.decoder = nn.LSTM(embedding + hidden, hidden, config.layers, batch_first=True, dropout=layer_dropout)
        self.attention = nn.Linear(hidden, hidden, bias=False)
        self.coverage = nn.Parameter(torch.zeros(hidden))
        self.output = nn.Linear(2 * hidden, hidden)
        self.vocabulary = nn.Linear(hidden, len(generator_feature_ids))
        self.copy_attention = nn.Linear(hidden, hidden, bias=False)
        self.generation = nn.Linear(2 * hidden + embedding, 1)

    @property
    def device(self) -> torch.device:
        return self.coverage.device

    def encode(self, sources: Sources) -> tuple[Memory, DecoderState]:
        lengths, direction_width = 2 * sources.lengths, self.config.hidden // 2
        states = self.encoder(self._embed_tokens(sources.feature_ids), lengths)
        is_padding = torch.arange(states.shape[1], device=states.device) >= lengths[:, None]
        padding_mask = torch.where(is_padding, -torch.inf, 0.0)
        last_states = states[torch.arange(len(states), device=states.device), lengths - 1]
        summary = torch.cat([last_states[:, :direction_width], states[:, 0, direction_width:]], dim=-1)
        hidden, cell = self.bridge(summary).view(len(states), 2, self.config.layers, -1).unbind(1)
        memory = Memory(states, padding_mask, sources.copy_ids, sources.feature_ids[:, ::2])
        return memory, DecoderState(hidden.tanh(), cell, torch.zeros_like(padding_mask))

    def decode(self, memory: Memory, state: DecoderState, input_ids: Tensor, copy_positions: Tensor) -> DecoderOutput:
        """Run any number of decoder steps.

        `input_ids` and `copy_positions` are (batch, steps): the token that precedes each step, and the position of the
        last copied source word, or -1. The decoder also reads that word's encoder state, which is the selective read
        of Gu et al. (2016).
        """
        batch_indices, word_states = torch.arange(len(input_ids), device=self.device)[:, None], memory.states[:, ::2]
        generator_size = len(self.generator_feature_ids)
        copied_features = memory.word_feature_ids[batch_indices, (input_ids - generator_size).clamp(min=0)]
        generated_features = self.generator_feature_ids[input_ids.clamp(max=generator_size - 1)]
        is_generated = (input_ids < generator_size)[..., None]
        inputs = self._embed_tokens(torch.where(is_generated, generated_features, copied_features))
        positions = copy_positions.clamp(min=0)[..., None].expand(-1, -1, word_states.shape[2])
        selective_read = word_states.gather(1, positions) * (copy_positions >= 0)[..., None]

        lstm_state = state.hidden.transpose(0, 1).contiguous(), state.cell.transpose(0, 1).contiguous()
        states, (hidden, cell) = run_lstm(self.decoder, torch.cat([inputs, selective_read], dim=-1), lstm_state)
        attention, coverage = self._compute_attention(memory, states, state.coverage)
        context = attention.to(memory.states.dtype) @ memory.states  # Equation 5.
        output = self.output(functional.dropout(torch.cat([states, context], dim=-1), self.dropout, self.training))

        p_vocab = self.vocabulary(output).float().softmax(-1)  # Equation 6.
        p_gen = self.generation(torch.cat([context, states, inputs], dim=-1)).float().sigmoid()  # Equation 7.
        copy_scores = self.scale * self.copy_attention(output) @ word_states.mT
        copy_attention = (copy_scores + memory.padding_mask[:, None, ::2]).softmax(-1)
        probabilities = functional.pad(p_gen * p_vocab, (0, word_states.shape[1])).scatter_add(
            2, memory.copy_ids[:, None].expand_as(copy_attention), (1 - p_gen) * copy_attention
        )  # Equation 1.
        next_state = DecoderState(hidden.transpose(0, 1), cell.transpose(0, 1), coverage)
        return DecoderOutput(probabilities, copy_attention, next_state)

    def _compute_attention(self, memory: Memory, states: Tensor, coverage: Tensor) -> tuple[Tensor, Tensor]:
        """Return the attention (batch, steps, 2 × words) and the final coverage: equations 2 and 4.

        The score e = sᵀW(h + w c) is linear in c, so only its coverage term is computed step by step.
        """
        queries = self.scale * self.attention(states)
        scores, slopes = queries @ memory.states.mT + memory.padding_mask[:, None], queries @ self.coverage[:, None]
        attentions = []
        for score, slope in zip(scores.unbind(1), slopes.unbind(1), strict=True):
            attentions.append((score + slope * coverage).softmax(-1))
            coverage = coverage + attentions[-1]
        return torch.stack(attentions, dim=1), coverage

    def _embed_tokens(self, feature_ids: Tensor) -> Tensor:
        """Map (batch, length, features) to (batch, length, embedding). The encoder and decoder share the table."""
        embeddings = self.embeddings(feature_ids.flatten(0, 1)).unflatten(0, feature_ids.shape[:2])
        return functional.dropout(embeddings, self.dropout, self.training)
