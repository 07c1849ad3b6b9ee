"""Tables whose ids collide, within one file or across files."""

import shutil

import pytest

from tests.corpus_files import annotate_corpus, get_last_result, get_texts, list_texts, make_text, write_csv


def make_rows(name, count, start=1):
    return {str(number): make_text((name, number)) for number in range(start, start + count)}


JANUARY, FEBRUARY, MARCH = make_rows("jan", 2), make_rows("feb", 3), make_rows("mar", 300)
BASE = make_rows("base", 10)


@pytest.fixture
def months(tmp_path):
    tables = {"jan": JANUARY, "feb": FEBRUARY, "mar": MARCH}
    return [write_csv(tmp_path / "in" / f"{name}.csv", rows) for name, rows in tables.items()]


@pytest.mark.parametrize("options", [[], ["--id-scope", "file"]])
def test_files_numbered_from_one_are_all_kept_in_one_command_or_several(cli, new_cli, months, options):
    annotate_corpus(cli, *months, *options)
    incremental_cli = new_cli()
    for path in months:
        annotate_corpus(incremental_cli, path, *options)
    expected = JANUARY | {f"feb.csv:{row_id}": text for row_id, text in FEBRUARY.items()}
    expected |= {f"mar.csv:{row_id}": text for row_id, text in MARCH.items()}
    assert get_texts(cli) == get_texts(incremental_cli) == expected
    assert cli.sql("FROM rejects") == []

    annotate_corpus(cli, shutil.move(months[0].parent, months[0].parent.with_name("moved")), "--prune")
    assert get_texts(cli) == expected


def test_prefixed_file_is_updated_in_place_and_by_a_later_export(cli, months):
    annotate_corpus(cli, *months)
    annotate_corpus(cli, write_csv(months[1], FEBRUARY | {"1": "A pump."}))
    annotate_corpus(cli, write_csv(months[1].with_name("mar-2.csv"), MARCH | {"2": "A valve.", "301": "A fan."}))
    texts = get_texts(cli)
    assert len(texts) == 306
    assert [texts[doc_id] for doc_id in ("feb.csv:1", "mar.csv:2", "mar.csv:301")] == ["A pump.", "A valve.", "A fan."]


@pytest.mark.parametrize(
    "update",
    [
        BASE | {"1": "A pump.", "11": "A fan."},
        {str(number): f"{BASE[str(number)]} Fixed." for number in range(3, 11)},
        {"1": "A pump.", "7": "A valve."},
    ],
    ids=["full export", "edited range", "scattered"],
)
def test_later_export_updates_rows_by_id_in_one_command_or_several(cli, new_cli, tmp_path, update):
    paths = [write_csv(tmp_path / "export-1.csv", BASE), write_csv(tmp_path / "export-2.csv", update)]
    annotate_corpus(cli, *paths)
    incremental_cli = new_cli()
    for path in paths:
        annotate_corpus(incremental_cli, path)
    assert get_texts(cli) == get_texts(incremental_cli) == BASE | update
    annotate_corpus(incremental_cli, *paths, write_csv(tmp_path / "export-3.csv", {"20": "A seal."}))
    assert get_texts(incremental_cli) == BASE | update | {"20": "A seal."}


