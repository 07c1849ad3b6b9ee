"""The macros, and the queries and columns documented in docs/sql.md."""

import re
from pathlib import Path

import duckdb
import pytest

import warehouse

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
PAPERS = [
    {"id": "a", "year": 2018, "text": "The steam turbine and the boiler" + ", and so on" * 12 + " by the pump."},
    {"id": "b", "year": 2021, "text": "A boiler for the steam turbine or for Steam-Turbines with a turbine blade."},
    {"id": "c", "year": 2022, "text": "An air control valve (ACV) for the boiler of a turbine with steam."},
]
TERMS = "steam turbine\nturbine\nsteam\nboiler\npump\nturbine blade\nair control valve\nACV\n"


@pytest.fixture(scope="module")
def papers(new_cli):
    cli = new_cli()
    vocabulary = cli.workspace.parent / "terms.txt"
    vocabulary.write_text(TERMS)
    cli.annotate([{"id": "a", "text": "A steam turbine and a pump."}], corpus="papers")
    cli.annotate(PAPERS, "--vocabulary", vocabulary, corpus="papers")
    return cli.workspace


@pytest.fixture(scope="module")
def call_macro(papers):
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{papers}/warehouse.duckdb' AS w (READ_ONLY)")
        yield lambda call: {row[1]: row[2:] for row in connection.execute(f"FROM w.{call}").fetchall()}


def test_every_documented_query_returns_rows(papers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    queries = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
    assert len(queries) > 10
    with warehouse.connect(papers) as connection:
        results = {query: connection.execute(query).fetchall() for query in queries}
    assert [query for query, rows in results.items() if not rows] == []
    assert [(2018, 1, 1), (2021, 2, 1)] in results.values()


def test_page_lists_every_view_and_macro_with_its_columns(papers):
    documented_columns = dict(re.findall(r"^\| `(.+?)` \| .+ \| `([\w, ]+)` \|$", PAGE, re.MULTILINE))
    with warehouse.connect(papers) as connection:
        names = connection.execute("""
            SELECT view_name FROM duckdb_views() WHERE NOT internal
            UNION SELECT function_name FROM duckdb_functions() WHERE NOT internal""").fetchall()
        assert {call.partition("(")[0] for call in documented_columns} == {name for (name,) in names}
        for call, columns in documented_columns.items():
            example = re.sub(r"\b(term|corpus_name|document_id)(?=[,)])", "'x'", call)
            assert connection.sql(f"FROM {example}").columns == columns.split(", ")


def test_cooccurring_counts_current_documents(call_macro):
    rows = call_macro("cooccurring('Steam-Turbines')")
    assert (rows["boiler"], rows["pump"]) == ((2, 0.8), (1, 0.6667))
    assert not {"steam turbine", "air control valve"} & set(rows)


def test_nearby_counts_each_mention_once_within_the_distance(call_macro):
    assert call_macro("nearby('steam turbine')")["boiler"] == (2, 0.6667)
    assert "pump" not in call_macro("nearby('steam turbine')")
    assert "pump" in call_macro("nearby('steam turbine', distance := 200)")
    gap = len(" and the ")
    assert call_macro(f"nearby('steam turbine', distance := {gap})")["boiler"][0] == 2
    assert "boiler" not in call_macro(f"nearby('steam turbine', distance := {gap - 1})")


def test_broader_and_narrower_match_whole_words(call_macro):
    assert call_macro("narrower('turbine')") == {"steam turbine": (3, True), "turbine blade": (1, False)}
    assert call_macro("broader('Steam-Turbines')") == {"turbine": (1, True), "steam": (1, False)}
    assert call_macro("narrower('turb')") == {}
