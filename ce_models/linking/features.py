"""The features of each candidate of a query: first from the text alone, then also from the other queries' results."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ce_models.arrays import Groups, expand_ranges, group_values, mark_run_starts
from ce_models.documents import FloatArray, IntArray
from ce_models.linking.contexts import Contexts, compute_prefix_sums, multiply_rows, normalize_rows
from ce_models.linking.names import CAPITALIZED, LOWER_CASE, UPPER_CASE
from ce_models.linking.queries import Queries
from ce_models.linking.tables import (
    BASE_TITLE_MATCH,
    FULL_TITLE_MATCH,
    TAIL_ENTITY,
    TITLE_CLASS_COUNT,
    UNTYPED,
    VECTOR_LENGTH,
    LinkTables,
    decode_logarithms,
    decode_vectors,
)

LOCAL_FEATURE_COUNT = 29
FEATURE_COUNT = LOCAL_FEATURE_COUNT + 9
TYPE_PAIR_COUNT = (UNTYPED + 1) ** 2
WINDOW_RADIUS = 24
"""In content words."""

_NEARBY_QUERY_RADIUS = 4
_MIN_FIRST_PASS_PROBABILITY = 0.004
_WEIGHT_LEVELS = 32
_LOG_SCALE = 0.25
"""Brings logarithms to the range of the other features."""


class RankerInputs(NamedTuple):
    """The inputs of one pass, as NumPy arrays or PyTorch tensors."""

    features: Any
    """(candidates, features)"""
    base_logits: Any
    """(candidates,): the logits of an untrained ranker."""
    query_indices: Any
    """(candidates,), ascending"""
    title_classes: Any
    """(candidates,)"""
    type_pairs: Any
    """(candidates,): the combination of the mention's type and the entity's."""
    context_vectors: Any
    """(queries, width)"""
    previous_tokens: Any
    """(queries,)"""
    next_tokens: Any
    """(queries,)"""


@dataclass(frozen=True)
class Candidates:
    """The candidates of `queries`. Each array has one row per candidate."""

    queries: Queries
    links: np.ndarray
    """Of `CANDIDATE_DTYPE`."""
    entities: np.ndarray
    vectors: FloatArray
    inputs: RankerInputs

    def find_best_rows(self, probabilities: FloatArray) -> IntArray:
        """Return the most probable candidate of each query."""
        query_indices = self.inputs.query_indices
        rows = np.flatnonzero(probabilities == _find_maxima(probabilities, query_indices))
        return rows[mark_run_starts(query_indices[rows])]


def describe_candidates(queries: Queries, tables: LinkTables) -> Candidates:
    """Return the candidates of `queries` with the inputs of the first pass."""
    query_indices, rows = expand_ranges(queries.candidate_starts, queries.candidate_ends)
    links = tables.candidates.take(rows)
    entities = tables.entities.take(links["entity"])
    vectors, segments = decode_vectors(entities), queries.segments[query_indices]
    contexts = Contexts(queries.texts, tables.words)
    window_vectors = contexts.embed_windows(queries.segments, queries.starts, WINDOW_RADIUS)
    segment_vectors = contexts.embed_texts()

    log_count, log_page_count, log_lower_count, log_upper_count, log_odds_against = (
        decode_logarithms(links[f"log_{name}"])
        for name in ("count", "page_count", "lower_case_count", "upper_case_count", "odds_against")
    )
    log_prior, cases = -log_odds_against, queries.cases[query_indices]
    count, lower_count, upper_count = np.expm1([log_count, log_lower_count, log_upper_count])
    capitalized_count = np.maximum(count - lower_count - upper_count, 0)
    case_count = np.where(
        cases == LOWER_CASE, lower_count, np.where(cases == UPPER_CASE, upper_count, capitalized_count)
    )

    def smooth_prior(counts: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the log share of each candidate in `counts`, which backs off to its prior, and the log total."""
        log_total = np.log1p(np.bincount(query_indices, counts).astype(np.float32))[query_indices]
        return np.log(counts + np.exp(log_prior)) - log_total, log_total

    log_total = log_count - log_prior
    log_word_frequency = tables.words.rows["log_frequency"][queries.first_word_ids]
    title_words, is_tail = links["title_word"].astype(np.int64), links["entity"] == TAIL_ENTITY
    has_vector = (entities["specificity"] > 0) * np.float32(2 / VECTOR_LENGTH)
    window_similarity = multiply_rows(vectors, window_vectors.take(query_indices, axis=0)) * has_vector
    segment_similarity = multiply_rows(vectors, segment_vectors.take(segments, axis=0)) * has_vector
    logarithms = [
        log_prior,
        log_count,
        log_total,
        *smooth_prior(case_count),
        *smooth_prior(np.expm1(log_page_count)),
        np.log1p(case_count),
        decode_logarithms(entities["log_count"]),
        decode_logarithms(entities["log_context_count"]),
        log_word_frequency[query_indices] + 10,
        np.log1p(contexts.word_counts, dtype=np.float32)[segments] - 5,
    ]
    features = [
        *(values * np.float32(_LOG_SCALE) for values in logarithms),
        window_similarity,
        segment_similarity,
        _subtract_maxima(window_similarity + segment_similarity, query_indices),
        entities["specificity"] / np.float32(255),
        lower_count / (count + np.float32(0.1)),
        links["title_match"] == FULL_TITLE_MATCH,
        links["title_match"] == BASE_TITLE_MATCH,
        title_words > 0,
        contexts.contains_words(segments, title_words),
        is_tail,
        cases == LOWER_CASE,
        cases == CAPITALIZED,
        cases == UPPER_CASE,
        (queries.word_counts == 1)[query_indices],
        (queries.word_counts > 2)[query_indices],
        queries.is_simplified[query_indices],
        (queries.candidate_ends - queries.candidate_starts == 1)[query_indices],
    ]
    inputs = RankerInputs(
        np.array(features, dtype=np.float32).T,
        # Without training, a candidate's probability is its share of the links of this letter case, plus 0.5 for none.
        np.log(2 * (case_count + count / 10) + np.float32(0.2)),
        query_indices,
        entities["title_class"].astype(np.int64),
        queries.types[query_indices] * (UNTYPED + 1) + entities["type"],
        window_vectors + segment_vectors.take(queries.segments, axis=0),
        *contexts.find_neighbours(queries.segments, queries.starts, queries.ends),
    )
    return Candidates(queries, links, entities, vectors, inputs)


