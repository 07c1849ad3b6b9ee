"""The concepts that one annotation of a corpus has and another lacks."""

from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.catalog.concept_sql import select_concepts
from warehouse.catalog.views import Views
from warehouse.query.concordance import Concordance
from warehouse.storage.corpus import get_mention_part_key
from warehouse.storage.part_types import PartType

_EXAMPLE_WIDTH = 30


class ConceptChange(NamedTuple):
    change: str
    """Either "gained" or "lost"."""
    concept: str
    mention_count: int
    document_count: int
    doc_id: str
    example: str


class AnnotationTotals(NamedTuple):
    mention_count: int
    concept_count: int
    exclusive_concept_count: int
    """The number of concepts that the other annotation lacks."""


class Comparison:
    """Compares the annotations `old_key` and `new_key` on the documents that both cover."""

    def __init__(
        self, connection: DuckDBPyConnection, views: Views, corpus_name: str, old_key: str, new_key: str
    ) -> None:
        self._connection, self._views, self._corpus = connection, views, views.manifest.get_corpus(corpus_name)
        self._key_by_change = {"lost": old_key, "gained": new_key}
        old_parts, new_parts = (set(self._corpus.annotations[key].document_parts) for key in (old_key, new_key))
        self._shared_parts = [part for part in self._corpus.document_parts if part in old_parts and part in new_parts]
        for change, annotation_key in self._key_by_change.items():
            connection.execute(
                f"CREATE OR REPLACE TEMP TABLE {change}_concepts AS {self._select_concepts(annotation_key)}"
            )
        # Models with different types or links give one name different keys.
        for change, other in (("lost", "gained"), ("gained", "lost")):
            connection.execute(f"""
                CREATE OR REPLACE TEMP TABLE {change} AS
                SELECT
                    key, concept, mention_count, document_count,
                    key NOT IN (SELECT key FROM {other}_concepts) AND coalesce(surface_key, key) NOT IN (
                        SELECT coalesce(surface_key, key) FROM {other}_concepts
                    ) AS is_exclusive
                FROM {change}_concepts""")

    def count_documents(self) -> int:
        documents = self._views.scan_current_rows(self._corpus, PartType.DOCUMENTS, self._shared_parts)
        select = f"SELECT count(*) FROM {documents} WHERE redirect IS NULL"
        return self._connection.execute(select).fetchall()[0][0]

    def get_totals(self) -> tuple[AnnotationTotals, AnnotationTotals]:
        """Return the totals of the old annotation and of the new one."""
        select = "SELECT coalesce(sum(mention_count), 0), count(*), count(*) FILTER (is_exclusive) FROM "
        old_totals, new_totals = (
            AnnotationTotals(*self._connection.execute(select + table).fetchall()[0]) for table in self._key_by_change
        )
        return old_totals, new_totals

    def iter_changes(self, limit: int | None) -> Iterator[ConceptChange]:
        """Yield the `limit` most frequent gains, and then the `limit` most frequent losses."""
        for change, annotation_key in reversed(self._key_by_change.items()):
            select = f"""
                SELECT key, concept, mention_count, document_count FROM {change} WHERE is_exclusive
                ORDER BY mention_count DESC, concept, key LIMIT ?"""
            rows = self._connection.execute(select, [limit]).fetchall()
            concordance = Concordance(
                self._connection, self._views, self._corpus, annotation_key, self._shared_parts, f"{change}_concepts"
            )
            lines_by_key = concordance.fetch_lines({row[0]: 1 for row in rows}, _EXAMPLE_WIDTH)
            for key, concept, mention_count, document_count in rows:
                line = lines_by_key[key][0].collapse_whitespace()
                example = f"{line.left}[{line.surface}]{line.right}".strip()
                yield ConceptChange(change, concept, mention_count, document_count, line.doc_id, example)

    def _select_concepts(self, annotation_key: str) -> str:
        annotation = self._corpus.annotations[annotation_key]
        if len(annotation.document_parts) == len(self._shared_parts):
            return f"FROM {self._views.scan_concepts(annotation)}"
        keys = [get_mention_part_key(part, annotation_key) for part in self._shared_parts]
        mentions = self._views.scan_current_rows(self._corpus, PartType.MENTIONS, keys)
        return select_concepts(mentions)
