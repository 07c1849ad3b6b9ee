"""Tokenization with spaCy's rules, which are applied once to each distinct run of characters between spaces."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ce_models.documents import IntArray

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


class TypedTokens(NamedTuple):
    """The tokens of consecutive passages."""

    word_types: "Doc"
    """A token for each distinct combination of text, norm and trailing space."""
    type_indices: IntArray
    offsets: IntArray
    """Relative to the token's passage."""
    lengths: IntArray
    passage_bounds: IntArray
    """The index of each passage's first token, and the number of tokens."""


def tokenize_passages(nlp: "Language", texts: Sequence[str]) -> TypedTokens:
    """Tokenize `texts`, which are not empty and have only single spaces, none at either end."""
    from spacy.tokens import Doc

    chunk_lists = [text.split(" ") for text in texts]
    chunk_indices: dict[str, int] = {}
    chunks = np.array([chunk_indices.setdefault(chunk, len(chunk_indices)) for chunk in chain(*chunk_lists)])
    table = nlp.tokenizer(" ".join(chunk_indices) + " ").to_array(["IDX", "LENGTH", "SPACY", "ORTH", "NORM"])
    table_offsets, table_lengths, table_spaces = table[:, :3].astype(np.int64).T
    chunk_sizes = np.array([len(chunk) + 1 for chunk in chunk_indices])
    chunk_offsets = _accumulate_sizes(chunk_sizes)
    chunk_rows = np.searchsorted(table_offsets, chunk_offsets)

    token_counts = np.diff(chunk_rows)[chunks]
    token_bounds, character_bounds = _accumulate_sizes(token_counts), _accumulate_sizes(chunk_sizes[chunks])
    rows = np.arange(token_bounds[-1]) + np.repeat(chunk_rows[chunks] - token_bounds[:-1], token_counts)
    first_chunks = _accumulate_sizes(np.array([len(chunk_list) for chunk_list in chunk_lists]))
    passage_offsets = np.repeat(character_bounds[first_chunks[:-1]], np.diff(first_chunks))
    shifts = character_bounds[:-1] - passage_offsets - chunk_offsets[chunks]
    passage_bounds = token_bounds[first_chunks]
    has_space = table_spaces[rows]
    has_space[passage_bounds[1:] - 1] = 0

    word_indices: dict[tuple[int, int], int] = {}
    pairs = zip(table[:, 3].tolist(), table[:, 4].tolist(), strict=True)
    words = np.array([word_indices.setdefault(pair, len(word_indices)) for pair in pairs])
    type_codes, type_indices = np.unique(2 * words[rows] + has_space, return_inverse=True)
    orths, norms = np.array(list(word_indices), np.uint64)[type_codes // 2].T
    word_types = Doc(nlp.vocab, orths.tolist(), (type_codes % 2 == 1).tolist()).from_array(["NORM"], norms.copy())
    offsets = table_offsets[rows] + np.repeat(shifts, token_counts)
    return TypedTokens(word_types, type_indices, offsets, table_lengths[rows], passage_bounds)


def _accumulate_sizes(sizes: IntArray) -> IntArray:
    return np.concatenate([[0], np.cumsum(sizes)])
