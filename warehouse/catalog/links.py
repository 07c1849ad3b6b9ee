"""The symbolic links `warehouse.duckdb` and `models/NAME`, which follow the published state."""

import filecmp
import os
from pathlib import Path

from warehouse.storage.files import get_temporary_path, remove_path, sync_path
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_store import PartStore
from warehouse.storage.part_types import PartType
from warehouse.storage.workspace import CATALOG_FILE, get_catalog_directory, get_next_catalog_number, list_catalogs


def get_link_targets(manifest: Manifest, parts: PartStore) -> dict[Path, Path]:
    root, model_keys = parts.root, manifest.model_keys
    targets = {root / "models" / name: parts.get_path(PartType.MODELS, key) for name, key in model_keys.items()}
    return targets | {root / CATALOG_FILE: get_catalog_directory(root, manifest.catalog_number) / CATALOG_FILE}


def update_links(manifest: Manifest, parts: PartStore) -> None:
    for link, target in get_link_targets(manifest, parts).items():
        link.parent.mkdir(exist_ok=True)
        if link.exists() and not link.is_symlink():
            _clear_link_path(link, manifest, parts)
        new_link = get_temporary_path(link)
        new_link.symlink_to(os.path.relpath(target, link.parent))
        new_link.replace(link)
        sync_path(link.parent)


def _clear_link_path(path: Path, manifest: Manifest, parts: PartStore) -> None:
    """Delete `path` if it is a dereferenced link, as made by `cp -L`. Otherwise move it, to keep a user's changes."""
    wal_path = path.with_name(f"{path.name}.wal")
    originals = [
        *(directory / CATALOG_FILE for directory in list_catalogs(parts.root)),
        *(parts.directory / PartType.MODELS).glob("*"),
    ]
    if not wal_path.exists() and any(_has_same_content(path, original) for original in originals):
        remove_path(path)
        return
    directory = get_catalog_directory(parts.root, get_next_catalog_number(parts.root, manifest.catalog_number))
    directory.mkdir()
    for moved_path in filter(Path.exists, (path, wal_path)):
        moved_path.rename(directory / moved_path.name)


def _has_same_content(first: Path, second: Path) -> bool:
    if first.is_dir() and second.is_dir():
        names = {child.name for directory in (first, second) for child in directory.iterdir()}
        return all(_has_same_content(first / name, second / name) for name in names)
    return first.is_file() and second.is_file() and filecmp.cmp(first, second, shallow=False)