def add_coherence(candidates: Candidates, logits: FloatArray, probabilities: FloatArray) -> Candidates:
    """Return the plausible `candidates` with the inputs of the second pass, given the results of the first."""
    queries, inputs = candidates.queries, candidates.inputs
    best_rows = candidates.find_best_rows(probabilities)
    is_kept = probabilities >= _MIN_FIRST_PASS_PROBABILITY
    is_kept[best_rows] = True
    rows = np.flatnonzero(is_kept)
    links, entities = candidates.links.take(rows), candidates.entities.take(rows)
    vectors = candidates.vectors.take(rows, axis=0)
    query_indices, title_classes = inputs.query_indices[rows], inputs.title_classes[rows]

    # Only names give evidence: an extractor finds far more terms than the training pages link.
    is_name = queries.cases != LOWER_CASE
    weights = probabilities[best_rows] * is_name * candidates.entities["specificity"][best_rows] / 255
    levels = np.round(weights * _WEIGHT_LEVELS).astype(np.float32)
    weighted_vectors = (candidates.vectors.take(best_rows, axis=0) * levels[:, None]).astype(np.int32)
    prefix_sums, own_index = compute_prefix_sums(weighted_vectors), np.arange(len(best_rows))
    starts, ends = (np.searchsorted(queries.segments, queries.segments, side) for side in ("left", "right"))
    nearby = (
        np.maximum(own_index - _NEARBY_QUERY_RADIUS, starts),
        np.minimum(own_index + _NEARBY_QUERY_RADIUS + 1, ends),
    )
    topics = (
        normalize_rows(prefix_sums.take(end, axis=0) - prefix_sums.take(start, axis=0) - weighted_vectors)
        for start, end in ((starts, ends), nearby)
    )
    has_vector = (entities["specificity"] > 0) * np.float32(2 / VECTOR_LENGTH)
    similarities = [multiply_rows(vectors, topic.take(query_indices, axis=0)) * has_vector for topic in topics]

    segments, votes = queries.segments[query_indices], probabilities[rows] * is_name[query_indices]
    entity_votes = _sum_other_rows(votes, group_values(segments << 32 | links["entity"]))
    entity_votes *= links["entity"] != TAIL_ENTITY
    segment_classes, query_classes = (
        group_values(indices * TITLE_CLASS_COUNT + title_classes) for indices in (segments, query_indices)
    )
    class_votes, class_count = (
        _sum_other_rows(values, segment_classes) - _sum_other_rows(values, query_classes)
        for values in (votes, is_name[query_indices])
    )
    features = [
        *similarities,
        _subtract_maxima(similarities[0] + similarities[1], query_indices),
        np.minimum(entity_votes, 1),
        np.log1p(np.abs(class_votes)) / 2,
        class_votes / (class_count + 1),
        np.log1p(np.bincount(queries.segments, weights))[segments] / 2,
        probabilities[rows],
        logits[rows] * _LOG_SCALE,
    ]
    second_inputs = inputs._replace(
        features=np.vstack([inputs.features.T.take(rows, axis=1), np.array(features, dtype=np.float32)]).T,
        base_logits=logits[rows],
        query_indices=query_indices,
        title_classes=title_classes,
        type_pairs=inputs.type_pairs[rows],
    )
    return Candidates(queries, links, entities, vectors, second_inputs)


def describe_doubtful_links(candidates: Candidates, best_rows: IntArray) -> tuple[IntArray, RankerInputs]:
    """Return the queries that are one word other than their best candidate's title, and the inputs of the third pass.

    Editors link a common word only where it has a special sense, so its link counts say little about its other uses.
    """
    is_one_word, inputs = candidates.queries.word_counts == 1, candidates.inputs
    query_indices = np.flatnonzero(is_one_word & (candidates.links["title_match"][best_rows] != FULL_TITLE_MATCH))
    rows = best_rows[query_indices]
    return query_indices, RankerInputs(
        inputs.features[rows],
        np.zeros(len(rows), dtype=np.float32),
        np.arange(len(rows)),
        inputs.title_classes[rows],
        candidates.entities["type"][rows].astype(np.int64),  # In training, unlinked words have no type.
        inputs.context_vectors[query_indices],
        inputs.previous_tokens[query_indices],
        inputs.next_tokens[query_indices],
    )


def _subtract_maxima(values: np.ndarray, query_indices: IntArray) -> FloatArray:
    return values - _find_maxima(values, query_indices)


def _find_maxima(values: np.ndarray, query_indices: IntArray) -> FloatArray:
    """Return, for each of `values`, the maximum over its query."""
    return np.maximum.reduceat(values, np.flatnonzero(mark_run_starts(query_indices))).take(query_indices)


def _sum_other_rows(values: np.ndarray, groups: Groups) -> np.ndarray:
    """Return, for each of `values`, the sum of the other values of its group."""
    return groups.sum_values(values) - values
