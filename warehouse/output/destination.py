"""The user's output file or object: replaced atomically, and compressed according to its suffix."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from warehouse.storage.files import replace_atomically
from warehouse.storage.remote import convert_remote_errors, open_filesystem
from warehouse.storage.urls import is_url, strip_credentials, strip_file_scheme

_COMPRESSION_BY_SUFFIX: dict[str, Any] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


def parse_destination(argument: str | Path | None) -> Path | str | None:
    """Return a local path, a URL, or None for standard output, which `argument` names as "-" or None."""
    if not isinstance(argument, str):
        return argument
    argument = strip_file_scheme(argument)
    return None if argument == "-" else argument if is_url(argument) else Path(os.path.expanduser(argument))


@contextmanager
def open_destination(argument: str | Path | None) -> Iterator[IO[bytes]]:
    """Yield a file that replaces the path or URL `argument` if the block succeeds. See `parse_destination`."""
    path = parse_destination(argument)
    if path is None:
        yield sys.stdout.buffer
    elif isinstance(path, str):
        with _upload_file(path) as temporary_path, _open_compressed(temporary_path, strip_credentials(path)) as file:
            yield file
    elif is_stream(path):
        with path.open("wb") as stream:
            yield stream
    else:
        # Not synced, because the directory may be write-only, or on a file system that cannot sync one.
        with replace_atomically(path.resolve(), sync=False) as temporary_path:
            try:
                temporary_path.touch()
            except OSError as error:
                raise OSError(f"{path} cannot be written: {error.strerror}") from None
            if path.exists():
                shutil.copymode(path, temporary_path)
            with _open_compressed(temporary_path, path.name) as file:
                yield file


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe or a device, such as /dev/stdout, which must not be replaced."""
    return path.exists() and not path.is_file()


def _open_compressed(path: Path, name: str) -> IO[bytes]:
    from xopen import xopen

    return xopen(path, "wb", threads=0, format=_COMPRESSION_BY_SUFFIX.get(Path(name).suffix.lower()))


@contextmanager
def _upload_file(url: str) -> Iterator[Path]:
    """Yield a temporary path, and upload it to `url` if the block succeeds. A failed export thus replaces nothing."""
    name = strip_credentials(url)
    with convert_remote_errors(f"{name} cannot be written", url, OSError, OSError):
        filesystem, key = open_filesystem(url)
        if name.endswith("/") or "/" not in name.rpartition("://")[2]:
            raise ValueError("the URL must end in a file name")
    with tempfile.TemporaryDirectory() as directory:
        # The file system infers the content type from the suffix.
        yield (temporary_path := Path(directory) / f"upload{Path(name).suffix[:20]}")
        with convert_remote_errors(f"{name} cannot be written", url, OSError, OSError):
            filesystem.put_file(str(temporary_path), key)
