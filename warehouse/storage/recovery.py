"""Detection of a lost `manifest.json`, and its restoration from a catalog's copy."""

import shutil
from functools import partial
from pathlib import Path

from warehouse.errors import InvalidManifestError, WorkspaceError
from warehouse.storage.files import write_atomically
from warehouse.storage.manifest import MANIFEST_FILE, Manifest
from warehouse.storage.part_store import EMPTY_PART_KEY, PartStore, quarantine_path
from warehouse.storage.workspace import CATALOG_FILE, CHECKSUMS_FILE, LOCK_FILE, list_catalogs


def load_manifest(root: Path) -> Manifest:
    """Load the workspace's manifest. If a used workspace has no valid one, the error names the remedy."""
    try:
        return Manifest.load(root)
    except InvalidManifestError as error:
        if not was_published(root):
            raise
        path = root / MANIFEST_FILE
        problem = str(error) if path.exists() else f"{path} is missing, but the workspace holds data."
        raise InvalidManifestError(
            f"{problem} Nothing changed. Restore it from a backup, or run `conceptmill repair`."
        ) from None


def was_published(root: Path) -> bool:
    """Return whether `root` contains published data, without reading its manifest."""
    if any((directory / MANIFEST_FILE).exists() for directory in list_catalogs(root)):
        return True
    if not (root / LOCK_FILE).exists():
        return False
    if (root / CATALOG_FILE).is_symlink() or (root / CHECKSUMS_FILE).exists() or (root / "models").exists():
        return True
    # An interrupted first command also leaves parts, but always together with a scratch directory.
    parts = PartStore(root)
    return not parts.scratch_directory.exists() and any(
        path.stem != EMPTY_PART_KEY for path in parts.directory.glob("*/*")
    )


def restore_manifest(root: Path) -> list[str]:
    """Replace a missing or invalid manifest with the latest valid copy, and return messages for the user.

    The caller holds the workspace's lock.
    """
    if _has_valid_manifest(root):
        return []
    path, messages = root / MANIFEST_FILE, []
    for directory in reversed(list_catalogs(root)):
        if _has_valid_manifest(directory):
            if path.exists():
                messages.append(f"The invalid {MANIFEST_FILE} is in {quarantine_path(root, path)}.")
            write_atomically(path, partial(shutil.copyfile, directory / MANIFEST_FILE))
            return [*messages, f"Restored {MANIFEST_FILE} from {directory}."]
        messages.append(f"Skipped {directory}, which has no valid {MANIFEST_FILE}.")
    raise WorkspaceError(
        f"Neither {root} nor any of its catalogs has a valid {MANIFEST_FILE}. Nothing changed. Restore it from a "
        f"backup, or use a new workspace. Models remain usable by their paths in {root / 'parts' / 'models'}."
    )


def _has_valid_manifest(directory: Path) -> bool:
    try:
        Manifest.load(directory)
    except InvalidManifestError:
        return False
    return True
