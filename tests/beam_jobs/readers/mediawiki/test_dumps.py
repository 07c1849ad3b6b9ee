import bz2
import gzip
import pickle
import random
import tracemalloc
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.errors import InputError
from beam_jobs.readers.mediawiki import shards as shards_module
from beam_jobs.readers.mediawiki.discovery import find_dumps
from beam_jobs.readers.mediawiki.pages import MAX_REVISION_BYTES, read_pages
from beam_jobs.readers.mediawiki.shards import plan_dump_shards
from beam_jobs.readers.mediawiki.wikitext import Site
from beam_jobs.readers.records import Reject

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo>
<dbname>mills</dbname><base>https://mills.example.org/wiki/Main_Page</base><case>first-letter</case>
<namespaces><namespace key="0"/><namespace key="100">Yard</namespace></namespaces></siteinfo>
"""
FOOTER = "</mediawiki>\n"


def make_revision(text, timestamp="2020-01-01T00:00:00Z"):
    return f"<revision><id>77</id><timestamp>{timestamp}</timestamp><text>{escape(text)}</text></revision>\n"


def make_page(number, text="Text.", title=None, extra="<ns>0</ns>", revisions=None):
    header = f"<title>{title or f'Page {number}'}</title><id>{number}</id>{extra}"
    return f"<page>{header}{revisions or make_revision(text)}</page>\n"


def make_dump(*pages, header=HEADER):
    return (header + "".join(pages) + FOOTER).encode()


def compress_streams(xml, length):
    return [bz2.compress(xml[start : start + length]) for start in range(0, len(xml), length)]


@pytest.fixture
def plan_shards(tmp_path):
    def plan_content(content, name="wiki.xml"):
        (tmp_path / name).write_bytes(content)
        return plan_dump_shards(tmp_path / name, tmp_path / "scratch")

    return plan_content


@pytest.fixture
def read_dump(plan_shards):
    return lambda content: [record for shard in plan_shards(content) for record in shard.read_records()]


TEXTS = [f"é<page>𝄞 {random.Random(number).randbytes(1000).hex()}" for number in range(150)]
LONG_DUMP = make_dump(*(make_page(number, text) for number, text in enumerate(TEXTS)))
ENCODERS = {
    "plain": lambda xml: xml,
    "byte-order mark": lambda xml: b"\xef\xbb\xbf<?xml version='1.0'?>\r\n" + xml.replace(b"\n", b"\r\n"),
    "gzip": gzip.compress,
    "bzip2": lambda xml: bz2.compress(xml, compresslevel=1),
    "multistream": lambda xml: b"".join(compress_streams(xml, 25_000)),
    "empty streams": lambda xml: bz2.compress(b"").join([b"", *compress_streams(xml, 90_000), b""]),
    "UTF-16": lambda xml: xml.decode().encode("utf-16"),
    "UTF-16 in bzip2": lambda xml: bz2.compress(xml.decode().encode("utf-16")),
}


@pytest.mark.parametrize("encoding", ENCODERS)
def test_shards_yield_each_page_once_in_every_format(plan_shards, monkeypatch, encoding):
    monkeypatch.setattr(shards_module, "MIN_SHARD_BYTES", 50_000)
    shards = pickle.loads(pickle.dumps(plan_shards(ENCODERS[encoding](LONG_DUMP))))
    by_shard = [[record.text for record in shard.read_records()] for shard in shards]
    assert sum(map(bool, by_shard)) >= 3
    assert [text for texts in by_shard for text in texts] == TEXTS
    assert len({shard.fingerprint for shard in shards}) == len(shards)


def test_shard_boundary_can_be_any_byte(plan_shards):
    [shard] = plan_shards(
        make_dump(make_page(1), make_page(2, revisions=make_revision("a") + make_revision("b")), make_page(3))
    )
    for offset in range(shard.end):
        halves = [*replace(shard, end=offset).read_records(), *replace(shard, start=offset).read_records()]
        assert halves == list(shard.read_records())


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 800)))
def test_chunk_boundaries_do_not_affect_records(offsets):
    xml = make_dump(make_page(1, "é"), make_page(2), make_page(3))
    chunks = [(xml[start:end], True) for start, end in pairwise([0, *sorted(offsets), None])]
    assert [record.text for record in read_pages(chunks, Site(), "")] == ["é", "Text.", "Text."]


def test_main_namespace_pages_and_redirects_are_read(read_dump):
    records = read_dump(
        make_dump(
            make_page(1, title="Talk:Mill", extra="<ns>1</ns>"),
            make_page(2, title="Yard:Mill", extra=""),
            make_page(3, title="Mill: a history", extra=""),
            make_page(4, revisions='<revision><text bytes="0" /></revision>'),
            make_page(5, "#REDIRECT [[Other]]", extra='<ns>0</ns><redirect title="Tide mill"/>'),
            make_page(6, "#redirect [[tide_mill#Use]]", extra=""),
            make_page(7, "#WEITERLEITUNG [[tide mill]]", extra="<redirect/>"),
        )
    )
    assert [(record.doc_id, record.redirect) for record in records] == [
        ("3", None), ("4", None), ("5", "Tide mill"), ("6", "Tide mill"), ("7", "Tide mill"),
    ]  # fmt: skip
    assert records[1].text == ""


def test_history_dump_yields_latest_revision_in_bounded_memory(plan_shards):
    old = make_revision("x" * 100_000, "2001-01-01T00:00:00Z") * 150
    shards = plan_shards(make_dump(make_page(1, revisions=old + make_revision("new", "2019-05-01T00:00:00Z") + old)))
    tracemalloc.start()
    records = [record for shard in shards for record in shard.read_records()]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [(record.text, record.revised) for record in records] == [("new", "2019-05-01T00:00:00Z")]
    assert peak < 8_000_000


@pytest.mark.parametrize(
    ("make_invalid_page", "reason"),
    [
        (lambda: make_page(2).replace("Text.", "a & b"), "malformed"),
        (lambda: make_page(2).replace("</text>", ""), "malformed"),
        (lambda: make_page(2).replace("<page>", "<pag>"), "malformed"),
        (lambda: make_page(2, "x" * MAX_REVISION_BYTES), "larger than"),
        (lambda: make_page(2, revisions=" "), "no text"),
        (lambda: make_page(2, revisions='<revision><text id="5" bytes="9"/></revision>'), "stub"),
        (lambda: make_page(2, revisions='<revision><text bytes="9" sha1="x"/></revision>'), "omits"),
        (lambda: make_page(2, revisions='<revision><text location="tt:5"/></revision>'), "omits"),
        (lambda: make_page(2, revisions='<revision><text deleted="deleted"/></revision>'), "omits"),
        (lambda: make_page(2).replace("Text.", "A lock.<br />It lifts boats."), "unescaped tag"),
        (lambda: make_page(2).replace("Text.", "A lock.<!-- note -->It lifts boats."), "unescaped tag"),
        (lambda: make_page(2, title="A <i>lock</i>"), "unescaped tag"),
        (lambda: make_page(2).replace("<text>", "<model>wikibase-item</model><text>"), "'wikibase-item'"),
    ],
)
def test_invalid_page_is_rejected_without_affecting_others(read_dump, make_invalid_page, reason):
    first, reject, last = read_dump(make_dump(make_page(1), make_invalid_page(), make_page(3)))
    assert (first.text, last.text) == ("Text.", "Text.")
    assert isinstance(reject, Reject) and reject.doc_id == "2" and reason in reject.reason


def flip_bit(content, index):
    return content[:index] + bytes([content[index] ^ 16]) + content[index + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "empty"),
        (lambda: b"<html><page></page></html>", "not a MediaWiki"),
        (lambda: bz2.compress(b"600:1:Mill\n"), "not a MediaWiki"),
        (lambda: LONG_DUMP[:150], "truncated"),
        (lambda: LONG_DUMP[: -len(FOOTER)], "truncated"),
        (lambda: gzip.compress(LONG_DUMP)[:-900], "truncated"),
        (lambda: bz2.compress(LONG_DUMP, 1)[:-900], "truncated"),
        (lambda: b"".join(compress_streams(LONG_DUMP, 90_000)[:-1]), "truncated"),
        (lambda: flip_bit(gzip.compress(LONG_DUMP), 90_000), "corrupt"),
        (lambda: flip_bit(bz2.compress(LONG_DUMP, 1), 90_000), "corrupt"),
        (lambda: flip_bit(b"".join(compress_streams(LONG_DUMP, 90_000)), 5), "corrupt"),
    ],
)
def test_invalid_file_raises_error_with_name_and_cause(read_dump, content, message):
    with pytest.raises(InputError, match=f"wiki.xml: .*{message}"):
        read_dump(content())


def test_corrupt_block_magic_raises_error(read_dump):
    parts = compress_streams(LONG_DUMP, 90_000)
    parts[2] = flip_bit(parts[2], 6)
    with pytest.raises(InputError, match="corrupt"):
        read_dump(b"".join(parts))


def test_missing_or_changed_file_raises_error(plan_shards, tmp_path):
    with pytest.raises(InputError, match=r"gone\.xml: No such file"):
        plan_dump_shards(tmp_path / "gone.xml", tmp_path)
    [shard] = plan_shards(make_dump(make_page(1)))
    Path(shard.source).write_bytes(make_dump())
    with pytest.raises(InputError, match="changed"):
        list(shard.read_records())


def test_fingerprint_depends_only_on_content(plan_shards):
    [first], [copy] = plan_shards(make_dump(make_page(1))), plan_shards(make_dump(make_page(1)), "copy.xml")
    [edited] = plan_shards(make_dump(make_page(1, "Next.")))
    assert first.fingerprint == copy.fingerprint != edited.fingerprint


def test_site_name_is_equal_across_schema_versions(plan_shards):
    def get_site_name(header):
        return plan_shards(make_dump(header=header))[0].site.name

    old_schema = HEADER.replace("<dbname>mills</dbname>", "").replace("https", "http")
    assert get_site_name(HEADER) == get_site_name(old_schema) == "mills.example.org"
    assert get_site_name(HEADER.replace("/wiki/", "/de/wiki/")) == "mills.example.org/de"
    assert get_site_name("<mediawiki>") == ""


def test_render_text_uses_namespaces_of_dump(plan_shards):
    [shard] = plan_shards(make_dump(make_page(1, "[[Yard:Tools|A]] [[saw]]")))
    assert shard.render_text(next(shard.read_records())) == ("A saw", [(2, 5, "Saw")])


def test_find_dumps_skips_metadata_files_and_sorts_naturally(tmp_path):
    names = ["w-multistream2.xml-p1p9.bz2", "w-multistream10.xml-p10p19.bz2"]
    index = "w-multistream-index2.txt-p1p9.bz2"
    for name in [
        *names,
        index,
        "README.md",
        "_SUCCESS",
        "SHA256SUMS",
        "index.html",
        "w-md5sums.txt",
        ".hidden.xml",
        f"{names[0]}-rss.xml",
    ]:
        (tmp_path / name).touch()
    expected = [tmp_path / name for name in names]
    assert find_dumps([tmp_path, expected[0]]) == find_dumps(sorted(tmp_path.glob("[!.]*"))) == expected

    (tmp_path / "empty" / "nested").mkdir(parents=True)
    (tmp_path / "empty" / "nested" / "a.xml").touch()
    for name, message in [(index, "only an index"), ("empty", "no dump"), ("gone", "no such")]:
        with pytest.raises(InputError, match=message):
            find_dumps([tmp_path / name])


def test_example_dump_renders_to_text_with_links(example_dump, tmp_path):
    [shard] = plan_dump_shards(example_dump, tmp_path)
    records = list(shard.read_records())
    articles = [shard.render_text(record) for record in records if not record.redirect]
    assert len(articles) >= 50
    assert all(len(links) >= 5 and not set(text) & set("[]{}|<=") for text, links in articles)
    assert {record.redirect for record in records} - {None} <= {record.title for record in records}
