"""Opens an input file, which is local or remote."""

import io
from pathlib import Path
from typing import IO, BinaryIO, cast

from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.remote.reading import RemoteFile

_REMOTE_BUFFER_BYTES = 2 << 20


def open_input(path: Path | str, end: int | None = None, start: int | None = None) -> IO[bytes]:
    """Open `path` for unbuffered reading. `end` and `start` size the requests of a `RemoteFile`."""
    return cast(IO[bytes], RemoteFile(path, end, start)) if isinstance(path, RemotePath) else io.FileIO(path)


def open_buffered(path: Path | str) -> BinaryIO:
    """Open `path` for a reader that often seeks back a little, which must not cost a request each time."""
    if isinstance(path, RemotePath):
        return io.BufferedReader(RemoteFile(path, end=0), _REMOTE_BUFFER_BYTES)
    return Path(path).open("rb")


def get_file_size(path: Path | str) -> int:
    return path.version.size if isinstance(path, RemotePath) else Path(path).stat().st_size
