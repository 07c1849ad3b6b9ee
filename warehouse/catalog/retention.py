"""Deletion of superseded catalogs, and of the parts that only they reference."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from warehouse.catalog.leases import exclude_readers
from warehouse.catalog.publishing import is_catalog_modified
from warehouse.errors import WorkspaceError
from warehouse.storage.files import get_disk_usage, get_temporary_path, remove_path, sync_path
from warehouse.storage.manifest import MANIFEST_FILE, Manifest
from warehouse.storage.part_store import PartId, PartStore
from warehouse.storage.part_types import PartType
from warehouse.storage.workspace import CATALOG_FILE, list_catalogs

GRACE_SECONDS = 0.1
"""The time for a client that has just resolved the link `warehouse.duckdb` to lock the catalog that it found."""


@dataclass
class CatalogSweep:
    """The outcome of `delete_unused_catalogs`."""

    freed_bytes: int = 0
    released_parts: set[PartId] = field(default_factory=set)
    """The parts of the deleted catalogs."""
    retained_catalogs: list[Path] = field(default_factory=list)
    retained_parts: set[PartId] = field(default_factory=set)


def delete_unused_catalogs(
    root: Path, current_number: int, known_parts: dict[int, set[PartId]] | None = None
) -> CatalogSweep:
    """Delete each catalog other than `current_number` that is neither open nor modified.

    `known_parts` has the parts of some catalogs by number, which saves decoding their manifests. The caller must hold
    the workspace's lock.
    """
    sweep, known_parts = CatalogSweep(), known_parts or {}
    directories = [directory for directory in list_catalogs(root) if int(directory.name) != current_number]
    if directories:
        link_age = time.time() - (root / CATALOG_FILE).lstat().st_mtime
        time.sleep(min(max(GRACE_SECONDS - link_age, 0), GRACE_SECONDS))
    for directory in directories:
        if not (directory / MANIFEST_FILE).exists():
            sweep.retained_catalogs.append(directory)
            continue
        parts = known_parts.get(int(directory.name))
        if deleted_path := _unpublish_if_unused(directory):
            with suppress(WorkspaceError):  # `gc` deletes the parts of a corrupt manifest.
                sweep.released_parts.update(parts or Manifest.load(deleted_path).list_parts())
            sweep.freed_bytes += delete_paths([deleted_path])
        else:
            sweep.retained_catalogs.append(directory)
            sweep.retained_parts.update(parts or Manifest.load(directory).list_parts())
    return sweep


def delete_released_parts(store: PartStore, sweep: CatalogSweep, current_parts: set[PartId]) -> int:
    """Delete the released parts of `sweep` that no catalog references, and return their size in bytes.

    Replaced models are left to `gc`: they take long to train, and a program may be using one by its path.
    """
    unused_parts = sweep.released_parts - sweep.retained_parts - current_parts
    return delete_paths(store.get_path(*part) for part in unused_parts if part[0] is not PartType.MODELS)


def delete_paths(paths: Iterable[Path]) -> int:
    """Delete those of `paths` that exist, and return their size in bytes."""
    freed_bytes = 0
    for path in paths:
        with suppress(FileNotFoundError):
            freed_bytes += get_disk_usage(path)
        remove_path(path)
    return freed_bytes


def _unpublish_if_unused(directory: Path) -> Path | None:
    """Rename the catalog `directory` to a temporary path and return that, unless it is open or modified."""
    initial_stamp = _get_stamp(directory)
    # Hashing comes before locking, because closing any descriptor of a file releases the process's lock on it.
    if is_catalog_modified(directory):
        return None
    with exclude_readers(directory) as is_exclusive:
        if not is_exclusive or _get_stamp(directory) != initial_stamp:
            return None
        temporary_path = directory.rename(get_temporary_path(directory))
    sync_path(directory.parent)
    return temporary_path


def _get_stamp(directory: Path) -> dict[str, int]:
    return {path.name: path.lstat().st_mtime_ns for path in directory.iterdir()}
