"""Make spans consistent with the edits of their texts."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ce_models.documents import IntArray, Mask, Spans
from ce_models.masking.edits import Role
from ce_models.masking.masked_text import MaskedText
from ce_models.spans.overlap import merge_spans

MASKED_ROLES = (Role.NOUN, Role.SEPARATOR, Role.BREAK)

_DOCUMENT_STRIDE = 1 << 40
"""Exceeds any offset, so that `document * _DOCUMENT_STRIDE + offset` orders the positions of a batch."""
_IDENTIFIER_MARK = re.compile(r"\w[_.@/\\:]+\w|^[-@#$./\\_]|\(\)")


class RangeIndex:
    """The ranges of the edits of `texts` that have one of `roles`. Overlapping ranges are merged."""

    def __init__(self, texts: Sequence[MaskedText], roles: Collection[Role]) -> None:
        ranges = [
            (index * _DOCUMENT_STRIDE + edit.start, index * _DOCUMENT_STRIDE + edit.end)
            for index, text in enumerate(texts)
            for edit in text.edits
            if edit.role in roles
        ]
        # The sentinel precedes every position.
        starts, ends = np.array([(-1, -1), *sorted(ranges)], dtype=np.int64).T
        ends = np.maximum.accumulate(ends)
        is_first = np.append(True, starts[1:] >= ends[:-1])
        self._starts, self._ends = starts[is_first], ends[np.append(is_first[1:], True)]

    def find_overlaps(self, spans: Spans) -> Mask:
        """Test whether each of `spans` overlaps a range."""
        offset = spans.document * _DOCUMENT_STRIDE
        return self._ends[self._find_previous(offset + spans.end)] > offset + spans.start

    def expand_spans(self, spans: Spans) -> Spans:
        """Move each bound of `spans` that is inside a range outwards, to the bound of that range."""
        offset = spans.document * _DOCUMENT_STRIDE
        start, end = offset + spans.start, offset + spans.end
        previous = self._find_previous(start)
        start = np.where(self._ends[previous] > start, self._starts[previous], start)
        end = np.maximum(end, self._ends[self._find_previous(end)])
        return replace(spans, start=start - offset, end=end - offset)

    def _find_previous(self, positions: IntArray) -> IntArray:
        """Return the index of the last range that starts before each of `positions`."""
        return np.searchsorted(self._starts, positions) - 1


def constrain_spans(texts: Sequence[MaskedText], spans: Spans, *, nested: bool) -> Spans:
    """Expand an extractor's `spans` to whole words, and remove those that overlap masked text."""
    if not any(text.edits for text in texts):
        return spans
    expanded = RangeIndex(texts, [Role.WORD]).expand_spans(spans)
    is_prose = ~RangeIndex(texts, MASKED_ROLES).find_overlaps(expanded)
    is_expanded = _have_different_bounds(spans, expanded)
    spans, is_expanded = expanded[is_prose], is_expanded[is_prose]
    return merge_spans(spans, nested=nested) if is_expanded.any() else spans


def select_whole_terms(texts: Sequence[MaskedText], matches: Spans) -> Mask:
    """Test whether each of a vocabulary's `matches` is more than a piece of a URL, an identifier or a word.

    A match that is itself an identifier may be part of a longer one: "read_csv" occurs in "pandas.read_csv(path)".
    """
    is_whole = ~_have_different_bounds(matches, RangeIndex(texts, list(Role)).expand_spans(matches))
    pieces = np.flatnonzero(~is_whole)
    for row, document, start, end in zip(
        *(array.tolist() for array in (pieces, matches.document[pieces], matches.start[pieces], matches.end[pieces])),
        strict=True,
    ):
        text = texts[document].repaired
        previous, following = text[max(start - 1, 0) : start], text[end : end + 1]
        is_identifier = _IDENTIFIER_MARK.search(text[start:end]) or (following == "(" and not previous.strip())
        is_whole[row] = bool(is_identifier) and not {previous, following} & {"_", "-"}
    return is_whole


def _have_different_bounds(spans: Spans, other: Spans) -> Mask:
    return (spans.start != other.start) | (spans.end != other.end)
