"""Views over several corpora give the same rows as views over each corpus alone."""

import re
from collections import Counter

import duckdb
import pytest

import warehouse
from benchmarks.cost.corpora import clone_corpus
from tests.format_v1 import copy_workspace
from warehouse.catalog import definitions
from warehouse.catalog.connections import load_published_views, open_connection
from warehouse.catalog.query_scope import find_query_corpora

CALLS = {name: name for name in definitions._CORPUS_VIEWS} | {
    name: f"{name}('boiler')"
    for name, parameters in definitions._MACRO_PARAMETERS.items()
    if parameters.startswith("term")
}


@pytest.fixture(scope="module")
def mixed_workspace(new_cli):
    """Corpora of release 0.1.0, and new ones that share parts but have different retired documents and annotations."""
    cli = new_cli()
    cli.workspace = cli.workspace.parent / "it's [a] {x}" / "corpus=y"
    copy_workspace(cli.workspace)
    texts = {"a": "The boiler feeds the steam boiler.", "b": "They have a boiler, and they have a valve."}
    cli.annotate(texts, corpus="o'brien, {0}")
    cli.annotate(texts, corpus="twin")
    cli.annotate({"b": "They have a boiler, and they have a pump."}, "--nested", corpus="twin")
    return cli.workspace


def count_rows(connection, call):
    return Counter(map(repr, connection.execute(f"FROM {call}").fetchall()))


@pytest.fixture(scope="module")
def expected_rows(mixed_workspace):
    names = load_published_views(mixed_workspace).corpora
    connections = [open_connection(load_published_views(mixed_workspace, [name])) for name in names]
    return {
        name: sum((count_rows(connection, call) for connection in connections), Counter())
        for name, call in CALLS.items()
    }


def test_attached_catalog_has_the_rows_of_each_corpus(mixed_workspace, expected_rows):
    with duckdb.connect() as connection:
        path = str(mixed_workspace / "warehouse.duckdb").replace("'", "''")
        connection.execute(f"ATTACH '{path}' AS w (READ_ONLY)")
        assert {name: count_rows(connection, f"w.{call}") for name, call in CALLS.items()} == expected_rows
    assert all(expected_rows[name] for name in ("mentions", "links", "cooccurring", "nearby", "narrower"))


def test_unpooled_large_corpora_have_the_same_rows(mixed_workspace, expected_rows, monkeypatch):
    monkeypatch.setattr(definitions, "_LARGE_CORPUS_PARTS", 2)
    connection = warehouse.connect(mixed_workspace)
    for name in ("documents", "mentions", "all_mentions"):
        assert count_rows(connection, name) == expected_rows[name]


def test_filter_on_corpus_opens_only_its_files(cli):
    cli.annotate({"a": "They have a pump."})
    clone_corpus(cli.workspace, "c", 30)
    ((_, plan),) = cli.sql("EXPLAIN (ANALYZE, FORMAT JSON) SELECT count(*) FROM mentions WHERE corpus = 'c7'")
    assert set(re.findall(r'"Total Files Read": "(\d+)"', plan)) == {"1"}
    assert cli.sql("SELECT count(DISTINCT corpus) FROM mentions") == [(31,)]


@pytest.mark.parametrize(
    "query",
    [
        "SHOW TABLES",
        "SELECT view_name FROM duckdb_views()",
        "SELECT table_name FROM information_schema.tables",
        "SELECT 'concepts' FROM query('FROM con' || 'cepts') LIMIT 1",
        "SELECT 'concepts' FROM memory.main.\"CONCEPTS\" LIMIT 1",
    ],
)
def test_query_sees_views_that_it_reads_indirectly(mixed_workspace, query):
    connection = open_connection(load_published_views(mixed_workspace, ["twin"]), query)
    assert ("concepts",) in connection.execute(query).fetchall()


@pytest.mark.parametrize(
    ("query", "expected_names"),
    [
        ("FROM mentions WHERE score > 0 AND corpus = 'a'", {"a"}),
        ("FROM mentions LEFT JOIN nearby('x') USING (corpus, concept) WHERE corpus = 'a'", {"a"}),
        ("FROM mentions WHERE corpus = 'a' UNION FROM mentions WHERE corpus = 'b'", {"a", "b"}),
        ("FROM mentions WHERE corpus = 'a' OR score > 0", None),
        ("FROM mentions WHERE corpus <> 'a'", None),
        ("FROM mentions WHERE corpus = 'a' AND concept IN (SELECT concept FROM Mentions)", None),
        ("FROM mentions SEMI JOIN nearby('x') USING (concept) WHERE corpus = 'a'", None),
        ("FROM mentions AS renamed(other, corpus) WHERE corpus = 'a'", None),
        ("FROM (SELECT 'a' AS corpus FROM mentions) WHERE corpus = 'a'", None),
        ("FROM mentions WHERE corpus = 'a'; FROM histogram(mentions, score)", None),
        ("CREATE TABLE t AS FROM mentions; FROM mentions WHERE corpus = 'a'", None),
    ],
)
def test_query_is_restricted_only_if_every_read_names_its_corpus(query, expected_names):
    assert find_query_corpora(duckdb.default_connection(), query, ("mentions", "nearby")) == expected_names
