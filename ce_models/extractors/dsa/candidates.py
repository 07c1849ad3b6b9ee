"""The steps that precede the distinctiveness test (1 and 2), and those that follow it (4 and 5)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ce_models.arrays import mark_ranges
from ce_models.documents import Document, IntArray, Mask, Spans
from ce_models.extractors.dsa.entities import find_entities
from ce_models.extractors.dsa.patterns import find_pattern_matches
from ce_models.extractors.dsa.words import MAX_CONCEPT_WORDS, NOUN, NUMBER, extract_words


@dataclass(frozen=True, slots=True)
class Candidates:
    """The entities of a batch, its words, and the pattern matches outside the entities."""

    entities: Spans
    words: Spans
    is_noun: Mask
    is_number: Mask
    ngrams: list[str]
    is_compound: Mask
    first_words: IntArray
    """The index in `words` of each n-gram's first word."""
    last_words: IntArray

    @classmethod
    def from_documents(cls, documents: Sequence[Document]) -> Self:
        entity_rows: list[tuple[int, int, int, float]] = []
        word_spans, batch_classes, ngrams, is_compound, ngram_bounds = [], bytearray(), [], [], []
        for document_index, document in enumerate(documents):
            words = extract_words(document)
            classes = bytearray(words.classes, "ascii")
            for first, last in find_entities(words):
                entity_rows.append((document_index, words.tagging.starts[first], words.tagging.ends[last], 1.0))
                # Class 0 excludes an entity's words from the later steps.
                start, end = words.token_to_word[first], words.token_to_word[last] + 1
                classes[start:end] = bytes(end - start)
            word_offset = len(batch_classes)
            for match in find_pattern_matches(words):
                if all(classes[match.first : match.last + 1]):
                    ngrams.append(match.ngram)
                    is_compound.append(match.is_compound)
                    ngram_bounds.append((word_offset + match.first, word_offset + match.last))
            batch_classes += classes
            scores = np.ones(len(classes), np.float32)
            word_spans.append(Spans(np.full(len(classes), document_index), words.starts, words.ends, scores))
        class_codes = np.frombuffer(batch_classes, dtype=np.uint8)
        return cls(
            Spans.from_rows(entity_rows),
            Spans.concatenate(word_spans),
            class_codes == ord(NOUN),
            class_codes == ord(NUMBER),
            ngrams,
            np.array(is_compound, dtype=np.bool_),
            *np.array(ngram_bounds, dtype=np.int64).reshape(-1, 2).T,
        )

    def build_concepts(self, is_distinctive: Mask, *, nested: bool = False) -> Spans:
        """Return the entities, and the concepts built from the n-grams that `is_distinctive` selects."""
        word_count = len(self.words)
        ngram_first, ngram_last = self.first_words[is_distinctive], self.last_words[is_distinctive]

        # Step 4: merge n-grams that share a word, and truncate each result at its last noun.
        joins_next = mark_ranges(ngram_first, ngram_last, word_count)
        edges = np.diff(joins_next.astype(np.int8), prepend=0)
        first, last = np.flatnonzero(edges == 1), np.flatnonzero(edges == -1)
        last = np.maximum.accumulate(np.where(self.is_noun, np.arange(word_count), -1))[last]
        is_valid = (first <= last) & (last < first + MAX_CONCEPT_WORDS)
        first, last = first[is_valid], last[is_valid]

        # Step 5: each remaining noun and number is a concept.
        single_words = np.flatnonzero((self.is_noun | self.is_number) & ~mark_ranges(first, last + 1, word_count))
        first, last = np.append(first, single_words), np.append(last, single_words)

        if nested:
            ends_in_noun = self.is_noun[ngram_last]
            bounds = [np.append(first, ngram_first[ends_in_noun]), np.append(last, ngram_last[ends_in_noun])]
            first, last = np.unique(bounds, axis=1)
        spans = Spans.concatenate([self.entities, replace(self.words[first], end=self.words.end[last])])
        return spans[np.lexsort((spans.end, spans.start, spans.document))]
