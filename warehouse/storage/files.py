"""File system operations: atomic writes, removal, hashes and sizes."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xxhash import xxh3_128

TEMPORARY_SUFFIX = ".unfinished"
_HASH_BLOCK_BYTES = 1 << 20


@contextmanager
def replace_atomically(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a temporary path, and rename the file or directory created there to `path` if the block succeeds.

    With `sync`, the content is flushed to disk before the rename, and the parent directory after it.
    """
    temporary_path = get_temporary_path(path)
    try:
        yield temporary_path
        if sync:
            for written_path in [*temporary_path.rglob("*"), temporary_path]:
                sync_path(written_path)
        temporary_path.replace(path)
        if sync:
            sync_path(path.parent)
    finally:
        remove_path(temporary_path)


def write_atomically(path: Path, write: Callable[[Path], object]) -> None:
    """Create the parents of `path`, and replace it with the file or directory that `write` creates at its argument."""
    create_directory(path.parent)
    with replace_atomically(path) as temporary_path:
        write(temporary_path)


def write_if_missing(path: Path, write: Callable[[Path], object]) -> None:
    if not path.exists():
        write_atomically(path, write)


def get_temporary_path(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}{TEMPORARY_SUFFIX}")


def create_directory(path: Path, mode: int = 0o777) -> None:
    """Create `path` and its missing parents durably. `mode` applies only to `path`, and only if it is new."""
    if not path.is_dir():
        create_directory(path.parent)
        path.mkdir(mode, exist_ok=True)
        sync_path(path.parent)


def sync_path(path: Path) -> None:
    """Flush the content of the file `path`, or the entries of the directory `path`, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_path(path: Path) -> None:
    """Remove the file, symbolic link or directory tree at `path`, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink(missing_ok=True)


def hash_files(paths: Iterable[Path]) -> str:
    """Return the XXH3-128 hash of the concatenated contents of `paths`, as 32 hexadecimal digits."""
    digest = xxh3_128()
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while block := file.read(_HASH_BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()


def get_disk_usage(path: Path) -> int:
    """Return the size in bytes of the file or directory tree `path`, without following symbolic links."""
    files = path.rglob("*") if path.is_dir() and not path.is_symlink() else [path]
    return sum(file.lstat().st_size for file in files)
