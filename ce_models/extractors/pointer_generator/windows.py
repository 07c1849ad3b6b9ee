"""The overlapping windows in which the network reads a sentence (section 3.2), and their text form (section 3.1)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ce_models.spans.overlap import select_leftmost_longest
from ce_models.text.sentences import Example, Sentence, TokenSpan

STRIDE, OVERLAP = 20, 5
"""The values in the authors' released code. The paper does not state them."""
MAX_CONCEPT_WORDS = 50
"""Longer spans are ignored, since they would extend a window without bound."""
SEPARATOR = "*"


class Window(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str]
    concepts: Sequence[TokenSpan]
    """Relative to the window's first word."""

    @property
    def source(self) -> list[str]:
        return [token for pair in zip(self.words, self.tags, strict=True) for token in pair]

    @property
    def target(self) -> list[str]:
        return [token for start, end in self.concepts for token in (SEPARATOR, *self.words[start:end])][1:]


def split_into_windows(sentence: Sentence | Example, concepts: Sequence[TokenSpan] = ()) -> Iterator[Window]:
    """Yield windows of `sentence`, each minimally extended to split none of the outermost `concepts`."""
    concepts = select_leftmost_longest((start, end) for start, end in concepts if end - start <= MAX_CONCEPT_WORDS)
    enclosing = {boundary: (start, end) for start, end in concepts for boundary in range(start + 1, end)}
    concept_ends = dict(concepts)
    for position in range(0, len(sentence.words), STRIDE):
        start, end = max(position - OVERLAP, 0), min(position + STRIDE, len(sentence.words))
        start, end = enclosing.get(start, (start, start))[0], enclosing.get(end, (end, end))[1]
        spans = [(index - start, concept_ends[index] - start) for index in range(start, end) if index in concept_ends]
        yield Window(sentence.words[start:end], sentence.tags[start:end], spans)