@pytest.mark.parametrize(
    "rows",
    [
        {doc_id: f"{text} Fixed." for doc_id, text in BASE.items()},
        make_rows("new", 7) | {doc_id: BASE[doc_id] for doc_id in ("8", "9", "10")},
        dict(zip(BASE, ["A pump.", *BASE.values()], strict=False)),
        {"1": "A pump."},
        make_rows("new", 8, start=3),
        {str(number): make_text(number) for number in range(1, 11, 2)},
        {str(number): make_text(number) for number in (2, 4, 6)},
    ],
    ids=["all edited", "few equal", "renumbered", "one row", "unrelated range", "odd ids", "even ids"],
)
def test_ambiguous_file_is_refused_until_the_scope_is_specified(cli, new_cli, tmp_path, rows):
    paths = [write_csv(tmp_path / "a.csv", BASE), write_csv(tmp_path / "b.csv", rows)]
    other_cli = new_cli()
    assert "--id-scope" in other_cli.get_error("annotate", *paths, "--corpus", "c")
    annotate_corpus(cli, paths[0])
    assert "--id-scope" in cli.get_error("annotate", paths[1], "--corpus", "c")
    assert get_texts(cli) == BASE

    annotate_corpus(cli, paths[1], "--id-scope", "corpus")
    assert get_texts(cli) == BASE | rows
    annotate_corpus(other_cli, *paths, "--id-scope", "file")
    assert list_texts(other_cli) == sorted([*BASE.values(), *rows.values()])


def test_texts_that_are_equal_by_chance_do_not_indicate_an_update(cli, tmp_path):
    for name, step in (("a", 4), ("b", 5)):
        rows = {number: "No comment" if number % step else make_text((name, number)) for number in range(1, 101)}
        result = cli.invoke("annotate", write_csv(tmp_path / f"{name}.csv", rows), "--corpus", "c")
    assert "--id-scope" in result.stderr


@pytest.mark.parametrize("remark_ids", [((5, 9), (5,)), ((5,), (5,))])
def test_one_repeated_text_does_not_indicate_an_update(cli, tmp_path, remark_ids):
    for name, numbers in zip("ab", remark_ids, strict=True):
        rows = dict.fromkeys(range(1, 31), "No comment") | {number: make_text((name, number)) for number in numbers}
        result = cli.invoke("annotate", write_csv(tmp_path / f"{name}.csv", rows), "--corpus", "c")
    assert "--id-scope" in result.stderr


def test_rewritten_first_rows_of_a_much_longer_file_are_refused(cli, tmp_path):
    annotate_corpus(cli, write_csv(tmp_path / "full.csv", make_rows("full", 100)))
    delta = write_csv(tmp_path / "delta.csv", make_rows("delta", 8))
    assert "--id-scope" in cli.get_error("annotate", delta, "--corpus", "c")


@pytest.mark.parametrize(
    ("archive_name", "options"), [("2026-{}.csv", []), ("month-{}.csv", []), ("month-{}.csv", ["--id-scope", "file"])]
)
def test_rotated_export_keeps_its_rows_and_ids(cli, tmp_path, archive_name, options):
    export, expected, previous_texts = tmp_path / "in" / "export.csv", [], {}
    for month, row_count in enumerate((20, 15, 25)):
        rows = make_rows(month, row_count)
        expected += rows.values()
        annotate_corpus(cli, write_csv(export, rows).parent, *options)
        assert list_texts(cli) == sorted(expected)
        assert get_texts(cli).items() >= previous_texts.items()
        previous_texts = get_texts(cli)
        export.rename(export.with_name(archive_name.format(month)))
    assert cli.sql("FROM rejects") == []


def test_rotated_export_with_sparse_ids_is_refused_until_the_scope_is_specified(cli, tmp_path):
    export = tmp_path / "in" / "export.csv"
    annotate_corpus(cli, write_csv(export, make_rows("jan", 10, start=1001)).parent)
    export.rename(export.with_name("jan.csv"))
    write_csv(export, make_rows("feb", 10, start=1001))
    assert "--id-scope" in cli.get_error("annotate", export.parent, "--corpus", "c")
    annotate_corpus(cli, export.parent, "--id-scope", "file")
    assert len(get_texts(cli)) == 20


def test_path_that_is_reused_after_a_rename_gets_its_own_ids(cli, tmp_path):
    export, rows = tmp_path / "export.csv", make_rows("new", 10)
    annotate_corpus(cli, write_csv(export, BASE))
    annotate_corpus(cli, export.rename(tmp_path / "jan.csv"))
    annotate_corpus(cli, write_csv(export, rows))
    annotate_corpus(cli, write_csv(export, rows | {"1": "A pump."}), tmp_path / "jan.csv")
    expected = {f"export.csv:{row_id}": text for row_id, text in (rows | {"1": "A pump."}).items()}
    assert get_texts(cli) == BASE | expected


