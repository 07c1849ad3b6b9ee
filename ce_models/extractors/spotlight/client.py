"""An extractor that sends text to a DBpedia Spotlight server."""

import logging
import math
import re
import ssl
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any

import httpx
import orjson

from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.errors import ModelError, ServerUnavailableError
from ce_models.http_headers import parse_retry_after
from ce_models.loading.overrides import PositiveInt, UnitFloat, apply_overrides
from ce_models.spans.overlap import merge_spans

MAX_CHUNK_CHARACTERS = 5_000

_logger = logging.getLogger(__name__)

_HEADERS = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded; charset=UTF-8"}
# Spotlight reports its internal errors as 400, and the public server enforces its rate limit with 403.
_TRANSIENT_STATUSES = frozenset([400, 403, 429, *range(500, 600)])
_BACKOFF_SECONDS, _MAX_RETRY_DELAY_SECONDS = 0.5, 60
# UTF-8 cannot encode lone surrogates. The others are invalid in XML, from which older servers generate their JSON.
_UNSUPPORTED_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_UP_TO_LAST_BREAK = re.compile(r".*\n[^\S\n]*\n|.*[.!?]\s|.*\s|.*", re.DOTALL)

type _Hit = tuple[int, int, float]


@dataclass(frozen=True, kw_only=True)
class Options:
    url: str = ""
    confidence: UnitFloat = 0.1
    concurrency: PositiveInt = 4
    """The maximum number of concurrent requests from one process."""
    timeout: Annotated[float, 0.001, math.inf] = 60.0
    """The connect, read and write timeout of each attempt, in seconds."""
    retries: int = 5


class SpotlightLabeller:
    required_level = AnnotationLevel.TEXT

    def __init__(self, options: Options) -> None:
        url = _parse_endpoint_url(options.url)
        self._options = options
        # Credentials are kept apart from the URL, which appears in logs and error messages.
        self._url = url.copy_with(username=None, password=None)
        self._auth = (url.username, url.password) if url.userinfo else None

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        client, cancelled = self._create_client(), threading.Event()
        executor = ThreadPoolExecutor(self._options.concurrency)
        try:
            chunk_locations = {
                executor.submit(self._annotate_chunk, client, cancelled, chunk): (document_index, offset)
                for document_index, document in enumerate(documents)
                for offset, chunk in _split_into_chunks(document.text)
            }
            rows, dropped_count = [], 0
            for future in as_completed(chunk_locations):
                document_index, offset = chunk_locations[future]
                hits = future.result()
                rows += [
                    (document_index, start + offset, end + offset, score) for start, end, score in filter(None, hits)
                ]
                dropped_count += hits.count(None)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            cancelled.set()
            client.close()
        if dropped_count:
            _logger.warning(
                "Dropped %d of %d Spotlight hits: the surface form is not at the reported offset.",
                dropped_count,
                dropped_count + len(rows),
            )
        return merge_spans(Spans.from_rows(rows), nested=nested)

    def _create_client(self) -> httpx.Client:
        try:
            return httpx.Client(
                auth=self._auth,
                headers=_HEADERS,
                timeout=self._options.timeout,
                limits=httpx.Limits(max_keepalive_connections=self._options.concurrency),
                verify=_get_ssl_context(),
                trust_env=not _is_loopback(self._url.host),  # Text for a local server must not go to a proxy.
            )
        except (httpx.InvalidURL, ValueError, ImportError):  # A SOCKS proxy raises ImportError.
            # The cause is suppressed because it may contain the proxy's password.
            problem = "is unreachable: http_proxy, https_proxy and all_proxy must be http:// or https:// URLs"
            raise self._create_error(f"{problem}, and no_proxy a list of hosts") from None

    def _annotate_chunk(self, client: httpx.Client, cancelled: threading.Event, chunk: str) -> list[_Hit | None]:
        try:
            response = self._post_with_retries(client, cancelled, chunk)
        except httpx.RequestError as error:
            raise self._create_error(f"is unreachable: {str(error).rstrip('.')}", ServerUnavailableError) from error
        if response.has_redirect_location:
            raise self._create_error(f"redirects to {response.headers['Location']}. If you trust that URL, specify it")
        if (status := response.status_code) != 200:
            error_class = ServerUnavailableError if status in _TRANSIENT_STATUSES else ModelError
            raise self._create_error(f"returned HTTP {status}: {_get_body_excerpt(response)!r}", error_class)
        try:
            return list(_parse_hits(orjson.loads(response.content), chunk))
        except (ValueError, KeyError, TypeError) as error:
            problem = f"returned an invalid response ({error!r}): {_get_body_excerpt(response)!r}"
            raise self._create_error(problem) from error

    def _post_with_retries(self, client: httpx.Client, cancelled: threading.Event, chunk: str) -> httpx.Response:
        """Send `chunk`, and retry transient errors until the retries are exhausted or `cancelled` is set."""
        form = {"text": chunk, "confidence": self._options.confidence}
        for attempt in range(self._options.retries):
            retry_after = 0.0
            with suppress(httpx.RequestError):
                response = client.post(self._url, data=form)
                if response.status_code not in _TRANSIENT_STATUSES:
                    return response
                retry_after = parse_retry_after(response.headers)
            # The first retry is immediate, since the usual cause is a keep-alive connection that the server closed.
            backoff = _BACKOFF_SECONDS * 2 ** min(attempt, 16) if attempt else 0
            if cancelled.wait(min(retry_after or backoff, _MAX_RETRY_DELAY_SECONDS)):
                raise CancelledError
        return client.post(self._url, data=form)

    def _create_error(self, problem: str, error_class: type[ModelError] = ModelError) -> ModelError:
        return error_class(f"The Spotlight server at {self._url} {problem}.")


