"""The ordered components that turn a batch of documents into mention columns.

To add a column, write a function that returns `spans.with_columns(name=values)` and list it in `COMPONENTS`.
A consumer requests columns by name: `Model.extract` the fields of `Mention`, and the annotate job those of the
warehouse's mention schema.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ce_models.concepts.factorization import factorize_surfaces
from ce_models.concepts.headwords import select_headwords
from ce_models.concepts.mention_keys import KEY_COLUMNS, add_key_columns
from ce_models.documents import Document, Extractor, Spans
from ce_models.keyphrases.salience import compute_salience
from ce_models.linking.linker import Linker
from ce_models.masking.constraints import RangeIndex, constrain_spans, select_whole_terms
from ce_models.masking.edits import Role
from ce_models.masking.masked_tagging import adapt_tagging
from ce_models.masking.masked_text import MaskedText, mask_text
from ce_models.span_types import fill_types
from ce_models.text.passages import hash_passages
from ce_models.vocabulary import Vocabulary

_NO_SPANS = Spans.from_rows([])


@dataclass(frozen=True, kw_only=True)
class Batch:
    """The documents and options of one call. A component's result for a document must not depend on the others."""

    documents: Sequence[Document]
    extractor: Extractor
    nested: bool
    vocabulary: Vocabulary | None
    linker: Linker | None = None

    @cached_property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    @cached_property
    def masked_texts(self) -> list[MaskedText]:
        if self.vocabulary:
            return [mask_text(text, self.vocabulary.get_spellings) for text in self.texts]
        return list(map(mask_text, self.texts))

    @cached_property
    def repaired_texts(self) -> list[str]:
        return [text.repaired for text in self.masked_texts]


class Component(NamedTuple):
    function: Callable[[Batch, Spans], Spans]
    inputs: tuple[str, ...] = ()
    """The columns of earlier components that it reads."""
    outputs: tuple[str, ...] = ()
    """The columns that it adds. A component without outputs adds or removes spans, and always runs."""


def extract_spans(batch: Batch, _spans: Spans) -> Spans:
    """Run the extractor on the prose of each document."""
    level, tagged_documents = batch.extractor.required_level, batch.documents
    if level:
        from ce_models.tagging.spacy_tagger import ensure_tagging  # Importing it would slow a cold `extract`.

        tagged_documents = ensure_tagging(tagged_documents, level)
    documents = [
        Document(text.prose, adapt_tagging(document.tagging, text) if level and document.tagging else None)
        for document, text in zip(tagged_documents, batch.masked_texts, strict=True)
    ]
    return batch.extractor.find_spans(documents, nested=batch.nested)


def apply_mask(batch: Batch, spans: Spans) -> Spans:
    return constrain_spans(batch.masked_texts, spans, nested=batch.nested)


def apply_vocabulary(batch: Batch, spans: Spans) -> Spans:
    if not batch.vocabulary:
        return spans
    select_matches = partial(select_whole_terms, batch.masked_texts)
    merged = batch.vocabulary.apply(batch.repaired_texts, spans, nested=batch.nested, select_matches=select_matches)
    return fill_types(merged, spans, nested=batch.nested)


def add_surfaces(batch: Batch, spans: Spans) -> Spans:
    """Add each span's text as written, and with entities decoded and hyphenated words joined.

    Spans with equal values of "surface_id" have equal repaired surfaces.
    """
    ids, surfaces = factorize_surfaces(batch.texts, spans)
    rows = np.flatnonzero(RangeIndex(batch.masked_texts, list(Role)).find_overlaps(spans))
    edited_ids, edited_surfaces = factorize_surfaces(batch.repaired_texts, spans[rows])
    spans = spans.with_columns(surface=surfaces[ids])
    ids[rows] = edited_ids + len(surfaces)
    return spans.with_columns(repaired_surface=np.append(surfaces, edited_surfaces)[ids], surface_id=ids)


def add_entities(batch: Batch, spans: Spans) -> Spans:
    if not batch.linker:
        return spans
    entities, scores = batch.linker.link_spans(batch.repaired_texts, spans, spans.columns["repaired_surface"].tolist())
    return spans.with_columns(entity=entities, entity_score=scores)


def add_concept_keys(batch: Batch, spans: Spans) -> Spans:
    return add_key_columns(batch.repaired_texts, spans, batch.vocabulary.table if batch.vocabulary else None)


def add_headwords(_batch: Batch, spans: Spans) -> Spans:
    return spans.with_columns(concept=select_headwords(spans))


def add_passages(batch: Batch, spans: Spans) -> Spans:
    return spans.with_columns(passage=hash_passages(batch.texts, spans))


def add_salience(_batch: Batch, spans: Spans) -> Spans:
    return spans.with_columns(salience=compute_salience(spans))


COMPONENTS = (
    Component(extract_spans),
    Component(apply_mask),
    Component(apply_vocabulary),
    Component(add_surfaces, outputs=("surface", "repaired_surface", "surface_id")),
    Component(add_entities, inputs=("repaired_surface",), outputs=("entity", "entity_score")),
    Component(add_concept_keys, inputs=("repaired_surface", "entity"), outputs=KEY_COLUMNS),
    Component(add_headwords, inputs=("key_id", "form", "headword", "headword_penalty"), outputs=("concept",)),
    Component(add_passages, outputs=("passage",)),
    Component(add_salience, inputs=("key_id", "repaired_surface", "is_abbreviation"), outputs=("salience",)),
)


def run_components(batch: Batch, column_names: Collection[str]) -> Spans:
    """Run `COMPONENTS` in order on `batch`, skipping those that `column_names` do not depend on."""
    required_names = set(column_names)
    selected: list[Component] = []
    for component in reversed(COMPONENTS):
        if not component.outputs or required_names.intersection(component.outputs):
            selected.insert(0, component)
            required_names.update(component.inputs)
    spans = _NO_SPANS
    for component in selected:
        spans = component.function(batch, spans)
    return spans
