"""Turn the links of a wiki's pages into training mentions that resemble those of users' text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import compress

import numpy as np

from ce_models.arrays import mark_ranges
from ce_models.documents import Spans, slice_by_document
from ce_models.linking.names import CAPITALIZED, UPPER_CASE, analyze_names
from ce_models.linking.queries import Mentions

UNLINKED_SAMPLING_RATE = 0.08

_WORD = re.compile(r"[^\W\d_]+")
_HEADLINE_SHARE = 0.03
"""The share of capitalized anchors that are presented in upper case, as a headline writes them."""
_MISPLACED_SHARES = np.array([0.1, 0.05, 0.6])
"""For each letter case, the share of one-word anchors that are also presented in an unrelated context."""


class Source(IntEnum):
    LINK = 0
    MISPLACED = 1
    """An anchor at the position of a link on another page. It stands for the senses that the wiki lacks, which are
    far more frequent in other text than among the wiki's links, above all for acronyms."""
    UNLINKED = 2
    """The first occurrence of a word on a page that never has it as an anchor."""


def create_mentions(texts: Sequence[str], links: Spans, generator: np.random.Generator) -> Mentions:
    """Return `links` and mentions without a "target", with the additional column "source"."""
    parts = links, _misplace_links(links, generator), _sample_unlinked_words(texts, links, generator)
    spans = Spans.concatenate(
        [part.with_columns(source=np.full(len(part), source)) for part, source in zip(parts, Source, strict=True)]
    )
    spans = spans[np.lexsort([spans.start, spans.document])]
    mentions = Mentions.from_spans(texts, spans, spans.columns["surface"].tolist())
    is_headline = (mentions.cases == CAPITALIZED) & (generator.random(len(spans)) < _HEADLINE_SHARE)
    return replace(mentions, cases=np.where(is_headline, UPPER_CASE, mentions.cases))


def _misplace_links(links: Spans, generator: np.random.Generator) -> Spans:
    names = analyze_names(links.columns["surface"].tolist())
    rows = np.flatnonzero((names.word_counts == 1) & (generator.random(len(links)) < _MISPLACED_SHARES[names.cases]))
    positions = links[generator.integers(max(len(links), 1), size=len(rows))]
    misplaced = replace(positions, columns=links[rows].drop_column("target").columns)
    return misplaced[positions.document != links.document[rows]]


def _sample_unlinked_words(texts: Sequence[str], links: Spans, generator: np.random.Generator) -> Spans:
    def iter_words(index: int, page_links: Spans) -> Iterator[tuple[int, int, int, float]]:
        text, anchors = texts[index], {surface.lower() for surface in page_links.columns["surface"]}
        in_link = mark_ranges(page_links.start, page_links.end, len(text))
        first_matches = {match[0]: match for match in reversed(list(_WORD.finditer(text)))}
        for match in compress(first_matches.values(), generator.random(len(first_matches)) < UNLINKED_SAMPLING_RATE):
            if not in_link[match.start()] and match[0].lower() not in anchors:
                yield index, *match.span(), 1

    page_rows = enumerate(slice_by_document(links.document, len(texts)))
    spans = Spans.from_rows(row for index, rows in page_rows for row in iter_words(index, links[rows]))
    return spans.with_columns(surface=spans.get_surfaces(texts))
