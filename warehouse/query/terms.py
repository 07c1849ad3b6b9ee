"""Ranking of a corpus's concepts as terms. Each ranking is a file in `sql/terms`, and reads no mentions."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.catalog import termhood
from warehouse.catalog.views import Views, quote_literal, scan_parquet
from warehouse.derive import general_english
from warehouse.errors import WorkspaceError
from warehouse.query.term_sentences import BEST_SENTENCES_TABLE, add_best_sentences
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus

_MAX_STORED_TYPED_CONCEPTS = 100_000
"""If the selected types have at most this many concepts, their rare ones are scored with the frequent ones."""


class Term(NamedTuple):
    concept: str
    score: float
    mention_count: int
    document_count: int
    identifier: str | None
    variants: list[str]
    type: str | None = None
    status: str = "unreviewed"
    sentence: str | None = None
    sentence_type: str | None = None
    """`definition` or `example`."""
    doc_id: str | None = None
    """The source of `sentence`."""
    concept_key: str | None = None


@dataclass(frozen=True, kw_only=True)
class TermQuery:
    ranking: str = "termhood"
    reference_corpus: str | None = None
    """The corpus that specificity is relative to, or None for general English."""
    limit: int | None = None
    min_score: float | None = None
    types: Collection[str] = ()
    """Empty for all types."""
    statuses: Collection[str] = ("accepted", "unreviewed")
    with_sentences: bool = True


def rank_terms(connection: DuckDBPyConnection, views: Views, corpus_name: str, query: TermQuery) -> Iterator[Term]:
    """Return the terms of `corpus_name` that `query` selects, in descending order of score."""
    corpus = views.manifest.get_corpus(corpus_name)
    counted_concepts = _scan_concepts(connection, views, corpus_name)
    all_concepts, outcomes = (
        views.scan_concepts(_require_annotation(views, corpus_name)),
        views.scan_review_outcomes(corpus),
    )
    boilerplate_concepts = termhood.scan_boilerplate_concepts(all_concepts, outcomes)
    connection.execute(f"CREATE OR REPLACE TEMP TABLE boilerplate_concepts AS FROM {boilerplate_concepts}")
    concepts = f"(FROM {counted_concepts} UNION ALL FROM boilerplate_concepts)"
    if query.ranking != "termhood":
        scores = _select_count_scores(connection, views, corpus_name, concepts, query)
        _store_ranked_terms(connection, outcomes, concepts, scores, query)
    elif not _rank_frequent_concepts(connection, views, corpus, all_concepts, query):
        scores = termhood.select_termhood(views, corpus, termhood.scan_candidates(concepts, all_concepts))
        _store_ranked_terms(connection, outcomes, concepts, scores, query)
    if query.types and not _count_rows(connection, "ranked_terms"):
        check_types(connection, concepts, corpus_name, query.types)
    connection.execute(BEST_SENTENCES_TABLE)
    if query.with_sentences:
        for join, in_boilerplate in (("ANTI", False), ("SEMI", True)):
            keys = f"(FROM ranked_terms {join} JOIN boilerplate_concepts USING (key))"
            add_best_sentences(connection, views, corpus, keys, 1, in_boilerplate=in_boilerplate)
    connection.execute(read_sql("terms/rows"))
    return map(Term._make, chain.from_iterable(iter(lambda: connection.fetchmany(2048), [])))


def _rank_frequent_concepts(
    connection: DuckDBPyConnection, views: Views, corpus: Corpus, all_concepts: str, query: TermQuery
) -> bool:
    """Create `ranked_terms` without most rare concepts. Return whether it equals the result with all of them."""
    outcomes, extra_keys, condition = views.scan_review_outcomes(corpus), "", ""
    if "unreviewed" not in query.statuses:
        extra_keys = f"SELECT key FROM {outcomes} WHERE status NOTNULL"
    elif query.types:
        has_type = f"lower(type) IN {_format_list(query.types)}"
        if _count_rows(connection, f"{all_concepts} WHERE {has_type}") <= _MAX_STORED_TYPED_CONCEPTS:
            condition = has_type
    frequent = termhood.store_frequent_concepts(connection, views, corpus, extra_keys, extra_condition=condition)
    if _count_rows(connection, "boilerplate_concepts"):
        connection.execute(
            f"INSERT INTO {frequent} FROM {termhood.scan_candidates('boilerplate_concepts', all_concepts)}"
        )
    scores = termhood.select_termhood(views, corpus, frequent)
    _store_ranked_terms(connection, outcomes, frequent, scores, query)
    return bool(
        extra_keys
        or condition
        or (query.min_score is not None and query.min_score >= 0)
        or _count_rows(connection, "ranked_terms WHERE score >= 0") == query.limit
        or _count_rows(connection, f"{frequent} WHERE {termhood.MIN_FREQUENT_SHARE} * total_mentions <= 1")
    )


def _store_ranked_terms(
    connection: DuckDBPyConnection, outcomes: str, concepts: str, scores: str, query: TermQuery
) -> None:
    """Create the table `ranked_terms` from the rows of `scores` that `query` selects."""
    statuses = _format_list(query.statuses)
    if "unreviewed" in query.statuses:
        conditions = [f"key NOT IN (SELECT key FROM {outcomes} WHERE status NOT IN {statuses})"]
    else:
        conditions = [f"key IN (SELECT key FROM {outcomes} WHERE status IN {statuses})"]
    if query.types:
        conditions.append(f"key IN (SELECT key FROM {concepts} WHERE lower(type) IN {_format_list(query.types)})")
    if query.min_score is not None:
        conditions.append(f"round(score, 3) >= '{query.min_score!r}'::DOUBLE")
    select = read_sql("terms/top").format(
        scores=scores,
        concepts=concepts,
        outcomes=outcomes,
        conditions=" AND ".join(conditions),
        limit="" if query.limit is None else f"LIMIT {query.limit:d}",
    )
    connection.execute(select)


def _select_count_scores(
    connection: DuckDBPyConnection, views: Views, corpus_name: str, concepts: str, query: TermQuery
) -> str:
    reference, corpus_fraction = scan_parquet([termhood.GENERAL_ENGLISH_PATH]), None
    if query.ranking == "specificity":
        if query.reference_corpus is None:
            reference_characters = general_english.get_character_count(connection)
        else:
            reference_concepts = _scan_concepts(connection, views, query.reference_corpus)
            columns = "coalesce(surface_key, key) AS key, sum(mention_count) AS frequency"
            reference = f"(SELECT {columns} FROM {reference_concepts} GROUP BY ALL)"
            reference_characters = _count_characters(connection, views, query.reference_corpus)
        corpus_characters = _count_characters(connection, views, corpus_name)
        corpus_fraction = corpus_characters / (corpus_characters + reference_characters)
    return read_sql(f"terms/{query.ranking}").format(
        concepts=concepts,
        nested=_require_annotation(views, corpus_name).nested,
        reference=reference,
        corpus_fraction=corpus_fraction,
    )


def _require_annotation(views: Views, corpus_name: str) -> Annotation:
    annotation = views.manifest.get_corpus(corpus_name).current_annotation
    if annotation is None:
        raise WorkspaceError(f"The corpus {corpus_name!r} is not annotated. Run `annotate --nested` on it first.")
    return annotation


def _scan_concepts(connection: DuckDBPyConnection, views: Views, corpus_name: str) -> str:
    """Scan the counted concepts of `corpus_name`, or raise `WorkspaceError` if it has none."""
    concepts = views.scan_counted_concepts(_require_annotation(views, corpus_name))
    if not connection.sql(f"SELECT 1 FROM {concepts} LIMIT 1").fetchall():
        raise WorkspaceError(f"The corpus {corpus_name!r} has no concepts.")
    return concepts


def check_types(connection: DuckDBPyConnection, concepts: str, corpus_name: str, types: Collection[str]) -> None:
    """Raise `WorkspaceError` if no concept has any of `types`, which suggests a misspelling or an untyped model."""
    rows = connection.execute(f"SELECT DISTINCT lower(type) FROM {concepts} WHERE type NOTNULL ORDER BY 1").fetchall()
    if set(types).isdisjoint(available_types := [name for (name,) in rows]):
        advice = f"Its types: {', '.join(available_types)}." if rows else "Its model assigns no types."
        raise WorkspaceError(f"The corpus {corpus_name!r} has no concept of type {', '.join(types)}. {advice}")


def _format_list(values: Collection[str]) -> str:
    return f"({', '.join(map(quote_literal, values))})"


def _count_rows(connection: DuckDBPyConnection, relation: str) -> int:
    return int(connection.execute(f"SELECT count(*) FROM {relation}").fetchall()[0][0])


def _count_characters(connection: DuckDBPyConnection, views: Views, corpus_name: str) -> int:
    documents = views.scan_documents(views.manifest.get_corpus(corpus_name))
    return int(connection.sql(f"SELECT sum(characters) FROM {documents}").fetchall()[0][0])
