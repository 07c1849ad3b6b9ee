"""Deletion of the files that neither the current catalog nor an open or modified one references."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from warehouse.catalog.retention import delete_paths, delete_unused_catalogs
from warehouse.storage.files import TEMPORARY_SUFFIX
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_store import PartStore
from warehouse.storage.part_types import PartType


@dataclass(frozen=True)
class GcResult:
    freed_bytes: int
    retained_catalogs: list[Path]


def delete_unreferenced_files(parts: PartStore) -> GcResult:
    """Delete scratch files, old catalogs and unreferenced parts. The caller must hold the workspace's lock."""
    manifest = Manifest.load(parts.root)
    sweep = delete_unused_catalogs(parts.root, manifest.catalog_number)
    referenced_paths = {parts.get_path(*part) for part in sweep.retained_parts.union(manifest.list_parts())}
    referenced_paths.update(map(parts.get_empty_path, PartType))
    unused_paths = [*parts.scratch_directory.glob("*"), *_iter_temporary_paths(parts.root)]
    unused_paths += [path for path in parts.directory.glob("*/*") if path not in referenced_paths]
    return GcResult(sweep.freed_bytes + delete_paths(unused_paths), sweep.retained_catalogs)


def _iter_temporary_paths(root: Path) -> Iterator[Path]:
    for directory in (root, root / "catalogs", root / "models"):
        yield from directory.glob(f".*{TEMPORARY_SUFFIX}")
