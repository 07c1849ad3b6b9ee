"""A local server that responds as DBpedia Spotlight does.

with run_spotlight_server([("steam engine", 0.9), ("boiler", 0.3)]) as server:
    ...  # server.url
    server.faults = itertools.repeat(503)
"""

import json
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

HANG, DISCONNECT, TRUNCATE = "hang", "disconnect", "truncate"
"""Injected faults: no response until shutdown, a closed connection, and half a response body."""

_STACK_TRACE = b"org.dbpedia.spotlight.exceptions.InputException: failed\n\tat org.dbpedia.spotlight.web.rest"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Response(NamedTuple):
    status: int
    body: bytes = _STACK_TRACE
    headers: Mapping[str, str] = {}


class Request(NamedTuple):
    target: str
    headers: Mapping[str, str]
    form: dict[str, str]


class SpotlightServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, phrases, faults):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.phrases = dict(phrases)
        """Each phrase's score. A phrase is returned if its score is at least the request's confidence."""
        self.faults = iter(faults)
        """The fault of each next request: a status, a `Response`, HANG, DISCONNECT, TRUNCATE, or None for no fault."""
        self.requests: list[Request] = []
        self.barrier: threading.Barrier | None = None
        """If set, each request waits at this barrier before its response."""
        self.active_count = self.max_active_count = 0
        self.lock, self.stopping = threading.Lock(), threading.Event()

    def create_response(self, request: Request) -> Response:
        text, confidence = request.form.get("text", ""), request.form.get("confidence", "0.5")
        if urlsplit(request.target).path not in ("/rest/annotate", "/en/annotate"):
            return Response(404, b"")
        if not text.strip() or _NOT_XML.search(text):
            return Response(400)
        if request.headers["Accept"] != "application/json":
            return Response(200, b"<html><body></body></html>")
        resources = [
            {
                "@URI": "http://dbpedia.org/resource/" + phrase.replace(" ", "_"),
                "@support": "100",
                "@types": "",
                "@surfaceForm": phrase,
                "@offset": str(len(text[: match.start()].encode("utf-16-le")) // 2),
                "@similarityScore": str(score),
                "@percentageOfSecondRank": "1.5E-9",
            }
            for phrase, score in self.phrases.items()
            if score >= float(confidence)
            for match in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text.replace("’", "'"))
        ]
        response = {"@text": text, "@confidence": confidence, "@support": "0", "@types": "", "@policy": "whitelist"}
        return Response(200, json.dumps(response | ({"Resources": resources} if resources else {})).encode())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, self.headers, dict(parse_qsl(body.decode(), errors="strict")))
        with server.lock:
            server.requests.append(request)
            fault = next(server.faults, None)
            server.active_count += 1
            server.max_active_count = max(server.max_active_count, server.active_count)
        if server.barrier:
            server.barrier.wait(timeout=30)
        if fault == HANG:
            server.stopping.wait()
        with server.lock:
            server.active_count -= 1

        self.close_connection = fault in (HANG, DISCONNECT, TRUNCATE)
        if fault in (None, TRUNCATE):
            self._write_response(server.create_response(request), is_complete=fault is None)
        elif not self.close_connection:
            self._write_response(fault if isinstance(fault, Response) else Response(fault), is_complete=True)

    def _write_response(self, response, *, is_complete):
        self.send_response(response.status)
        for name, value in {"Content-Length": str(len(response.body)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body if is_complete else response.body[: len(response.body) // 2])

    def log_message(self, *_):
        pass


@contextmanager
def run_spotlight_server(
    phrases: Mapping[str, float] | Iterable[tuple[str, float]] = (), faults: Iterable = ()
) -> Iterator[SpotlightServer]:
    with SpotlightServer(phrases, faults) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
            thread.join()
