"""Storage and queries: Parquet parts, the manifest, the catalog of views, and their SQL."""

import os
from typing import TYPE_CHECKING

from warehouse.errors import WorkspaceError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

__all__ = ["WorkspaceError", "connect"]


def connect(workspace: str | os.PathLike[str] | None = None) -> DuckDBPyConnection:
    """Open a snapshot of the warehouse. The connection blocks no run, and later runs do not change its results.

    `workspace` defaults to `CONCEPTMILL_WORKSPACE`, and then to `./workspace`.
    """
    from warehouse.catalog.connections import load_published_views, open_connection

    return open_connection(load_published_views(workspace))
