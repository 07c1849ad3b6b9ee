"""Split long sentences into overlapping windows, since the cost of attention is quadratic in sentence length."""

from collections.abc import Iterator
from typing import NamedTuple

from ce_models.text.sentences import Example

MAX_WORDS = 96
_MARGIN = 8


class Window(NamedTuple):
    example: Example
    offset: int
    """The index in the sentence of the window's first word."""
    span_starts: range
    """The spans that start at these indices of the window are assigned to it. It contains each of them entirely."""


def split_into_windows(sentence: Example, max_length: int) -> Iterator[Window]:
    word_count, right_margin = len(sentence.words), max(max_length, _MARGIN)
    stride = word_count if word_count <= MAX_WORDS else MAX_WORDS - _MARGIN - right_margin
    for position in range(0, word_count, stride):
        offset, stop = max(position - _MARGIN, 0), position + stride + right_margin
        spans = [(start - offset, end - offset) for start, end in sentence.spans if offset <= start and end <= stop]
        types = {span: name for span in spans if (name := sentence.types.get((span[0] + offset, span[1] + offset)))}
        example = Example(sentence.words[offset:stop], sentence.tags[offset:stop], spans, types)
        yield Window(example, offset, range(position - offset, position + stride - offset))
