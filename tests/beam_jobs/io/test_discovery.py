import os

import pytest

from beam_jobs.io.discovery import DiscoveredFile, discover_files, get_natural_sort_key
from tests.reader_files import create_text_files


def list_names(directory, pattern="", **options):
    return [os.path.relpath(file.path, directory) for file in discover_files(directory / pattern, **options)]


def test_natural_sort_compares_numbers_by_value_and_ignores_case():
    names = ["part10-p1", "part9-p11", "part9-p2", "b", "a10", "A10", "a2"]
    assert sorted(names, key=get_natural_sort_key) == names[::-1]


@pytest.mark.parametrize("pattern", ["", "*"])
def test_hidden_and_metadata_files_are_skipped(tmp_path, pattern):
    create_text_files(tmp_path, "a.gz", "b/c", ".git/config", "b/.DS_Store", "_SUCCESS", "__MACOSX/a.gz", "~$a.csv")
    assert list_names(tmp_path, pattern) == ["a.gz", "b/c"]


def test_hidden_file_is_found_when_named_explicitly(tmp_path):
    create_text_files(tmp_path, ".a.txt")
    assert list_names(tmp_path, ".a.txt") == [".a.txt"]


def test_subdirectories_are_skipped_unless_recursive(tmp_path):
    create_text_files(tmp_path, "a.xml", "old/b.xml")
    (tmp_path / "link").symlink_to(tmp_path / "old")
    assert list_names(tmp_path, recursive=False) == ["a.xml"]
    assert list_names(tmp_path) == ["a.xml", "old/b.xml"]


def test_linked_file_keeps_its_name_and_unresolved_alias(tmp_path):
    create_text_files(tmp_path, "blob")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.txt").symlink_to(tmp_path / "blob")
    (tmp_path / "current").symlink_to(tmp_path / "data")
    expected = DiscoveredFile(f"{tmp_path}/data/a.txt", f"{tmp_path}/blob", f"{tmp_path}/current/a.txt")
    assert list(discover_files(tmp_path / "current")) == list(discover_files(tmp_path / "current/a.txt")) == [expected]
