"""The paths of a workspace and of its catalogs."""

import os
from pathlib import Path

CATALOG_FILE = "warehouse.duckdb"
CHECKSUMS_FILE = "digests.json"
LOCK_FILE = "conceptmill.lock"
RUN_LOG_FILE = "run-log.jsonl"


def resolve_workspace_root(workspace: str | os.PathLike[str] | None) -> Path:
    return Path(os.path.expanduser(workspace or os.environ.get("CONCEPTMILL_WORKSPACE") or "workspace")).resolve()


def get_catalog_directory(root: Path, number: int) -> Path:
    return root / "catalogs" / f"{number:06}"


def list_catalogs(root: Path) -> list[Path]:
    """Return the catalog directories, oldest first."""
    directories = (path for path in (root / "catalogs").glob("*") if path.name.isdecimal())
    return sorted(directories, key=lambda directory: int(directory.name))


def get_next_catalog_number(root: Path, current_number: int) -> int:
    return max([current_number, *(int(directory.name) for directory in list_catalogs(root))]) + 1
