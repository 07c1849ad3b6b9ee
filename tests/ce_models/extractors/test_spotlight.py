import json
import re
import socket
import threading
from itertools import chain, repeat
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ce_models
from ce_models.documents import Document
from ce_models.errors import ModelError, ServerUnavailableError
from ce_models.extractors.spotlight import client
from ce_models.extractors.spotlight.client import MAX_CHUNK_CHARACTERS, Options, SpotlightLabeller
from tests.spotlight_server import DISCONNECT, HANG, TRUNCATE, Response, run_spotlight_server

PHRASES = {"steam engine": 0.875, "engine room": 0.75, "steam": 0.625, "boiler": 0.25, "𝛼 ray": 1.0, "Ohm's law": 1.0}


@pytest.fixture
def server():
    with run_spotlight_server(PHRASES) as server:
        yield server


def find_hits(url, *texts, nested=False, **options):
    spans = SpotlightLabeller(Options(url=url, **options)).find_spans([Document(text) for text in texts], nested=nested)
    return list(zip(spans.document.tolist(), spans.get_surfaces(texts), spans.score.tolist(), strict=True))


def get_sent_texts(server):
    # A request that the client cancels before sending its body has no form.
    return [request.form["text"] for request in server.requests if request.form]


def test_hits_are_scored_and_merged_unless_nested(server):
    texts = ["Nothing here.", "A steam engine room & a boiler, by Ohm’s law."]
    assert find_hits(server.url, *texts) == [(1, "steam engine", 0.875), (1, "boiler", 0.25), (1, "Ohm’s law", 1.0)]
    nested = find_hits(server.url, *texts, nested=True, confidence=0.5)
    assert [surface for _, surface, _ in nested] == ["steam", "steam engine", "engine room", "Ohm’s law"]


def test_blank_text_is_not_get_sent_texts(server):
    assert (
        find_hits(server.url) == find_hits(server.url, "", " \n\xa0", "\0\ud800", " " * 3 * MAX_CHUNK_CHARACTERS) == []
    )
    assert server.requests == []


def test_offsets_are_in_code_points(server):
    fillers = st.text("a😀𐍈é\u0301\0\x1b\x85\ud83d\ude00\uffff\r\n\t &=+%’", max_size=6) | st.just("😀 x\n" * 700)

    @settings(max_examples=40)
    @given(st.lists(st.tuples(fillers, st.sampled_from(["boiler", "𝛼_ray"])), max_size=6))
    def check_offsets(segments):
        text = "".join(f"{filler} {phrase} " for filler, phrase in segments)
        spans = SpotlightLabeller(Options(url=server.url)).find_spans([Document("😀"), Document(text)])
        assert spans.group_offsets_by_document(2) == [[], [match.span() for match in re.finditer("boiler|𝛼_ray", text)]]

    server.phrases["𝛼_ray"] = 1.0
    check_offsets()


@pytest.mark.parametrize(
    ("unit", "ending"),
    [("A steam engine. It runs.\r\n\r\n", "\r\n\r\n"), ("A steam engine. ", ". "), ("boiler ", " "), ("x", "x")],
    ids=["paragraphs", "sentences", "words", "one run"],
)
def test_long_document_is_split_at_best_breaks(server, unit, ending):
    repeats = 3 * MAX_CHUNK_CHARACTERS // len(unit)
    assert len(find_hits(server.url, unit * repeats, concurrency=1)) == (repeats if " " in unit else 0)
    assert "".join(get_sent_texts(server)) == unit * repeats
    assert all(len(chunk) <= MAX_CHUNK_CHARACTERS and chunk.endswith(ending) for chunk in get_sent_texts(server))


@pytest.mark.parametrize("path", ["", "/", "/rest", "/rest/", "/rest/annotate", "/en", "/en/annotate/"])
def test_server_url_resolves_to_annotate_endpoint(server, path):
    assert find_hits(server.url + path, "A boiler.") == [(0, "boiler", 0.25)]
    assert server.requests[0].target == ("/en/annotate" if "/en" in path else "/rest/annotate")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1:2222",
        "ftp://127.0.0.1",
        "http://",
        "http://127.0.0.1:port",
        "http://127.0.0.1:70000",
        "http://a..b",
    ],
)
def test_invalid_url_error_shows_example(url):
    with pytest.raises(ModelError, match=f"Invalid Spotlight url {url!r}.*spotlight:url=http"):
        SpotlightLabeller(Options(url=url))


@pytest.mark.parametrize(
    "override",
    ["confidence=-0.1", "confidence=50", "confidence=nan", "concurrency=0", "timeout=0", "timeout=inf", "retries=-1"],
)
def test_out_of_range_option_is_rejected(server, override):
    name, value = override.split("=")
    with pytest.raises(ModelError, match=f"{value!r} for {name}"):
        ce_models.load(f"spotlight:url={server.url}:{override}")


def test_concurrency_limits_parallel_requests(server):
    server.barrier = threading.Barrier(3)
    assert len(find_hits(server.url, *["A boiler."] * 12, concurrency=3)) == 12
    assert server.max_active_count == 3


@pytest.mark.parametrize("fault", [400, 403, 429, 500, 503, DISCONNECT, TRUNCATE])
def test_transient_error_is_retried(server, fault):
    server.faults = iter([fault])
    assert find_hits(server.url, "A boiler.", retries=1) == [(0, "boiler", 0.25)]
    assert get_sent_texts(server) == ["A boiler."] * 2


