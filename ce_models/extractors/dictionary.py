"""A labeller that looks phrases up, as DBpedia Spotlight and TagMe do, with link probability as its confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from ahocorasick_rs import AhoCorasick, Implementation

from ce_models.documents import AnnotationLevel, Document, FloatArray, IntArray, Spans
from ce_models.loading.overrides import UnitFloat, apply_overrides
from ce_models.spans.overlap import merge_spans
from ce_models.text import characters
from ce_models.text.windows import find_spans_by_window

VERSION = 1
PHRASES_FILE = "phrases.parquet"
SCHEMA = pa.schema([("phrase", pa.string()), ("confidence", pa.float32())])
MAX_PHRASE_CHARACTERS = 100

_BOUNDARY_SENTINEL = 1
"""The code point of a control character, which normalized text never contains."""
_PARAGRAPH_BREAK = "\n\n"
_BATCH_CHARACTERS = 200_000


@dataclass(frozen=True, kw_only=True)
class Options:
    confidence: UnitFloat = 0.1


class PhraseMatcher:
    """Finds every case-sensitive, whole-word occurrence of a list of phrases in normalized text."""

    def __init__(self, phrases: Sequence[str]) -> None:
        """Build the automaton from `phrases`, which must come from `normalize_phrases`."""
        patterns = _mark_boundaries(_PARAGRAPH_BREAK.join(phrases))[0].split("\n") if phrases else []
        self._automaton = AhoCorasick(patterns, store_patterns=False, implementation=Implementation.ContiguousNFA)

    def find_matches(self, text: str) -> tuple[IntArray, IntArray, IntArray]:
        """Return the phrase index, start and end of each match in `text`."""
        marked_text, offset_map = _mark_boundaries(text)
        matches = self._automaton.find_matches_as_indexes(marked_text, overlapping=True)
        phrase_indices, starts, ends = np.array(matches, dtype=np.int64).reshape(-1, 3).T
        return phrase_indices, offset_map[starts + 1], offset_map[ends - 2] + 1


def normalize_phrases(phrases: Sequence[str]) -> list[str]:
    """Normalize `phrases` for `PhraseMatcher`. A phrase that is too long or has no letter or digit becomes empty."""
    # The bars prevent normalization from merging the ends of a phrase with the paragraph break.
    text, _ = characters.normalize_text(_PARAGRAPH_BREAK.join(f"|{' '.join(phrase.split())}|" for phrase in phrases))
    normalized = (line[1:-1].strip() for line in text.split("\n") if line)
    return [
        phrase if len(phrase) <= MAX_PHRASE_CHARACTERS and any(map(str.isalnum, phrase)) else ""
        for phrase in normalized
    ]


def _mark_boundaries(text: str) -> tuple[str, IntArray]:
    """Normalize `text` and insert a sentinel at each word boundary. Also return each character's offset in `text`."""
    code_points, offset_map = characters.normalize_to_code_points(text)
    classes = characters.classify_characters(code_points)
    is_in_word = np.pad((classes != characters.OTHER) & (classes != characters.WHITESPACE), 1)
    boundaries = np.flatnonzero(~(is_in_word[1:] & is_in_word[:-1]))
    marked_text = np.insert(code_points, boundaries, _BOUNDARY_SENTINEL).tobytes().decode("utf-32-le")
    return marked_text, np.insert(offset_map[:-1], boundaries, 0)


@dataclass(frozen=True)
class DictionaryLabeller:
    matcher: PhraseMatcher
    confidences: FloatArray
    options: Options
    required_level: AnnotationLevel = AnnotationLevel.TEXT

    @classmethod
    def load(cls, directory: Path, options: Options) -> Self:
        """Load the phrases in `directory` whose confidence is at least `options.confidence`."""
        with pq.ParquetFile(directory / PHRASES_FILE) as file:
            table: Any = file.read()
        table = table.filter(table["confidence"].to_numpy() >= np.float32(options.confidence))
        return cls(PhraseMatcher(table["phrase"].to_pylist()), table["confidence"].to_numpy(), options)

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        spans = find_spans_by_window([document.text for document in documents], self._match_texts, _BATCH_CHARACTERS)
        return merge_spans(spans[spans.score >= np.float32(self.options.confidence)], nested=nested)

    def _match_texts(self, texts: Sequence[str]) -> Spans:
        lengths = np.array([len(text) + len(_PARAGRAPH_BREAK) for text in texts])
        text_starts = np.cumsum(lengths) - lengths
        phrase_indices, starts, ends = self.matcher.find_matches(_PARAGRAPH_BREAK.join(texts))
        text_indices = np.searchsorted(text_starts, starts, "right") - 1
        offsets = text_starts[text_indices]
        return Spans(text_indices, starts - offsets, ends - offsets, self.confidences[phrase_indices])


def load_extractor(
    directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str
) -> DictionaryLabeller:
    (options,) = apply_overrides([Options(**settings["options"])], overrides)
    return DictionaryLabeller.load(directory, options)
