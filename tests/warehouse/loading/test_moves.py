"""Inputs that are moved, renamed, copied or reached through a repointed link."""

import os
import shutil

import pytest

from tests.corpus_files import (
    annotate_corpus,
    get_last_result,
    get_texts,
    list_texts,
    make_text,
    write_csv,
    write_files,
)


@pytest.fixture
def docs(tmp_path):
    directory = tmp_path / "v1" / "docs"
    write_files(directory, {name: make_text(name) for name in ("index.md", "a.txt", "b.html", "sub/index.md")})
    write_csv(directory / "rows.csv", [[make_text(index % 3)] for index in range(4)], ["text"])
    write_csv(directory / "ids.csv", {"x": make_text("x")})
    return directory


def edit_checkout(directory):
    write_files(directory, {"a.txt": make_text("rewritten"), "new.md": make_text("new")})
    (directory / "b.html").unlink()
    with (directory / "rows.csv").open("a") as file:
        file.write(make_text("appended") + "\n")


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_relocated_directory_keeps_its_ids_and_mentions(cli, docs, tmp_path, relocate):
    annotate_corpus(cli, docs)
    before = get_texts(cli)
    for destination in (tmp_path / "v2" / "manual", tmp_path / "v3"):
        docs = relocate(docs, destination)
        annotate_corpus(cli, docs)
        assert get_texts(cli) == before
        assert get_last_result(cli)["annotate"]["parts_annotated"] == 0
        cli("gc")


@pytest.mark.parametrize("options", [[], ["--prune"]])
@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_edited_checkout_gives_the_result_of_editing_in_place(cli, new_cli, docs, tmp_path, relocate, options):
    reference_cli = new_cli()
    annotate_corpus(cli, docs)
    before = get_texts(cli)
    reference = shutil.copytree(docs, tmp_path / "reference")
    annotate_corpus(reference_cli, reference)
    checkout = relocate(docs, tmp_path / "v2" / "docs")
    for current_cli, directory in ((cli, checkout), (reference_cli, reference)):
        edit_checkout(directory)
        annotate_corpus(current_cli, directory, *options)
    assert list_texts(cli) == list_texts(reference_cli)
    assert get_last_result(cli)["load"] == get_last_result(reference_cli)["load"]
    assert len(before.keys() - get_texts(cli).keys()) == len(options)
    path = str(checkout / "a.txt")
    assert cli.sql("SELECT source, metadata->>'path' FROM documents WHERE doc_id LIKE 'a.txt:%'") == [(path, path)]


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_checkout_in_which_every_file_is_edited_replaces_the_documents(cli, tmp_path, relocate):
    contents = {f"{index}.md": make_text(index) for index in range(4)}
    annotate_corpus(cli, write_files(tmp_path / "v1", contents))
    edited = {name: f"{text} Version two." for name, text in contents.items()}
    annotate_corpus(cli, write_files(relocate(tmp_path / "v1", tmp_path / "v2"), edited))
    assert list_texts(cli) == sorted(edited.values())


@pytest.mark.parametrize("argument", ["current", "current/*.md"])
def test_repointed_link_replaces_documents_regardless_of_content(cli, tmp_path, argument):
    for release in ("r1", "r2", "r3", "r1"):
        (tmp_path / "current").unlink(missing_ok=True)
        (tmp_path / "current").symlink_to(write_files(tmp_path / release, {"index.md": make_text(release)}))
        annotate_corpus(cli, tmp_path / argument)
        assert list_texts(cli) == [make_text(release)]


@pytest.mark.parametrize("name", ["a.txt", "rows.csv"])
def test_renamed_file_keeps_its_ids(cli, docs, name):
    annotate_corpus(cli, docs)
    before = get_texts(cli)
    (docs / name).rename(docs / "sub" / f"renamed-{name}")
    annotate_corpus(cli, docs)
    assert get_texts(cli) == before


def test_moved_directory_is_recognized_by_one_unchanged_file(cli, tmp_path):
    annotate_corpus(
        cli, write_files(tmp_path / "v1", {name: make_text(name) for name in ("a.md", "b.md", "c.md", "d.png")})
    )
    moved = (tmp_path / "v1").rename(tmp_path / "v2")
    (moved / "c.md").unlink()
    annotate_corpus(cli, write_files(moved, {"b.md": "A pump.", "e.md": "A valve."}))
    assert get_last_result(cli)["load"].items() >= {"added": 1, "replaced": 1, "unchanged": 1}.items()
    assert cli.sql("SELECT source FROM rejects") == [(str(moved / "d.png"),)]


def test_directory_that_is_replaced_by_a_link_is_the_same_input(cli, tmp_path):
    annotate_corpus(cli, write_files(tmp_path / "docs", {"index.md": "A pump."}))
    shutil.rmtree(tmp_path / "docs")
    (tmp_path / "docs").symlink_to(write_files(tmp_path / "r2", {"index.md": "A valve."}))
    annotate_corpus(cli, tmp_path / "docs")
    assert list_texts(cli) == ["A valve."]


