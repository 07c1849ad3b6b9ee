"""Group mentions into queries, which are the unit of a linking decision: one name in one segment of a document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ce_models.arrays import group_values, mark_run_starts
from ce_models.batching import batch_by_size
from ce_models.concepts.factorization import factorize
from ce_models.documents import IntArray, Mask, Spans
from ce_models.linking.names import LOWER_CASE, Names, analyze_names
from ce_models.linking.tables import UNTYPED, LinkTables
from ce_models.span_types import BUILTIN_TYPES, TERM, normalize_type
from ce_models.text.characters import collapse_white_space

SEGMENT_CHARACTERS = 12_000
"""A longer document is split into equal segments, each with its own context and decisions."""
TERM_TYPE = BUILTIN_TYPES.index(TERM)

_INSIDE_SENTENCE = re.compile(r"(?:[^\W_]|,)[^\S\n]*\n?[^\S\n]*\Z")
_SENTENCE_START_CONTEXT = 12
_BATCH_CHARACTERS = 200_000
"""The feature arrays of a batch should fit in the CPU cache."""


@dataclass(frozen=True)
class Mentions:
    """The spans of a batch with their analyzed surfaces. `name_ids`, `cases` and `types` have one value per span."""

    spans: Spans
    surfaces: list[str]
    """The distinct surfaces, with white space collapsed."""
    names: Names
    """Parallel to `surfaces`."""
    name_ids: IntArray
    cases: IntArray
    types: IntArray
    """Indices into `BUILTIN_TYPES`, or `UNTYPED`."""

    @classmethod
    def from_spans(cls, texts: Sequence[str], spans: Spans, surfaces: Sequence[str]) -> Self:
        name_ids, distinct_surfaces = factorize(surfaces)
        distinct_surfaces = collapse_white_space(distinct_surfaces)
        names = analyze_names(distinct_surfaces)
        type_ids, type_names = factorize(spans.get_column("type").tolist())
        types = np.array(list(map(find_type_index, type_names)), dtype=np.int64)[type_ids]
        cases = names.cases[name_ids]
        rows = np.flatnonzero((types == TERM_TYPE) & names.is_sentence_case[name_ids])
        positions = zip(spans.document[rows].tolist(), spans.start[rows].tolist(), strict=True)
        is_initial = np.array([_starts_sentence(texts[index], start) for index, start in positions], dtype=np.bool_)
        # A term's capital is the sentence's. Inside a sentence it casts doubt on the type instead.
        cases[rows[is_initial]], types[rows[~is_initial]] = LOWER_CASE, UNTYPED
        return cls(spans, distinct_surfaces, names, name_ids, cases, types)


class Queries(NamedTuple):
    """The queries of several segments, in text order. All fields except `texts` have one value per query."""

    texts: list[str]
    """The text of each segment."""
    rows: IntArray
    """The first mention, which provides the context, as a row of `Mentions.spans`."""
    segments: IntArray
    starts: IntArray
    ends: IntArray
    """`starts` and `ends` are offsets in the segment."""
    cases: IntArray
    types: IntArray
    word_counts: IntArray
    first_word_ids: IntArray
    candidate_starts: IntArray
    candidate_ends: IntArray
    is_simplified: Mask


def create_queries(
    texts: Sequence[str], mentions: Mentions, tables: LinkTables, segment_characters: int = SEGMENT_CHARACTERS
) -> tuple[IntArray, Iterator[Queries]]:
    """Return the row of the first mention of each mention's query, and batches of the queries that have candidates."""
    spans = mentions.spans
    lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    segment_counts = np.maximum(-(-lengths // segment_characters), 1)
    segment_lengths = np.maximum(-(-lengths // segment_counts), 1)
    segment_indices, segment_offsets = np.divmod(spans.start, segment_lengths[spans.document])
    segments = (np.cumsum(segment_counts) - segment_counts)[spans.document] + segment_indices
    group_keys = (segments * len(mentions.surfaces) + mentions.name_ids) * 2 + (mentions.cases == LOWER_CASE)
    groups = group_values(group_keys)
    first_rows = groups.find_first_rows()
    ranges = tables.find_candidates(mentions.surfaces, mentions.names.keys)
    query_rows = np.sort(first_rows[(ranges.ends > ranges.starts)[mentions.name_ids[first_rows]]])

    query_segments, first_word_ids = segments[query_rows], tables.words.find_first_words(mentions.surfaces)

    def iter_segments() -> Iterator[tuple[int, str]]:
        rows = query_rows[mark_run_starts(query_segments)]
        documents, starts = spans.document[rows], spans.start[rows] - segment_offsets[rows]
        table = np.column_stack([segments[rows], documents, starts, starts + segment_lengths[documents]])
        return ((segment, texts[document][start:end]) for segment, document, start, end in table.tolist())

    def iter_batches() -> Iterator[Queries]:
        for batch in batch_by_size(iter_segments(), lambda segment: len(segment[1]), _BATCH_CHARACTERS):
            segment_ids = np.array([segment_id for segment_id, _ in batch])
            rows = query_rows[slice(*np.searchsorted(query_segments, [segment_ids[0], segment_ids[-1] + 1]))]
            name_ids = mentions.name_ids[rows]
            yield Queries(
                [text for _, text in batch],
                rows,
                np.searchsorted(segment_ids, segments[rows]),
                segment_offsets[rows],
                segment_offsets[rows] + spans.end[rows] - spans.start[rows],
                mentions.cases[rows],
                mentions.types[rows],
                mentions.names.word_counts[name_ids],
                first_word_ids[name_ids],
                ranges.starts[name_ids],
                ranges.ends[name_ids],
                ranges.is_simplified[name_ids],
            )

    return first_rows[groups.ids], iter_batches()


def _starts_sentence(text: str, offset: int) -> bool:
    preceding_text = text[max(offset - _SENTENCE_START_CONTEXT, 0) : offset]
    return not _INSIDE_SENTENCE.search(preceding_text)


def find_type_index(name: str | None) -> int:
    builtin_name = name and normalize_type(name)
    return BUILTIN_TYPES.index(builtin_name) if builtin_name in BUILTIN_TYPES else UNTYPED
