"""What `annotate` reports, and its input options."""

import pytest

from tests.corpus_files import annotate_corpus, get_last_result, get_texts, list_texts, write_csv
from warehouse.catalog import publishing


@pytest.mark.parametrize("options", [[], ["--prune"]])
def test_run_with_only_rejects_fails_every_time_and_lists_them(cli, tmp_path, options):
    cli.annotate({"a": "A pump."})
    (path := tmp_path / "bad.jsonl").write_text('{"id": "b", "text": null}\n')
    for _ in range(2):
        assert "no readable document" in cli.get_error("annotate", path, "--corpus", "c", *options)
    assert cli.sql("SELECT doc_id, reason FROM rejects") == [("b", "the text is null, not a string")]
    assert cli.sql("SELECT status FROM runs ORDER BY run_id") == [("completed",), ("failed",), ("failed",)]
    assert get_texts(cli) == {"a": "A pump."}


def test_column_that_rejects_every_row_is_not_remembered(cli, tmp_path):
    path = write_csv(tmp_path / "a.csv", [("A pump.", "")], ["text", "note"])
    cli.get_error("annotate", path, "--corpus", "c", "--text-column", "note")
    annotate_corpus(cli, path)
    assert list_texts(cli) == ["A pump."]


def test_summary_names_the_columns_and_a_new_corpus(cli, tmp_path):
    path = write_csv(tmp_path / "a.csv", [(1, "A pump.", "ok")], ["id", "summary", "comment"])
    output = annotate_corpus(cli, path).stderr
    assert "'c' is a new corpus" in output and "text column 'comment', id column 'id' in 'a.csv'" in output
    output = annotate_corpus(cli, path, "--text-column", "summary").stderr
    assert "new corpus" not in output and "text column 'summary'" in output


def test_no_summary_is_printed_if_publishing_fails(cli, tmp_path, monkeypatch):
    def raise_disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(publishing, "publish_catalog", raise_disk_full)
    output = cli.get_error("annotate", write_csv(tmp_path / "a.csv", {1: "A pump."}), "--corpus", "c")
    assert "No space" in output and "added" not in output and "mentions" not in output


def test_csv_rows_without_text_are_rejected_and_do_not_stop_pruning(cli, tmp_path):
    rows = [("", "", "kg"), (1, "A pump.", 4), (2, "A valve.", 5)]
    path = write_csv(tmp_path / "a.csv", [*rows, ("Total", " ", 9)], ["id", "text", "weight"])
    annotate_corpus(cli, path)
    assert cli.sql("SELECT line, reason FROM rejects ORDER BY line") == [
        (line, "the text cell is empty") for line in (2, 5)
    ]
    annotate_corpus(cli, write_csv(path, [*rows[:2], ("", "", 4)], ["id", "text", "weight"]), "--prune")
    assert get_texts(cli) == {"1": "A pump."}


def test_empty_documents_are_counted(cli):
    assert "1 of the added or replaced documents have empty text" in cli.annotate({"a": "A pump.", "b": ""}).stderr


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.txt", "{}"),
        ("a.html", "<meta charset=koi8-r><p>{}"),
        ("a.csv", "id,text\n1,{}"),
        ("a.jsonl", '{{"id":1,"text":"{}"}}'),
    ],
)
def test_encoding_is_remembered_until_it_is_reset(cli, tmp_path, name, template):
    (path := tmp_path / name).write_bytes(template.format("表 pump").encode("shift_jis"))
    annotate_corpus(cli, path, "--encoding", "Shift-JIS")
    assert list_texts(cli) == ["表 pump"]
    path.write_bytes(template.format("ポンプ").encode("shift_jis"))
    annotate_corpus(cli, path)
    assert list_texts(cli) == ["ポンプ"]
    cli.invoke("annotate", path, "--corpus", "c", "--encoding", "auto")
    assert get_last_result(cli)["load"]["unchanged"] == 0


@pytest.mark.parametrize("name", ["klingon", "hex", ""])
def test_unknown_encoding_is_refused_before_a_workspace_is_created(cli, tmp_path, name):
    path = write_csv(tmp_path / "a.csv", {1: "A pump."})
    assert "not a known encoding" in cli.get_error("annotate", path, "--corpus", "c", "--encoding", name)
    assert not cli.workspace.exists()


def test_extract_decodes_standard_input_with_the_encoding(cli):
    text = "The Müller heat exchanger failed."
    assert (
        cli("extract", "--encoding", "mac_roman", stdin=text.encode("mac_roman")).stdout == cli("extract", text).stdout
    )
