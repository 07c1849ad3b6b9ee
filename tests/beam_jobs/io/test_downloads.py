import bz2
import hashlib
import re
import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from beam_jobs.errors import InputError, TransientError
from beam_jobs.io.downloads import download_dump
from tests.dump_server import serve_dumps

DUMP_PATH = "/examplewiki/latest/examplewiki-latest-pages-articles.xml.bz2"
DATED_NAME = "examplewiki-20240101-pages-articles.xml.bz2"
WIKI_PATH = "/other/mediawiki_content_current/examplewiki/"


@pytest.fixture
def delays(monkeypatch):
    """The backoff delays, which are recorded instead of slept."""
    recorded = []
    monkeypatch.setattr("beam_jobs.io.downloads.client.time", SimpleNamespace(sleep=recorded.append))
    return recorded


@pytest.fixture
def server(example_dump, monkeypatch, delays):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CONCEPTMILL_CONTACT", raising=False)
    with serve_dumps() as server:
        server.dump = server.files[DUMP_PATH] = bz2.compress(example_dump.read_bytes())
        server.url, server.wiki_url = server.origin + DUMP_PATH, server.origin + WIKI_PATH
        yield server


@pytest.fixture
def download(tmp_path):
    return lambda url: download_dump(url, tmp_path / "downloads")


def publish_sha1(server, content):
    line = f"{hashlib.sha1(content).hexdigest()}  {DATED_NAME}\n"
    server.files["/examplewiki/latest/examplewiki-latest-sha1sums.txt"] = line.encode()


def publish_export(server, date, contents, is_complete=True):
    """Return the URL paths of the parts."""
    directory = f"{WIKI_PATH}{date}/xml/bzip2/"
    parts = {f"examplewiki-{date}-p{index}p{index}.xml.bz2": content for index, content in enumerate(contents, 1)}
    files = parts | {"_SUCCESS": b""}
    if is_complete:
        lines = [f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items()]
        files["SHA256SUMS"] = "".join(lines).encode()
    server.files |= {directory + name: content for name, content in files.items()}
    return [directory + name for name in parts]


def read_files(directory):
    return sorted(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def test_interrupted_download_resumes_and_is_cached(cli, server):
    publish_sha1(server, server.dump)
    server.get_disconnect_offset = lambda _: 5000
    assert "Run this again to resume" in cli.get_error("ingest", server.url)
    server.get_disconnect_offset = lambda _: None
    assert "checksum verified" in cli("ingest", server.url).stderr
    assert "unchanged" in cli("ingest", server.url).stderr
    assert server.dump_bytes_sent < len(server.dump) + 10
    assert cli.sql("SELECT count(*) > 10 FROM documents") == [(True,)]


def test_changed_file_replaces_partial_and_cached_downloads(server, download):
    server.get_disconnect_offset = lambda _: 5000
    with pytest.raises(TransientError):
        download(server.url)
    server.get_disconnect_offset = lambda _: None
    for content in (b"first", b"second"):
        server.files[DUMP_PATH] = content
        assert download(server.url).read_bytes() == content
    server.dump_bytes_sent = 0
    assert (download(server.url).read_bytes(), server.dump_bytes_sent) == (b"second", 0)


def test_wrong_checksum_or_url_publishes_nothing(cli, server, workspace):
    assert "not abc" in cli.get_error("ingest", f"{server.url}#sha256=abc")
    publish_sha1(server, b"something else")
    assert "was deleted" in cli.get_error("ingest", server.url)
    assert "HTTP 404" in cli.get_error("ingest", f"{server.url}.gone")
    assert "Invalid port" in cli.get_error("ingest", "http://127.0.0.1:port/dump.xml")
    assert not (workspace / "warehouse.duckdb").exists()


def test_latest_link_resolves_to_the_dated_file_in_the_checksum_list(server, download):
    server.files[f"/examplewiki/20240101/{DATED_NAME}"] = b"another run"
    publish_sha1(server, b"another run")
    assert download(server.url).read_bytes() == b"another run"


def test_ingest_reads_all_parts_of_the_newest_complete_export(cli, server, example_dump):
    xml = example_dump.read_text(encoding="utf-8")
    header, pages = xml[: xml.index("<page>")], re.findall(r"(?s)<page>.*?</page>", xml)
    parts = [bz2.compress(f"{header}{''.join(half)}</mediawiki>".encode()) for half in (pages[:9], pages[9:])]
    publish_export(server, "2024-01-01", [b"older"])
    publish_export(server, "2024-02-01", parts)
    publish_export(server, "2024-03-01", [b"incomplete"], is_complete=False)
    assert "export of 2024-02-01" in cli("ingest", server.wiki_url).stderr
    assert "unchanged" in cli("ingest", server.wiki_url).stderr
    assert server.dump_bytes_sent == sum(map(len, parts))
    publish_export(server, "2024-03-01", [server.dump])
    assert "export of 2024-03-01" in cli("ingest", server.wiki_url).stderr
    cli("ingest", example_dump, "--corpus", "expected")
    query = "SELECT doc_id, text FROM documents WHERE corpus = '{}' ORDER BY ALL"
    assert cli.sql(query.format("wikipedia")) == cli.sql(query.format("expected"))


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("", b"new"),
        ("/", b"new"),
        ("/2024-01-01", b"old"),
        ("/2024-01-01/xml/bzip2/", b"old"),
        ("/2024-01-01/xml/bzip2/SHA256SUMS", b"old"),
    ],
)
def test_export_url_forms(server, download, suffix, expected):
    publish_export(server, "2024-01-01", [b"old"])
    publish_export(server, "2024-02-01", [b"new"])
    assert read_files(download(server.wiki_url.rstrip("/") + suffix)) == [expected]


