"""The file locks through which readers keep a catalog, and therefore its parts, from being deleted."""

import fcntl
import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from warehouse.storage.manifest import MANIFEST_FILE
from warehouse.storage.workspace import CATALOG_FILE


def lease_catalog(directory: Path, holder: object) -> bool:
    """Keep the catalog in `directory` while `holder` exists. Return False if the catalog was already deleted."""
    path = directory / MANIFEST_FILE
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    weakref.finalize(holder, os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    return path.exists()


@contextmanager
def exclude_readers(directory: Path) -> Iterator[bool]:
    """Yield True, and keep readers from opening the catalog in `directory`, unless one already has it open."""
    with ExitStack() as stack:
        is_exclusive = True
        # DuckDB clients lock the database file, and `lease_catalog` locks the manifest next to it.
        for name, lock_file in ((CATALOG_FILE, fcntl.lockf), (MANIFEST_FILE, fcntl.flock)):
            try:
                lock_file(stack.enter_context((directory / name).open("r+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except FileNotFoundError:
                continue
            except OSError:
                is_exclusive = False
        yield is_exclusive
