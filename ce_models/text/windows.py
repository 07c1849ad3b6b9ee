"""Process texts of any length in overlapping windows, in batches of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ce_models.batching import batch_by_size
from ce_models.documents import Spans

WINDOW_CHARACTERS = 24_000
MARGIN_CHARACTERS = 500
"""The context on each side of a window. It also holds the end of a mention that starts inside the window."""


class _Window(NamedTuple):
    document_index: int
    start: int
    text_start: int
    """The offset of `text` in the document: `start` minus the left margin."""
    text: str


def find_spans_by_window(
    texts: Sequence[str], find_spans: Callable[[list[str]], Spans], batch_characters: int
) -> Spans:
    """Call `find_spans` on batches of windows of `texts`, and keep each span from the window in which it starts.

    The windows of a text do not depend on the other texts.
    """
    results = []
    for windows in batch_by_size(_split_windows(texts), lambda window: len(window.text), batch_characters):
        spans = find_spans([window.text for window in windows])
        positions = np.array([(window.document_index, window.start, window.text_start) for window in windows])
        document, window_start, text_start = positions[spans.document].T
        spans = replace(spans.shift(text_start), document=document)
        results.append(spans[(spans.start >= window_start) & (spans.start < window_start + WINDOW_CHARACTERS)])
    return Spans.concatenate(results)


def _split_windows(texts: Sequence[str]) -> Iterator[_Window]:
    for document_index, text in enumerate(texts):
        for start in range(0, len(text), WINDOW_CHARACTERS):
            text_start, text_end = max(start - MARGIN_CHARACTERS, 0), start + WINDOW_CHARACTERS + MARGIN_CHARACTERS
            yield _Window(document_index, start, text_start, text[text_start:text_end])
