"""Ingesting dumps into the `documents` and `links` views."""

import bz2
from collections import Counter
from xml.sax.saxutils import escape

import pytest

from beam_jobs.jobs.splits import assign_split


def write_dump(path, pages, host="a.example.org"):
    body = "".join(
        f"<page><title>{title}</title><ns>0</ns><id>{page_id}</id><revision><text>{escape(text)}</text></revision></page>\n"
        for page_id, (title, text) in pages.items()
    )
    path.write_text(f"<mediawiki><siteinfo><base>https://{host}/wiki/Main</base></siteinfo>\n{body}</mediawiki>")
    return path


PAGES = {1: ("Mill", "A [[water wheel]]s mill."), 2: ("Water wheel", "#REDIRECT [[Waterwheel]]"), 3: ("Weir", "A dam.")}


def test_links_have_text_offsets_and_follow_redirects(cli, tmp_path):
    cli("ingest", write_dump(tmp_path / "a.xml", PAGES))
    assert cli.sql("SELECT doc_id, title FROM documents ORDER BY ALL") == [("1", "Mill"), ("3", "Weir")]
    assert cli.sql(
        "SELECT text[start_char + 1:end_char], surface, target FROM links JOIN documents USING (doc_id)"
    ) == [("water wheels", "water wheels", "Waterwheel")]


def test_later_dump_adds_and_replaces_pages_by_id(cli, tmp_path):
    cli("ingest", write_dump(tmp_path / "a.xml", PAGES))
    cli(
        "ingest", write_dump(tmp_path / "b.xml", {1: ("Mill", "#REDIRECT [[Weir]]"), 2: ("Water wheel", "A [[mill]].")})
    )
    assert cli.sql("SELECT doc_id FROM documents ORDER BY ALL") == [("2",), ("3",)]
    assert cli.sql("SELECT doc_id, target FROM links") == [("2", "Weir")]


def test_different_wiki_requires_different_corpus(cli, tmp_path):
    cli("ingest", write_dump(tmp_path / "a.xml", PAGES))
    other_dump = write_dump(tmp_path / "b.xml", PAGES, host="b.example.org")
    assert "--corpus" in cli.get_error("ingest", other_dump)
    cli("ingest", other_dump, "--corpus", "b")
    assert cli.sql("SELECT corpus, count(*) FROM documents GROUP BY ALL ORDER BY ALL") == [("b", 2), ("wikipedia", 2)]


def test_limit_counts_pages_across_files(cli, tmp_path):
    write_dump(tmp_path / "part1.xml", PAGES)
    write_dump(tmp_path / "part2.xml", {4: ("Leat", "A channel."), 5: ("Sluice", "A gate.")})
    cli("ingest", tmp_path, "--limit", 3)
    assert cli.sql("SELECT doc_id FROM documents ORDER BY ALL") == [("1",), ("3",), ("4",)]


def test_oversized_page_is_rejected_without_affecting_others(cli, tmp_path):
    cli("ingest", write_dump(tmp_path / "a.xml", {**PAGES, 9: ("Heap", "{{z|" * 3_000_000)}))
    assert cli.sql("SELECT doc_id FROM documents ORDER BY ALL") == [("1",), ("3",)]
    assert cli.sql("SELECT doc_id FROM rejects WHERE reason <> ''") == [("9",)]


@pytest.mark.parametrize("expected_error", ["no such file", "truncated", "not a MediaWiki"])
def test_invalid_file_fails_and_leaves_warehouse_unchanged(cli, workspace, tmp_path, expected_error):
    cli("ingest", write_dump(tmp_path / "a.xml", PAGES))
    catalog = (workspace / "warehouse.duckdb").resolve()
    valid_dump, invalid_dump = write_dump(tmp_path / "b.xml", {7: ("Leat", "A channel.")}), tmp_path / "bad.xml.bz2"
    if expected_error != "no such file":
        invalid_dump.write_bytes(
            bz2.compress(valid_dump.read_bytes()[:-20] if expected_error == "truncated" else b"<html></html>")
        )
    message = cli.get_error("ingest", valid_dump, invalid_dump)
    assert "bad.xml.bz2" in message
    assert expected_error in message
    assert (workspace / "warehouse.duckdb").resolve() == catalog
    assert cli.sql("SELECT count(*) FROM documents") == [(2,)]


def test_split_proportions_match_paper():
    counts = Counter(assign_split(str(page_id)) for page_id in range(26_400))
    assert counts == pytest.approx({"training": 22_000, "validation": 3_000, "development": 700, "test": 700}, rel=0.1)
