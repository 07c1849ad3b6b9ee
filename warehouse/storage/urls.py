"""Recognition of fsspec URLs, and removal of the credentials in them. It imports only the standard library."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

_URL_START = re.compile(r"(?:[a-z]\w*::)*[a-z][\w+.-]+://", re.IGNORECASE)
_FILE_SCHEME = re.compile(r"(?:file|local)://(?:localhost(?=/))?", re.IGNORECASE)
# A password may contain "/" or "@". Over HTTP, a user name without a password is a token.
_USER_INFO = re.compile(
    r"(?<=://)[^/\s:@\[]*:(?!\d+/|:)\S*?@(?![^@/\s]*@)|(?:(?<=http://)|(?<=https://))[^/\s]*@", re.IGNORECASE
)
# Except over HTTP, "?" may be a wildcard, so a query must start with "name=".
# A quote or a space ends the URL in a message, unless more of the query follows it.
_QUERY = re.compile(
    r"(https?://[^\s?]{0,4096}+(?=\?)|://[^\n?]{0,4096}+(?=\?[\w.%&-]+=))"
    r"""\?(?:(?!::)[^\s'"]|['"](?=[\w&])| (?=[^\s?&]*+&[\w.%-]+=))*""",
    re.IGNORECASE,
)
_SECRET_VARIABLE = re.compile(r"SECRET|TOKEN|PASSWORD|_KEY|CONNECTION_STRING")
_MIN_SECRET_LENGTH = 8


def is_url(path: str) -> bool:
    return "://" in path and _URL_START.match(path) is not None


def strip_file_scheme(path: str) -> str:
    """Convert a `file://` URL to a local path, and return any other `path` unchanged."""
    return unquote(path[match.end() :]) if (match := _FILE_SCHEME.match(path)) else path


def strip_credentials(text: str) -> str:
    """Remove the password and the query, which may be a signature, from each URL in `text`."""
    return _QUERY.sub(r"\1", _USER_INFO.sub("", text)) if "://" in text else text


def strip_nested_credentials(value: Any) -> Any:
    """Apply `strip_credentials` to each string in the JSON-like `value`."""
    if isinstance(value, dict):
        return {key: strip_nested_credentials(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strip_nested_credentials(item) for item in value]
    return strip_credentials(value) if isinstance(value, str) else value


def describe_stored_credential(url: str) -> str:
    """Return the error message for a `url` with a credential in a setting that would be stored."""
    return (
        f"the URL {strip_credentials(url)} would be stored in the workspace, so it must have no password or query. "
        "Put credentials in the environment or in fsspec's configuration."
    )


def mask_secrets(message: str, url: str) -> str:
    """Remove the credentials of `url` and of the environment from a library's error `message`."""
    secrets = [value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    secrets += [match[0].partition(":")[2].removesuffix("@") for match in _USER_INFO.finditer(url)]
    message = strip_credentials(message)
    for secret in secrets:
        if len(secret) >= _MIN_SECRET_LENGTH:
            message = message.replace(secret, "***").replace(unquote(secret), "***")
    return message


def iter_ancestors(path: str) -> Iterator[str]:
    """Yield the directories above an absolute path or URL, the nearest first. `pathlib` would collapse "://"."""
    while (path := path.rpartition("/")[0]) and not path.endswith(":/"):
        yield path
