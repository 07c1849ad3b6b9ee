"""The `context` command."""

import pytest

from warehouse.query.concordance import allocate_line_counts

TEXTS = {
    "a": "The air control valve (ACV) sticks. 🙂 Clean the ACV, then test both air-control valves.",
    "b": "An armoured combat vehicle (ACV) passed.\n\nAIDS research needs aid.",
    "c": "Air Control Valves\nare cheap. Keep the pH low.",
}
TERMS = "air control valve\narmoured combat vehicle\nACV\nAIDS\naid\npH\n"


@pytest.fixture(scope="module")
def cli(new_cli):
    cli = new_cli()
    vocabulary = cli.workspace.parent / "terms.txt"
    vocabulary.write_text(TERMS)
    cli.annotate(TEXTS, "--vocabulary", vocabulary)
    cli.annotate({"z": "Foreign aid fell."}, "--vocabulary", vocabulary, corpus="other", name="other.jsonl")
    return cli


@pytest.mark.parametrize("term", ["air control valve", "AIR CONTROL VALVES", " Air‐Control  valve"])
def test_variant_finds_every_mention_with_exact_context(cli, term):
    rows = cli.get_rows("context", term, "--width", 12)
    surfaces = ["air control valve", "ACV", "ACV", "air-control valves", "Air Control Valves"]
    assert [row["surface"] for row in rows] == surfaces
    for row in rows:
        expected_context = TEXTS[row["doc_id"]][max(row["start_char"] - 12, 0) : row["end_char"] + 12]
        assert row["left"] + row["surface"] + row["right"] == expected_context


@pytest.mark.parametrize("term", ["ACV", "acv", "ACVs", "A.C.V."])
def test_abbreviation_shows_each_meaning_within_the_limit(cli, term):
    rows = cli.get_rows("context", term, "--limit", 5)
    assert [row["concept"] == "armoured combat vehicle" for row in rows] == [False] * 3 + [True] * 2


def test_case_is_ignored_unless_it_distinguishes_concepts(cli):
    assert [row["surface"] for row in cli.get_rows("context", "AIDS")] == ["AIDS"]
    assert [row["surface"] for row in cli.get_rows("context", "aid", "--corpus", "c")] == ["aid"]
    assert [row["surface"] for row in cli.get_rows("context", "ph")] == ["pH"]


def test_limit_distributes_lines_over_documents_and_corpora(cli):
    assert [row["doc_id"] for row in cli.get_rows("context", "air control valve", "--limit", 2)] == ["a", "c"]
    assert [row["corpus"] for row in cli.get_rows("context", "aid")] == ["c", "other"]


def test_table_aligns_mentions(cli):
    lines = cli("context", "air control valve", "--width", 70).stdout.splitlines()[2:]
    assert len(lines) == 5
    assert len({line.index("[") for line in lines}) == 1
    assert lines[-1].endswith("[Air Control Valves] are cheap. Keep the pH low.")


def test_errors_suggest_alternatives(cli):
    assert "Near matches: 'armoured combat vehicle'" in cli.get_error("context", "armored combat vehicle")
    assert "has no concept" in cli.get_error("context", "'; DROP VIEW concepts; --")
    assert "Available corpora: c, other" in cli.get_error("context", "aid", "--corpus", "d")


def test_replaced_documents_are_excluded_and_later_parts_are_read(new_cli, monkeypatch):
    monkeypatch.setattr("warehouse.query.concordance._INITIAL_PART_COUNT", 1)
    cli = new_cli()
    vocabulary = cli.workspace.parent / "terms.txt"
    vocabulary.write_text("valve\n")
    cli.annotate({"a": "One valve.", "b": "Old valve."}, "--vocabulary", vocabulary)
    cli.annotate({"b": "A new valve."})
    assert [row["left"] for row in cli.get_rows("context", "valve", "--limit", 0)] == ["One ", "A new "]


@pytest.mark.parametrize(("limit", "expected"), [(0, [9, 1, 9]), (7, [3, 1, 3]), (100, [9, 1, 9]), (2, [1, 0, 1])])
def test_allocate_line_counts_gives_unused_lines_to_frequent_concepts(limit, expected):
    assert allocate_line_counts([9, 1, 9], limit) == expected
