"""Publishing: a new DuckDB file of views for each state, and a symbolic link to the latest.

DuckDB allows one writer or several readers, so Conceptmill never opens a published file again.
"""

from functools import partial
from pathlib import Path

import duckdb

from warehouse.catalog.connections import OFFLINE_CONFIG
from warehouse.catalog.definitions import create_stored_views
from warehouse.catalog.links import get_link_targets, update_links
from warehouse.catalog.views import Views
from warehouse.storage.files import hash_files, write_atomically
from warehouse.storage.manifest import MANIFEST_FILE, Manifest
from warehouse.storage.part_store import PartStore
from warehouse.storage.run_log import append_runs
from warehouse.storage.workspace import CATALOG_FILE, get_catalog_directory, get_next_catalog_number

_DIGEST_FILE = "digest"


def publish_catalog(manifest: Manifest, parts: PartStore) -> None:
    """Write a catalog for `manifest`, commit `manifest`, and update the symbolic links."""
    manifest.catalog_number = get_next_catalog_number(parts.root, manifest.catalog_number)
    manifest.root = str(parts.root)
    directory = get_catalog_directory(parts.root, manifest.catalog_number)
    manifest_json = manifest.to_json()
    append_runs(parts.root, [])  # The catalog reads the log, so that must exist.
    write_atomically(directory, partial(_write_catalog, Views(manifest, parts, is_snapshot=False), manifest_json))
    commit_manifest(manifest_json, parts.root)
    update_links(manifest, parts)


def commit_manifest(manifest_json: str, root: Path) -> None:
    write_atomically(root / MANIFEST_FILE, lambda path: path.write_text(manifest_json, encoding="utf-8"))


def is_published(manifest: Manifest, parts: PartStore) -> bool:
    """Return False if the workspace was moved or copied, or if publishing was interrupted."""
    return manifest.root == str(parts.root) and all(
        link.is_symlink() and link.resolve() == target.resolve() and target.exists()
        for link, target in get_link_targets(manifest, parts).items()
    )


def is_catalog_modified(directory: Path) -> bool:
    """Return whether a client has written to the catalog in `directory`, which may then contain a user's tables."""
    catalog_path, digest_path = directory / CATALOG_FILE, directory / _DIGEST_FILE
    if not catalog_path.exists():
        return False
    if (directory / f"{CATALOG_FILE}.wal").exists() or not digest_path.exists():
        return True
    size, _, digest = digest_path.read_text(encoding="ascii").partition(" ")
    return size != str(catalog_path.stat().st_size) or digest != hash_files([catalog_path])


def _write_catalog(views: Views, manifest_json: str, directory: Path) -> None:
    directory.mkdir()
    path = directory / CATALOG_FILE
    # The oldest storage format, so that older clients can open the file.
    with duckdb.connect(path, config={**OFFLINE_CONFIG, "storage_compatibility_version": "v1.0.0"}) as connection:
        create_stored_views(connection, views)
    (directory / _DIGEST_FILE).write_text(f"{path.stat().st_size} {hash_files([path])}", encoding="ascii")
    (directory / MANIFEST_FILE).write_text(manifest_json, encoding="utf-8")
