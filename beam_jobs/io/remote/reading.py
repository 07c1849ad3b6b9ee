"""Reads remote objects with range requests."""

import atexit
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import batched
from typing import Any

from beam_jobs.errors import TransientError
from beam_jobs.io.remote.paths import ObjectVersion, RemotePath

HEAD_BYTES = 1 << 18
_MAX_READ_AHEAD_BYTES = 16 << 20
_CONCURRENT_REQUESTS = 32


class RemoteFile(io.RawIOBase):
    """A seekable file whose requests grow while it is read sequentially, but do not read ahead past `end`.

    Given `start`, the bytes from there to `end` are fetched in one request, because they will be read out of order.
    fsspec's own files ask for the object's metadata when they are opened, and read a fixed 50 MB ahead.
    """

    def __init__(self, path: RemotePath, end: int | None = None, start: int | None = None) -> None:
        self.name, self._path, self._size = str(path), path, path.version.size
        self._window = range(0) if start is None or end is None else range(start, end)
        self._read_ahead_end = self._size if end is None else end
        self._position = self._buffer_start = self._sequential_bytes = 0
        self._buffer = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        end = self._size if size is None or size < 0 else min(self._position + size, self._size)
        chunks = []
        while self._position < end:
            if not 0 <= self._position - self._buffer_start < len(self._buffer):
                self._fill_buffer(end)
            chunks.append(self._buffer[self._position - self._buffer_start : end - self._buffer_start])
            self._position += len(chunks[-1])
        return b"".join(chunks)

    def readinto(self, target: Any) -> int:
        data = self.read(len(target))
        target[: len(data)] = data
        return len(data)

    def _fill_buffer(self, min_end: int) -> None:
        start = self._position
        is_sequential = start == self._buffer_start + len(self._buffer)
        self._sequential_bytes = self._sequential_bytes + len(self._buffer) if is_sequential else 0
        if start < HEAD_BYTES:
            self._buffer_start, self._buffer = 0, _fetch_head(self._path, self._path.version)
            return
        if start in self._window and min_end <= self._window.stop:
            head = _fetch_head(self._path, self._path.version) if self._window.start < HEAD_BYTES else b""
            self._buffer_start = 0 if head else self._window.start
            self._buffer = head + _fetch_range(self._path, len(head) or self._window.start, self._window.stop)
            return
        read_ahead_end = min(start + min(3 * self._sequential_bytes, _MAX_READ_AHEAD_BYTES), self._read_ahead_end)
        self._buffer_start, self._buffer = start, _fetch_range(self._path, start, max(min_end, read_ahead_end))


def prefetch_heads[T](items: Iterable[T], get_path: Callable[[T], object]) -> Iterator[T]:
    """Yield `items`, after concurrently fetching the first bytes of those whose path is remote.

    The latency of one request after another would dominate the reading of small objects.
    """
    for batch in batched(items, _CONCURRENT_REQUESTS, strict=False):
        if paths := [path for path in map(get_path, batch) if type(path) is RemotePath]:
            map_requests(lambda path: _fetch_head(path, path.version), paths, *paths)
        yield from batch


def map_requests[T, R](function: Callable[[T], R], items: Sequence[T], *paths: RemotePath) -> list[R]:
    """Apply `function`, which reads `paths`, to `items`. Only asynchronous file systems allow concurrent calls."""
    with paths[0].convert_errors(TransientError):
        is_thread_safe = all(path.store.filesystem.async_impl for path in paths)
    if not is_thread_safe or len(items) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(_CONCURRENT_REQUESTS) as executor:
        return list(executor.map(function, items))


@lru_cache(maxsize=2 * _CONCURRENT_REQUESTS)
def _fetch_head(path: RemotePath, version: ObjectVersion) -> bytes:
    """Return the first `HEAD_BYTES`, which planning reads several times."""
    return _fetch_range(path, 0, min(HEAD_BYTES, version.size)) if version.size else b""


# The cache keeps file systems alive, and an archive's cannot be closed once the interpreter has unloaded fsspec.
atexit.register(_fetch_head.cache_clear)


def _fetch_range(path: RemotePath, start: int, end: int) -> bytes:
    # An `InputError` would become a stored reject of an object that is in fact readable.
    with path.convert_errors(TransientError):
        data = path.store.filesystem.cat_file(path.key, start=start, end=end)
    if len(data) != end - start:
        raise TransientError(f"{path}: received {len(data):,} of the {end - start:,} bytes at offset {start:,}")
    return data
