"""The views and macros that users query. The SQL of each is a template in `sql/views`."""

import heapq
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from duckdb import DuckDBPyConnection

from warehouse.catalog.query_scope import find_query_corpora
from warehouse.catalog.relations import CorpusRelations, Relations
from warehouse.catalog.views import Views, quote_literal, quote_path_pattern
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus
from warehouse.storage.manifest import Row
from warehouse.storage.part_types import PartType
from warehouse.storage.run_log import iter_latest_runs, list_unlogged_runs
from warehouse.storage.workspace import RUN_LOG_FILE

_CORPUS_VIEWS = (
    "documents",
    "redirects",
    "links",
    "rejects",
    "sentences",
    "ngrams",
    "weak_labels",
    "mentions",
    "all_mentions",
    "concepts",
    "terms",
    "decisions",
    "keyphrases",
)
"""`Relations.bind_template` describes their templates."""

_MACRO_PARAMETERS = {
    "cooccurring": "term",
    "nearby": "term, distance := 100",
    "broader": "term",
    "narrower": "term",
    "term_sentences": "term",
    "similar_documents": "corpus_name, document_id",
    "trends": "corpus_name, period := 'month', date_column := 'date', date_order := NULL, concept_type := NULL",
    "graph_nodes": "corpus_name, max_nodes := 1000",
    "graph_edges": "corpus_name, max_nodes := 1000",
}
"""Macros scan parts directly, because a macro in an attached catalog cannot resolve that catalog's views."""

_THREAD_COUNT = 2
_LARGE_CORPUS_PARTS = 16
_MAX_UNPOOLED_CORPORA = 3
_READS_CATALOG = re.compile(
    r"\b(show|database|information_schema|pragma\w*|(duckdb|sqlite|pg)_\w+|query(_table)?|execute|call)\b",
    re.IGNORECASE,
)


def create_views(connection: DuckDBPyConnection, views: Views, query: str | None = None) -> None:
    """Create the views and macros over `views.corpora`: all, or only those that the SQL `query` can read."""
    names = None if query is None or _READS_CATALOG.search(query) else set(re.findall(r"\w+", query.lower()))
    is_selective = query and names is not None and len(views.corpora) > 1
    if is_selective and (
        scope := find_query_corpora(connection, str(query), (*_CORPUS_VIEWS, *_MACRO_PARAMETERS, "annotations"))
    ):
        views = replace(views, corpus_names=[name for name in views.corpora if name in scope])
    if statements := ";\n".join(_iter_statements(views, names)):
        connection.execute(statements)


def create_stored_views(connection: DuckDBPyConnection, views: Views) -> None:
    """Create all views and macros in a database file. Binding them is slow, so several threads share the work."""

    def execute_statements(statements: list[str]) -> None:
        with connection.cursor() as cursor:
            cursor.execute(";\n".join(["BEGIN", *statements, "COMMIT"]))

    statements = sorted(_iter_statements(views, None), key=len)
    with ThreadPoolExecutor(_THREAD_COUNT) as executor:
        list(executor.map(execute_statements, [statements[index::_THREAD_COUNT] for index in range(_THREAD_COUNT)]))


def select_view(views: Views, name: str, corpora: Mapping[str, Corpus]) -> str:
    """Return the SELECT of the view or macro `name`, restricted to `corpora`."""
    return _bind_template(name, _partition_corpora(views, corpora))


def _bind_template(name: str, partitions: Iterable[Relations]) -> str:
    templates: Iterable[Relations | CorpusRelations] = partitions
    if _MACRO_PARAMETERS.get(name, "").startswith("corpus_name"):
        templates = [CorpusRelations(relations, "corpus_name") for relations in partitions]
    return " UNION ALL ".join(f"({relations.bind_template(f'views/{name}')}\n)" for relations in templates)


def _partition_corpora(views: Views, corpora: Mapping[str, Corpus]) -> list[Relations]:
    """Pool all corpora except the few largest, whose rows then need no join to find their corpus."""
    large_names = [name for name, corpus in corpora.items() if len(corpus.document_parts) >= _LARGE_CORPUS_PARTS]
    unpooled_names = heapq.nlargest(_MAX_UNPOOLED_CORPORA, large_names, lambda name: len(corpora[name].document_parts))
    partitions = [{name: corpora[name]} for name in unpooled_names]
    if pooled := {name: corpus for name, corpus in corpora.items() if name not in unpooled_names}:
        partitions.append(pooled)
    return [Relations(views, partition) for partition in partitions or [{"": Corpus()}]]


def _iter_statements(views: Views, names: Collection[str] | None) -> Iterator[str]:
    partitions = _partition_corpora(views, views.corpora)
    for name in (*_CORPUS_VIEWS, *_MACRO_PARAMETERS, *_MANIFEST_VIEWS, "runs"):
        if names is not None and name not in names:
            continue
        if name in _MACRO_PARAMETERS:
            yield f"CREATE MACRO {name}({_MACRO_PARAMETERS[name]}) AS TABLE {_bind_template(name, partitions)}"
        elif name in _MANIFEST_VIEWS:
            rows = _encode_rows(_MANIFEST_VIEWS[name](views))
            yield f"CREATE VIEW {name} AS {read_sql(f'views/{name}').format(rows=rows)}"
        else:
            yield f"CREATE VIEW {name} AS {_select_runs(views) if name == 'runs' else _bind_template(name, partitions)}"


def _select_runs(views: Views) -> str:
    """Select the logged runs, and the committed ones that have not been logged yet."""
    root, log = views.parts.root, "(SELECT NULL::JSON AS json WHERE false)"
    unlogged_runs = list_unlogged_runs(root, views.manifest.runs)
    if (root / RUN_LOG_FILE).exists():
        log = f"read_ndjson_objects({quote_path_pattern(root / RUN_LOG_FILE)}, ignore_errors = true)"
    condition = "run_id IS NOT NULL"
    if views.is_snapshot:
        last_logged_id = next((run["run_id"] for run in iter_latest_runs(root)), 0)
        condition = f"run_id <= {max([last_logged_id, *(run['run_id'] for run in unlogged_runs)])}"
    return read_sql("views/runs").format(log=log, unlogged=_encode_rows(unlogged_runs), condition=condition)


def _encode_rows(rows: Iterable[Row]) -> str:
    return quote_literal(json.dumps(list(rows)))


def _iter_annotation_rows(views: Views) -> Iterator[Row]:
    for name, corpus in views.corpora.items():
        for key, annotation in corpus.annotations.items():
            yield {
                "corpus": name,
                "annotation": key,
                "is_current": key == corpus.current_annotation_key,
                "model": annotation.model,
                "nested": annotation.nested,
                "vocabulary": annotation.vocabulary,
                "stop_list": annotation.stop_list,
                "all_languages": annotation.all_languages,
            }


def _iter_model_rows(views: Views) -> Iterator[Row]:
    for name, key in views.manifest.model_keys.items():
        yield {**views.manifest.models[name], "name": name, "path": str(views.parts.get_path(PartType.MODELS, key))}


_MANIFEST_VIEWS: dict[str, Callable[[Views], Iterable[Row]]] = {
    "annotations": _iter_annotation_rows,
    "evaluations": lambda views: views.manifest.evaluations.values(),
    "models": _iter_model_rows,
}
