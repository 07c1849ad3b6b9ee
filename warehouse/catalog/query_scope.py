"""The corpora that a user's query can read, so that its views need not cover the others."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from warehouse.catalog.views import quote_literal

type _Node = dict[str, Any]


def find_query_corpora(connection: DuckDBPyConnection, query: str, relations: Collection[str]) -> set[str] | None:
    """Return the corpora outside which no row affects the result of `query`, or None if that is not certain.

    It is certain if each of `relations`, the views and macros with the column `corpus`, is read only by a SELECT that
    has the condition `corpus = 'NAME'`, and whose joins are all `USING (corpus, ...)`.
    """
    ((tree_json,),) = connection.execute(f"SELECT json_serialize_sql({quote_literal(query)})").fetchall()
    if (tree := json.loads(tree_json))["error"]:
        return None
    names: set[str] = set()
    filtered_tables: set[int] = set()
    for node in _iter_nodes(tree):
        is_select = node.get("type") == "SELECT_NODE" and not node["sample"]
        if is_select and (name := _find_corpus_condition(node.get("where_clause"))):
            names.add(name)
            filtered_tables.update(map(id, _list_joined_tables(node["from_table"], relations)))
        # Some table functions read the table that an argument names.
        is_table = node.get("type") == "BASE_TABLE" and _get_table_name(node) in relations
        if (is_table or node.get("type") == "TABLE_FUNCTION") and id(node) not in filtered_tables:
            return None
    return names or None


def _iter_nodes(value: object) -> Iterator[_Node]:
    """Yield each dict in `value` before those nested in it."""
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _iter_nodes(child)


def _find_corpus_condition(condition: _Node | None) -> str | None:
    match condition:
        case {"type": "CONJUNCTION_AND", "children": children}:
            return next(filter(None, map(_find_corpus_condition, children)), None)
        case {
            "type": "COMPARE_EQUAL",
            "left": {"type": "COLUMN_REF", "column_names": ["corpus"]},
            "right": {"type": "VALUE_CONSTANT", "literal": {"kind": "STRING", "text": str(name)}},
        }:
            return name
    return None


def _list_joined_tables(source: _Node, relations: Collection[str]) -> list[_Node]:
    """Return the tables of the FROM clause `source`, or none unless all are `relations` joined on `corpus`."""
    if source.get("sample") or source.get("column_name_alias"):
        return []
    if source["type"] == "JOIN":
        left, right = (_list_joined_tables(source[side], relations) for side in ("left", "right"))
        is_joined_on_corpus = source["ref_type"] == "REGULAR" and "corpus" in source["using_columns"]
        return [*left, *right] if left and right and is_joined_on_corpus else []
    return [source] if _get_table_name(source) in relations else []


def _get_table_name(table: _Node) -> str:
    return str(table.get("table_name") or table.get("function", {}).get("function_name")).lower()
