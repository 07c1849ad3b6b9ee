import numpy as np
import pytest

from warehouse.derive.logistic_regression import SparseMatrix, fit_weights


@pytest.mark.parametrize(("row_count", "scale"), [(1, 1), (40, 0.1), (300, 3)])
def test_gradient_vanishes_at_the_fitted_weights(row_count, scale):
    generator = np.random.default_rng(row_count)
    dense = scale * generator.normal(size=(row_count, 12)) * (generator.random((row_count, 12)) < 0.4)
    labels, offsets = generator.integers(2, size=row_count).astype(float), generator.normal(size=row_count)
    blocks = [SparseMatrix.from_dense(block) for block in np.hsplit(dense, [5])]
    weights = fit_weights(SparseMatrix.concatenate_columns(blocks), labels, offsets)
    probabilities = 1 / (1 + np.exp(-dense @ weights - offsets))
    assert dense.T @ (probabilities - labels) + weights == pytest.approx(np.zeros(12), abs=0.01)
