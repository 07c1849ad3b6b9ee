"""Files that a directory contains, but that are not part of the corpus."""

import os

import pytest

from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.records import Record
from tests.corpus_files import write_files
from tests.reader_files import create_text_files, read_records

STRAYS = {
    "package.json": '{"name": "site", "description": "A site."}',
    "plugin.json": '{\n "name": "a",\n "version": "1.0",\n "description": "A plugin."\n}',
    "settings.json": '{"theme": "dark"}',
    "words.json": '["a", "b"]',
    "sitemap.xml": '<?xml version="1.0"?><urlset/>',
    "feed.xml": "",
    "terms.txt": "concept  score  mention_count\n-------  -----  -------------\npump      0.84              1\n",
    "robots.txt": "User-agent: *",
    "prices.csv": "item,price\npump,3\n",
    "export.jsonl": '{"id":"1","text":"A pump.","spans":[[2,6]],"span_types":["term"]}\n',
    "export.txt": "-DOCSTART-\t-X-\tO\n\nA\tDT\tO\n",
    "query.csv": "corpus,doc_id,title,text,metadata,source\nc,1,,A pump.,{},a\n",
}
DOCUMENTS = {
    "a.md": "A pump.",
    "b.txt": "The concept\n-----------\nA valve.",
    "issue-1.json": '{"id": 1, "description": "A fan."}',
    "labels.jsonl": '{"id": "2", "text": "A seal.", "spans": [[2, 6]]}\n',
}


def test_strays_in_a_directory_are_rejects_and_are_read_when_named(tmp_path):
    write_files(
        tmp_path, STRAYS | DOCUMENTS | {"node_modules/a/README.md": "A.", "w/conceptmill.lock": "", "w/a.txt": ""}
    )
    is_document = {os.path.relpath(item.source, tmp_path): isinstance(item, Record) for item in read_records(tmp_path)}
    assert is_document == dict.fromkeys(STRAYS, False) | dict.fromkeys(DOCUMENTS, True)
    assert [read_records(tmp_path / name)[0].text for name in ("package.json", "export.jsonl")] == [
        "A site.",
        "A pump.",
    ]


@pytest.mark.parametrize(
    ("argument", "pattern", "expected"),
    [
        ("docs", "*.md", ["a.txt", "drafts/b.txt"]),
        ("docs", "drafts", ["a.txt"]),
        ("docs", "drafts/", ["a.txt"]),
        ("docs", "*/drafts/*", ["a.txt"]),
        ("docs", "**/drafts/**", ["a.txt"]),
        ("docs", "./docs/drafts/old", ["a.txt", "drafts/b.txt"]),
        ("docs", "{root}/docs/a.txt", ["drafts/b.txt", "drafts/old/c.md"]),
        ("docs/**/*.*", "old", ["a.txt", "drafts/b.txt"]),
        ("docs/drafts/b.txt", "drafts", []),
        ("{root}/docs/drafts", "**/docs/**", ["drafts/b.txt", "drafts/old/c.md"]),
    ],
)
def test_exclude_matches_names_and_paths_below_the_argument(tmp_path, monkeypatch, argument, pattern, expected):
    create_text_files(tmp_path / "docs", "a.txt", "drafts/b.txt", "drafts/old/c.md")
    monkeypatch.chdir(tmp_path)
    inputs = find_inputs([argument.format(root=tmp_path)], patterns=[pattern.format(root=tmp_path)])
    assert [os.path.relpath(path, "docs") for path in inputs.files] == expected


def test_expansion_of_a_shell_glob_is_put_in_natural_order(tmp_path):
    create_text_files(tmp_path, "p10.txt", "p2.txt", "fix.txt")
    for names, expected in (("p10 p2", "p2 p10"), ("p10 p2 fix", "p10 p2 fix")):
        files = find_inputs([f"{tmp_path}/{name}.txt" for name in names.split()]).files
        assert [path.stem for path in files] == expected.split()
