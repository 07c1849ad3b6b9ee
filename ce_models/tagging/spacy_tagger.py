"""Tokens, Penn tags, sentences and entities from spaCy, with offsets into the original text."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ce_models.batching import batch_by_size
from ce_models.documents import AnnotationLevel, Document, IntArray, Tagging
from ce_models.errors import ModelError
from ce_models.spacy_model import locate_spacy_model
from ce_models.tagging.sentencizer import segment_text
from ce_models.tagging.spacy_networks import Networks, Predictions
from ce_models.tagging.word_types import TypedTokens, tokenize_passages
from ce_models.text.characters import normalize_text

if TYPE_CHECKING:
    from spacy.language import Language
    from threadpoolctl import ThreadpoolController

VERSION = 1
"""An input of the keys of stored taggings. Increment it when the result of `tag_texts` changes."""

_COLUMN_COUNT = len(Tagging.__slots__) - 1
_PASSAGE_CHARACTERS = 5_000
_BATCH_CHARACTERS = 1_200_000
"""Each distinct word of a batch is tokenized and embedded once."""
_PADDING_CHARACTERS = 20
"""The cost of the padding that spaCy's networks add to every passage."""
# Inside a memory zone spaCy caches nothing, and tokenization costs as much as the networks. So memory zones are used
# only once the vocabulary has this size, and includes the frequent words.
_MAX_CACHED_WORDS = 60_000
# spaCy's tokenizer takes quadratic time on a run of non-space characters, so it receives only the ends of a long run.
_RUN_END_CHARACTERS = 40
_LONG_RUN = re.compile(rf"(?<![^ \n])[^ \n]{{{3 * _RUN_END_CHARACTERS},}}")
_PARAGRAPH = re.compile(r"[^ \n][^\n]*")
_SPLIT_PATTERNS = (re.compile(r""".*[^ ]{4}[.!?]["')]* (?=["(]?[A-Z])"""), re.compile(".*[.!?;] "), re.compile(".* "))
"""Where to split a long paragraph, in order of preference."""


class _Passage(NamedTuple):
    """The text of one spaCy `Doc`: a paragraph, or a segment of a long one."""

    document_index: int
    text: str
    offset_map: IntArray


def ensure_tagging(documents: Sequence[Document], level: AnnotationLevel) -> list[Document]:
    """Return `documents`, tagging each one whose annotation level is below `level`."""
    texts = [document.text for document in documents if document.level < level]
    taggings = map(segment_text, texts) if level == AnnotationLevel.TOKENS else iter(tag_texts(texts, level))
    return [Document(document.text, next(taggings)) if document.level < level else document for document in documents]


def tag_texts(texts: Sequence[str], level: AnnotationLevel = AnnotationLevel.ENTITIES) -> list[Tagging]:
    """Tag `texts` up to `level`. Apart from the result, memory does not grow with their length or vocabulary."""
    columns: list[list[Any]] = [[[] for _ in range(_COLUMN_COUNT)] for _ in texts]
    passages = (passage for index, text in enumerate(texts) for passage in _split_passages(index, text))
    for batch in batch_by_size(passages, _get_padded_length, _BATCH_CHARACTERS):
        nlp, networks, thread_controller = _load_pipeline()
        memory_zone = nlp.memory_zone() if len(nlp.vocab) > _MAX_CACHED_WORDS else nullcontext()
        with thread_controller.limit(limits=1), memory_zone:
            tokens = tokenize_passages(nlp, [passage.text for passage in batch])
            predictions = networks.predict(tokens, with_entities=level == AnnotationLevel.ENTITIES)
        _append_columns(batch, tokens, predictions, columns)
    return [replace(Tagging(*fields), level=max(level, AnnotationLevel.TAGS)) for fields in columns]


@cache
def _load_pipeline() -> tuple["Language", Networks, "ThreadpoolController"]:
    directory = locate_spacy_model()  # It also reports that spaCy is not installed.
    import spacy
    from threadpoolctl import ThreadpoolController

    try:
        nlp = spacy.load(directory, exclude=["parser", "attribute_ruler", "lemmatizer"])
        nlp.enable_pipe("senter")
        networks = Networks(nlp)
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"The spaCy model in {directory} cannot be loaded: {error}") from error
    nlp.tokenizer.max_cache_size = 3 * _MAX_CACHED_WORDS  # type: ignore[union-attr]
    return nlp, networks, ThreadpoolController()


def _split_passages(document_index: int, text: str) -> Iterator[_Passage]:
    normalized, offset_map = _shorten_runs(*normalize_text(text))
    for paragraph in _PARAGRAPH.finditer(normalized):
        start, paragraph_end = paragraph.span()
        while start < paragraph_end:
            end = paragraph_end
            if paragraph_end - start > _PASSAGE_CHARACTERS:
                window = (start + _PASSAGE_CHARACTERS // 2, start + _PASSAGE_CHARACTERS)
                end = next(match.end() for pattern in _SPLIT_PATTERNS if (match := pattern.match(normalized, *window)))
            yield _Passage(document_index, normalized[start:end].rstrip(" "), offset_map[start:end])
            start = end


def _shorten_runs(text: str, offset_map: IntArray) -> tuple[str, IntArray]:
    """Remove the middle of each `_LONG_RUN` from `text` and from its `offset_map`."""
    is_kept = np.ones(len(offset_map), dtype=np.bool_)

    def shorten_run(run: re.Match[str]) -> str:
        is_kept[run.start() + _RUN_END_CHARACTERS : run.end() - _RUN_END_CHARACTERS] = False
        return run[0][:_RUN_END_CHARACTERS] + run[0][-_RUN_END_CHARACTERS:]

    shortened, run_count = _LONG_RUN.subn(shorten_run, text)
    return shortened, offset_map[is_kept] if run_count else offset_map


def _get_padded_length(passage: _Passage) -> int:
    return len(passage.text) + _PADDING_CHARACTERS


def _append_columns(batch: list[_Passage], tokens: TypedTokens, predictions: Predictions, columns: list[list]) -> None:
    """Append the tokens, sentences and entities of each passage in `batch` to its document's entry in `columns`."""
    offsets, lengths, bounds = tokens.offsets, tokens.lengths, tokens.passage_bounds
    is_sentence_start, entities = predictions.is_sentence_start, deque(predictions.entities)
    for (document_index, _, offset_map), (start, end) in zip(batch, pairwise(bounds.tolist()), strict=True):
        starts, ends, tags, sentence_starts, entity_starts, entity_ends, entity_labels = columns[document_index]
        sentence_starts += (len(starts) + np.flatnonzero(is_sentence_start[start:end])).tolist()
        while entities and entities[0][0] < end:
            entity_start, entity_end, label = entities.popleft()
            entity_starts.append(len(starts) + entity_start - start)
            entity_ends.append(len(starts) + entity_end - start)
            entity_labels.append(label)
        starts += offset_map[offsets[start:end]].tolist()
        ends += (offset_map[offsets[start:end] + lengths[start:end] - 1] + 1).tolist()
        tags += predictions.tags[start:end]
