"""Split a labelled document into segments, never inside a span."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ce_models.documents import Document, LabelledDocument, Offsets, Tagging

_WHITESPACE = re.compile(r"\s+")
_MAX_SENTENCE_CHARACTERS = 2_000
"""A longer sentence is split at any whitespace."""


def split_into_segments(labelled: LabelledDocument, min_characters: int) -> Iterator[LabelledDocument]:
    """Yield segments that each end at the first sentence or paragraph boundary after `min_characters`."""
    text, tagging, spans = labelled.document.text, labelled.document.tagging, sorted(labelled.spans)
    for start, end in pairwise([*_iter_segment_starts(text, spans, min_characters), len(text)]):
        source_spans = spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]
        shifted_spans = [(span_start - start, span_end - start) for span_start, span_end in source_spans]
        labels = {
            shifted: labelled.labels[span]
            for span, shifted in zip(source_spans, shifted_spans, strict=True)
            if span in labelled.labels
        }
        document = Document(text[start:end], tagging and _slice_tagging(tagging, start, end))
        yield LabelledDocument(f"{labelled.doc_id}@{start}", document, shifted_spans, labels)


def _iter_segment_starts(text: str, spans: Sequence[Offsets], min_characters: int) -> Iterator[int]:
    yield (start := 0)
    max_span_ends = list(accumulate((end for _, end in spans), max, initial=0))
    for whitespace in _WHITESPACE.finditer(text, min_characters):
        offset = whitespace.end()
        if offset - start < min_characters or offset == len(text):
            continue
        ends_paragraph = whitespace[0].count("\n") > 1
        ends_sentence = text[whitespace.start() - 1] in ".!?" and text[offset].isupper()
        is_too_long = offset - start > min_characters + _MAX_SENTENCE_CHARACTERS
        is_inside_span = max_span_ends[bisect_left(spans, (offset, 0))] > offset
        if (ends_paragraph or ends_sentence or is_too_long) and not is_inside_span:
            yield (start := offset)


def _slice_tagging(tagging: Tagging, start: int, end: int) -> Tagging:
    """Return the tokens, tags and sentences of the characters from `start` to `end`."""
    start_token, end_token = bisect_left(tagging.starts, start), bisect_left(tagging.starts, end)
    sentence_starts = tagging.sentence_starts
    inner_starts = sentence_starts[
        bisect_left(sentence_starts, start_token + 1) : bisect_left(sentence_starts, end_token)
    ]
    return Tagging(
        [offset - start for offset in tagging.starts[start_token:end_token]],
        [offset - start for offset in tagging.ends[start_token:end_token]],
        tagging.tags[start_token:end_token],
        [index - start_token for index in (start_token, *inner_starts) if index < end_token],
        level=tagging.level,
    )
