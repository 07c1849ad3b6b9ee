"""The words and tags for which a network has an embedding."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

PADDING, UNKNOWN = range(2)
_VOCABULARY_FILE = "symbols.json"
_MIN_WORD_COUNT = 2


def format_tag_token(tag: str) -> str:
    # Every special token contains a space, so it cannot collide with a word.
    return f"tag {tag}"


@dataclass(frozen=True)
class TokenVocabulary:
    tokens: Sequence[str] = ("no symbol", "unknown symbol")
    """In the order of the embedding table. The first two are the stored names of `PADDING` and `UNKNOWN`."""

    def __len__(self) -> int:
        return len(self.tokens)

    def get_index(self, token: str) -> int:
        return self._indices.get(token, UNKNOWN)

    def extend_with(self, tag_counts: Counter[str], word_counts: Counter[str], max_new_words: int) -> "TokenVocabulary":
        """Return a copy with all new tags appended, and then the most frequent new words that occur at least twice."""
        new_tags = [token for token in map(format_tag_token, sorted(tag_counts)) if token not in self._indices]
        new_words = [word for word in word_counts if word_counts[word] >= _MIN_WORD_COUNT and word not in self._indices]
        new_words.sort(key=lambda word: (-word_counts[word], word))
        return TokenVocabulary([*self.tokens, *new_tags, *new_words[:max_new_words]])

    def save(self, directory: Path) -> None:
        (directory / _VOCABULARY_FILE).write_text(json.dumps(self.tokens), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Self:
        return cls(json.loads((directory / _VOCABULARY_FILE).read_bytes()))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}
