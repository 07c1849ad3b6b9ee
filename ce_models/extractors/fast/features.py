"""The network's input features, computed with NumPy."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import expand_ranges, mark_run_starts, shift_left
from ce_models.documents import IntArray
from ce_models.extractors.fast.candidates import Candidates
from ce_models.extractors.fast.lexicon import BUCKET_COUNT, Buckets, Keys, KeyTable, Lexicon, to_keys
from ce_models.spans.filters import is_acronym
from ce_models.text.tokenizer import BOUNDARY, SHAPE_COUNT, Tokens

AFFIX_ROWS = 1 << 14
UNKNOWN_WORD = AFFIX_ROWS
"""The lexical embedding table holds the hashed affixes, then the unknown word, then the lexicon's words."""
LEXICAL_COLUMNS = 5
_SUFFIX_LENGTHS = np.array([[2], [3], [4]])
_AFFIX_COLUMNS = np.arange(1, LEXICAL_COLUMNS, dtype=np.uint64)[:, None]

_LENGTH_CLASSES, _GAP_CLASSES = 6, 3
FORM_AXES = (SHAPE_COUNT, _LENGTH_CLASSES, _GAP_CLASSES, _GAP_CLASSES)
_FORM_ROWS = math.prod(FORM_AXES)
BOUNDARY_FORM = 0
BUCKET_COLUMNS = 5
CONTEXT_ROWS = _FORM_ROWS + BUCKET_COLUMNS * BUCKET_COUNT
BUCKET_OFFSETS = _FORM_ROWS + BUCKET_COUNT * np.arange(BUCKET_COLUMNS)


class Features(NamedTuple):
    lexical_ids: NDArray[np.int32]
    """(words, LEXICAL_COLUMNS): the embedding rows of the word, its prefix and three suffixes."""
    word_indices: IntArray
    """(tokens,): the row of `lexical_ids`. Tokens with equal words can share one."""
    forms: NDArray[np.int16]
    """(tokens,): the shape, the length and the gaps on both sides, as a flat index into `FORM_AXES`."""
    token_buckets: Buckets
    """(tokens, BUCKET_COLUMNS): the token as an anchor; the longest anchors that start at it, end at it and continue
    past it; and its pair with the next token."""
    first: IntArray
    """(spans,): the index of each candidate's first token."""
    last: IntArray
    """(spans,): the index of its last token."""
    anchor_buckets: Buckets
    """(spans,)"""


def split_features(features: Features, token_count: int) -> Iterator[Features]:
    """Split `features` at boundary tokens into chunks of about `token_count` tokens, which share those tokens."""
    boundaries = np.flatnonzero(features.forms == BOUNDARY_FORM)[:-1]
    cuts = boundaries[mark_run_starts(boundaries // token_count)][1:].tolist()
    for start, end in pairwise([0, *cuts, len(features.forms)]):
        tokens, spans = slice(start, end + 1), slice(*np.searchsorted(features.first, [start, end]))
        yield features._replace(
            word_indices=features.word_indices[tokens],
            forms=features.forms[tokens],
            token_buckets=features.token_buckets[tokens],
            first=features.first[spans] - start,
            last=features.last[spans] - start,
            anchor_buckets=features.anchor_buckets[spans],
        )


def compute_word_keys(tokens: Tokens) -> Keys:
    """Return case-insensitive keys, except that an acronym ("WHO") differs from the word ("who")."""
    return to_keys(np.where(is_acronym(tokens), ~tokens.words, tokens.words))


def compute_anchor_keys(tokens: Tokens, spans: Candidates) -> Keys:
    return to_keys(tokens.hash_phrases(*spans))


def compute_pair_keys(tokens: Tokens) -> Keys:
    """Return a key for each token together with its successor."""
    return to_keys(tokens.pairs)


def compute_features(tokens: Tokens, candidates: Candidates, lexicon: Lexicon) -> Features:
    anchor_buckets = lexicon.anchors.get_buckets(compute_anchor_keys(tokens, candidates))
    pair_buckets = lexicon.pairs.get_buckets(compute_pair_keys(tokens))
    return assemble_features(tokens, candidates, lexicon.words, anchor_buckets, pair_buckets)


def assemble_features(
    tokens: Tokens, candidates: Candidates, words: KeyTable, anchor_buckets: Buckets, pair_buckets: Buckets
) -> Features:
    """Build the features from `anchor_buckets`, one per candidate, and `pair_buckets`, one per token."""
    lengths = np.minimum(tokens.lengths, _LENGTH_CLASSES) - 1
    forms = np.ravel_multi_index((tokens.shapes, lengths, tokens.gaps, shift_left(tokens.gaps)), FORM_AXES)
    forms[tokens.shapes == BOUNDARY] = BOUNDARY_FORM
    token_buckets = np.vstack([_map_anchors_to_tokens(len(tokens), candidates, anchor_buckets), pair_buckets]).T
    lexical_ids, word_indices = _compute_lexical_ids(tokens, words)
    return Features(lexical_ids, word_indices, forms.astype(np.int16), token_buckets, *candidates, anchor_buckets)


def _compute_lexical_ids(tokens: Tokens, words: KeyTable) -> tuple[NDArray[np.int32], IntArray]:
    """Return `Features.lexical_ids` with a row for each distinct word and each acronym, and `word_indices`."""
    keys, (word_indices, rows) = compute_word_keys(tokens), tokens.word_groups
    other_rows = np.flatnonzero(keys != keys.take(rows).take(word_indices))
    word_indices = word_indices.copy()
    word_indices[other_rows] = len(rows) + np.arange(len(other_rows))
    rows = np.concatenate([rows, other_rows])
    affixes = np.vstack([tokens.hash_prefixes(rows, 3), tokens.hash_suffixes(rows, _SUFFIX_LENGTHS)])
    affix_ids = (affixes + _AFFIX_COLUMNS) & np.uint64(AFFIX_ROWS - 1)
    word_ids = UNKNOWN_WORD + words.find_rows(keys[rows])
    return np.vstack([word_ids, affix_ids], dtype=np.int32, casting="unsafe").T, word_indices


def _map_anchors_to_tokens(token_count: int, candidates: Candidates, anchor_buckets: Buckets) -> Buckets:
    """Return the first four columns of `Features.token_buckets`, with the shape (4, token_count)."""
    columns, is_single_token = np.zeros((4, token_count), dtype=np.int16), candidates.first == candidates.last
    rows = np.flatnonzero(is_single_token)
    columns[0, candidates.first[rows]] = anchor_buckets[rows]
    rows = np.flatnonzero(~is_single_token & (anchor_buckets > 0))
    first, last = candidates.take(rows)
    # With the length in the high bits, the maximum selects the longest anchor.
    priorities = ((last - first) * BUCKET_COUNT + anchor_buckets[rows]).astype(np.int16)
    span_indices, token_indices = expand_ranges(first, last)
    np.maximum.at(columns[1], first, priorities)
    np.maximum.at(columns[2], last, priorities)
    np.maximum.at(columns[3], token_indices, priorities[span_indices])
    return columns.astype(np.uint8)  # The low byte is the bucket.
