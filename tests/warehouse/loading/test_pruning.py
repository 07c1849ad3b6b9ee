"""`--prune` with unreadable input, and `--dry-run`."""

import os
import shutil
import subprocess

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
from tests.processes import get_program_path


@pytest.fixture
def docs(tmp_path):
    return write_files(tmp_path / "docs", {f"local/{index}.txt": make_text(index) for index in range(6)})


def read_tree(directory):
    return {path: path.is_file() and (path.stat().st_mtime_ns, path.read_bytes()) for path in directory.rglob("*")}


@pytest.mark.parametrize("pattern", ["", "*/*.txt", "**/*.txt"])
def test_broken_directory_link_retains_only_its_documents(cli, docs, tmp_path, pattern):
    (docs / "share").symlink_to(write_files(tmp_path / "mount", {"a.txt": "A pump."}))
    annotate_corpus(cli, docs / pattern)
    shutil.rmtree(tmp_path / "mount")
    (docs / "local" / "0.txt").unlink()
    annotate_corpus(cli, docs / pattern, "--prune")
    assert list_texts(cli) == sorted(["A pump.", *map(make_text, range(1, 6))])
    assert cli.sql("SELECT source, reason LIKE '%broken link%' FROM rejects") == [(str(docs / "share"), True)]
    (docs / "share").unlink()
    annotate_corpus(cli, docs / pattern, "--prune")
    assert "A pump." not in list_texts(cli)


@pytest.mark.parametrize("content", ["", "id,text\n", "\n\n"])
def test_empty_export_retains_only_its_documents(cli, docs, content):
    write_csv(docs / "monday.csv", {"a": "A pump."})
    annotate_corpus(cli, docs)
    (docs / "monday.csv").rename(docs / "export.csv")
    annotate_corpus(cli, docs)
    (docs / "export.csv").write_text(content)
    (docs / "local" / "0.txt").unlink()
    annotate_corpus(cli, docs, "--prune")
    assert get_texts(cli)["a"] == "A pump."
    assert get_last_result(cli)["load"].items() >= {"removed": 1, "spared": 1, "rejected": 1}.items()


def test_empty_export_under_a_new_name_retains_documents_of_the_old_name(cli, docs):
    write_csv(docs / "monday.csv", {"a": "A pump."})
    annotate_corpus(cli, docs)
    (docs / "monday.csv").rename(docs / "tuesday.csv").write_text("")
    annotate_corpus(cli, docs, "--prune")
    assert "a" in get_texts(cli)


def test_unreadable_paths_without_stored_documents_do_not_block_pruning(cli, docs):
    (docs / "empty.jsonl").touch()
    (docs / "dangling").symlink_to("nothing")
    annotate_corpus(cli, docs)
    (docs / "local" / "0.txt").unlink()
    annotate_corpus(cli, docs, "--prune")
    assert len(get_texts(cli)) == 5


def test_removing_over_half_of_a_corpus_requires_a_flag(cli, docs):
    annotate_corpus(cli, docs)
    assert "--force-prune" in cli.get_error("annotate", docs / "local/[01].txt", "--corpus", "c", "--prune")
    assert len(get_texts(cli)) == 6
    annotate_corpus(cli, docs / "local/[012].txt", "--prune")
    annotate_corpus(cli, docs / "local/0.txt", "--prune", "--force-prune")
    assert list_texts(cli) == [make_text(0)]


def test_dry_run_prints_the_counts_of_the_real_run_and_changes_nothing(cli, docs, workspace):
    assert "6 documents added" in annotate_corpus(cli, docs, "--dry-run").stderr
    assert not workspace.exists()
    annotate_corpus(cli, docs)
    before = read_tree(workspace)
    (docs / "local" / "0.txt").unlink()
    write_files(docs, {"local/1.txt": "A pump.", "new.txt": "A valve.", "scan.png": ""})
    counts = "1 documents added, 1 replaced, 4 unchanged, 1 removed, 1 rejected"

    output = annotate_corpus(cli, docs, "--prune", "--dry-run").stderr

    assert counts in output and "removed: '0.txt:" in output and "scan.png" in output
    assert "--force-prune" in annotate_corpus(cli, docs / "new.txt", "--prune", "--dry-run").stderr
    assert "1 of 1 parts to annotate" in annotate_corpus(cli, "--nested", "--dry-run").stderr
    assert read_tree(workspace) == before
    assert counts in annotate_corpus(cli, docs, "--prune").stderr


def test_unreadable_directory_removes_nothing(cli, docs):
    write_files(docs, {"locked/a.txt": "A pump."})
    annotate_corpus(cli, docs)
    (docs / "locked").chmod(0)
    # Permission bits bind root only without these capabilities.
    restrict = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [*restrict, get_program_path("conceptmill"), "-w", cli.workspace, "annotate", "--corpus", "c", "--prune"]
    outputs = [subprocess.run([*command, path], capture_output=True, text=True).stderr for path in (docs, docs / "*/*")]
    (docs / "locked").chmod(0o700)
    assert "Permission denied" in outputs[0] and "1 documents that are not in the input were kept" in outputs[1]
    assert "A pump." in list_texts(cli)
