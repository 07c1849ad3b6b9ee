"""The data of the report's last section. Every list has a fixed maximum length."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from warehouse.catalog.concept_sql import apply_aliases
from warehouse.catalog.connections import fetch_dicts
from warehouse.catalog.views import Views
from warehouse.output.report.highlights import split_into_segments
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus, get_mention_part_key
from warehouse.storage.manifest import Row
from warehouse.storage.part_types import PartType

_MAX_SAMPLES, _SAMPLE_CHARACTERS = 6, 1800
_MAX_REJECTS = 50
_MAX_SCORE_ROWS = 40
_METRICS = ("precision", "recall", "f1", "mentions_per_100_words")


@dataclass(frozen=True)
class Diagnostics:
    """The object that the template `diagnostics.html` queries."""

    connection: DuckDBPyConnection
    views: Views
    corpus_name: str
    model_scores: Mapping[str, Any]

    @property
    def corpus(self) -> Corpus:
        return self.views.manifest.get_corpus(self.corpus_name)

    @property
    def annotation(self) -> Annotation:
        return self.corpus.current_annotation or Annotation(model="")

    def fetch_totals(self) -> Row:
        documents = self.views.scan_documents(self.corpus)
        select = read_sql("report/totals").format(documents=documents, concepts=self._scan_concepts())
        return fetch_dicts(self.connection, select, self.corpus_name)[0]

    def fetch_histogram(self, name: str) -> list[Row]:
        mentions = self.views.scan_mentions(self.corpus, self.corpus.current_annotation_key)
        select = read_sql(f"report/{name}").format(mentions=mentions, concepts=self._scan_concepts())
        return fetch_dicts(self.connection, select)

    def fetch_samples(self) -> Iterator[Row]:
        """Yield the beginnings of a few documents, from evenly spaced parts."""
        parts = self.annotation.document_parts
        parts = parts[:: max(len(parts) // _MAX_SAMPLES, 1)][:_MAX_SAMPLES]
        mention_parts = [get_mention_part_key(part, self.corpus.current_annotation_key or "") for part in parts]
        select = read_sql("report/samples").format(
            documents=self.views.scan_current_rows(self.corpus, PartType.DOCUMENTS, parts),
            mentions=apply_aliases(self.views.scan_parts(PartType.MENTIONS, mention_parts), self._scan_concepts()),
            concepts=self._scan_concepts(),
        )
        for row in fetch_dicts(self.connection, select, _MAX_SAMPLES, _SAMPLE_CHARACTERS):
            yield row | {"segments": split_into_segments(row["text"], row["mentions"] or ())}

    def fetch_reject_reasons(self) -> list[Row]:
        return fetch_dicts(self.connection, read_sql("report/reject_reasons"), self.corpus_name)

    def fetch_rejects(self) -> list[Row]:
        select = "FROM rejects WHERE corpus = ? ORDER BY source, line LIMIT ?"
        return fetch_dicts(self.connection, select, self.corpus_name, _MAX_REJECTS)

    def list_scores(self) -> list[tuple[str, list[float | None]]]:
        """Return the model's latest evaluations in this workspace, and then the scores stored in the model."""
        evaluations = [
            (f"{row['data']} ({row['protocol']}{', nested' * row['nested']})", row)
            for row in reversed(self.views.manifest.evaluations.values())
            if row["model"] == self.annotation.model
        ]
        rows = [*evaluations, *_flatten_scores(self.model_scores, ())][:_MAX_SCORE_ROWS]
        return [(label, [row.get(metric) for metric in _METRICS]) for label, row in rows]

    def _scan_concepts(self) -> str:
        return self.views.scan_concepts(self.annotation)


def _flatten_scores(scores: object, path: tuple[str, ...]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yield the label and metrics of each entry of `scores`, which is nested by data set and setting to any depth."""
    if isinstance(scores, Mapping):
        if not scores.keys().isdisjoint(_METRICS):
            yield ", ".join(path), scores
        for name, nested_scores in scores.items():
            yield from _flatten_scores(nested_scores, (*path, name))
