"""Choose each mention's type from the network's outputs."""

from functools import reduce

import numpy as np

from ce_models.arrays import group_values
from ce_models.documents import FloatArray, IntArray
from ce_models.extractors.fast.heads import Predictions
from ce_models.text.hashing import Hashes
from ce_models.text.tokenizer import LOWER_CASE

_CONTEXT_WEIGHT = 0.8
"""The weight of a name's other mentions, against 1 for the mention itself."""


def decode_types(mentions: Predictions) -> IntArray:
    """Return an index into `mentions.types` for each mention. The network sees few words, so equal names vote."""
    tokens, types, probabilities = mentions.tokens, mentions.types, compute_softmax(mentions.type_logits)
    rows = np.flatnonzero(tokens.shapes[mentions.candidates.last] != LOWER_CASE)
    (first, last), text_indices = mentions.candidates.take(rows), mentions.text_indices[rows]
    votes = _sum_other_rows(probabilities[rows], tokens.hash_phrases(first, last) + text_indices)
    if "person" in types:  # A surname refers to the full name that ends with it.
        person, is_surname = types.index("person"), first == last
        full_name_votes = probabilities[rows, person : person + 1] * ~is_surname[:, None]
        surname_votes = _sum_other_rows(full_name_votes, tokens.words[last] + text_indices)
        votes[:, person] += 2 * surname_votes[:, 0] * is_surname
    probabilities[rows] += _CONTEXT_WEIGHT * votes
    return probabilities.argmax(axis=1)


def compute_softmax(logits: FloatArray) -> FloatArray:
    columns = np.ascontiguousarray(logits.T)  # NumPy is slow to reduce short rows.
    exponentials = np.exp(columns - columns.max(axis=0))
    # A sum over axis 0 would change its order for a single row.
    return np.ascontiguousarray((exponentials / reduce(np.add, exponentials)).T)


def _sum_other_rows(values: FloatArray, keys: Hashes) -> FloatArray:
    """Return, for each row of `values`, the sum of the other rows that have its key."""
    column_count = values.shape[1]
    cells = (group_values(keys).ids[:, None] * column_count + np.arange(column_count)).ravel()
    return np.bincount(cells, values.ravel()).take(cells).reshape(values.shape) - values
