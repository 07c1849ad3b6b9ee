"""Detects a file that is modified after it was hashed."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from beam_jobs.errors import InputError
from beam_jobs.io.remote.paths import ObjectVersion, RemotePath, list_current_versions
from warehouse.storage.files import remove_path


class Snapshot(NamedTuple):
    inode: int
    size: int
    mtime_ns: int
    ctime_ns: int
    """Cannot be set by a writer, so it also reveals a file that was rewritten and then restored."""

    @classmethod
    def from_status(cls, status: os.stat_result) -> Snapshot:
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


type FileState = Snapshot | ObjectVersion | None


def take_snapshot(path: str | os.PathLike[str]) -> FileState:
    """Return None unless `path` is a regular file. Call it before hashing the file.

    For a remote object, return the version with which it was listed.
    """
    if isinstance(path, RemotePath):
        return path.version
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return Snapshot.from_status(status) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def require_unchanged(snapshots: Mapping[str, FileState], outputs: Iterable[Path]) -> Iterator[None]:
    """Delete `outputs` and raise `InputError` if a file in `snapshots` changes before the block ends.

    That error replaces any other, which the change may have caused.
    """

    def check_snapshots() -> None:
        versions = list_current_versions(path for path in snapshots if isinstance(path, RemotePath))
        for path, snapshot in snapshots.items():
            if (versions.get(path) if isinstance(path, RemotePath) else take_snapshot(path)) != snapshot:
                for output in outputs:
                    remove_path(output)
                raise InputError(f"{path} changed while it was read. Nothing was published; run the command again.")

    try:
        yield
    except Exception:
        check_snapshots()
        raise
    check_snapshots()
