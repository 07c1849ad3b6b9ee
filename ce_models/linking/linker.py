"""Assign an entity and a probability to each mention."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from ce_models.documents import Column, IntArray, Spans
from ce_models.errors import ModelError
from ce_models.linking.coreference import find_antecedents
from ce_models.linking.features import describe_candidates
from ce_models.linking.queries import Mentions, create_queries
from ce_models.linking.ranker import RANKER_FILE, Ranker
from ce_models.linking.tables import UNTYPED, LinkTables

_SCORE_DECIMALS = 3


class Links(NamedTuple):
    """One value per span. Both are None for a span without a link."""

    entities: Column
    scores: Column


@dataclass(frozen=True)
class Linker:
    tables: LinkTables
    ranker: Ranker
    threshold: float
    """The minimum probability of a link."""

    @classmethod
    def load(cls, directory: Path, threshold: float) -> Self:
        try:
            return cls(LinkTables.load(directory), Ranker.load(directory / RANKER_FILE), threshold)
        except (OSError, EOFError, KeyError, ValueError, BadZipFile) as error:
            raise ModelError(f"The linker in {directory} is corrupt or incomplete: {error}") from error

    def link_spans(self, texts: Sequence[str], spans: Spans, surfaces: Sequence[str]) -> Links:
        """Link `spans`, which may have a "type" column. The result for a text does not depend on the other texts."""
        mentions = Mentions.from_spans(texts, spans, surfaces)
        entity_ids, scores = self._choose_entities(texts, mentions)
        entity_types = np.where(scores > 0, self.tables.entities["type"][entity_ids], UNTYPED)
        antecedents = find_antecedents(mentions, entity_types, scores)
        rows = np.flatnonzero((scores[antecedents] >= self.threshold) & (scores[antecedents] > 0))
        links = Links(np.full(len(spans), None), np.full(len(spans), None))
        sources = antecedents[rows]
        links.entities[rows] = self.tables.get_titles(
            entity_ids[sources], mentions.surfaces, mentions.name_ids[sources]
        )
        links.scores[rows] = scores[sources]
        return links

    def _choose_entities(self, texts: Sequence[str], mentions: Mentions) -> tuple[IntArray, np.ndarray]:
        """Return the best candidate of each mention and its probability, which is 0 without candidates."""
        entity_ids, scores = np.zeros(len(mentions.spans), dtype=np.int64), np.zeros(len(mentions.spans))
        first_rows, batches = create_queries(texts, mentions, self.tables)
        for queries in batches:
            candidates = describe_candidates(queries, self.tables)
            entity_ids[queries.rows], scores[queries.rows] = self.ranker.choose_entities(candidates)
        return entity_ids[first_rows], scores[first_rows].round(_SCORE_DECIMALS)
