import csv
import io
import shutil

import pytest

TERMS = ["heat pump", "heat exchanger", "steam turbine", "gas turbine", "annual report", "quarterly report", "=SUM"]
DOCUMENTS = {
    "a": "Our heat pumps feed a heat exchanger. The steam turbine drives it. See the annual report and =SUM here.",
    "b": "One heat pump failed near a gas turbine. Another heat pump is in the quarterly report.",
}


@pytest.fixture(scope="module")
def annotated_workspace(new_cli):
    cli = new_cli()
    (cli.workspace.parent / "terms.txt").write_text("\n".join(TERMS))
    cli.annotate(DOCUMENTS, "--vocabulary", cli.workspace.parent / "terms.txt")
    return cli.workspace


@pytest.fixture
def review(cli, annotated_workspace, tmp_path):
    """`review(content, *options)` reviews a copy of the annotated workspace, and returns the command's result."""
    shutil.copytree(annotated_workspace, cli.workspace, symlinks=True)

    def run_review(content, *options):
        (tmp_path / "reviewed.csv").write_text(content)
        return cli.invoke("review", "c", tmp_path / "reviewed.csv", *options)

    return run_review


def get_statuses(cli):
    return dict(cli.sql("SELECT concept, status FROM concepts WHERE status <> 'unreviewed'"))


def list_scores(cli, *options):
    return {row["concept"]: row["score"] for row in cli.get_rows("terms", "c", "--no-sentences", *options)}


def test_edited_terms_table_sets_statuses_and_reranks_similar_terms(cli, review):
    rows = list(csv.DictReader(io.StringIO(cli("terms", "c", "--format", "csv").stdout)))
    before = {row["concept"]: float(row["score"]) for row in rows}
    edits = {"steam turbine": "accepted", "annual report": "rejected", "'=SUM": "rejected"}
    output = io.StringIO()
    writer = csv.DictWriter(output, rows[0])
    writer.writeheader()
    writer.writerows(row | {"status": edits.get(row["concept"], row["status"])} for row in rows)

    assert "1 accepted and 2 rejected" in review(output.getvalue()).stderr
    assert get_statuses(cli) == {"steam turbine": "accepted", "annual report": "rejected", "=SUM": "rejected"}
    after = list_scores(cli)
    assert "steam turbine" in after and "annual report" not in after
    assert after["gas turbine"] - before["gas turbine"] > after["quarterly report"] - before["quarterly report"]
    assert list_scores(cli, "--status", "rejected").keys() == {"annual report", "=SUM"}


def test_decisions_survive_new_annotations_and_gc(cli, review):
    result = review("concept,status\nHeat-Pumps,accepted\nLondon,rejected\n")
    assert "match no concept: 1, such as 'London'" in result.stderr
    documents = {"c": "The heat pumps of London are new.", "a": "Empty.", "b": "Blank."}
    cli.annotate(documents, "--model", "default:every_noun=on", "--nested")
    cli("gc")
    assert {concept.removesuffix("s"): status for concept, status in get_statuses(cli).items()} == {
        "heat pump": "accepted",
        "London": "rejected",
    }


def test_later_review_replaces_only_its_decided_rows(cli, review):
    review("concept,status\nheat pump,accepted\ngas turbine,accepted\nsteam turbine,rejected\n")
    stale_table = "concept,status\nheat pumps,rejected\ngas turbine,unreviewed\n"
    assert "lists as unreviewed: 1" in review(stale_table).stderr
    assert get_statuses(cli) == {"heat pump": "rejected", "gas turbine": "accepted", "steam turbine": "rejected"}
    review(stale_table, "--reset")
    assert dict(cli.sql("SELECT term, status FROM decisions")) == {"heat pump": "rejected", "steam turbine": "rejected"}


def test_contradictory_variants_store_nothing(cli, review):
    result = review("concept,status\ngas turbine,accepted\nheat pump,accepted\nheat pumps,rejected\n")
    assert result.exit_code == 1 and "both are the concept 'heat pump'" in result.stderr
    assert cli.sql("FROM decisions") == []


def test_glossary_includes_accepted_terms_from_boilerplate(cli, tmp_path):
    notice = "A heat pump is a device that transfers heat from a cold space to a warm space."
    cli.annotate({f"d{index}": f"{notice} Valve {index} of the gas turbine failed." for index in range(30)})
    assert "heat pump" not in list_scores(cli)
    (tmp_path / "reviewed.csv").write_text("concept,status\nheat pump,accepted\n")
    cli("review", "c", tmp_path / "reviewed.csv")
    for ranking in ("termhood", "frequency"):
        [row] = cli.get_rows("terms", "c", "--status", "accepted", "--rank", ranking)
        assert (row["concept"], row["mention_count"], row["sentence"]) == ("heat pump", 1, notice)
    assert cli.sql("SELECT concept FROM terms WHERE status = 'accepted'") == [("heat pump",)]


def test_homonyms_are_reviewed_separately(cli, tmp_path):
    documents = {
        "country": "Georgia borders Russia, Armenia and Azerbaijan, and its capital is Tbilisi.",
        "state": "Atlanta is the capital of Georgia, which borders Alabama, Florida and South Carolina.",
    }
    cli.annotate(documents)
    path = tmp_path / "reviewed.csv"
    header, *lines = cli("terms", "c", "--no-sentences", "--format", "csv").stdout.splitlines()
    first_key, second_key = "Georgia (country)", "Georgia (U.S. state)"
    [first], [second] = ([line for line in lines if line.endswith(key)] for key in (first_key, second_key))
    select = "SELECT concept_key, status FROM concepts WHERE status <> 'unreviewed'"

    path.write_text("\n".join([header, first.replace("unreviewed", "rejected"), second]))
    cli("review", "c", path)
    assert dict(cli.sql(select)) == {first_key: "rejected"}

    path.write_text("\n".join([header, first, second.replace("unreviewed", "accepted")]))
    cli("review", "c", path)
    assert dict(cli.sql(select)) == {first_key: "rejected", second_key: "accepted"}

    termbase = tmp_path / "terms.tbx"
    termbase.write_bytes(cli("terms", "c", "--no-sentences", "--status", "all", "--format", "tbx").stdout_bytes)
    assert "1 accepted and 1 rejected" in cli("review", "c", termbase).stderr
    assert dict(cli.sql(select)) == {first_key: "rejected", second_key: "accepted"}

    cli.annotate(documents | {"state": "Blank."})
    assert dict(cli.sql(select)) == {first_key: "rejected"}
