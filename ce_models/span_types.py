"""The types of mentions: their names, their spellings in public data sets, and the type of a span that lacks one."""

import re

import numpy as np

from ce_models.documents import IntArray, Spans
from ce_models.spans.overlap import find_equal_rows

NAME, TERM = "name", "term"
BUILTIN_TYPES = ("person", "organization", "location", "event", "work", "product", NAME, TERM)

_SEPARATORS = re.compile(r"[\s_-]+")
_SPELLINGS = {
    "person": ("per", "pers", "people"),
    "organization": ("org", "organisation", "corporation", "company", "group"),
    "location": ("loc", "gpe", "geo", "geo_loc", "place", "fac", "facility"),
    "event": ("eve", "evt"),
    "work": ("work_of_art", "creative_work"),
    "product": ("prod",),
    NAME: ("misc", "miscellaneous", "other", "norp"),
    TERM: ("concept",),
}
_BUILTIN_TYPE_BY_SPELLING = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}


def fold_type(name: str) -> str:
    """Return `name` without differences in case and separators, so that "Cell line" equals "CELL_LINE"."""
    return _SEPARATORS.sub("_", name.casefold())


def normalize_type(name: str) -> str:
    """Return the entry of `BUILTIN_TYPES` that `name` is a common spelling of, or else `fold_type(name)`."""
    folded_name = fold_type(name)
    return _BUILTIN_TYPE_BY_SPELLING.get(folded_name, folded_name)


def fill_types(spans: Spans, source: Spans, *, nested: bool) -> Spans:
    """Replace the null types of `spans` with those of `source`, the spans of a model, or else with `TERM`.

    A span takes the type of the equal span in `source`. Unless `nested`, it takes that of the last span that it
    overlaps, which is the head of an English compound. Without types in `source`, return `spans` unchanged.
    """
    if "type" not in source.columns:
        return spans
    types = spans.get_column("type").astype(object)
    untyped_rows = np.flatnonzero(np.equal(types, np.array(None)))
    source_rows = (find_equal_rows if nested else _find_last_overlapping_rows)(spans[untyped_rows], source)
    types[untyped_rows] = [(source.columns["type"][row] if row >= 0 else None) or TERM for row in source_rows.tolist()]
    return spans.with_columns(type=types)


def _find_last_overlapping_rows(spans: Spans, source: Spans) -> IntArray:
    """Return the last row of the non-overlapping `source` that overlaps each of `spans`, or -1."""
    stride = int(max(spans.end.max(initial=0), source.end.max(initial=0)))
    spans, source = spans.shift(spans.document * stride), source.shift(source.document * stride)
    rows = np.searchsorted(source.start, spans.end) - 1
    return np.where(np.append(source.end, 0)[rows] > spans.start, rows, -1)
