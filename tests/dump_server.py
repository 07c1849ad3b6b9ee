"""A loopback HTTP server with ETags, byte ranges, directory indexes and scripted failures."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class DumpRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        if server.responses:
            return self.send_body(*server.responses.pop(0))
        if self.path.endswith("/") and server.has_index:
            names = {path.removeprefix(self.path).split("/")[0] for path in server.files if path.startswith(self.path)}
            return self.send_body(200, {}, "".join(f'<a href="{name}/">{name}/</a>' for name in names).encode())
        if (content := server.files.get(self.path)) is None:
            return self.send_body(404, {}, b"")
        etag = f'"{hashlib.md5(content).hexdigest()}"'
        if self.headers["If-None-Match"] == etag:
            return self.send_body(304, {}, b"")
        offset = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == etag else 0
        headers = {"ETag": etag, "Content-Range": f"bytes {offset}-{len(content) - 1}/{len(content)}"}
        is_dump = ".xml" in self.path
        body = content[offset : server.get_disconnect_offset(offset) if is_dump else None]
        server.dump_bytes_sent += len(body) * is_dump
        return self.send_body(206 if offset else 200, headers | {"Content-Length": len(content) - offset}, body)

    def send_body(self, status, headers, body):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serve_dumps():
    """`files` maps URL paths to content. The `(status, headers, body)` tuples in `responses` are sent first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), DumpRequestHandler) as server:
        server.files, server.responses, server.requests = {}, [], []
        server.has_index, server.dump_bytes_sent, server.get_disconnect_offset = True, 0, lambda _: None
        server.origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
