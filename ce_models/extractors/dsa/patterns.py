"""Step 2: find the n-grams whose part-of-speech pattern can be part of a concept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ce_models.documents import Document
from ce_models.extractors.dsa.words import DETERMINER, NUMBER, OF, Words, extract_words

PATTERNS = (
    *("N_N", "J_N", "V_N", "N_J", "J_J", "V_J"),
    *("N_of_N", "N_of_DT_N", "N_of_J", "N_of_DT_J", "N_of_V", "N_of_DT_V"),
    *("CD_N", "CD_J"),
)

_CLASS_BY_SYMBOL = {"of": OF, "DT": DETERMINER, "CD": NUMBER}
_PATTERN_BY_CLASSES = {
    "".join(_CLASS_BY_SYMBOL.get(symbol, symbol) for symbol in pattern.split("_")): pattern for pattern in PATTERNS
}
# The lookahead allows overlapping matches. No two patterns match at the same word.
_PATTERN_REGEX = re.compile(f"(?=({'|'.join(_PATTERN_BY_CLASSES)}))")


class PatternMatch(NamedTuple):
    first: int
    last: int
    pattern: str
    ngram: str

    @property
    def is_compound(self) -> bool:
        """Whether this is a noun after another noun, or after a hyphenated word."""
        return self.pattern == "N_N" or (self.pattern == "J_N" and "-" in self.ngram.partition(" ")[0])


def find_pattern_matches(words: Words) -> Iterator[PatternMatch]:
    for match in _PATTERN_REGEX.finditer(words.classes):
        start, end = match.span(1)
        if words.sentence_ids[start] == words.sentence_ids[end - 1]:
            yield PatternMatch(start, end - 1, _PATTERN_BY_CLASSES[match[1]], " ".join(words.texts[start:end]))


def extract_ngrams(document: Document) -> set[tuple[str, str]]:
    """Return the (pattern, n-gram) pairs to count for `document`, including those inside entities."""
    return {(match.pattern, match.ngram) for match in find_pattern_matches(extract_words(document))}
