"""An HTTP client that identifies itself and retries transient errors with backoff."""

import logging
import os
import ssl
import string
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import quote

import httpx

from beam_jobs.errors import InputError, TransientError
from beam_jobs.io.downloads import CONTACT_VARIABLE
from ce_models.http_headers import parse_retry_after

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60
_BACKOFF_SECONDS = (1, 2, 4, 8)
_MAX_RETRY_AFTER_SECONDS = 900
"""A download holds the workspace lock, so a longer delay ends the command instead."""
_MAX_TEXT_BYTES = 10_000_000
_MAX_ERROR_BODY_BYTES = 20_000
_MAX_EXPLANATION_CHARACTERS = 1000
_HEADER_COMMENT_CHARACTERS = " " + string.punctuation.translate(str.maketrans("", "", "()\\"))
_TRANSIENT_ERRORS = (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError, httpx.ProxyError)


class StatusError(Exception):
    """A response with an error status."""

    def __init__(self, response: httpx.Response) -> None:
        self.status = response.status_code
        self.is_transient = self.status in (408, 429) or self.status >= 500
        self.retry_after_seconds = parse_retry_after(response.headers)
        message = f"{response.url}: the server returned HTTP {self.status} ({response.reason_phrase})."
        if self.status in (403, 429):
            if explanation := _read_explanation(response):
                message += f' The response says: "{explanation}"'
            if not _get_contact():
                message += f" Wikimedia requires a contact: set {CONTACT_VARIABLE} to your email address or URL."
        super().__init__(message)


@dataclass(frozen=True)
class Client:
    session: httpx.Client

    @contextmanager
    def open_response(self, url: str, headers: Mapping[str, str] | None = None) -> Iterator[httpx.Response]:
        with self.session.stream("GET", url, headers=headers) as response:
            if not response.is_success and response.status_code != 304:
                raise StatusError(response)
            yield response

    def fetch_text(self, url: str, missing_statuses: tuple[int, ...] = (404,)) -> str:
        """Return the body of `url`, or an empty string if the status is one of `missing_statuses`."""

        def fetch_body() -> str:
            with self.open_response(url) as response:
                return _read_text(response, _MAX_TEXT_BYTES)

        try:
            return self.call_with_retries(fetch_body)
        except StatusError as error:
            if error.status in missing_statuses:
                return ""
            raise

    def call_with_retries[T](self, request: Callable[[], T], get_progress: Callable[[], int] = lambda: 0) -> T:
        """Call `request` until it succeeds. The backoff restarts whenever `get_progress` reaches a new maximum."""
        max_progress, failure_count = get_progress(), 0
        while True:
            try:
                return request()
            except (StatusError, *_TRANSIENT_ERRORS) as error:
                if isinstance(error, StatusError) and not error.is_transient:
                    raise
                if (progress := get_progress()) > max_progress:
                    max_progress, failure_count = progress, 0
                if failure_count == len(_BACKOFF_SECONDS):
                    raise
                retry_after = error.retry_after_seconds if isinstance(error, StatusError) else 0
                if retry_after > _MAX_RETRY_AFTER_SECONDS:
                    raise TransientError(
                        f"{error} Retry-After is {retry_after:,.0f} s. Run this again then."
                    ) from error
                delay = max(_BACKOFF_SECONDS[failure_count], retry_after)
                cause = f"HTTP {error.status}" if isinstance(error, StatusError) else error
                logger.warning("The request failed (%s). Retrying in %.0f s.", cause, delay)
            failure_count += 1
            time.sleep(delay)


@contextmanager
def open_client(url: str) -> Iterator[Client]:
    """Yield a client, and convert errors to `JobError` if they are transient and to `InputError` otherwise."""
    # Byte ranges and checksums refer to the stored file, so it must not be compressed in transit.
    headers = {"User-Agent": _build_user_agent(), "Accept-Encoding": "identity"}
    try:
        # The system's certificate store includes an organization's own authorities, unlike httpx's default.
        with httpx.Client(
            headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True, verify=ssl.create_default_context()
        ) as session:
            yield Client(session)
    except StatusError as error:
        raise (TransientError if error.is_transient else InputError)(str(error)) from error
    except (OSError, *_TRANSIENT_ERRORS) as error:
        raise TransientError(f"{url}: the download stopped ({error}). Run this again to resume.") from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise InputError(f"{url}: {error}") from error


def _get_contact() -> str:
    return " ".join(os.environ.get(CONTACT_VARIABLE, "").split())


def _build_user_agent() -> str:
    """Wikimedia's policy asks for `client/version (contact) library/version`."""
    contact = quote(os.fsencode(_get_contact()), safe=_HEADER_COMMENT_CHARACTERS) or "no contact configured"
    return f"Conceptmill/{version('conceptmill')} ({contact}) httpx/{httpx.__version__}"


def _read_text(response: httpx.Response, max_bytes: int) -> str:
    body = bytearray()
    for block in response.iter_bytes():
        body += block
        if len(body) >= max_bytes:
            break
    return body[:max_bytes].decode("utf-8-sig", errors="replace")


def _read_explanation(response: httpx.Response) -> str:
    from bs4 import BeautifulSoup

    text = ""
    with suppress(httpx.HTTPError):
        text = _read_text(response, _MAX_ERROR_BODY_BYTES)
    if "html" in response.headers.get("Content-Type", ""):
        text = BeautifulSoup(f"<div>{text}</div>", "html.parser").get_text(" ")
    return " ".join(text.split())[:_MAX_EXPLANATION_CHARACTERS]
