"""Wiki pages as training data, before and after tokenization."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ce_models.arrays import count_in_ranges, mark_ranges
from ce_models.documents import Mask, Offsets, Spans, Tagging
from ce_models.extractors.fast.candidates import Candidates, find_candidates
from ce_models.text.tokenizer import Tokens, tokenize


@dataclass(frozen=True)
class TrainingPage:
    text: str
    links: Sequence[Offsets]
    targets: Sequence[str]
    """The titles of the pages that `links` point to. A page without text lists phrases that are links elsewhere."""
    tagging: Tagging | None = None
    weak_labels: Sequence[Offsets] = ()
    has_links: bool = True
    """False for text from outside the wiki, which has no targets or weak labels. It has either a tagging, or labelled
    spans as `links`."""
    link_types: Sequence[str | None] | None = None
    """The types of labelled spans, as their source writes them."""


@dataclass(frozen=True)
class TokenizedPage:
    tokens: Tokens
    candidates: Candidates
    links: Candidates

    @classmethod
    def from_text(cls, text: str, links: Sequence[Offsets]) -> Self:
        tokens = tokenize([text])
        return cls(tokens, find_candidates(tokens), to_token_spans(tokens, links))

    def match_candidates(self, spans: Candidates) -> Mask:
        """Return whether each candidate equals one of `spans`."""
        token_count, (first, last) = len(self.tokens), self.candidates
        return np.isin(first * token_count + last, spans.first * token_count + spans.last)

    def find_link_overlaps(self) -> Mask:
        """Return whether each candidate shares a token with a link."""
        is_linked = mark_ranges(self.links.first, self.links.last + 1, len(self.tokens))
        return count_in_ranges(is_linked, self.candidates.first, self.candidates.last + 1) > 0


def to_token_spans(tokens: Tokens, offsets: Sequence[Offsets]) -> Candidates:
    """Convert character `offsets` in the single text of `tokens`, dropping those that cover no token."""
    character_spans = Spans.from_rows((0, start, end, 1) for start, end in offsets)
    spans = Candidates(*tokens.find_covering_tokens(character_spans))
    return spans.take(spans.last >= spans.first)


def find_entities(tokens: Tokens, tagging: Tagging) -> tuple[Candidates, Sequence[str]]:
    """Return the entities of `tagging`, without a leading determiner or a final "'s", and their labels."""
    rows = []
    for start, end in zip(tagging.entity_starts, tagging.entity_ends, strict=True):
        first = start + (end - start > 1 and tagging.tags[start] == "DT")
        last = end - 1 - (end - first > 1 and tagging.tags[end - 1] == "POS")
        rows.append((0, tagging.starts[first], tagging.ends[last], 1))
    return Candidates(*tokens.find_covering_tokens(Spans.from_rows(rows))), tagging.entity_labels
