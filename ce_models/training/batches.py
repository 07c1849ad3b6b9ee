"""Length-bucketed batches, read on demand from memory-mapped files."""

from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from ce_models.documents import IntArray
from ce_models.training.dataset import TrainerConfig, read_examples

_BATCHES_PER_POOL = 50
"""Examples are sorted by length only within random pools of this size, so that batches differ between epochs."""
_BATCHES_PER_MAPPING = 8
"""Pages that were read count towards the resident memory until their file is mapped again."""


class BatchReader:
    """The examples of one split. `len(reader)` is the number of batches in an epoch."""

    def __init__(self, split_directory: Path, config: TrainerConfig) -> None:
        self._directory, self._seed = split_directory, config.seed
        self._blocks, self._read_counter = read_examples(split_directory), count(1)
        self._block_starts = np.cumsum([0, *(block.num_rows for block in self._blocks)])
        self._lengths = np.concatenate([np.zeros(0, np.int64), *(block["length"].to_numpy() for block in self._blocks)])
        # Sizes are in examples if `batch_size` is set, and otherwise in tokens.
        self._example_sizes = np.ones_like(self._lengths) if config.batch_size else self._lengths
        self._batch_size = config.batch_size or config.batch_tokens
        self.token_count = int(self._lengths.sum())
        self._batch_count = len(self._plan_epoch(0))

    def __len__(self) -> int:
        return self._batch_count

    def iter_batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the batches of one epoch."""
        return map(self.read_rows, self._plan_epoch(0))

    def iter_steps(self, first_step: int = 0) -> Iterator[tuple[int, IntArray]]:
        """Yield (step, row indices) from `first_step` on, without end. The order depends only on the seed."""
        return islice(enumerate(chain.from_iterable(map(self._plan_epoch, count()))), first_step, None)

    def read_rows(self, rows: IntArray) -> pa.RecordBatch:
        if next(self._read_counter) % _BATCHES_PER_MAPPING == 0:
            self._blocks = read_examples(self._directory)
        block_indices = np.searchsorted(self._block_starts, rows, "right") - 1
        locations = zip(block_indices, rows - self._block_starts[block_indices], strict=True)
        return pa.concat_batches([self._blocks[index].slice(offset, 1) for index, offset in locations])

    def _plan_epoch(self, epoch: int) -> list[IntArray]:
        """Return the row indices of each batch in `epoch`."""
        rng = np.random.default_rng([self._seed, epoch])
        rows = rng.permutation(len(self._lengths))
        pool_indices = np.cumsum(self._example_sizes[rows]) // (self._batch_size * _BATCHES_PER_POOL)
        rows = rows[np.lexsort((self._lengths[rows], pool_indices))]
        batch_indices = (np.cumsum(self._example_sizes[rows]) - 1) // self._batch_size
        batches = np.split(rows, np.flatnonzero(np.diff(batch_indices)) + 1)
        return [batches[index] for index in rng.permutation(len(batches))]
