"""L2-regularized logistic regression on a sparse matrix, for the weights of termhood and of review decisions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

_POWER_ITERATIONS = 20
_STEPS_PER_CONDITION_ROOT = 12
"""The error falls by a factor of e in every sqrt(condition number) steps."""


@dataclass(frozen=True)
class SparseMatrix:
    """A matrix in coordinate format."""

    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: Floats
    row_count: int
    column_count: int

    @classmethod
    def from_dense(cls, matrix: Floats) -> Self:
        rows, columns = np.nonzero(matrix)
        return cls(rows, columns, matrix[rows, columns], *matrix.shape)

    @classmethod
    def concatenate_columns(cls, blocks: list[Self]) -> Self:
        offsets = np.cumsum([0, *(block.column_count for block in blocks)])
        return cls(
            np.concatenate([block.rows for block in blocks]),
            np.concatenate([block.columns + offset for block, offset in zip(blocks, offsets, strict=False)]),
            np.concatenate([block.values for block in blocks]),
            blocks[0].row_count,
            int(offsets[-1]),
        )

    def take_first_rows(self, row_count: int) -> SparseMatrix:
        is_kept = self.rows < row_count
        return SparseMatrix(
            self.rows[is_kept], self.columns[is_kept], self.values[is_kept], row_count, self.column_count
        )

    def multiply(self, vector: Floats) -> Floats:
        return np.bincount(self.rows, self.values * vector[self.columns], self.row_count).astype(np.float64)

    def multiply_transposed(self, vector: Floats) -> Floats:
        return np.bincount(self.columns, self.values * vector[self.rows], self.column_count).astype(np.float64)


def fit_weights(features: SparseMatrix, labels: Floats, offsets: Floats) -> Floats:
    """Return the weights that minimize the log loss of `features @ weights + offsets`, plus `|weights|² / 2`.

    `labels` are 0 or 1. To regularize a feature less, scale it up. The method is Nesterov's accelerated gradient.
    """
    direction = np.random.default_rng(0).normal(size=features.column_count)
    for _ in range(_POWER_ITERATIONS):
        direction = features.multiply_transposed(features.multiply(direction / (np.linalg.norm(direction) or 1)))
    # The logistic function's slope is at most 1/4, and the margin covers the error of the power iteration.
    smoothness = 1 + 1.1 * float(np.linalg.norm(direction)) / 4
    momentum = (smoothness**0.5 - 1) / (smoothness**0.5 + 1)
    weights = extrapolated = np.zeros(features.column_count)
    for _ in range(int(_STEPS_PER_CONDITION_ROOT * smoothness**0.5)):
        probabilities = (1 + np.tanh((features.multiply(extrapolated) + offsets) / 2)) / 2
        gradient = features.multiply_transposed(probabilities - labels) + extrapolated
        previous_weights, weights = weights, extrapolated - gradient / smoothness
        extrapolated = weights + momentum * (weights - previous_weights)
    return weights