def create_response(**hit):
    hit = {"surfaceForm": "boiler", "offset": "2", "similarityScore": "1.0"} | hit
    resource = {f"@{name}": value for name, value in hit.items()}
    return Response(200, json.dumps({"@text": "A boiler.", "Resources": [resource]}).encode())


@pytest.mark.parametrize(
    ("fault", "attempts", "cause"),
    [
        (400, 2, "HTTP 400: 'org.dbpedia.spotlight"),
        (DISCONNECT, 2, "is unreachable.*disconnected"),
        (404, 1, "HTTP 404"),
        (Response(200, b"<html>Log in</html>"), 1, "invalid response.*Log in"),
        (Response(200, b""), 1, "invalid response"),
        (Response(200, b"{}"), 1, "invalid response"),
        (Response(200, b"[]"), 1, "invalid response"),
        (create_response(similarityScore=None), 1, "invalid response"),
    ],
)
def test_permanent_error_names_url_and_cause(server, fault, attempts, cause):
    server.faults = repeat(fault)
    with pytest.raises(ModelError, match=f"{server.url}/rest/annotate .*{cause}"):
        find_hits(server.url, "A boiler.", retries=1)
    assert len(server.requests) == attempts


def test_hit_in_another_letter_case_is_kept(server):
    server.faults = iter([create_response()])
    assert find_hits(server.url, "A Boiler.") == [(0, "Boiler", 1.0)]


@pytest.mark.parametrize("hit", [{"offset": "3"}, {"offset": "-7"}, {"offset": "99"}, {"surfaceForm": "kettle"}])
def test_mismatched_hit_is_dropped_and_counted(server, caplog, hit):
    server.faults = iter([create_response(**hit)])
    assert find_hits(server.url, "A boiler.", "A boiler.", concurrency=1) == [(1, "boiler", 0.25)]
    assert "Dropped 1 of 2 Spotlight hits" in caplog.text


def test_nan_score_becomes_zero(server):
    server.faults = iter([create_response(similarityScore="NaN")])
    assert find_hits(server.url, "A boiler.") == [(0, "boiler", 0.0)]


def test_unresponsive_server_times_out(server):
    server.faults = repeat(HANG)
    with pytest.raises(ModelError, match="timed out"):
        find_hits(server.url, "A boiler.", timeout=0.05, retries=1)


def test_refused_connection_is_transient_error():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(ServerUnavailableError, match=r"127\.0\.0\.1.* is unreachable.*refused"):
            find_hits(f"http://127.0.0.1:{not_listening.getsockname()[1]}", *["A boiler."] * 50, retries=1)


def test_failure_cancels_pending_requests(server):
    server.faults = chain([Response(429, headers={"Retry-After": "50"}), 404], repeat(503))
    initial_threads = set(threading.enumerate())
    with pytest.raises(ModelError, match="HTTP 404"):
        find_hits(server.url, *[f"Boiler {number}." for number in range(100)], concurrency=2)
    for thread in set(threading.enumerate()) - initial_threads:
        if not thread.daemon:
            thread.join()
    assert get_sent_texts(server).count(get_sent_texts(server)[0]) == 1
    assert len(set(get_sent_texts(server))) <= 3


def test_redirect_is_reported_and_not_followed(server):
    with run_spotlight_server(PHRASES) as other:
        server.faults = repeat(Response(307, headers={"Location": f"{other.url}/rest/annotate"}))
        with pytest.raises(ModelError, match=f"redirects to {other.url}"):
            find_hits(server.url, "A boiler.")
        assert other.requests == []


def test_password_is_sent_but_not_logged(server, caplog):
    caplog.set_level("INFO")
    server.faults = repeat(401)
    with pytest.raises(ModelError) as raised:
        find_hits(server.url.replace("//", "//me:secret@"), "A boiler.")
    assert server.requests[0].headers["Authorization"] == "Basic bWU6c2VjcmV0"
    assert "secret" not in str(raised.value) + caplog.text


def test_proxy_is_used_except_for_loopback_and_no_proxy(server, monkeypatch):
    resolve_host = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *arguments: resolve_host("127.0.0.1", *arguments))
    urls = [server.url.replace("127.0.0.1", host) for host in ("127.0.0.1", "localhost", "direct.test", "proxied.test")]
    with run_spotlight_server(PHRASES) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "direct.test")
        for url in urls:
            assert find_hits(url, "A boiler.", retries=0) == [(0, "boiler", 0.25)]
    assert len(server.requests) == 3
    assert [request.target for request in proxy.requests] == [f"{urls[-1]}/rest/annotate"]

    monkeypatch.setenv("http_proxy", proxy.url.replace("http://", "ftp://me:secret@"))
    with pytest.raises(ModelError, match=r"http_proxy.* must be http://") as raised:
        find_hits(urls[-1], "A boiler.")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("retry_after", "expected_delays"),
    [
        ("", [0, 1, 2]),
        ("7", [7, 7, 7]),
        ("3600", [60, 60, 60]),
        ("Fri, 01 Jan 2100 00:00:00 GMT", [60, 60, 60]),
        ("Sat, 01 Jan 2000 00:00:00 GMT", [0, 1, 2]),
    ],
)
def test_retry_delay_follows_header_or_exponential_backoff(server, monkeypatch, retry_after, expected_delays):
    delays = []
    event = SimpleNamespace(wait=delays.append, set=lambda: None)
    monkeypatch.setattr(client, "threading", SimpleNamespace(Event=lambda: event))
    server.faults = repeat(Response(429, headers={"Retry-After": retry_after}))
    with pytest.raises(ServerUnavailableError, match="HTTP 429"):
        find_hits(server.url, "A boiler.", retries=3)
    assert delays == expected_delays
