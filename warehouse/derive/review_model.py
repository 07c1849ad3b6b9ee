"""Learns from review decisions how to adjust termhood: by a concept's features, topic and spelling."""

from collections.abc import Iterable, Sequence

import numpy as np

from warehouse.derive.logistic_regression import Floats, SparseMatrix, fit_weights

# These constants were chosen on simulated reviews of ACTER's corp, equi and wind, GENIA and materials syntheses.
_PRIOR_VARIANCE, _INTERCEPT_VARIANCE = 3.0, 4.0
"""Of one model's contribution to the log-odds, and of its intercept."""
_FEATURE_WEIGHT, _TOPIC_WEIGHT, _CHARACTER_WEIGHT, _FIRST_WORD_WEIGHT, _SUFFIX_WEIGHT = 0.6, 0.7, 0.25, 0.3, 0.15
_TOPIC_KERNEL_SCALE = 1.5
_MAX_LANDMARKS = 300


def learn_adjustments(
    phrases: Sequence[str], features: Floats, topic_vectors: Floats, log_odds: Floats, labels: Floats
) -> Floats:
    """Return the amount to add to the `log_odds` of each of `phrases`.

    `features` and `topic_vectors` have one row for each phrase. A topic vector has unit length, or is zero if unknown.
    `labels` are 1 for accepted and 0 for rejected, and apply to the first `len(labels)` phrases. The result is a
    weighted sum of five models, which generalized better than one joint model.
    """
    offsets = log_odds[: len(labels)]
    landmarks = np.linspace(0, len(labels) - 1, min(len(labels), _MAX_LANDMARKS)).astype(np.int64)
    # A linear model of the features would extrapolate from the reviewed concepts, the most frequent, to the rare ones.
    feature_kernel = _compute_kernel(features / (features.std(axis=0) + 0.1), landmarks, 1 / features.shape[1])
    has_topic = topic_vectors.any(axis=1)
    topic_kernel = _compute_kernel(topic_vectors, landmarks, _TOPIC_KERNEL_SCALE)
    topic_kernel *= np.outer(has_topic, has_topic[landmarks])

    padded = [f" {phrase.lower()} " for phrase in phrases]
    ngrams = [[phrase[start : start + 4] for start in range(len(phrase) - 3)] for phrase in padded]
    suffixes = [[phrase[-3:], phrase[-4:], phrase[-5:]] for phrase in padded]
    return (
        _FEATURE_WEIGHT * _fit_kernel_model(feature_kernel, landmarks, offsets, labels)
        + _TOPIC_WEIGHT * _fit_kernel_model(topic_kernel, landmarks, offsets, labels)
        + _CHARACTER_WEIGHT * _fit_token_model(ngrams, offsets, labels)
        + _FIRST_WORD_WEIGHT * _fit_token_model([phrase.split()[:1] for phrase in padded], offsets, labels)
        + _SUFFIX_WEIGHT * _fit_token_model(suffixes, offsets, labels)
    )


def _compute_kernel(points: Floats, landmarks: np.ndarray, scale: float) -> Floats:
    """Return `exp(-scale * squared distance)` between `points` and their rows `landmarks`."""
    norms = (points**2).sum(axis=1)
    return np.exp(scale * (2 * points @ points[landmarks].T - norms[:, None] - norms[landmarks]))


def _fit_kernel_model(kernel: Floats, landmarks: np.ndarray, offsets: Floats, labels: Floats) -> Floats:
    """Return the adjustments of a model of the Nyström features of `kernel`, whose shape is (phrases, landmarks)."""
    eigenvalues, eigenvectors = np.linalg.eigh(kernel[landmarks])
    projection = eigenvectors * np.sqrt(_PRIOR_VARIANCE / (eigenvalues + 1e-3))
    weights = _fit_with_intercept(SparseMatrix.from_dense(kernel[: len(labels)] @ projection), offsets, labels)
    return kernel @ (projection @ weights)


def _fit_token_model(token_lists: Sequence[Iterable[str]], offsets: Floats, labels: Floats) -> Floats:
    """Return the adjustments of a model of IDF weights, whose rows have the squared norm `_PRIOR_VARIANCE`."""
    column_by_token: dict[str, int] = {}
    pairs = [
        (row, column_by_token.setdefault(token, len(column_by_token)))
        for row, tokens in enumerate(token_lists)
        for token in dict.fromkeys(tokens)
    ]
    rows, columns = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    values = np.log1p(len(token_lists) / np.bincount(columns))[columns]
    values *= np.sqrt(_PRIOR_VARIANCE / np.bincount(rows, values**2)[rows])
    encoding = SparseMatrix(rows, columns, values, len(token_lists), len(column_by_token))
    return encoding.multiply(_fit_with_intercept(encoding.take_first_rows(len(labels)), offsets, labels))


def _fit_with_intercept(encoding: SparseMatrix, offsets: Floats, labels: Floats) -> Floats:
    """Return the weights of the columns of `encoding`. The intercept absorbs the acceptance rate, and is dropped."""
    intercept = SparseMatrix.from_dense(np.full((len(labels), 1), _INTERCEPT_VARIANCE**0.5))
    return fit_weights(SparseMatrix.concatenate_columns([intercept, encoding]), labels, offsets)[1:]
