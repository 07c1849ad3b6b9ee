"""Content hashes of input files."""

import os
from functools import lru_cache
from pathlib import Path

import xxhash

from beam_jobs.errors import InputError
from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.snapshots import Snapshot
from warehouse.storage.files import hash_files

_MIN_CACHED_BYTES = 1 << 20


def hash_file(path: Path | str) -> str:
    """Return the XXH3-128 hash of a file as 32 hex digits. It is cached for unchanged files of 1 MB or more.

    The hash of a remote object is that of its metadata.
    """
    if isinstance(path, RemotePath):
        return path.version.digest
    try:
        # For a small file, a file object and the buffer of `hashlib.file_digest` cost more than the read.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            status = os.fstat(descriptor)
            if status.st_size < _MIN_CACHED_BYTES:
                return xxhash.xxh3_128_hexdigest(os.read(descriptor, status.st_size))
        finally:
            os.close(descriptor)
        return _hash_large_file(Path(path).resolve(), Snapshot.from_status(status))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


@lru_cache(maxsize=1 << 16)
def _hash_large_file(path: Path, _cache_key: Snapshot) -> str:
    return hash_files([path])
