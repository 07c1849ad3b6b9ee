"""Keyphrases, similar documents and the graph, as commands and in SQL."""

import json
import random
from xml.etree import ElementTree

import duckdb
import pytest

from tests.format_v1 import copy_workspace
from warehouse.query import keyphrases
from warehouse.sql_files import read_sql

TOPICS = {
    "energy": ["steam turbine", "heat exchanger", "feedwater pump", "cooling tower", "flue gas"],
    "network": ["load balancer", "packet filter", "routing table", "name server", "R&D <lab>"],
}
FOOTER = "Subscribe to the weekly newsletter for our privacy policy and cookie settings."
FOOTER_TERMS = ["weekly newsletter", "privacy policy", "cookie settings"]
GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


def make_page(topic, index):
    subject = TOPICS[topic][index % 5]
    first, second = random.Random(index).sample([term for term in TOPICS[topic] if term != subject], 2)
    return (
        f"The {subject} of unit {index} is old. In step {index}, a {subject} follows the {first} of the company. "
        f"Unit {index} has no {second} for Acme.\n\n{FOOTER}"
    )


@pytest.fixture(scope="module")
def site(new_cli):
    cli = new_cli()
    vocabulary = cli.workspace.parent / "terms.txt"
    vocabulary.write_text("\n".join([*TOPICS["energy"], *TOPICS["network"][:4], *FOOTER_TERMS, "Acme"]))
    pages = {f"{topic}{index}": make_page(topic, index) for topic in TOPICS for index in range(12)}
    pages |= {f"copy{index}": pages["energy0"] for index in range(5)}
    pages |= {"wrapped": "A steam tur-\nbine and a heat\n  exchanger.", "empty": "It is so."}
    cli.annotate({"other": "A gear pump and a relief valve."}, corpus="other", name="other.jsonl")
    cli.annotate(pages, "--vocabulary", vocabulary)
    return cli


@pytest.fixture(scope="module")
def attached(site):
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{site.workspace}/warehouse.duckdb' AS w (READ_ONLY)")
        yield lambda query: connection.execute(query).fetchall()


def test_keyphrases_rank_the_subject_first_and_omit_boilerplate(site):
    rows = site.get_rows("keyphrases", "c", "--top", 0)
    first_phrases = {row["doc_id"]: row["keyphrase"] for row in rows if row["rank"] == 1}
    assert [first_phrases[f"energy{index}"] for index in range(5)] == TOPICS["energy"]
    assert first_phrases["copy3"] == first_phrases["energy0"]
    assert not set(FOOTER_TERMS) & {row["keyphrase"] for row in rows}


def test_keyphrases_of_one_document_are_on_one_line(site):
    rows = site.get_rows("keyphrases", "c", "wrapped")
    assert {row["keyphrase"] for row in rows} == {"steam turbine", "heat exchanger"}


def test_keyphrases_in_batches_equal_the_view(site, attached, monkeypatch):
    monkeypatch.setattr(keyphrases, "_BATCH_BYTES", 0)
    rows = [tuple(row.values()) for row in site.get_rows("keyphrases", "c", "--top", 2)]
    assert rows == attached("SELECT * EXCLUDE (corpus) FROM w.keyphrases WHERE corpus = 'c' AND rank <= 2 ORDER BY ALL")
    assert attached("FROM w.keyphrases ANTI JOIN w.concepts USING (corpus, concept_key)") == []


def test_keyphrases_output_suffix_sets_the_format(site, tmp_path):
    site("keyphrases", "c", "-o", tmp_path / "tags.CSV")
    assert (tmp_path / "tags.CSV").read_text() == site("keyphrases", "c", "--format", "csv").stdout
    assert "must end in .csv" in site.get_error("keyphrases", "c", "-o", tmp_path / "tags.xlsx")


def test_keyphrase_has_the_key_that_another_document_defines(cli):
    cli.annotate({"a": "An air control valve (ACV) stuck.", "b": "The ACV is new."})
    assert cli.sql("SELECT keyphrase, concept_key FROM keyphrases WHERE doc_id = 'b'") == [("ACV", "air control valve")]


def test_score_sums_merged_keys_outside_boilerplate():
    mentions = """(
        SELECT 'a' AS doc_id, 1::BIGINT AS version, key_hash AS keyphrase_index, *
        FROM (VALUES
            (1, 1, 0.5, 1.0, concat_ws(chr(30), 'pump', 'ACV', 'valve', 'footer')), (1, 9, 0.5, 0, NULL),
            (2, 1, 0.25, 0.25, NULL), (3, 1, 0.5, 0.5, NULL), (4, 9, 0.75, 0.75, NULL)
        ) AS mention(key_hash, passage, salience, key_salience, keyphrases)
    )"""
    keys = "(SELECT unnest([2, 3]) AS key_hash, 'valve' AS concept_key, 0.8 AS weight, 1 AS merge_index)"
    select = read_sql("search/keyphrase_lists").format(
        search_mentions=mentions, keyphrase_keys=keys, boilerplate="(SELECT 9 AS passage)", max_rank=10
    )
    assert duckdb.sql(select).fetchall() == [("a", [0.6, 0.5], ["valve", "pump"], ["valve", None])]


