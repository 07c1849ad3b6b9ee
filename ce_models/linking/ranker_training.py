"""Fit the passes of the ranker on the links of pages that the tables have not seen.

On such pages a target is missing from the candidates as often as in new text, which calibrates the probability of
"none".
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch

from ce_models.arrays import expand_ranges
from ce_models.documents import IntArray, Mask, Spans
from ce_models.linking.contexts import NEIGHBOUR_COUNT
from ce_models.linking.features import (
    FEATURE_COUNT,
    LOCAL_FEATURE_COUNT,
    TYPE_PAIR_COUNT,
    Candidates,
    RankerInputs,
    add_coherence,
    describe_candidates,
    describe_doubtful_links,
)
from ce_models.linking.optimizer import minimize_loss
from ce_models.linking.queries import SEGMENT_CHARACTERS, Mentions, create_queries
from ce_models.linking.ranker import Ranker, Weights, compute_logits, score_candidates
from ce_models.linking.tables import TITLE_CLASS_COUNT, LinkTables, decode_vectors
from ce_models.linking.training_mentions import UNLINKED_SAMPLING_RATE, Source, create_mentions
from ce_models.linking.words import VECTOR_WIDTH

_SEED = 0
_HIDDEN_WIDTH = 32
_CLASS_WIDTH = 16
_BATCH_QUERIES = 512
_EPOCHS = 2
"""More epochs overfit the title classes."""
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.05
_MIN_STEPS = 200
_MIN_TITLE_CLASS_QUERIES = 50_000
_MIN_QUERIES = 1000
"""With fewer, the ranker stays untrained, and chooses by link counts."""
_SEGMENT_LENGTHS = (SEGMENT_CHARACTERS, 1200, 3000, SEGMENT_CHARACTERS // 2)
"""Users' documents are often much shorter than articles."""
_TRUSTED_LINK_RATE = 0.04
"""A word that is linked on a smaller share of the pages that use it has its score reduced in proportion."""


class _Batch(NamedTuple):
    candidates: Candidates
    """Without `vectors` and `queries.texts`, which would take most of the memory."""
    correct_entities: IntArray
    """For each query, the id of the candidate that is its target, or -1."""
    sources: IntArray
    """For each query, its `Source`."""


class _Examples(NamedTuple):
    inputs: RankerInputs
    is_correct: Mask
    """One value per candidate."""
    is_used: Mask
    """One value per query."""


def train_ranker(shards: Iterable[tuple[list[str], Spans]], tables: LinkTables) -> Ranker:
    """Train on `shards` of texts and their links, which have the columns "surface", "target" and "type".

    Targets must be the titles that `tables` use, after redirects.
    """
    generator = np.random.default_rng(_SEED)
    batches = [
        batch
        for (texts, links), segment_characters in zip(shards, cycle(_SEGMENT_LENGTHS), strict=False)
        for batch in _create_batches(texts, create_mentions(texts, links, generator), tables, segment_characters)
    ]
    with_classes = sum(len(batch.sources) for batch in batches) >= _MIN_TITLE_CLASS_QUERIES
    local = _initialize_weights(LOCAL_FEATURE_COUNT, generator, with_classes=with_classes)
    local = _fit_weights(local, list(map(_select_ranking_examples, batches)))
    for index, batch in enumerate(batches):
        candidates = replace(batch.candidates, vectors=decode_vectors(batch.candidates.entities))
        candidates = add_coherence(candidates, *score_candidates(local, candidates.inputs))
        batches[index] = batch._replace(candidates=_drop_large_fields(candidates))
    coherence, link_rate = (_initialize_weights(FEATURE_COUNT, generator, with_classes=False) for _ in range(2))
    coherence = _fit_weights(coherence, list(map(_select_ranking_examples, batches)))
    link_rate = _fit_weights(link_rate, [_select_link_rate_examples(batch, coherence) for batch in batches])
    return Ranker(local, coherence, link_rate)


def _create_batches(
    texts: list[str], mentions: Mentions, tables: LinkTables, segment_characters: int
) -> Iterator[_Batch]:
    targets, sources = (mentions.spans.columns[name] for name in ("target", "source"))
    for queries in create_queries(texts, mentions, tables, segment_characters)[1]:
        candidates = describe_candidates(queries, tables)
        query_indices, entity_ids = candidates.inputs.query_indices, candidates.links["entity"].astype(np.int64)
        rows = queries.rows[query_indices]
        is_correct = tables.get_titles(entity_ids, mentions.surfaces, mentions.name_ids[rows]) == targets[rows]
        correct_entities = np.full(len(queries.rows), -1)
        correct_entities[query_indices[is_correct]] = entity_ids[is_correct]
        yield _Batch(_drop_large_fields(candidates), correct_entities, sources[queries.rows])


