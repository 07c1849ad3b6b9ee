"""moto's S3 server on loopback, with a request log, short listing pages and dropped connections."""

import os
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple
from unittest import mock

from moto.moto_server.werkzeug_app import create_backend_app
from moto.s3.models import s3_backends
from werkzeug.serving import WSGIRequestHandler, make_server

ACCESS_KEY = "AKIATESTACCESSKEY000"
SECRET_KEY = "test/secret+key/0123456789abcdefghijklmn"
PAGE_SIZE = 5


class Request(NamedTuple):
    method: str
    path: str
    query: str
    byte_range: str | None
    response_bytes: int


@dataclass
class S3Server:
    requests: list[Request] = field(default_factory=list)
    drops: dict[str, int] = field(default_factory=dict)
    """The number of responses to cut off halfway, by a substring of the path and query."""
    denied_paths: set[str] = field(default_factory=set)
    endpoint: str = ""
    bucket_count: int = 0

    def __post_init__(self):
        self._application = create_backend_app("s3")
        self._backend = s3_backends["123456789012"]["aws"]

    def __call__(self, environ, start_response):
        path, query = environ["PATH_INFO"], environ["QUERY_STRING"]
        if path in self.denied_paths:
            start_response("403 Forbidden", [("Content-Type", "application/xml")])
            return [f"<Error><Code>AccessDenied</Code><Message>{SECRET_KEY} is invalid</Message></Error>".encode()]
        body = b"".join(self._application(environ, start_response))
        self.requests.append(Request(environ["REQUEST_METHOD"], path, query, environ.get("HTTP_RANGE"), len(body)))
        for pattern, count in self.drops.items():
            if count and body and pattern in f"{path}?{query}":
                self.drops[pattern] -= 1
                return _drop_connection(environ["werkzeug.socket"], body)
        return [body]

    def create_bucket(self, contents=None):
        """Return the URL of a new bucket with `contents`, by key."""
        self.bucket_count += 1
        self._backend.create_bucket(name := f"bucket-{self.bucket_count}", "us-east-1")
        self.put_objects(f"s3://{name}", contents or {})
        return f"s3://{name}"

    def put_objects(self, bucket_url, contents):
        for key, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            self._backend.put_object(bucket_url.removeprefix("s3://"), key, data)

    def upload_directory(self, bucket_url, prefix, directory):
        files = (path for path in directory.rglob("*") if path.is_file())
        self.put_objects(bucket_url, {f"{prefix}/{path.relative_to(directory)}": path.read_bytes() for path in files})

    def get_object(self, bucket_url, key):
        stored = self._backend.get_object(bucket_url.removeprefix("s3://"), key)
        return stored and stored.value

    def delete_object(self, bucket_url, key):
        self._backend.delete_object(bucket_url.removeprefix("s3://"), key)

    def pop_downloads(self):
        """Return the requests for an object's content since the last call."""
        requests, self.requests = self.requests, []
        return [request for request in requests if request.method == "GET" and "list-type" not in request.query]


class _QuietHandler(WSGIRequestHandler):
    def log(self, *_arguments):
        pass


@contextmanager
def serve_s3(page_size=PAGE_SIZE):
    """Yield a server, with an environment in which S3 clients use only its endpoint and the test credentials."""
    s3_server = S3Server()
    http_server = make_server("127.0.0.1", 0, s3_server, threaded=True, request_handler=_QuietHandler)
    s3_server.endpoint = f"http://127.0.0.1:{http_server.server_port}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "FSSPEC_"))} | {
        "AWS_ENDPOINT_URL": s3_server.endpoint,
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
        "MOTO_S3_DEFAULT_MAX_KEYS": str(page_size),
    }
    thread = threading.Thread(target=http_server.serve_forever, kwargs={"poll_interval": 0.05})
    thread.start()
    try:
        with mock.patch.dict(os.environ, environment, clear=True):
            _clear_clients()
            yield s3_server
    finally:
        _clear_clients()
        http_server.shutdown()
        thread.join()


def _clear_clients():
    """A cached client keeps the endpoint with which it was created."""
    from s3fs import S3FileSystem

    S3FileSystem.clear_instance_cache()


def _drop_connection(connection, body):
    yield body[: len(body) // 2]
    connection.shutdown(socket.SHUT_RDWR)
