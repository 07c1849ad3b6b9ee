"""Detection of corrupt parts, and the `repair` command."""

import shutil

import pytest

from tests.corpus_files import annotate_corpus, get_texts, make_text, write_files
from tests.format_v1 import copy_workspace, read_files
from warehouse.storage.manifest import Manifest

TEXTS = {"a": "The boiler failed.", "b": "We saw a gear pump."}
MENTIONS = "SELECT doc_id, surface FROM mentions ORDER BY ALL"


def corrupt_file(path):
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)
    return path


def get_part_path(workspace, part_type, key):
    return workspace / "parts" / part_type / f"{key}.parquet"


@pytest.mark.parametrize("part_type", ["documents", "mentions", "concepts", "rejects"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_corrupt_part_is_reported_and_recreated(cli, part_type, is_deleted):
    rows = [*({"id": doc_id, "text": text} for doc_id, text in TEXTS.items()), {"id": "c", "text": None}]
    cli.annotate(rows)
    queries = (MENTIONS, "FROM concepts ORDER BY ALL", "FROM rejects")
    expected_rows = [cli.sql(query) for query in queries]
    (path,) = (path for path in (cli.workspace / "parts" / part_type).iterdir() if path.stem != "empty")
    path.unlink() if is_deleted else corrupt_file(path)
    for command in (["status"], ["annotate", "--corpus", "c"], ["gc"]):
        assert f"{path} is corrupt" in cli.get_error(*command)
    assert "Corrupt parts: 1." in cli("repair").stdout
    assert len(list(cli.workspace.glob("damaged/*"))) == (0 if is_deleted else 1)
    cli.annotate(rows)
    assert [cli.sql(query) for query in queries] == expected_rows


def test_repair_removes_a_corrupt_model_and_its_labels_only(cli, workspace):
    copy_workspace(workspace)
    expected_names = {name for (name,) in cli.sql("SELECT name FROM models")} - {"dictionary"}
    corrupt_file(next((workspace / "models" / "dictionary").glob("*.parquet")))
    assert "The model dictionary was removed" in cli("repair").stdout
    assert {name for (name,) in cli.sql("SELECT name FROM models")} == expected_names
    assert {path.name for path in (workspace / "models").iterdir()} == expected_names
    assert cli.sql("SELECT DISTINCT labeller FROM weak_labels ORDER BY ALL") == [("dsa",), ("spotlight",)]
    cli("gc")
    assert len(list(workspace.glob("damaged/models-*/model.json"))) == 1


@pytest.mark.parametrize(
    ("part_type", "command", "query"),
    [
        ("tagged", "tag", "SELECT DISTINCT doc_id FROM sentences ORDER BY ALL"),
        ("labels", "label", "FROM weak_labels WHERE labeller = 'dsa' ORDER BY ALL"),
        ("ngrams", "ngrams", "SELECT ngram, pattern, frequency FROM ngrams ORDER BY ALL"),
    ],
    ids=["tagged", "labels", "ngrams"],
)
def test_training_step_recreates_its_corrupt_part(cli, workspace, part_type, command, query):
    training = Manifest.load(copy_workspace(workspace)).get_corpus("wikipedia").training
    keys = {
        "tagged": training.tagged_parts,
        "labels": training.labellings["dsa"].parts,
        "ngrams": [training.ngrams_part],
    }
    expected_rows, expected_mentions = cli.sql(query), cli.sql(MENTIONS)
    assert expected_rows
    corrupt_file(get_part_path(workspace, part_type, keys[part_type][0]))
    cli("repair")
    assert cli.sql(query) == []
    cli(command)
    assert (cli.sql(query), cli.sql(MENTIONS)) == (expected_rows, expected_mentions)


def test_repair_derives_corrupt_articles_again(cli, workspace):
    key, query = Manifest.load(copy_workspace(workspace)).articles_part, "FROM concepts ORDER BY ALL"
    expected_rows = cli.sql(query)
    corrupt_file(get_part_path(workspace, "articles", key))
    cli("repair")
    assert cli.sql(query) == expected_rows


def test_repair_refuses_a_corrupt_list_of_retired_versions_and_changes_nothing(cli, workspace):
    corpus = Manifest.load(copy_workspace(workspace)).get_corpus("notes")
    cli("status")
    path = get_part_path(workspace, "versions", corpus.retired_part)
    backup = path.read_bytes()
    corrupt_file(path)
    files_before = read_files(workspace)
    assert f"versions/{corpus.retired_part} identifies the current documents of 'notes'" in cli.get_error("repair")
    assert read_files(workspace) == files_before
    path.write_bytes(backup)
    assert "Corrupt parts: 0." in cli("repair").stdout


@pytest.mark.parametrize("field_name", ["files_part", "locations_part"])
def test_moved_files_keep_their_ids_after_repair_of_a_listing(cli, workspace, tmp_path, field_name):
    annotate_corpus(cli, write_files(tmp_path / "v1", {f"{index}.txt": make_text(index) for index in range(3)}))
    expected_texts = get_texts(cli)
    annotate_corpus(cli, shutil.move(tmp_path / "v1", tmp_path / "v2"))
    corrupt_file(get_part_path(workspace, "listings", getattr(Manifest.load(workspace).get_corpus("c"), field_name)))
    assert "on all of its input again" in cli("repair").stdout
    annotate_corpus(cli, tmp_path / "v2")
    assert get_texts(cli) == expected_texts