def load_extractor(
    directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str
) -> SpotlightLabeller:
    (options,) = apply_overrides([Options(**settings["options"])], overrides)
    return SpotlightLabeller(options)


@cache
def _get_ssl_context() -> ssl.SSLContext:
    """Return a context with the system's certificate authorities, which a private server may depend on."""
    return ssl.create_default_context()


def _parse_endpoint_url(server_url: str) -> httpx.URL:
    """Return the URL of the `annotate` endpoint of `server_url`."""
    try:
        url = httpx.URL(server_url.strip())
        is_valid = url.scheme in ("http", "https") and url.host.encode("idna") and 0 <= (url.port or 0) < 1 << 16
    except (httpx.InvalidURL, UnicodeError):
        is_valid = False
    if not is_valid:
        raise ModelError(
            f"Invalid Spotlight url {server_url!r}: expected the http:// or https:// URL of a server, "
            "as in the model name `spotlight:url=http://localhost:2222`."
        )
    path = url.raw_path.decode().partition("?")[0].rstrip("/")
    if not path.endswith("/annotate"):
        # The public server has a language code, such as /en, where a self-hosted server has /rest.
        path += "/annotate" if re.search(r"/(?:rest|[a-z]{2})$", path) else "/rest/annotate"
    return url.copy_with(path=path)


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _split_into_chunks(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each request. Characters are replaced one for one, which preserves offsets."""
    # The server normalizes this apostrophe in its surface forms, which then would not match the text.
    text = _UNSUPPORTED_CHARACTERS.sub(" ", text).replace("’", "'")
    start = 0
    while start < len(text):
        chunk = text[start : start + MAX_CHUNK_CHARACTERS]
        if start + len(chunk) < len(text):
            chunk = next(_UP_TO_LAST_BREAK.finditer(chunk))[0]
        if not chunk.isspace():
            yield start, chunk
        start += len(chunk)


def _parse_hits(body: Any, chunk: str) -> Iterator[_Hit | None]:
    """Yield each hit's start and end in code points and its score, or None if the hit does not match `chunk`."""
    if not isinstance(body["@text"], str):
        raise TypeError("@text is not a string")
    utf16_bytes = chunk.encode("utf-16-le")
    for hit in body.get("Resources") or ():
        surface, offset, score = hit["@surfaceForm"], int(hit["@offset"]), float(hit["@similarityScore"])
        start = len(utf16_bytes[: 2 * offset].decode("utf-16-le", "replace"))
        end = start + len(surface)
        # If a surface form has no candidates, the server reports a case variant that has some.
        is_match = surface and offset >= 0 and chunk[start:end].lower() == str.lower(surface)
        # Java may serialize NaN, which must not reach the stored scores.
        yield (start, end, score if math.isfinite(score) else 0.0) if is_match else None


def _get_body_excerpt(response: httpx.Response) -> str:
    return " ".join(response.content[:200].decode(errors="replace").split())
