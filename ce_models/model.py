"""The public interface of a loaded model, and the process-wide model cache."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

import numpy as np

from ce_models.components import Batch, run_components
from ce_models.documents import Column, Document, Extractor, Spans, slice_by_document
from ce_models.extractors.ensemble import Ensemble
from ce_models.keyphrases import ranking
from ce_models.keyphrases.ranking import Keyphrase
from ce_models.linking.linker import Linker
from ce_models.loading.extractor_loader import load_extractor
from ce_models.loading.linker_metadata import find_linker
from ce_models.loading.metadata import ModelMetadata
from ce_models.loading.model_spec import Member, find_members
from ce_models.vocabulary import Vocabulary

_SCORE_DECIMALS = 3


class Mention(NamedTuple):
    """One span of a text. Each field holds the mention column of the same name."""

    start_char: int
    end_char: int
    surface: str
    concept: str
    """The headword of the concept, from its forms in the same text."""
    score: float
    key: str
    """Equal for the mentions of one concept, as far as their own texts show. For grouping, not for display."""
    type: str | None = None
    """One of `Model.types`, or "term" for a vocabulary term. None if the model has no types."""
    entity: str | None = None
    """The title of the mention's Wikipedia article. None if the model is unsure, or knows no such article."""
    entity_score: float | None = None
    """The estimated probability that `entity` is correct. None if `entity` is None."""


OUTPUT_FIELDS = tuple(name for name in Mention._fields if name != "key")
"""The fields of `Mention` that are meant for display."""


@dataclass(frozen=True)
class Model:
    extractor: Extractor
    types: tuple[str, ...] = ()
    """The types that the model assigns to its mentions. Empty for a model without types."""
    linker: Linker | None = None

    def find_spans(
        self, documents: Sequence[Document], *, nested: bool = False, vocabulary: Vocabulary | None = None
    ) -> Spans:
        """Return the spans in `documents`, without computing mention columns."""
        batch = Batch(documents=documents, extractor=self.extractor, nested=nested, vocabulary=vocabulary)
        return run_components(batch, ())

    def annotate(
        self,
        documents: Sequence[Document],
        column_names: Collection[str],
        *,
        nested: bool = False,
        vocabulary: Vocabulary | None = None,
    ) -> dict[str, Column]:
        """Return the mentions in `documents` as columns by name.

        The result has "document" (an index into `documents`), "start_char", "end_char", "score" and `column_names`.
        A column that neither the extractor nor a component provides is null.
        """
        batch = Batch(
            documents=documents, extractor=self.extractor, nested=nested, vocabulary=vocabulary, linker=self.linker
        )
        spans = run_components(batch, column_names)
        columns: dict[str, Column] = {
            "document": spans.document,
            "start_char": spans.start,
            "end_char": spans.end,
            "score": spans.score.astype(np.float64).round(_SCORE_DECIMALS),
        }
        return columns | {name: spans.get_column(name) for name in column_names if name not in columns}

    def extract(
        self, texts: Iterable[str], *, nested: bool = False, vocabulary: Vocabulary | None = None
    ) -> list[list[Mention]]:
        """Return the mentions of each of `texts`, sorted by offset."""
        documents = _create_documents(texts, "extract")
        columns = self.annotate(documents, Mention._fields, nested=nested, vocabulary=vocabulary)
        mentions = list(map(Mention, *(columns[name].tolist() for name in Mention._fields)))
        return [mentions[rows] for rows in slice_by_document(columns["document"], len(documents))]

    def extract_keyphrases(
        self, texts: Iterable[str], *, top: int | None = 10, nested: bool = False, vocabulary: Vocabulary | None = None
    ) -> list[list[Keyphrase]]:
        """Return the `top` best keyphrases of each of `texts`. `top=None` returns all, which is at most 50."""
        if top is not None and top < 1:
            raise ValueError(f"top must be at least 1 or None, got {top}.")
        documents = _create_documents(texts, "extract_keyphrases")
        columns = self.annotate(documents, ranking.COLUMN_NAMES, nested=nested, vocabulary=vocabulary)
        all_rows = slice_by_document(columns["document"], len(documents))
        return [ranking.rank_keyphrases(columns, rows, top) for rows in all_rows]


def _create_documents(texts: Iterable[str], method_name: str) -> list[Document]:
    if isinstance(texts, str):
        raise TypeError(f"{method_name} takes a list of texts, not a str: use {method_name}([text]).")
    documents = [Document(text) for text in texts]
    for index, document in enumerate(documents):
        if not isinstance(document.text, str):
            raise TypeError(f"texts[{index}] is of type {type(document.text).__name__}, not str.")
    return documents


def load(
    model: str | os.PathLike[str] = "default", *, workspace: str | os.PathLike[str] | None = None, device: str = "auto"
) -> Model:
    """Load `model`: "default" (the bundled model), a name in `workspace`, a directory, or several joined by "+".

    `workspace` defaults to $CONCEPTMILL_WORKSPACE, then to ./workspace. `device` is "auto", "cpu", "cuda" or "cuda:N".
    """
    return assemble_model(find_members(model, workspace), device)


def assemble_model(members: Sequence[Member], device: str = "auto") -> Model:
    """Load `members` on `device`, as an ensemble if there are several."""
    extractors = [load_extractor(member, device) for member in members]
    linker_spec = find_linker(members)
    linker = Linker.load(linker_spec.directory, linker_spec.threshold) if linker_spec else None
    return Model(extractors[0] if len(extractors) == 1 else Ensemble(extractors), load_types(members), linker)


def load_types(members: Sequence[Member]) -> tuple[str, ...]:
    """Return the distinct types of `members`, without loading their weights."""
    all_settings = (ModelMetadata.load(member.directory).settings for member in members)
    return tuple(dict.fromkeys(name for settings in all_settings for name in settings.get("types", ())))


_cached_models: dict[tuple[tuple[Member, ...], str, str], Model] = {}
"""Ordered from least to most recently used."""
_cache_lock = Lock()


def load_cached_model(members: tuple[Member, ...], revision: str, device: str, *, cache_size: int = 4) -> Model:
    """Return `assemble_model(members, device)`, loading it once per process and `revision`. This is thread-safe.

    At most `cache_size` models stay cached. Eviction precedes loading, so that the memory can be reused.
    """
    key = (members, revision, device)
    with _cache_lock:
        model = _cached_models.pop(key, None)
        while len(_cached_models) >= cache_size:
            del _cached_models[next(iter(_cached_models))]
        _cached_models[key] = model = model or assemble_model(members, device)
    return model
