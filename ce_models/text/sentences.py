"""Split documents into sentences of words, which are the input of the pointer-generator and the span ranker."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ce_models.batching import batch_by_size
from ce_models.documents import Document, Offsets, Spans, Tagging
from ce_models.text.characters import normalize_text

TokenSpan = tuple[int, int]
"""The start and the exclusive end of a span, as word indices in its sentence."""
ScoredSpans = dict[TokenSpan, float]

_BATCH_WORDS = 100_000


class Example(NamedTuple):
    """One network input: a sentence or a window of a sentence, with its gold spans during training."""

    words: Sequence[str]
    tags: Sequence[str]
    spans: Sequence[TokenSpan] = ()
    types: Mapping[TokenSpan, str] = {}
    """An entry for each of `spans` that has a type."""


class Prediction(NamedTuple):
    """The spans that a network finds in one sentence."""

    scores: ScoredSpans
    types: Mapping[TokenSpan, str] = {}


class Sentence(NamedTuple):
    words: list[str]
    """Normalized by `normalize_text`."""
    tags: Sequence[str]
    """Empty if the document has no tags."""
    starts: Sequence[int]
    ends: Sequence[int]

    def get_offsets(self, span: TokenSpan) -> Offsets:
        return self.starts[span[0]], self.ends[span[1] - 1]


def split_sentences(text: str, tagging: Tagging, whole_compounds: bool = False) -> list[Sentence]:
    """Return the sentences of `text`. With `whole_compounds`, "IL-2" is one word, as in CoNLL and GENIA files."""
    normalized, offset_map = normalize_text(text)
    starts, ends = np.searchsorted(offset_map, np.array([tagging.starts, tagging.ends], dtype=np.int64)).tolist()
    words = [normalized[start:end] for start, end in zip(starts, ends, strict=True)]
    sentences = []
    for bounds in pairwise([*tagging.sentence_starts, len(words)]):
        tokens = slice(*bounds)
        sentence = Sentence(words[tokens], tagging.tags[tokens], tagging.starts[tokens], tagging.ends[tokens])
        if whole_compounds and "-" in sentence.words:
            sentence = _merge_compounds(sentence, starts[tokens], ends[tokens])
        sentences.append(sentence)
    return sentences


def _merge_compounds(sentence: Sentence, starts: Sequence[int], ends: Sequence[int]) -> Sentence:
    """Merge each hyphen with the words that it touches. `starts` and `ends` are offsets in the normalized text."""
    words = sentence.words
    inner_gaps = {
        gap
        for index in range(1, len(words) - 1)
        if words[index] == "-" and ends[index - 1] == starts[index] and ends[index] == starts[index + 1]
        for gap in (index, index + 1)
    }
    groups = list(pairwise(gap for gap in range(len(words) + 1) if gap not in inner_gaps))
    return Sentence(
        ["".join(words[start:end]) for start, end in groups],
        sentence.tags and [sentence.tags[end - 1] for _, end in groups],
        [sentence.starts[start] for start, _ in groups],
        [sentence.ends[end - 1] for _, end in groups],
    )


def find_spans_by_sentence(
    documents: Sequence[Document], predict: Callable[[list[Example]], Sequence[Prediction]], whole_compounds: bool
) -> Spans:
    """Call `predict` on batches of the sentences of `documents`, and convert its results to character spans."""
    indexed_sentences = (
        (document_index, sentence)
        for document_index, document in enumerate(documents)
        if document.tagging
        for sentence in split_sentences(document.text, document.tagging, whole_compounds)
    )
    results = []
    for batch in batch_by_size(indexed_sentences, lambda item: len(item[1].words), _BATCH_WORDS):
        predictions = predict([Example(sentence.words, sentence.tags) for _, sentence in batch])
        types_by_row = {
            (document_index, *sentence.get_offsets(span), score): prediction.types.get(span)
            for (document_index, sentence), prediction in zip(batch, predictions, strict=True)
            for span, score in prediction.scores.items()
        }
        spans, types = Spans.from_rows(types_by_row), [types_by_row[row] for row in sorted(types_by_row)]
        results.append(spans.with_columns(type=types) if any(types) else spans)
    return Spans.concatenate(results)


def align_spans(sentences: Iterable[Sentence], spans: Iterable[Offsets]) -> Iterator[tuple[Sentence, list[TokenSpan]]]:
    """Yield each sentence with its `spans`, sorted and expanded to whole words. Skip spans that cross sentences."""
    sorted_spans = sorted(spans)
    for sentence in sentences:
        rows = slice(*(bisect_left(sorted_spans, (offset, 0)) for offset in (sentence.starts[0], sentence.ends[-1])))
        token_spans = {
            (bisect_right(sentence.ends, start), bisect_left(sentence.starts, end))
            for start, end in sorted_spans[rows]
            if end <= sentence.ends[-1]
        }
        yield sentence, sorted((start, end) for start, end in token_spans if start < end)
