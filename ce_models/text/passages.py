"""Hash the passage (a sentence, heading or list line) around each span, so that a corpus can detect repeated text."""

import re
import string
from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from ce_models.arrays import group_values, sort_distinct
from ce_models.documents import IntArray, Spans

ROW_LABEL_PASSAGE = 0
"""Replaces the hash for the label of a row of figures. Such labels recur with other figures, and are boilerplate."""

_SEPARATOR = "\n\n|\n\n"
"""The bar keeps a match from consuming the leading white space of the next text."""
# A passage ends at a blank line, before and after a short capitalized line, and at sentence punctuation.
# The period of "U.S.", "Mr." or "Corp." is not sentence punctuation.
_PASSAGE_END = re.compile(
    rb"""[\n.!?](?:
        (?<=\n)(?:[ \t\r]*\n|(?<![^\n]{32}\n)(?![a-z])|(?=[ \t]*+[A-Z][^\n.!?]{0,30}+\n))
        | (?<!\n)(?<![A-Z]\.)(?<![A-Z][a-z]\.)(?<![A-Z][a-z]{2}\.)(?<![A-Z][a-z]{3}\.)["')]*\s++(?![a-z])
    )""",
    re.VERBOSE,
)
_LABEL = rb"\n[ \t]*+[A-Z][^\n\d.]{1,24}+"
_FIGURES = rb"(?:\d[\d,./-]*+[^\n\d]{1,14}+){1,12}\d[\d,./-]*+[^\n\d.]{0,12}+(?<![.,])\n"
# The label of a line of two or more numbers, such as "Net profit 1,200 vs 900". One is enough just above such a line.
_ROW_LABEL = re.compile(rb"%s(?=%s|\d[^\n]{0,30}+(?<!\.)%s%s)" % (_LABEL, _FIGURES, _LABEL, _FIGURES))
_LOWER_CASE_BYTES = bytes(range(256)).lower()
_IGNORED_BYTES = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))


def hash_passages(texts: Sequence[str], spans: Spans) -> IntArray:
    """Return a hash of the passage in which each of `spans` starts. Only ASCII letters and digits affect it."""
    # Each code point becomes one byte, so offsets are preserved.
    joined = _SEPARATOR.join(["", *texts, ""]).encode("ascii", "replace")
    strides = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts)) + len(_SEPARATOR)
    text_starts = np.cumsum(np.append(len(_SEPARATOR), strides))
    passage_ends = np.fromiter(map(re.Match.end, _PASSAGE_END.finditer(joined)), np.int64)
    bounds = sort_distinct(np.append(passage_ends, text_starts))
    span_starts = text_starts[spans.document] + spans.start
    all_end_indices = bounds.searchsorted(span_starts, "right")
    passage_indices, rows = group_values(all_end_indices)
    starts, ends = (bounds[all_end_indices[rows] + shift].tolist() for shift in (-1, 0))
    passages = (
        joined[start:end].translate(_LOWER_CASE_BYTES, _IGNORED_BYTES) for start, end in zip(starts, ends, strict=True)
    )
    hashes = np.fromiter(map(xxh3_64_intdigest, passages), np.uint64, len(rows)).view(np.int64)[passage_indices]
    label_bounds = np.array([match.span() for match in _ROW_LABEL.finditer(joined)], dtype=np.int64).ravel()
    hashes[np.searchsorted(label_bounds, span_starts, "right") % 2 == 1] = ROW_LABEL_PASSAGE
    return hashes
