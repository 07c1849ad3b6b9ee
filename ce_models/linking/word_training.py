"""Learn word vectors whose sum identifies the entity that a context is about.

The loss is contrastive with in-batch negatives (InfoNCE; van den Oord et al., 2018). A positive pair is two contexts
of links to one title from different pages, or a context and the words of that title.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from ce_models.documents import IntArray
from ce_models.linking.contexts import Contexts
from ce_models.linking.optimizer import minimize_loss
from ce_models.linking.words import SAMPLE_RADIUS, UNKNOWN_WORD, VECTOR_WIDTH, WordTable

_SEED = 0
_BATCH_PAIRS = 1024
_MAX_STEPS = 2000
_PAIRS_PER_SAMPLE = 2
_LEARNING_RATE = 0.03
_INITIAL_SCALE = 0.1
_INVERSE_TEMPERATURE = 10
_TITLE_SHARE = 0.25
_TITLE_WORD_COUNT = 5
_MAX_TITLE_WEIGHT = 30
"""A title with more links is not sampled more often: the contexts of "United States" have little in common."""
_CLIPPED_QUANTILE = 0.9999


class _Samples(NamedTuple):
    """One row per link, sorted by title. A page has at most one link to each title."""

    title_ids: IntArray
    contexts: NDArray[np.uint16]
    """(links, 2 * SAMPLE_RADIUS) word ids"""
    title_words: NDArray[np.uint16]
    """(titles, 2 * SAMPLE_RADIUS) word ids"""


def train_word_vectors(
    table: WordTable, titles: list[str], title_ids: IntArray, contexts: NDArray[np.uint16]
) -> WordTable:
    """Return `table` with vectors, given the title and the context of each link. With few links they stay random."""
    title_indices, zeros = np.arange(len(titles)), np.zeros(len(titles), dtype=np.int64)
    title_words = Contexts(titles, table).list_surrounding_words(title_indices, zeros, zeros, _TITLE_WORD_COUNT)
    order = np.argsort(title_ids, kind="stable")
    padding = (0, 0), (0, 2 * (SAMPLE_RADIUS - _TITLE_WORD_COUNT))
    samples = _Samples(title_ids[order], contexts[order], np.pad(title_words.astype(np.uint16), padding))
    generator = np.random.default_rng(_SEED)
    initial_vectors = generator.normal(0, _INITIAL_SCALE, (len(table.rows), VECTOR_WIDTH)).astype(np.float32)
    vectors = torch.tensor(initial_vectors, requires_grad=True)
    if step_count := min(_PAIRS_PER_SAMPLE * len(samples.title_ids) // _BATCH_PAIRS, _MAX_STEPS):
        _fit_vectors(vectors, samples, step_count, generator)
    values = vectors.detach().numpy()
    rows = table.rows.copy()
    rows["vector"] = np.clip(np.round(values * (127 / np.quantile(np.abs(values), _CLIPPED_QUANTILE))), -127, 127)
    rows["vector"][: table.first_content_id] = 0
    return WordTable(rows)


def _fit_vectors(vectors: torch.Tensor, samples: _Samples, step_count: int, generator: np.random.Generator) -> None:
    link_counts = np.bincount(samples.title_ids)
    first_rows = np.cumsum(link_counts) - link_counts
    title_weights = np.minimum(link_counts, _MAX_TITLE_WEIGHT) - 1 + _TITLE_SHARE
    step_titles = generator.choice(len(link_counts), (step_count, _BATCH_PAIRS), p=title_weights / title_weights.sum())

    def compute_loss(titles: IntArray) -> torch.Tensor:
        counts = link_counts[titles]
        offsets = generator.integers(counts)
        other_offsets = (offsets + 1 + generator.integers(np.maximum(counts - 1, 1))) % counts
        uses_title = (counts == 1) | (generator.random(len(titles)) < _TITLE_SHARE)
        other_contexts = samples.contexts[first_rows[titles] + other_offsets]
        positives = np.where(uses_title[:, None], samples.title_words[titles], other_contexts)
        word_ids = np.vstack([samples.contexts[first_rows[titles] + offsets], positives]).astype(np.int64)
        is_word = word_ids != UNKNOWN_WORD
        bag_starts = np.cumsum(is_word.sum(1)) - is_word.sum(1)
        sums = functional.embedding_bag(
            torch.from_numpy(word_ids[is_word]), vectors, torch.from_numpy(bag_starts), mode="sum"
        )
        left, right = functional.normalize(sums, eps=1e-3).chunk(2)
        return functional.cross_entropy(_INVERSE_TEMPERATURE * left @ right.T, torch.arange(len(titles)))

    minimize_loss(compute_loss, list(step_titles), [vectors], _LEARNING_RATE)