def test_partial_update_of_ids_that_several_files_use_is_refused(cli, months):
    annotate_corpus(cli, *months)
    assert "--id-scope" in cli.get_error(
        "annotate", write_csv(months[0].with_name("fix.csv"), {2: "A pump."}), "--corpus", "c"
    )


def test_changing_the_scope_overrides_earlier_decisions(cli, months):
    annotate_corpus(cli, *months[:2])
    annotate_corpus(cli, *months[:2], "--id-scope", "corpus")
    assert get_texts(cli) == FEBRUARY
    annotate_corpus(cli, *months[:2], "--id-scope", "file")
    assert list_texts(cli) == sorted([*JANUARY.values(), *FEBRUARY.values()])


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_disabling_the_id_column_keeps_every_row_once(cli, tmp_path, name):
    path = tmp_path / name
    csv_content = "id,text\n1,A pump.\n2,A fan.\n1,A valve.\n"
    json_content = '{"id":1,"text":"A pump."}\n{"id":2,"text":"A fan."}\n{"id":1,"text":"A valve."}\n'
    path.write_text(csv_content if name == "a.csv" else json_content)
    annotate_corpus(cli, path)
    annotate_corpus(cli, path, "--id-column", "none")
    rows = cli.sql("SELECT text, metadata->>'id' FROM documents ORDER BY ALL")
    assert rows == [("A fan.", "2"), ("A pump.", "1"), ("A valve.", "1")]
    assert get_last_result(cli)["load"].items() >= {"added": 1, "replaced": 2}.items()
    annotate_corpus(cli, path, "--id-column", "auto", "--prune")
    assert get_texts(cli) == {"1": "A valve.", "2": "A fan."}


def test_user_id_column_loses_no_rows(cli, tmp_path):
    rows = [(user, make_text(index)) for index, user in enumerate(["ann", "bob", "ann", "ann"])]
    annotate_corpus(cli, write_csv(tmp_path / "v1" / "a.csv", rows[:2], ["uid", "text"]))
    assert "--id-" in cli.get_error(
        "annotate", write_csv(tmp_path / "b.csv", rows[3:], ["uid", "text"]), "--corpus", "c"
    )
    assert "metadata" in annotate_corpus(cli, write_csv(tmp_path / "v1" / "a.csv", rows, ["uid", "text"])).stderr
    annotate_corpus(cli, (tmp_path / "v1").rename(tmp_path / "v2"))
    assert sorted(cli.sql("SELECT metadata->>'uid', text FROM documents")) == sorted(rows)


def test_guessed_id_column_that_mostly_repeats_is_refused(cli, tmp_path):
    path = write_csv(tmp_path / "a.csv", [(index % 2, make_text(index)) for index in range(6)])
    assert "--id-column none" in cli.get_error("annotate", path, "--corpus", "c")
    assert "4 rejected" in annotate_corpus(cli, path, "--id-column", "id").stderr


def test_null_markers_are_not_ids(cli, tmp_path):
    rows = [(marker, make_text((marker, copy))) for marker in ("NULL", "NA", "\\N", "nan") for copy in (1, 2)]
    annotate_corpus(cli, write_csv(tmp_path / "a.csv", rows))
    assert list_texts(cli) == sorted(text for _, text in rows)


def test_identical_rows_with_empty_ids_are_kept_in_different_shards(cli):
    rows = [{"id": None, "text": "A pump."}, {"id": "filler", "text": " " * 1_500_000}, {"id": "", "text": "A pump."}]
    cli.annotate(rows)
    cli.annotate([*rows, rows[0]])
    assert cli.sql("SELECT count(*) FROM documents WHERE text = 'A pump.'") == [(3,)]
    assert cli.sql("FROM rejects") == []
