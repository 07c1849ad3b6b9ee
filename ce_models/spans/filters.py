"""The constraints that every mention satisfies, whichever extractor found it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ce_models.arrays import count_in_ranges, shift_left, shift_right
from ce_models.documents import AnnotationLevel, Document, Extractor, IntArray, Mask, Spans
from ce_models.languages.english.stop_words import ACRONYMS, STOP_WORDS
from ce_models.text.characters import build_character_predicate
from ce_models.text.hashing import Hashes, mix_hashes
from ce_models.text.tokenizer import BOUNDARY, PUNCTUATION, TITLE_CASE, UPPER_CASE, Tokens, tokenize

MAX_WORD_LENGTH = 100

_CLOSING_BRACKETS = {ord(left): ord(right) for left, right in ("()", "[]", "{}", "（）", "〈〉", "⟨⟩", "【】")}
_is_bracket = build_character_predicate("".join(map(chr, [*_CLOSING_BRACKETS, *_CLOSING_BRACKETS.values()])))


@dataclass(frozen=True)
class FilteredExtractor:
    """Expands the spans of `extractor` to whole rule-based tokens, and keeps those that pass `is_well_formed`."""

    extractor: Extractor

    @property
    def required_level(self) -> AnnotationLevel:
        return self.extractor.required_level

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        spans = self.extractor.find_spans(documents, nested=nested)
        tokens = tokenize([document.text for document in documents])
        first, last = tokens.find_covering_tokens(spans)
        rows = np.flatnonzero(is_well_formed(tokens, first, last))
        # Expansion can make two spans equal.
        rows = rows[np.unique(first[rows] * len(tokens) + last[rows], return_index=True)[1]]
        spans = spans[rows]
        return replace(tokens.to_spans(first[rows], last[rows], spans.score), columns=spans.columns)


def is_well_formed(tokens: Tokens, first: IntArray, last: IntArray) -> Mask:
    """Test whether each span from `first` to `last` has a content word, balanced brackets and one paragraph."""
    enclosures = _hash_enclosures(tokens)
    has_content = count_in_ranges(_is_content_word(tokens), first, last + 1) > 0
    # "The Who" is a name, although it consists of stop words.
    is_name = (last > first) & (tokens.shapes[first] == TITLE_CASE) & (tokens.shapes[last] == TITLE_CASE)
    return (has_content | is_name) & (enclosures[first] == enclosures[last + 1])


def is_in_all_caps_run(tokens: Tokens) -> Mask:
    """Test whether each token and a neighbour are both upper case, so that its case does not indicate an acronym."""
    is_upper_case = tokens.shapes == UPPER_CASE
    return is_upper_case & (shift_right(is_upper_case) | shift_left(is_upper_case)) & ~ACRONYMS.contains(tokens)


def is_acronym(tokens: Tokens) -> Mask:
    return (tokens.shapes == UPPER_CASE) & ~is_in_all_caps_run(tokens)


def _is_content_word(tokens: Tokens) -> Mask:
    return (tokens.shapes > PUNCTUATION) & (is_acronym(tokens) | ~STOP_WORDS.contains(tokens))


def _hash_enclosures(tokens: Tokens) -> Hashes:
    """Return a hash for each gap between `tokens`. A span may extend between two gaps only if their hashes are equal.

    The hash is a running sum. Each barrier or bracket adds a pseudo-random number, and only the matching closing
    bracket subtracts it.
    """
    is_barrier = (tokens.shapes == BOUNDARY) | (tokens.lengths > MAX_WORD_LENGTH)
    delimiters = np.flatnonzero(is_barrier | _is_bracket(tokens.initials))
    increments = np.zeros(len(tokens) + 1, dtype=np.uint64)
    increments[delimiters + 1] = mix_hashes((delimiters + 1).astype(np.uint64))

    stack: list[tuple[int, int]] = []
    opening_gaps, closing_gaps = [], []
    for index, code_point in zip(delimiters.tolist(), tokens.initials[delimiters].tolist(), strict=True):
        if code_point in _CLOSING_BRACKETS:
            stack.append((index, _CLOSING_BRACKETS[code_point]))
        elif stack and stack[-1][1] == code_point:
            opening_gaps.append(stack.pop()[0] + 1)
            closing_gaps.append(index + 1)
        else:
            stack.clear()
    increments[closing_gaps] = -increments[opening_gaps]
    return np.cumsum(increments, dtype=np.uint64)