def test_file_name_that_is_not_utf8_keeps_its_id_when_moved(cli, tmp_path):
    annotate_corpus(cli, write_files(tmp_path / "v1", {os.fsdecode(b"caf\xe9.txt"): make_text(1)}))
    before = get_texts(cli)
    annotate_corpus(cli, (tmp_path / "v1").rename(tmp_path / "v2"))
    assert get_texts(cli) == before


def test_rotated_table_is_not_stored_twice(cli, tmp_path):
    rows = [[make_text(index)] for index in range(6)]
    annotate_corpus(cli, write_csv(tmp_path / "logs" / "log.csv", rows[:3], ["text"]).parent)
    (tmp_path / "logs" / "log.csv").rename(tmp_path / "logs" / "log.1.csv")
    annotate_corpus(cli, write_csv(tmp_path / "logs" / "log.csv", rows[3:], ["text"]).parent)
    assert list_texts(cli) == sorted(text for (text,) in rows)


@pytest.mark.parametrize("shared", [{}, {"LICENSE.md": make_text("license")}])
def test_different_directories_with_the_same_file_names_are_both_kept(cli, tmp_path, shared):
    for name in ("alpha", "beta"):
        annotate_corpus(
            cli, write_files(tmp_path / name, {"index.md": f"The {name} project uses a gear pump.", **shared})
        )
    assert len(get_texts(cli)) == 2 * (1 + len(shared))


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize(
    ("shared_names", "distinct_names"),
    [
        (["LICENSE.md", "CODE_OF_CONDUCT.md", "CONTRIBUTING.md"], ["index.md"]),
        (["LICENSE.md"], ["index.md", "guide.md"]),
        (["terms.md"], ["index.md", "guide.md"]),
    ],
)
def test_shared_files_do_not_justify_replacing_unrelated_ones(cli, tmp_path, shared_names, distinct_names, is_deleted):
    expected = set()
    for project in ("alpha", "beta"):
        contents = {name: make_text(name) for name in shared_names}
        contents |= {name: make_text((project, name)) for name in distinct_names}
        expected.update(contents.values())
        annotate_corpus(cli, write_files(tmp_path / project, contents))
        if is_deleted:
            shutil.rmtree(tmp_path / project)
    assert set(list_texts(cli)) == expected


def test_shared_footer_does_not_indicate_a_copy(cli, tmp_path):
    footer = " ".join(f"clause{index}" for index in range(120))
    for year in ("2025", "2026"):
        contents = {f"{month}.txt": f"{make_text((year, month))}\n\n{footer}" for month in ("jan", "feb", "mar")}
        annotate_corpus(cli, write_files(tmp_path / year, contents))
    assert len(get_texts(cli)) == 6


@pytest.mark.parametrize(("rewritten_count", "expected_count"), [(10, 100), (40, 140)])
def test_copy_replaces_unrelated_texts_only_if_nearly_all_files_agree(cli, tmp_path, rewritten_count, expected_count):
    contents = {f"{index:02}.txt": make_text(index) for index in range(100)}
    annotate_corpus(cli, write_files(tmp_path / "v1", contents))
    contents |= {f"{index:02}.txt": f"Rewritten page{index}." for index in range(rewritten_count)}
    contents |= {name: f"{contents[name]} Fixed." for name in ("98.txt", "99.txt")}
    annotate_corpus(cli, write_files(tmp_path / "v2", contents))
    assert len(get_texts(cli)) == expected_count


def test_deleted_directory_is_not_replaced_by_an_unrelated_one(cli, tmp_path):
    for name in ("alpha", "beta"):
        annotate_corpus(cli, write_files(tmp_path / name, {"index.md": f"The {name} project uses a gear pump."}))
        shutil.rmtree(tmp_path / name)
    assert len(get_texts(cli)) == 2


def test_new_directory_at_a_vacated_path_is_distinct(cli, tmp_path):
    annotate_corpus(cli, write_files(tmp_path / "docs", {"index.md": make_text(1)}))
    annotate_corpus(cli, (tmp_path / "docs").rename(tmp_path / "archive"))
    annotate_corpus(cli, write_files(tmp_path / "docs", {"index.md": make_text(2)}))
    annotate_corpus(cli, tmp_path / "archive", tmp_path / "docs", "--prune")
    assert list_texts(cli) == sorted([make_text(1), make_text(2)])


def test_identical_rows_in_different_files_are_all_kept(cli, tmp_path):
    for name in ("part-1.csv", "part-2.csv"):
        annotate_corpus(cli, write_csv(tmp_path / name, [["A pump."], ["A valve."]], ["text"]))
    assert len(get_texts(cli)) == 4


def test_many_identical_files_move_together(cli, tmp_path):
    annotate_corpus(cli, write_files(tmp_path / "v1", {f"{index}/index.txt": "A pump." for index in range(150)}))
    before = get_texts(cli)
    annotate_corpus(cli, (tmp_path / "v1").rename(tmp_path / "v2"))
    assert get_texts(cli) == before
