"""An entity's vector is the mean of the contexts of its links and of its title's words."""

import numpy as np

from ce_models.documents import FloatArray, IntArray, Spans
from ce_models.linking.contexts import Contexts, normalize_rows, sum_rows_by_group

_RADII = (16, 96)
"""In content words."""
_FIXED_POINT_SCALE = 64
"""Sums of integers do not depend on the order in which shards are merged."""
_TITLE_WEIGHT = 0.8
"""Relative to one context."""


def sum_link_contexts(contexts: Contexts, links: Spans, groups: IntArray) -> np.ndarray:
    """Return the fixed-point sum (groups, width) of the context vectors of the `links` in each of `groups`."""
    vectors = normalize_rows(np.add(*(contexts.embed_windows(links.document, links.start, size) for size in _RADII)))
    return sum_rows_by_group(np.round(vectors * _FIXED_POINT_SCALE).astype(np.int32), groups)


def compute_entity_vectors(
    titles: Contexts, context_counts: np.ndarray, vector_sums: np.ndarray
) -> tuple[FloatArray, FloatArray]:
    """Return the mean vector of each entity, and its length, which is near 1 if its contexts share one topic."""
    sums = vector_sums / _FIXED_POINT_SCALE + _TITLE_WEIGHT * titles.embed_texts()
    means = (sums / (context_counts + _TITLE_WEIGHT)[:, None]).astype(np.float32)
    return means, np.minimum(np.linalg.norm(means, axis=1), 1)
