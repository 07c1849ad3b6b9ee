"""Access to fsspec file systems, with errors that name the URL and contain no credential."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from warehouse.storage.urls import is_url, mask_secrets, strip_credentials

_EXTRAS_BY_PROTOCOL = {"s3": "s3", "s3a": "s3", "gs": "gcs", "gcs": "gcs", "http": "http", "https": "http"}
_BUCKET_WITH_PASSWORD = re.compile(r"\b(?:s3a?|gs|gcs)://[^/]*:\S*@")
# Matched by name, because the libraries that define them are optional.
_PERMANENT_ERROR_NAME = re.compile(r"Credential|ProfileNotFound|ParamValidation|BadZipFile|error_perm")


def _strip_logged_credentials(record: logging.LogRecord) -> bool:
    record.msg, record.args = strip_credentials(record.getMessage()), None
    return True


# fsspec logs the whole URL of each request that it retries.
logging.getLogger("fsspec.http").addFilter(_strip_logged_credentials)


def open_filesystem(url: str) -> tuple[Any, str]:
    """Return the file system of `url`, and the path within it."""
    from fsspec.core import url_to_fs

    if _BUCKET_WITH_PASSWORD.search(url):
        raise ValueError("a bucket's URL takes no credentials. Set them in the environment, as for the provider's CLI")
    # A cached listing would hide new and changed objects.
    return url_to_fs(url, use_listings_cache=False)


@contextmanager
def convert_remote_errors(
    name: str, url: str, permanent: type[Exception], transient: type[Exception]
) -> Iterator[None]:
    """Raise any error of the block as `permanent`, or as `transient` if a retry may resolve it.

    `name` is the object's name for the message, and `url` the URL with any credentials.
    """
    try:
        yield
    except Exception as error:  # each file system has its own exception classes
        is_permanent, cause = _classify_error(error, url)
        # Without the chain, which a scheduled run would log unmasked.
        raise (permanent if is_permanent else transient)(mask_secrets(f"{name}: {cause}", url)) from None


def is_deleted(source: str) -> bool:
    """Return whether the path or URL `source` is known not to exist."""
    if not is_url(source):
        return not os.path.exists(source)  # noqa: PTH110
    try:
        filesystem, path = open_filesystem(source)
        filesystem.info(path)
    except Exception as error:
        return isinstance(_unwrap_http_error(error), FileNotFoundError)
    return False


def _classify_error(error: BaseException, url: str) -> tuple[bool, str]:
    """Return whether `error` is permanent, and its cause in words."""
    error = _unwrap_http_error(error)
    if isinstance(error, ImportError):
        protocol = strip_credentials(url).rpartition("::")[2].partition(":")[0].lower()
        if extra := _EXTRAS_BY_PROTOCOL.get(protocol):
            return True, f"{protocol}:// URLs need an extra: pip install 'conceptmill[{extra}]'"
    if isinstance(error, FileNotFoundError):
        return True, "no such bucket, file or directory"
    if isinstance(error, PermissionError) or getattr(error, "status", None) in (401, 403):
        return True, f"access denied ({error}). Check the credentials and their permissions."
    if type(error).__name__ == "NoCredentialsError":
        return True, "no AWS credentials were found. Configure them, or set FSSPEC_S3_ANON=true for a public bucket."
    if isinstance(error, ValueError) and "range requests" in str(error):
        return True, "the server does not support range requests. Write the URL as simplecache::URL to download it."
    if isinstance(error, NotImplementedError):
        return True, "this file system does not support the operation"
    is_permanent = isinstance(error, ImportError | ValueError) or _PERMANENT_ERROR_NAME.search(type(error).__name__)
    return bool(is_permanent), str(error) or type(error).__name__


def _unwrap_http_error(error: BaseException) -> BaseException:
    """Return the cause of `error` if fsspec has reported a refused or failed HTTP request as a missing file."""
    cause = error.__cause__
    is_http_failure = type(cause).__module__.startswith("aiohttp") and getattr(cause, "status", None) != 404
    return cause if cause and is_http_failure and isinstance(error, FileNotFoundError) else error
