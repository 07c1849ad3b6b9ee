"""Tune a score threshold on development data."""

import numpy as np

from ce_models.documents import FloatArray, Mask


def find_best_threshold(scores: FloatArray, is_gold: Mask, gold_count: int) -> dict[str, float]:
    """Return the threshold on `scores` that maximizes F1, with its precision, recall, F1 and loss (1 - F1).

    `is_gold` is parallel to `scores`. `gold_count` includes the gold spans that have no score.
    """
    if not is_gold.any():
        return {"loss": 1.0, "threshold": 0.5, "precision": 0.0, "recall": 0.0, "f1": 0.0}
    order = np.argsort(-scores, kind="stable")
    sorted_scores, true_positives = scores[order], np.cumsum(is_gold[order])
    predicted_counts = np.arange(1, len(order) + 1)
    next_scores = np.append(sorted_scores[1:], np.float32(0))
    # A threshold cannot separate equal scores.
    f1 = np.where(sorted_scores > next_scores, 2 * true_positives / (predicted_counts + gold_count), 0)
    best_index = int(f1.argmax())
    return {
        "loss": float(1 - f1[best_index]),
        "threshold": (float(sorted_scores[best_index]) + float(next_scores[best_index])) / 2,
        "precision": float(true_positives[best_index] / predicted_counts[best_index]),
        "recall": float(true_positives[best_index] / gold_count),
        "f1": float(f1[best_index]),
    }
