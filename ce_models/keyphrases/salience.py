"""Score each concept of a document as a keyphrase, from that document's mentions alone.

A concept's score is divided among its mentions, so that the warehouse can omit those in boilerplate and sum the rest.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import group_values
from ce_models.documents import IntArray, Mask, Spans
from ce_models.keyphrases.words import PhraseWords, count_shared_words, split_phrases
from ce_models.languages.english.circumstance_nouns import ATTRIBUTION_NOUNS, TIME_NOUNS
from ce_models.text.hashing import Hashes

MAX_CANDIDATES = 50
"""The number of concepts of a document that are scored, before near-duplicates are removed."""

WEIGHTS = {
    "is_single_token": -1.9,
    "has_three_tokens": 0.4,
    "has_five_tokens": -0.5,
    "log_mention_count": 0.7,
    "single_token_log_mention_count": 0.85,
    "log_position": -0.8,
    # Long words are rare words, so this replaces a frequency table.
    "log_token_length": 0.95,
    # Together, these two favour a phrase whose words all recur over one with a single frequent word.
    "phrase_log_word_frequency": 0.95,
    "max_log_word_frequency": -0.3,
    # The share of the document's mentions between the concept's first and last. It offsets the counts.
    "spread": -0.75,
    "fragment_share": -1.0,
    "best_score": 0.8,
    "is_single_token_name": 0.75,
    "is_name_with_one_mention": -0.3,
    "is_linked_phrase": 0.35,
    "has_circumstance_head": -1.0,
}
"""Chosen on Inspec's training and development parts, and on the other data that docs/benchmarks.md names."""

_POSITION_SCALE = 10
"""The number of mentions over which a first position counts as early."""
_MAX_LOG_WORD_FREQUENCY = 3
"""Without a limit, every phrase with a long document's main word would outrank that word."""
_DOCUMENT_STRIDE = 1 << 40

Scores = NDArray[np.float64]


def compute_salience(spans: Spans) -> Scores:
    """Return each span's share of its concept's score, or 0 if the concept is not a keyphrase candidate.

    The best concept of a document scores 1. The span with a concept's largest share has its preferred surface.
    """
    if not len(spans):
        return np.zeros(0)
    key_ids = spans.columns["key_id"]
    groups = group_values(spans.document * (int(key_ids.max()) + 1) + key_ids)
    concepts, first_rows, mention_counts = groups.ids, groups.find_first_rows(), groups.count_elements()
    words = split_phrases(spans.columns["repaired_surface"].tolist())
    # The fullest form is preferred, and then one that is neither a heading nor wrapped.
    preference = (
        spans.columns["is_abbreviation"] * 2**24
        - np.minimum(np.diff(words.bounds), 15) * 2**16
        + np.minimum(words.capital_counts, 255) * 2
        + words.has_line_break
    )
    preferred_rows = np.argsort(concepts * 2**32 + preference, kind="stable")[
        np.cumsum(mention_counts) - mention_counts
    ]
    # A word has a different id in each document. Hashing the document index too would make the sum symmetric.
    word_documents = np.repeat(spans.document, np.diff(words.bounds)).astype(np.uint64)
    word_ids = group_values(words.stems + word_documents).ids

    features = _compute_features(spans, words, word_ids, concepts, first_rows, preferred_rows)
    logits = np.sum([weight * features[name] for name, weight in WEIGHTS.items()], axis=0)
    documents = spans.document[first_rows]
    order = np.lexsort((first_rows, -logits, documents))
    document_starts = np.searchsorted(documents, documents)
    candidates = order[np.arange(len(order)) - document_starts < MAX_CANDIDATES]
    is_duplicate = _is_near_duplicate(words, word_ids, preferred_rows[candidates], mention_counts[candidates])
    candidates = candidates[~is_duplicate]
    scores = np.zeros(len(order))
    scores[candidates] = np.exp(logits - logits[order[document_starts]])[candidates]

    shares = (scores / (mention_counts + 1))[concepts]
    shares[preferred_rows] *= 2
    # Three significant digits compress well.
    return shares.astype(np.float16).astype(np.float64)