def test_similar_lists_the_same_topic_with_shared_concepts(site, attached):
    rows = site.get_rows("similar", "c", "network1", "--top", 8)
    assert [row["doc_id"][:7] for row in rows] == ["network"] * 8
    assert "packet filter" in rows[0]["shared_concepts"]
    assert not set(FOOTER_TERMS) & {concept for row in rows for concept in row["shared_concepts"]}
    macro_rows = attached("SELECT doc_id FROM w.similar_documents('c', 'network1') WHERE rank <= 8 ORDER BY rank")
    assert macro_rows == [(row["doc_id"],) for row in rows]


def test_similar_lists_own_copies_first_and_other_copies_once(site):
    copies = {"energy0", *(f"copy{index}" for index in range(5))}
    assert {row["doc_id"] for row in site.get_rows("similar", "c", "copy1", "--top", 5)} == copies - {"copy1"}
    assert len(copies & {row["doc_id"] for row in site.get_rows("similar", "c", "energy5", "--top", 0)}) == 1


def test_similar_reports_an_unknown_or_isolated_document(site):
    assert "no document with the id, path or title 'absent'" in site.get_error("similar", "c", "absent")
    assert "matches 31 documents" in site.get_error("similar", "c", "documents.jsonl")
    assert "No other document shares a concept" in site("similar", "c", "empty").stderr


def test_graph_links_concepts_of_one_topic_without_hubs(site, attached, tmp_path):
    site("graph", "c", "-o", tmp_path / "graph.parquet")
    nodes, edges = (
        duckdb.read_parquet(str(tmp_path / f"graph.{name}.parquet")).fetchall() for name in ("nodes", "edges")
    )
    assert sorted(nodes) == sorted(attached("FROM w.graph_nodes('c')"))
    assert sorted(edges) == sorted(attached("FROM w.graph_edges('c')"))
    names = {key: concept for _, key, concept, *_ in nodes}
    assert set(TOPICS["energy"]) <= set(names.values())
    assert not {"Acme", "company", *FOOTER_TERMS} & set(names.values())
    assert len(edges) > 10
    for _, source, target, weight, document_count, doc_ids in edges:
        assert (names[source] in TOPICS["energy"]) == (names[target] in TOPICS["energy"])
        assert 0 < weight <= 1
        assert len(doc_ids) == min(document_count, 10)
        assert sum(doc_id.startswith("copy") for doc_id in doc_ids) <= 1


def test_graphml_keeps_markup_in_ids_as_text(cli):
    doc_id = 'a<b>&"\x01'
    cli.annotate({doc_id: "The steam turbine drives a feedwater pump."})
    root = ElementTree.fromstring(cli("graph", "c", "-o", "-").stdout)
    [edge] = root.iter(f"{GRAPHML}edge")
    assert {edge.get("source"), edge.get("target")} == {node.get("id") for node in root.iter(f"{GRAPHML}node")}
    assert json.loads(edge.find(f"{GRAPHML}data[@key='edge_doc_ids']").text) == [doc_id]
    assert "must end in .graphml or .parquet" in cli.get_error("graph", "c", "-o", "graph.csv")


def test_rejected_terms_leave_keyphrases_and_graph(cli, tmp_path):
    cli.annotate({"a": "The steam turbine drives a feedwater pump."})
    (tmp_path / "review.csv").write_text("concept,status\nsteam turbine,rejected\n")
    cli("review", "c", tmp_path / "review.csv")
    assert cli.sql("SELECT rank, keyphrase FROM keyphrases") == [(1, "feedwater pump")]
    assert cli.sql("SELECT concept FROM graph_nodes('c')") == [("feedwater pump",)]


def test_annotation_of_format_1_gives_estimated_keyphrases(cli, workspace):
    copy_workspace(workspace)
    cli.annotate({"a": "The steam turbine drives a feedwater pump."})
    assert "annotate --corpus notes" in cli("keyphrases", "notes").stderr
    rows = cli.sql("SELECT corpus, doc_id, rank, keyphrase, concept_key, score FROM keyphrases ORDER BY ALL")
    expected_rows = [("notes", *row.values()) for row in cli.get_rows("keyphrases", "notes", "--top", 0)]
    assert [row for row in rows if row[0] == "notes"] == expected_rows
    assert {row[:2] for row in rows} == set(cli.sql("SELECT DISTINCT corpus, doc_id FROM mentions"))
    assert cli.sql("FROM keyphrases ANTI JOIN mentions USING (corpus, doc_id, concept_key)") == []
    assert cli.get_rows("similar", "notes", expected_rows[0][1])
