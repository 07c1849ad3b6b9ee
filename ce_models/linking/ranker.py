"""The network that scores candidates. Each query's candidates compete in a softmax with "none", whose logit is 0."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ce_models.documents import FloatArray, IntArray
from ce_models.linking.features import Candidates, RankerInputs, add_coherence, describe_doubtful_links

RANKER_FILE = "ranker.npz"

type Weights = Mapping[str, FloatArray]

_MAX_LOGIT = 60


class Ranker(NamedTuple):
    """The weights of three passes. The field names are stored."""

    local: Weights
    coherence: Weights
    link_rate: Weights
    """Its odds estimate how often editors link a word in such a context, relative to a rate that raises no doubt."""

    @classmethod
    def load(cls, path: Path) -> Self:
        weights: dict[str, dict[str, FloatArray]] = {name: {} for name in cls._fields}
        with np.load(path) as arrays:
            for stored_name, values in arrays.items():
                pass_name, name = stored_name.split(".")
                weights[pass_name][name] = values
        return cls(**weights)

    def save(self, path: Path) -> None:
        passes = self._asdict().items()
        arrays = {f"{pass_name}.{name}": values for pass_name, weights in passes for name, values in weights.items()}
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def choose_entities(self, candidates: Candidates) -> tuple[IntArray, FloatArray]:
        """Return the best entity of each query, and the probability that it is correct."""
        candidates = add_coherence(candidates, *score_candidates(self.local, candidates.inputs))
        _, probabilities = score_candidates(self.coherence, candidates.inputs)
        best_rows = candidates.find_best_rows(probabilities)
        scores = probabilities[best_rows]
        query_indices, inputs = describe_doubtful_links(candidates, best_rows)
        scores[query_indices] *= np.exp(np.minimum(compute_logits(self.link_rate, inputs), 0))
        return candidates.links["entity"][best_rows].astype(np.int64), scores


def compute_logits(weights: Mapping[str, Any], inputs: RankerInputs, einsum: Callable[..., Any] = np.einsum) -> Any:
    """Return the logit of each candidate. The arguments are either all of NumPy or all of PyTorch.

    The bilinear term lets the context favour a form of title, as a match report favours "... football team". It
    generalizes to entities with few links.
    """
    hidden = inputs.features @ weights["input"] + _take_rows(weights["type_pairs"], inputs.type_pairs)
    logits = inputs.base_logits + (hidden * (hidden > 0) @ weights["output"])[:, 0]
    if "title_classes" not in weights:
        return logits
    contexts = (
        inputs.context_vectors @ weights["context"]
        + _take_rows(weights["previous_tokens"], inputs.previous_tokens)
        + _take_rows(weights["next_tokens"], inputs.next_tokens)
    )
    class_vectors = _take_rows(weights["title_classes"], inputs.title_classes)
    return logits + einsum("ij,ij->i", _take_rows(contexts, inputs.query_indices), class_vectors)


def _take_rows(table: Any, indices: Any) -> Any:
    # NumPy's indexing is slower for short rows, and PyTorch's `take` has no axis.
    return table.take(indices, axis=0) if isinstance(table, np.ndarray) else table[indices]


def score_candidates(weights: Weights, inputs: RankerInputs) -> tuple[FloatArray, FloatArray]:
    """Return the logit and the probability of each candidate."""
    logits = compute_logits(weights, inputs)
    odds = np.exp(np.minimum(logits, _MAX_LOGIT))
    return logits, odds / (1 + np.bincount(inputs.query_indices, odds).astype(np.float32))[inputs.query_indices]