def _compute_features(
    spans: Spans,
    words: PhraseWords,
    word_ids: IntArray,
    concepts: IntArray,
    first_rows: IntArray,
    preferred_rows: IntArray,
) -> dict[str, np.ndarray]:
    """Return the features of `WEIGHTS` for each concept. `concepts` holds the concept index of each span."""
    mention_counts, token_counts = np.bincount(concepts), words.token_counts[preferred_rows]
    positions = first_rows - np.searchsorted(spans.document, spans.document[first_rows])
    word_concepts, word_indices = words.list_words(preferred_rows)
    log_frequencies = np.log(np.bincount(word_ids))[word_ids[word_indices]]
    word_counts = np.maximum(np.diff(words.bounds)[preferred_rows], 1)
    best_scores = np.zeros(len(first_rows), dtype=spans.score.dtype)
    np.maximum.at(best_scores, concepts, spans.score)
    types = spans.get_column("type")[preferred_rows]
    is_name = (types != "term") & types.astype(np.bool_)
    is_linked = spans.get_column("entity")[preferred_rows].astype(np.bool_)
    is_single_token = token_counts == 1
    max_log_frequencies, last_rows = np.zeros(len(first_rows)), np.zeros_like(first_rows)
    np.maximum.at(max_log_frequencies, word_concepts, log_frequencies)
    np.maximum.at(last_rows, concepts, np.arange(len(spans)))
    mean_log_frequencies = np.bincount(word_concepts, log_frequencies, len(first_rows)) / word_counts
    document_sizes = np.bincount(spans.document)[spans.document[first_rows]]
    # Recurrence is weak evidence among the few mentions of an abstract.
    frequency_factors = np.interp(document_sizes, (40, 80), (0.6, 1)) * ~is_single_token
    has_circumstance_head = np.zeros(len(first_rows), dtype=np.bool_)
    is_head = word_indices == words.bounds[preferred_rows[word_concepts] + 1] - 1
    has_circumstance_head[word_concepts[is_head]] = np.isin(words.stems[word_indices[is_head]], _hash_circumstances())
    return {
        "is_single_token": is_single_token,
        "has_three_tokens": token_counts == 3,
        "has_five_tokens": token_counts >= 5,
        "log_mention_count": np.log(mention_counts),
        "single_token_log_mention_count": is_single_token * np.log(mention_counts),
        "log_position": np.log1p(positions / _POSITION_SCALE),
        "log_token_length": np.log(np.clip(words.letter_counts[preferred_rows] / token_counts + 1, 4, 14)),
        "phrase_log_word_frequency": frequency_factors * np.minimum(mean_log_frequencies, _MAX_LOG_WORD_FREQUENCY),
        "max_log_word_frequency": max_log_frequencies,
        "spread": (last_rows - first_rows) / document_sizes,
        "fragment_share": np.bincount(concepts, _is_fragment(spans)) / mention_counts,
        # Rounded, because the last bits of a network's output may depend on the batch.
        "best_score": best_scores.astype(np.float64).round(2),
        "is_single_token_name": is_name & is_single_token,
        "is_name_with_one_mention": is_name & (mention_counts == 1),
        "is_linked_phrase": is_linked & ~is_name & ~is_single_token,
        "has_circumstance_head": has_circumstance_head,
    }


@cache
def _hash_circumstances() -> Hashes:
    return split_phrases([TIME_NOUNS, ATTRIBUTION_NOUNS]).stems


def _is_fragment(spans: Spans) -> Mask:
    """Test whether each span is inside another or next to one, and so probably a part of a longer phrase."""
    shifted = spans.shift(spans.document * _DOCUMENT_STRIDE)
    starts, ends = shifted.start, shifted.end
    previous_ends = np.append(-2, np.maximum.accumulate(ends)[:-1])
    next_starts = np.append(starts, np.iinfo(np.int64).max)
    is_followed = next_starts[np.searchsorted(starts, ends)] <= ends + 1
    # Spans with equal starts are sorted by end, so only the last of them is not a prefix of another.
    is_prefix = next_starts[1:] == starts
    return is_followed | is_prefix | (previous_ends[np.searchsorted(starts, starts)] >= starts - 1)


def _is_near_duplicate(words: PhraseWords, word_ids: IntArray, ranked_rows: IntArray, mention_counts: IntArray) -> Mask:
    """Test whether each of `ranked_rows` has only words of a better phrase, or adds one modifier to one.

    A much more frequent phrase is kept: "ingress" is a subject of its own beside "ingress controller".
    """
    phrases, word_indices = words.list_words(ranked_rows)
    better, worse, shared_counts = count_shared_words(phrases, word_ids[word_indices])
    sizes = np.zeros(len(ranked_rows), dtype=np.int64)
    sizes[better[better == worse]] = shared_counts[better == worse]
    is_extension = (shared_counts == sizes[better]) & (shared_counts > 1) & (sizes[worse] == shared_counts + 1)
    heads = word_ids.take(words.bounds[ranked_rows + 1] - 1, mode="clip") if len(word_ids) else ranked_rows
    is_extension &= heads[better] == heads[worse]
    is_duplicate = np.zeros(len(ranked_rows), dtype=np.bool_)
    is_subset = (shared_counts == sizes[worse]) & (mention_counts[worse] < 2 * mention_counts[better] + 10)
    is_duplicate[worse[(better < worse) & (is_subset | is_extension)]] = True
    return is_duplicate
