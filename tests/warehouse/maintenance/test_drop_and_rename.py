"""The commands `drop` and `rename`."""

import pytest

from tests.format_v1 import INPUT_DIRECTORY, copy_workspace, read_files

CORPUS_VIEWS = [
    "documents",
    "redirects",
    "links",
    "rejects",
    "sentences",
    "ngrams",
    "weak_labels",
    "mentions",
    "concepts",
    "annotations",
]


@pytest.fixture(autouse=True)
def stored_workspace(workspace):
    copy_workspace(workspace)


def read_corpus(cli, corpus):
    return {
        view: cli.sql(f"SELECT * EXCLUDE (corpus) FROM {view} WHERE corpus = '{corpus}' ORDER BY ALL")
        for view in CORPUS_VIEWS
    }


def test_drop_removes_only_that_corpus_and_gc_frees_its_parts(cli, workspace):
    other_rows = read_corpus(cli, "notes")["mentions"]
    cli("drop", "files")
    assert not any(read_corpus(cli, "files").values())
    cli("gc")
    assert read_corpus(cli, "notes")["mentions"] == other_rows
    stored_sources = cli.sql(f"SELECT source FROM '{workspace}/parts/documents/*.parquet'")
    assert not any("/files/" in source for (source,) in stored_sources)


def test_dropping_a_wiki_removes_its_articles_and_keeps_models_and_evaluations(cli):
    article_count = "SELECT count(article) FROM concepts WHERE corpus = 'notes'"
    logs_before = [cli.sql(f"FROM {view}") for view in ("models", "evaluations")]
    assert cli.sql(article_count) != [(0,)]
    cli("drop", "wikipedia")
    cli("gc")
    assert cli.sql(article_count) == [(0,)]
    assert [cli.sql(f"FROM {view}") for view in ("models", "evaluations")] == logs_before
    assert [row["surface"] for row in cli.get_rows("extract", "The boiler failed.", "--model", "dsa")] == ["boiler"]


def test_corpus_that_shares_parts_with_a_dropped_one_is_intact(cli):
    for corpus in ("c", "C"):
        cli("annotate", INPUT_DIRECTORY / "notes.jsonl", "--corpus", corpus)
    rows_before = read_corpus(cli, "c")
    cli("drop", "C")
    cli("gc")
    assert read_corpus(cli, "c") == rows_before


def test_name_is_reusable_after_every_corpus_is_dropped(cli):
    for corpus in ("wikipedia", "notes", "files"):
        cli("drop", corpus)
    assert cli.get_rows("status") == []
    cli("annotate", INPUT_DIRECTORY / "notes.jsonl", "--corpus", "notes")
    assert cli.sql("SELECT corpus, count(*) FROM documents GROUP BY ALL") == [("notes", 6)]


def test_corpus_that_cannot_be_repaired_can_be_dropped(cli, workspace):
    for path in workspace.glob("parts/versions/????????????????????????.parquet"):
        path.unlink()
    assert "conceptmill drop" in cli.get_error("repair")
    assert "is corrupt or missing" in cli.get_error("drop", "files")
    cli("drop", "notes")
    assert [row["corpus"] for row in cli.get_rows("status")] == ["wikipedia", "files"]


@pytest.mark.parametrize(("corpus", "commands"), [("notes", ["annotate"]), ("wikipedia", ["annotate", "tag", "label"])])
def test_rename_keeps_all_rows_and_recomputes_nothing(cli, workspace, corpus, commands):
    cli("annotate", "--corpus", corpus)  # The stored mentions are those of an earlier release.
    rows_before, parts_before = read_corpus(cli, corpus), read_files(workspace / "parts")
    cli("rename", corpus, "renamed")
    for command in commands:
        cli(command, "--corpus", "renamed")
    assert read_corpus(cli, "renamed") == rows_before
    assert corpus not in [row["corpus"] for row in cli.get_rows("status")]
    assert read_files(workspace / "parts") == parts_before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["drop", "Notes"], "no corpus 'Notes'"),
        (["rename", "Notes", "logs"], "no corpus 'Notes'"),
        (["rename", "notes", "files"], "'files' already exists"),
        (["rename", "notes", " "], "NEW_NAME"),
    ],
)
def test_invalid_name_changes_nothing(cli, workspace, arguments, message):
    files_before = read_files(workspace)
    assert message in cli.get_error(*arguments)
    assert read_files(workspace) == files_before