def test_recent_months_are_probed_without_a_directory_index(server, download):
    server.has_index = False
    with pytest.raises(InputError, match="no complete export"):
        download(server.wiki_url)
    publish_export(server, f"{datetime.now(UTC) - timedelta(days=70):%Y-%m}-01", [b"part"])
    assert read_files(download(server.wiki_url)) == [b"part"]


def test_incomplete_month_is_rejected(server, download):
    publish_export(server, "2024-01-01", [b"part"], is_complete=False)
    with pytest.raises(InputError, match="incomplete"):
        download(f"{server.wiki_url}2024-01-01/")


def test_new_export_replaces_older_downloads_only_once_verified(server, download, tmp_path):
    publish_export(server, "2024-01-01", [b"old"])
    old_directory = download(server.wiki_url)
    _, second_path = publish_export(server, "2024-02-01", [b"first", b"second"])
    server.files[second_path] = b"corrupt"
    for url in (server.wiki_url, server.origin + second_path):
        with pytest.raises(TransientError, match="checksum mismatch"):
            download(url)
    assert read_files(old_directory) == [b"old"]

    server.files[second_path], server.dump_bytes_sent = b"second", 0
    assert read_files(download(server.wiki_url).parent) == [b"first", b"second"]
    assert server.dump_bytes_sent == len(b"second")


def test_regenerated_export_replaces_cached_parts(server, download):
    publish_export(server, "2024-01-01", [b"first", b"second"])
    download(server.wiki_url)
    publish_export(server, "2024-01-01", [b"merged"])
    assert read_files(download(server.wiki_url)) == [b"merged"]


@pytest.mark.parametrize(
    ("line", "message"), [(f"{'0' * 64}  ../../escape.xml", "not a plain file name"), ("0a1b", "line 2: expected")]
)
def test_invalid_checksum_list_is_rejected(server, download, line, message):
    publish_export(server, "2024-01-01", [b"part"])
    list_path = f"{WIKI_PATH}2024-01-01/xml/bzip2/SHA256SUMS"
    server.files[list_path] = server.files[list_path].splitlines(keepends=True)[0] + line.encode()
    with pytest.raises(InputError, match=message):
        download(server.wiki_url)


@pytest.mark.parametrize(
    ("contact", "expected"),
    [
        ("", "no contact configured"),
        ("https://example.org/~a; a@example.org", "https://example.org/~a; a@example.org"),
        ("Zoë (lab)\r\nX-Header: 1", "Zo%C3%AB %28lab%29 X-Header: 1"),
    ],
)
def test_user_agent_contains_the_contact(server, download, monkeypatch, contact, expected):
    monkeypatch.setenv("CONCEPTMILL_CONTACT", contact)
    download(server.url)
    (user_agent,) = {headers["User-Agent"] for _, headers in server.requests}
    assert re.fullmatch(rf"Conceptmill/\S+ \({re.escape(expected)}\) httpx/\S+", user_agent)


def test_retry_after_overrides_a_shorter_backoff(server, download, delays):
    values = ["30", formatdate(time.time() + 100, usegmt=True), "soon", "0"]
    server.responses = [
        (status, {"Retry-After": value}, b"") for status, value in zip((429, 503) * 2, values, strict=True)
    ]
    assert download(server.url).read_bytes() == server.dump
    assert delays == [30, pytest.approx(100, abs=10), 4, 8]


def test_retries_are_limited(server, download, delays):
    server.responses = [(503, {}, b"")] * 5 + [(429, {"Retry-After": "3600"}, b"")]
    with pytest.raises(TransientError, match="HTTP 503"):
        download(server.url)
    with pytest.raises(TransientError, match="Retry-After is 3,600 s"):
        download(server.url)
    assert delays == [1, 2, 4, 8]


def test_progress_resets_the_backoff(server, download, delays):
    server.get_disconnect_offset = lambda offset: offset + len(server.dump) // 10
    assert download(server.url).read_bytes() == server.dump
    assert delays == [1] * 10


def test_403_shows_the_response_body(cli, server, delays):
    page = b"<html><style>p { color: red }</style><p>Please set a\n<b>user agent</b></p></html>"
    server.responses = [(403, {"Content-Type": "text/html"}, page)] * 2
    message = cli.get_error("ingest", server.wiki_url)
    assert '"Please set a user agent"' in message
    assert "CONCEPTMILL_CONTACT" in message
    assert not delays
