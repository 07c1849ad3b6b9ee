import gzip
import json
import tracemalloc

import pytest

from beam_jobs.io.lines import MAX_DOCUMENT_BYTES
from beam_jobs.readers.records import Reject
from tests.reader_files import plan_file_shards, read_records


def render_file(path, content):
    [record] = read_records(path, content)
    return record.title, plan_file_shards(path)[0].render_text(record).text, json.loads(record.metadata)


def test_oversized_file_is_rejected_in_bounded_memory(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a" * 10_000_000, 1) * 100)
    [shard] = plan_file_shards(tmp_path / "a.txt.gz")
    tracemalloc.start()
    [reject] = shard.read_records()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit" in reject.reason
    assert peak < 1.2 * MAX_DOCUMENT_BYTES


def test_binary_or_corrupt_file_is_rejected_with_its_id(tmp_path):
    [record] = read_records(tmp_path / "a.txt.gz", gzip.compress(b"text"))
    for content in [gzip.compress(bytes(range(32)) * 9), gzip.compress(b"text")[:-5]]:
        [reject] = read_records(tmp_path / "a.txt.gz", content)
        assert isinstance(reject, Reject)
        assert reject.doc_id == record.doc_id


def test_html_is_rendered_as_text_blocks(tmp_path):
    html = """<!doctype html><head><title>Pumps &amp; valves</title><style>p {}</style></head>
    <nav><a>Home</a></nav><h1>Heat <b>pump</b>s</h1><script>if (a < b) x("<p>")</script>
    <p>They move
       heat.<!-- note --><br>Call <code>run</code>.<br><br>Then stop.<pre>x = 1</pre>
    <ul><li>one<li>two</ul><table><tr><td>a<td>b</table>"""
    blocks = ["Pumps & valves", "Heat pumps", "They move heat.\nCall run.", "Then stop.", "one", "two", "a", "b"]
    path = tmp_path / "a.html"
    assert render_file(path, html) == ("Pumps & valves", "\n\n".join(blocks), {"path": str(path)})


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (b"", ""),
        (b"<div>" * 5000 + b"deep", "deep"),
        (b"<html><body><p>in</p></body></html>after", "in\n\nafter"),
        ('<meta charset="windows-1251"><p>Насос'.encode("cp1251"), "Насос"),
        ('<meta charset="iso-8859-1"><p>“a”'.encode("cp1252"), "“a”"),
        ('<?xml version="1.0" encoding="iso-8859-1"?><html><p>é'.encode(), "é"),
    ],
    ids=["empty", "deep", "trailing", "declared", "misdeclared", "xhtml"],
)
def test_unusual_html_keeps_all_text(tmp_path, html, expected):
    assert render_file(tmp_path / "a.html", html)[1] == expected


def test_markdown_front_matter_becomes_metadata(tmp_path):
    markdown = (
        "---\nyear: 2020\ndate: 2020-01-02\n---\n# Heat *pumps*\nSee [the\nguide](http://x.example)[^1].\n"
        "![logo](a.png)\n\n```\ncode\n```\n- one\n- two\n\n| a | b |\n|---|---|\n\n[^1]: A note.\n"
    )
    path = tmp_path / "a.md"
    assert render_file(path, markdown) == (
        "Heat pumps",
        "Heat pumps\n\nSee the guide.\n\none\n\ntwo\n\na\n\nb\n\nA note.",
        {"year": 2020, "date": "2020-01-02", "path": str(path)},
    )
    assert render_file(path, "---\ntitle: Valves\n---\nText")[:2] == ("Valves", "Valves\n\nText")
    assert render_file(path, "---\ntitle: Fans: a guide\n---\nText")[:2] == ("Fans: a guide", "Fans: a guide\n\nText")
    assert render_file(path, '+++\ntitle = "Fans"\n+++\nText')[:2] == ("Fans", "Fans\n\nText")
    assert render_file(path, "---\nJust a rule.\n\n---\nText")[1] == "Just a rule.\n\nText"
