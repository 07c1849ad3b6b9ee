"""Validate spans against their text, and assemble them into labelled documents."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from ce_models.documents import Document, LabelledDocument, Offsets, SpanLabel

type LabelledSpan = tuple[Offsets, SpanLabel]

_SUPPLEMENTARY_CHARACTER = re.compile("[\U00010000-\U0010ffff]")


def build_labelled_document(doc_id: str, document: Document, spans: Iterable[LabelledSpan]) -> LabelledDocument:
    """Sort and deduplicate `spans`. Spans with equal offsets keep the first type and the first target among them."""
    labels: dict[Offsets, SpanLabel] = {}
    for offsets, label in spans:
        previous = labels.get(offsets, label)
        labels[offsets] = SpanLabel(previous.type or label.type or None, previous.target or label.target or None)
    nonempty_labels = {offsets: label for offsets, label in labels.items() if label.type or label.target}
    return LabelledDocument(doc_id, document, sorted(labels), nonempty_labels)


def trim_span(text: str, start: int, end: int) -> Offsets:
    """Exclude leading and trailing whitespace. Raise `ValueError` if the span is blank or outside `text`."""
    if not 0 <= start < end <= len(text):
        raise ValueError(f"invalid span [{start}, {end}]: expected 0 <= start < end <= {len(text)} (the text length)")
    surface = text[start:end]
    if surface.isspace():
        raise ValueError(f"the span [{start}, {end}] contains only whitespace")
    return end - len(surface.lstrip()), start + len(surface.rstrip())


def check_quote(quote: str, surface: str) -> None:
    """Raise `ValueError` unless `quote` equals `surface`. Whitespace may differ, since a quote is on one line."""
    if quote.split() != surface.split():
        raise ValueError(f"the span is quoted as {quote[:80]!r}, but the text at its offsets is {surface[:80]!r}")


def convert_utf16_offsets(text: str, spans: Sequence[Offsets]) -> list[Offsets]:
    """Convert the offsets of `spans` from UTF-16 code units to code points."""
    pair_starts = [match.start() + count for count, match in enumerate(_SUPPLEMENTARY_CHARACTER.finditer(text))]
    return [(start - bisect_left(pair_starts, start), end - bisect_left(pair_starts, end)) for start, end in spans]


def count_word_boundaries(text: str, spans: Sequence[Offsets]) -> int:
    """Count the offsets of `spans` that are on a word boundary. A span outside `text` counts -1."""
    count = 0
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            count -= 1
            continue
        count += text[start].isalnum() and not text[max(start - 1, 0) : start].isalnum()
        count += text[end - 1].isalnum() and not text[end : end + 1].isalnum()
    return count
