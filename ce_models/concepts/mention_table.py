"""The mentions of a batch with their readings, while rules within each document revise their keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ce_models.arrays import count_in_ranges, group_values
from ce_models.concepts.factorization import factorize, is_any_of, pair_ids, to_object_array
from ce_models.concepts.mention_types import MentionType, encode_types
from ce_models.concepts.phrases import Phrases
from ce_models.concepts.positions import find_positions
from ce_models.concepts.readings import Occurrences, read_forms
from ce_models.concepts.term_table import TermTable
from ce_models.documents import Column, IntArray, Mask, Spans


@dataclass
class MentionTable:
    """Each array has one element per span. Key ids and surface key ids index `keys`. See `Readings` for the rest."""

    spans: Spans
    occurrences: Occurrences
    occurrence_ids: IntArray
    types: IntArray
    keys: list[str]
    key_ids: IntArray
    surface_key_ids: IntArray
    bases: IntArray
    is_linked: Mask
    is_plural: Mask
    penalties: IntArray
    headwords: Column
    identifiers: Column

    @classmethod
    def build(cls, texts: Sequence[str], spans: Spans, terms: TermTable | None) -> Self:
        """Read `spans`, which have the columns "repaired_surface" and "surface_id", and perhaps "type" and "entity"."""
        occurrences, ids = _find_occurrences(texts, spans)
        readings = read_forms(occurrences)
        if terms:
            terms.apply(occurrences, readings)
        is_different = readings.keys != readings.surface_keys
        all_ids, keys = factorize([*readings.surface_keys.tolist(), *readings.keys[is_different].tolist()])
        surface_key_ids = all_ids[: len(is_different)]
        key_ids = surface_key_ids.copy()
        key_ids[is_different] = all_ids[len(is_different) :]
        return cls(
            spans=spans,
            occurrences=occurrences,
            occurrence_ids=ids,
            types=occurrences.types[ids],
            keys=keys,
            key_ids=key_ids[ids],
            surface_key_ids=surface_key_ids[ids],
            bases=readings.bases[ids],
            is_linked=readings.is_linked[ids],
            is_plural=readings.is_plural[ids],
            penalties=readings.penalties[ids],
            headwords=readings.headwords[ids],
            identifiers=readings.identifiers[ids],
        )

    def get_forms(self, rows: IntArray | slice) -> Column:
        return self.occurrences.forms[self.occurrence_ids[rows]]

    def has_basis(self, *bases: int) -> Mask:
        return is_any_of(self.bases, *bases)

    def scope_to_document(self, rows: IntArray, ids: IntArray) -> IntArray:
        """Combine `ids`, one for each of `rows`, with the document index, so that joins stay within documents."""
        return pair_ids(self.spans.document[rows], ids)

    def copy_keys(self, rows: IntArray, source_rows: IntArray, basis: int | IntArray, penalty: int = 0) -> None:
        """Give `rows` the concepts of `source_rows`, with `basis`, and add `penalty` to their headword penalties."""
        identifiers = self.identifiers[source_rows]
        self.identifiers[rows] = np.where(identifiers.astype(np.bool_), identifiers, self.identifiers[rows])
        self.key_ids[rows] = self.key_ids[source_rows]
        self.bases[rows] = basis
        self.penalties[rows] += penalty


def _find_occurrences(texts: Sequence[str], spans: Spans) -> tuple[Occurrences, IntArray]:
    """Return the distinct occurrences among `spans`, and the index of each span's."""
    surface_ids, types = spans.columns["surface_id"], encode_types(spans)
    surface_rows = np.full(surface_ids.max(initial=-1) + 1, -1)
    surface_rows[surface_ids] = np.arange(len(spans))
    phrases = Phrases(spans.columns["repaired_surface"][surface_rows[surface_rows >= 0]].tolist())
    phrase_ids = (np.cumsum(surface_rows >= 0) - 1)[surface_ids]

    # The reading of a lower-case term depends on its form alone.
    has_capital = count_in_ranges(phrases.has_capital, phrases.starts, phrases.ends)[phrase_ids] > 0
    rows = np.flatnonzero(has_capital | (types > MentionType.TERM))
    positions, entity_ids = np.zeros((2, len(spans)), dtype=np.int64)
    if len(rows):
        positions[rows] = find_positions(texts, spans.document[rows], spans.start[rows], spans.end[rows])
    ids, entities = factorize([None, *spans.get_column("entity")[rows].tolist()])
    entity_ids[rows] = ids[1:]
    codes = pair_ids(phrase_ids, entity_ids << 5 | types << 2 | positions)
    ids, rows = group_values(codes)
    occurrence_entities = to_object_array(entities)[entity_ids[rows]]
    return Occurrences(phrases, phrase_ids[rows], types[rows], occurrence_entities, positions[rows]), ids