def _select_ranking_examples(batch: _Batch) -> _Examples:
    inputs = batch.candidates.inputs
    is_correct = batch.candidates.links["entity"] == batch.correct_entities[inputs.query_indices]
    return _Examples(inputs, is_correct, batch.sources != Source.UNLINKED)


def _select_link_rate_examples(batch: _Batch, coherence: Weights) -> _Examples:
    _, probabilities = score_candidates(coherence, batch.candidates.inputs)
    query_indices, inputs = describe_doubtful_links(batch.candidates, batch.candidates.find_best_rows(probabilities))
    sources = batch.sources[query_indices]
    # The offset undoes the sampling of unlinked words, and makes odds of 1 mean `_TRUSTED_LINK_RATE`.
    base_logits = inputs.base_logits + np.float32(np.log(_TRUSTED_LINK_RATE / UNLINKED_SAMPLING_RATE))
    return _Examples(inputs._replace(base_logits=base_logits), sources == Source.LINK, sources != Source.MISPLACED)


def _drop_large_fields(candidates: Candidates) -> Candidates:
    return replace(candidates, queries=candidates.queries._replace(texts=[]), vectors=np.zeros(0, dtype=np.float32))


def _initialize_weights(feature_count: int, generator: np.random.Generator, *, with_classes: bool) -> Weights:
    """Return weights that leave `RankerInputs.base_logits` unchanged."""
    weights = {
        "input": generator.normal(0, feature_count**-0.5, (feature_count, _HIDDEN_WIDTH)),
        "type_pairs": np.zeros((TYPE_PAIR_COUNT, _HIDDEN_WIDTH)),
        "output": np.zeros((_HIDDEN_WIDTH, 1)),
    }
    if with_classes:
        weights |= {
            "context": generator.normal(0, 0.1, (VECTOR_WIDTH, _CLASS_WIDTH)),
            "previous_tokens": np.zeros((NEIGHBOUR_COUNT, _CLASS_WIDTH)),
            "next_tokens": np.zeros((NEIGHBOUR_COUNT, _CLASS_WIDTH)),
            "title_classes": np.zeros((TITLE_CLASS_COUNT, _CLASS_WIDTH)),
        }
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _fit_weights(initial_weights: Weights, examples: Sequence[_Examples]) -> Weights:
    if sum(batch.is_used.sum() for batch in examples) < _MIN_QUERIES:
        return initial_weights
    inputs = RankerInputs(*map(np.concatenate, zip(*(batch.inputs for batch in examples), strict=True)))
    is_correct = np.concatenate([batch.is_correct for batch in examples])
    used_queries = np.flatnonzero(np.concatenate([batch.is_used for batch in examples]))
    sizes = np.concatenate([np.bincount(batch.inputs.query_indices) for batch in examples])
    ends = np.cumsum(sizes)

    weights = {name: torch.tensor(values, requires_grad=True) for name, values in initial_weights.items()}
    generator = np.random.default_rng(_SEED)
    batch_count = len(used_queries) // _BATCH_QUERIES
    step_queries = [
        queries
        for _ in range(max(_EPOCHS, _MIN_STEPS // batch_count))
        for queries in np.array_split(generator.permutation(used_queries), batch_count)
    ]

    def compute_loss(queries: IntArray) -> torch.Tensor:
        query_indices, rows = expand_ranges(ends[queries] - sizes[queries], ends[queries])
        arrays = RankerInputs(
            inputs.features[rows],
            inputs.base_logits[rows],
            query_indices,
            inputs.title_classes[rows],
            inputs.type_pairs[rows],
            inputs.context_vectors[queries],
            inputs.previous_tokens[queries],
            inputs.next_tokens[queries],
        )
        tensors = RankerInputs(*map(torch.from_numpy, arrays))
        logits = compute_logits(weights, tensors, torch.einsum)
        normalizers = torch.ones(len(queries)).index_add(0, tensors.query_indices, logits.exp())
        return (normalizers.log().sum() - logits[torch.from_numpy(is_correct[rows])].sum()) / len(queries)

    minimize_loss(compute_loss, step_queries, list(weights.values()), _LEARNING_RATE, _WEIGHT_DECAY)
    return {name: values.detach().numpy() for name, values in weights.items()}
