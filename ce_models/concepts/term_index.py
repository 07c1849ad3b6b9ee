"""Find candidate occurrences of terms, in time that does not depend on the number of terms.

Texts and terms are reduced to signatures: the concatenated keys of their tokens, so that token boundaries do not
matter ("IL-2", "IL2"). Variants have equal signatures, but so do "notable" and "not able", so the caller must verify
each candidate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ce_models.arrays import expand_ranges, is_in_sorted
from ce_models.concepts.surface_keys import StringCache, get_segment_key, normalize_unicode, split_word
from ce_models.documents import IntArray, Spans
from ce_models.text.hashing import Hashes, SliceHasher
from ce_models.text.tokenizer import BOUNDARY, Tokens, tokenize

_PREFIX_STEP = 4
"""The index stores the prefixes of each signature whose lengths are multiples of this."""
_TERMS_PER_BATCH = 5_000
_IGNORED_SEGMENTS = frozenset(["-", ".", "'", "'s", "'S"])


@dataclass(frozen=True)
class TermIndex:
    _term_hashes: Hashes
    _prefix_hashes: Hashes

    @classmethod
    def build(cls, terms: Sequence[str]) -> Self:
        """Index `terms`, which must not be empty or contain a blank line."""
        term_hashes, prefix_hashes = [], []
        for batch_start in range(0, len(terms), _TERMS_PER_BATCH):
            tokens, offsets, hasher = _compute_signatures(terms[batch_start : batch_start + _TERMS_PER_BATCH])
            boundaries = np.flatnonzero(tokens.shapes == BOUNDARY)
            starts, ends = offsets[boundaries[:-1] + 1], offsets[boundaries[1:]]
            term_hashes.append(hasher(starts, ends))
            term_indices, steps = expand_ranges(np.zeros_like(starts), (ends - starts) // _PREFIX_STEP + 1)
            prefix_hashes.append(hasher(starts[term_indices], starts[term_indices] + steps * _PREFIX_STEP))
        return cls(_merge_hashes(term_hashes), _merge_hashes(prefix_hashes))

    def find_candidates(self, texts: Sequence[str]) -> Spans:
        """Return the token sequences within a paragraph that have a term's signature, unsorted and with score 1."""
        tokens, offsets, hasher = _compute_signatures(texts)
        first = last = np.flatnonzero(tokens.shapes != BOUNDARY)
        match_firsts, match_lasts = [first[:0]], [last[:0]]
        while len(first):
            starts, ends = offsets[first], offsets[last + 1]
            lengths = ends - starts
            is_prefix = is_in_sorted(hasher(starts, ends - lengths % _PREFIX_STEP), self._prefix_hashes)
            # Stop in a long run of dots or dashes, which do not lengthen the signature.
            is_prefix &= last - first < 2 * lengths + 3
            first, last = first[is_prefix], last[is_prefix]
            is_term = is_in_sorted(hasher(starts[is_prefix], ends[is_prefix]), self._term_hashes)
            match_firsts.append(first[is_term])
            match_lasts.append(last[is_term])
            can_extend = tokens.shapes[last + 1] != BOUNDARY
            first, last = first[can_extend], last[can_extend] + 1
        first, last = np.concatenate(match_firsts), np.concatenate(match_lasts)
        return tokens.to_spans(first, last, np.ones(len(first), dtype=np.float32))


def _compute_signatures(texts: Sequence[str]) -> tuple[Tokens, IntArray, SliceHasher]:
    """Return the tokens of `texts`, their offsets in the concatenated signatures, and a hasher over those offsets."""
    tokens = tokenize(texts)
    words = np.flatnonzero(tokens.shapes != BOUNDARY)
    surfaces = tokens.to_spans(words, words, np.empty(len(words), dtype=np.float32)).get_surfaces(texts)
    signatures = list(map(_token_signatures.__getitem__, surfaces))
    lengths = np.zeros(len(tokens) + 1, dtype=np.int64)
    lengths[words + 1] = np.fromiter(map(len, signatures), dtype=np.int64, count=len(words))
    code_points = np.frombuffer("".join(signatures).encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    return tokens, np.cumsum(lengths), SliceHasher(code_points)


def _compute_token_signature(token: str) -> str:
    segments = split_word(token if token.isascii() else normalize_unicode(token))
    return "".join([get_segment_key(text) for text in segments if text not in _IGNORED_SEGMENTS]).casefold()


_token_signatures = StringCache(_compute_token_signature)


def _merge_hashes(batches: list[Hashes]) -> Hashes:
    """Return the distinct hashes of `batches`, sorted."""
    hashes = np.sort(np.concatenate(batches))
    return np.delete(hashes, np.flatnonzero(hashes[1:] == hashes[:-1]))
