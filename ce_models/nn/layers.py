"""LSTM layers, and the padding and batching of their inputs."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.errors import ModelError
from ce_models.nn.devices import has_bfloat16, to_device


class BiLstm(nn.Module):
    """A stacked bidirectional LSTM that ignores padding. Packed sequences would bypass PyTorch's fast CPU kernel."""

    def __init__(self, input_width: int, width: int, layer_count: int, dropout: float) -> None:
        super().__init__()
        if width % 2:
            raise ModelError(f"Invalid LSTM width {width}: it must be even, because each direction has half.")
        self.dropout = dropout
        self.forwards, self.backwards = (
            nn.ModuleList(
                nn.LSTM(width if layer else input_width, width // 2, batch_first=True) for layer in range(layer_count)
            )
            for _ in range(2)
        )

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Map `states` (batch, length, input_width) and `lengths` (batch,) to (batch, length, width)."""
        batch_size, length, _ = states.shape
        positions = torch.arange(length, device=states.device)
        reversed_positions = torch.where(positions < lengths[:, None], lengths[:, None] - 1 - positions, positions)
        rows = (reversed_positions + length * torch.arange(batch_size, device=states.device)[:, None]).ravel()

        def reverse_sequences(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, rows).unflatten(0, (batch_size, length))

        for layer, (forward_lstm, backward_lstm) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            states = functional.dropout(states, self.dropout, self.training and layer > 0)
            forward_states, _ = run_lstm(forward_lstm, states)
            backward_states, _ = run_lstm(backward_lstm, reverse_sequences(states))
            states = torch.cat([forward_states, reverse_sequences(backward_states)], dim=-1)
        return states


def run_lstm(
    lstm: nn.Module, inputs: Tensor, state: tuple[Tensor, Tensor] | None = None
) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """Call `lstm` in float32, except on a CPU that has bfloat16.

    CUDA's autocast always picks float16, in which small gradients underflow, and other CPUs have no bfloat16 kernel.
    """
    if inputs.is_cpu and has_bfloat16(inputs.device):
        return lstm(inputs, state)
    with torch.autocast(inputs.device.type, enabled=False):
        return lstm(inputs.float(), state and (state[0].float(), state[1].float()))


def pad_rows(rows: Sequence[Sequence], device: torch.device, fill: int = 0) -> Tensor:
    """Pad the non-empty integer `rows` with `fill` to the shape (rows, longest row, ...)."""
    table = np.full((len(rows), max(map(len, rows)), *np.shape(rows[0][0])), fill, dtype=np.int64)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return to_device(table, device)


def batch_by_length(lengths: Sequence[int], batch_words: int) -> Iterator[list[int]]:
    """Yield batches of indices into `lengths`, sorted by length, of at most `batch_words` words with padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > batch_words:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
