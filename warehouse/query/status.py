"""Summaries of a workspace and of its corpora."""

import json
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from warehouse.catalog.connections import fetch_dicts, open_connection
from warehouse.catalog.definitions import select_view
from warehouse.catalog.views import Views, quote_literal
from warehouse.derive.input_sources import get_cached_sources, select_sources
from warehouse.sql_files import read_sql
from warehouse.storage.manifest import Row
from warehouse.transaction import Transaction


def build_corpus_summary_query(views: Views) -> str:
    return read_sql("corpus_summary").format(corpora=quote_literal(json.dumps(list(views.corpora))))


def iter_summary_queries(views: Views) -> Iterator[tuple[str, str]]:
    """Yield the title and SQL of each further table that `status` prints."""
    if views.manifest.models:
        yield "Models", "SELECT name, architecture, path FROM models"
    if views.manifest.evaluations:
        columns = "model, data, protocol, precision, recall, f1, mentions_per_100_words"
        yield "Evaluations", f"SELECT {columns} FROM evaluations"
    yield "Latest runs", "SELECT run_id, command, status, started_at, seconds FROM runs ORDER BY run_id DESC LIMIT 5"


def select_top_concepts(connection: DuckDBPyConnection, corpus_name: str, limit: int) -> DuckDBPyConnection:
    """Execute the query for the `limit` most mentioned concepts, and return `connection` for fetching the rows."""
    return connection.execute(
        "SELECT concept, mention_count, document_count FROM concepts WHERE corpus = ? "
        "ORDER BY mention_count DESC, concept LIMIT ?",
        [corpus_name, limit],
    )


def count_view_rows(transaction: Transaction, view: str, corpus_name: str) -> int:
    """Count the rows of `view` for one corpus, including uncommitted changes."""
    return transaction.count_rows(_scan_view(transaction.views, view, corpus_name))


def list_rejects(transaction: Transaction, corpus_name: str, limit: int) -> list[Row]:
    """Return the first `limit` rejects of one corpus, including uncommitted changes."""
    rejects = _scan_view(transaction.views, "rejects", corpus_name)
    select = f"SELECT source, line, doc_id, reason FROM {rejects} ORDER BY ALL LIMIT ?"
    return fetch_dicts(transaction.database, select, limit)


def iter_corpus_inputs(views: Views) -> Iterator[tuple[str, str]]:
    """Yield the corpus name and path of every known input: document files, term lists and reference tables."""
    corpora = views.manifest.corpora
    cached_sources = {name: get_cached_sources(corpus) for name, corpus in corpora.items()}
    if uncached := {name: corpus for name, corpus in corpora.items() if not cached_sources[name]}:
        yield from open_connection(views, query="").execute(select_sources(views, uncached)).fetchall()
    for name, corpus in corpora.items():
        term_lists = [path for item in corpus.annotations.values() for path in (item.vocabulary, item.stop_list)]
        yield from ((name, path) for path in [*cached_sources[name], *term_lists, *corpus.training.references] if path)


def _scan_view(views: Views, view: str, corpus_name: str) -> str:
    return f"({select_view(views, view, {corpus_name: views.manifest.get_corpus(corpus_name)})})"
