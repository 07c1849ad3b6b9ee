import pytest

from warehouse.query import term_sentences

EXPECTED = {
    "heat pump": (
        "definition",
        "A heat pump (HP) is a device that moves heat, e.g. From outdoor air, into a building.",
    ),
    "nacelle": ("definition", "The housing that covers the généra🙂tor on the top of the tower is called the nacelle."),
    "gearbox": ("example", "Dr. Lee replaced the gearbox after its bearings had overheated for a second time."),
    "yaw drive": ("definition", "The term “yaw drive” refers to the motor that turns the rotor into the wind."),
}
DOCUMENTS = {
    "news": "Heat pump\nIt failed. A heat pump is a good idea. The nacelle is heavy. Table 3: gearbox 4.1 7.2",
    "manual": "Größen 🙂\r\n\r\n"
    + EXPECTED["heat pump"][1].replace("air, ", "air,\r\n")
    + f"  {EXPECTED['nacelle'][1]} {EXPECTED['gearbox'][1]}\n{EXPECTED['yaw drive'][1]}",
    "list": "and so on, " * 100 + "blade root" + ", and so on" * 100,
}


@pytest.fixture(scope="module")
def annotated_cli(new_cli):
    cli = new_cli()
    (cli.workspace.parent / "terms.txt").write_text("\n".join([*EXPECTED, "blade root", "rotor hub"]))
    cli.annotate(DOCUMENTS, "--vocabulary", cli.workspace.parent / "terms.txt")
    cli.annotate({"later": "She tightened the rotor hub in Norway."}, name="later.jsonl")
    return cli


@pytest.fixture(scope="module")
def rows(annotated_cli):
    return {row["concept"].lower(): row for row in annotated_cli.get_rows("terms", "c")}


@pytest.mark.parametrize("term", EXPECTED)
def test_best_sentence_is_selected(rows, term):
    assert (rows[term]["sentence_type"], rows[term]["sentence"], rows[term]["doc_id"]) == (*EXPECTED[term], "manual")


def test_long_sentence_is_cut_around_the_mention(rows):
    sentence = rows["blade root"]["sentence"]
    assert sentence[0] == sentence[-1] == "…" and sentence.index("blade root") == 301 and len(sentence) < 620


def test_terms_of_later_batches_get_sentences(annotated_cli, rows, monkeypatch):
    monkeypatch.setattr(term_sentences, "_FIRST_BATCH_BYTES", 1)
    assert annotated_cli.get_rows("terms", "c") == list(rows.values())
    assert rows["rotor hub"]["doc_id"] == "later"


def test_macro_lists_every_sentence(annotated_cli):
    sentences = annotated_cli.sql("SELECT sentence FROM term_sentences('nacelle') ORDER BY score DESC")
    assert sentences == [(EXPECTED["nacelle"][1],), ("The nacelle is heavy.",)]


def test_type_and_score_filters_apply_before_the_limit(annotated_cli, rows):
    assert annotated_cli.get_rows("terms", "c", "--type", "Location", "--top", 1) == [rows["norway"]]
    assert annotated_cli.get_rows("terms", "c", "--min-score", list(rows.values())[2]["score"]) == [*rows.values()][:3]
    assert "Its types: location" in annotated_cli.get_error("terms", "c", "--type", "place")
    assert "at least one entry" in annotated_cli.get_error("terms", "c", "--status", "accepted", "--format", "tbx")
