"""The concepts that the report shows, with their aliases, contexts and related concepts."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.catalog.connections import fetch_dicts
from warehouse.catalog.termhood import select_termhood, store_frequent_concepts
from warehouse.catalog.views import Views
from warehouse.output.variants import list_distinct_variants
from warehouse.query.corpus_query import CorpusQuery
from warehouse.query.term_sentences import select_best_sentences
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus

_MAX_TERMS, _MAX_NAMES_PER_TYPE = 500, 60
_MAX_ALIASES, _MAX_CONTEXTS, _MAX_RELATED = 8, 3, 8
_WHITE_SPACE = re.compile(r"\s+")


class Context(NamedTuple):
    doc_id: str
    before: str
    surface: str
    after: str


@dataclass
class ReportConcept:
    index: int
    """The position in the report's list, in which the best terms come first."""
    name: str
    type: str | None
    entity: str | None
    identifier: str | None
    mention_count: int
    document_count: int
    aliases: list[str]
    contexts: list[Context] = field(default_factory=list)
    related: list[tuple[int, float]] = field(default_factory=list)
    """Pairs of an `index` and a weight, the strongest first."""


def fetch_concepts(query: CorpusQuery) -> list[ReportConcept]:
    """Create the table `report_concepts`, and return its rows in the order of `index`."""
    connection, views, corpus = query.connection, query.views, query.corpus
    outcomes = query.relations["outcomes"]
    frequent = store_frequent_concepts(connection, views, corpus, f"SELECT key FROM {outcomes} WHERE status NOTNULL")
    select = read_sql("report/concepts").format(
        concepts=frequent, outcomes=outcomes, scores=select_termhood(views, corpus, frequent)
    )
    connection.execute(select, {"term_count": _MAX_TERMS, "name_count": _MAX_NAMES_PER_TYPE})
    concepts = [
        ReportConcept(
            index=row["concept_index"],
            name=row["concept"],
            type=row["type"],
            entity=row["entity"],
            identifier=row["identifier"],
            mention_count=row["mention_count"],
            document_count=row["document_count"],
            aliases=list_distinct_variants(row["concept"], row["variants"])[:_MAX_ALIASES],
        )
        for row in fetch_dicts(connection, "FROM report_concepts ORDER BY concept_index")
    ]
    if concepts:
        _add_contexts(connection, views, corpus, concepts)
        _add_related_concepts(query, concepts)
    return concepts


def _add_contexts(connection: DuckDBPyConnection, views: Views, corpus: Corpus, concepts: list[ReportConcept]) -> None:
    select_best_sentences(connection, views, corpus, "report_concepts", _MAX_CONTEXTS)
    rows = connection.execute("""
        SELECT concept_index, doc_id, before, surface, after
        FROM best_sentences JOIN report_concepts USING (key) ORDER BY sentence_rank""").fetchall()
    for index, *segments in rows:
        concepts[index].contexts.append(Context._make(_WHITE_SPACE.sub(" ", segment) for segment in segments))


def _add_related_concepts(query: CorpusQuery, concepts: list[ReportConcept]) -> None:
    query.relations["selected_nodes"] = "report_concepts"
    # The time axis then reads these mentions too, without another scan of the corpus.
    query.materialize("counted_mentions", query.call_template("report/mentions"))
    rows = query.connection.execute(query.relations.bind_template("report/relations")).fetchall()
    for source, target, weight in rows:
        for index, other_index in ((source, target), (target, source)):
            if len(concepts[index].related) < _MAX_RELATED:
                concepts[index].related.append((other_index, weight))
