"""Format a document as CoNLL columns: token, Penn tag and IOB2 label."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from beam_jobs.readers.labelled.conll import DOCUMENT_START
from ce_models.documents import Offsets, SpanTypes, Tagging
from ce_models.spans.overlap import select_leftmost_longest

_DEFAULT_TYPE = "CONCEPT"
"""For a span without a type, because most CoNLL tools require typed labels."""
_INVISIBLE_CHARACTERS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b\ufeff]+")


def format_conll_lines(text: str, tagging: Tagging, types: SpanTypes) -> Iterator[tuple[str]]:
    """Yield the lines of `text`. To preserve the flat spans, split tokens at their boundaries and join sentences."""
    if not tagging.starts:
        return
    spans = select_leftmost_longest(types)
    span_starts = [start for start, _ in spans]
    sentence_starts = {tagging.starts[index] for index in tagging.sentence_starts}
    yield (f"{DOCUMENT_START}\t-X-\tO",)
    previous_span = None
    for start, word, tag in _split_tokens(text, tagging, spans):
        index = bisect_right(span_starts, start) - 1
        span = spans[index] if index >= 0 and start < spans[index][1] else None
        label = "O" if span is None else f"{'I' if span == previous_span else 'B'}-{_format_type(types[span])}"
        if start in sentence_starts and label[0] != "I":
            yield ("",)
        escape = "\\" if word.startswith(DOCUMENT_START) else ""
        yield (f"{escape}{word}\t{tag}\t{label}",)
        previous_span = span
    yield ("",)


def _format_type(span_type: str | None) -> str:
    """Return `span_type` without whitespace, which would start another column."""
    return _INVISIBLE_CHARACTERS.sub("_", span_type) if span_type else _DEFAULT_TYPE


def _split_tokens(text: str, tagging: Tagging, spans: Sequence[Offsets]) -> Iterator[tuple[int, str, str]]:
    """Yield `(start, word, tag)`. A word extends to the next token, to include a trailing combining accent."""
    boundaries = sorted({offset for span in spans for offset in span})
    next_starts = [*tagging.starts[1:], len(text)]
    for start, end, next_start, tag in zip(tagging.starts, tagging.ends, next_starts, tagging.tags, strict=True):
        split_offsets = boundaries[bisect_right(boundaries, start) : bisect_left(boundaries, end)]
        for word_start, word_end in pairwise([start, *split_offsets, next_start]):
            if word := _INVISIBLE_CHARACTERS.sub("", text[word_start:word_end]):
                yield word_start, word, tag
