"""In-memory DuckDB connections with the warehouse's views. They neither block a writer nor wait for one."""

import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Collection
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from warehouse.catalog.definitions import create_views
from warehouse.catalog.interrupts import register_connection
from warehouse.catalog.leases import lease_catalog
from warehouse.catalog.views import Views
from warehouse.storage.manifest import Row
from warehouse.storage.part_store import PartStore
from warehouse.storage.recovery import load_manifest
from warehouse.storage.workspace import get_catalog_directory, resolve_workspace_root

OFFLINE_CONFIG = {"autoinstall_known_extensions": False}


def open_database(spill_directory: Path, **settings: str | bool) -> DuckDBPyConnection:
    """Open an empty in-memory database with the DuckDB `settings`. It spills to a subdirectory of `spill_directory`."""
    temp_directory = spill_directory / f"conceptmill-spill-{uuid.uuid4().hex}"
    connection = duckdb.connect(config={**OFFLINE_CONFIG, "temp_directory": str(temp_directory), **settings})
    register_connection(connection)
    # DuckDB would draw its progress bar on standard output, among the results.
    connection.execute("SET enable_progress_bar = false")
    return connection


def open_connection(views: Views, query: str | None = None) -> DuckDBPyConnection:
    """Open a database with the views and macros, or those that `query` reads. Their parts are kept while it exists."""
    # Spill files contain document text, and DuckDB would create them readable by every user.
    private_directory = Path(tempfile.mkdtemp(prefix="conceptmill-"))
    connection = open_database(private_directory)
    weakref.finalize(connection, shutil.rmtree, private_directory, ignore_errors=True)
    lease_catalog(get_catalog_directory(views.parts.root, views.manifest.catalog_number), connection)
    create_views(connection, views, query)
    return connection


def load_published_views(
    workspace: str | os.PathLike[str] | None = None, corpus_names: Collection[str] | None = None
) -> Views:
    """Return the last committed state, whose parts are kept while the result exists."""
    root, missing_number = resolve_workspace_root(workspace), None
    while True:
        views = Views(load_manifest(root), PartStore(root), corpus_names)
        number = views.manifest.catalog_number
        # A writer may have deleted the catalog since the manifest was read. If the manifest is still the same, the
        # catalog was lost in another way, and no writer deletes the parts.
        if lease_catalog(get_catalog_directory(root, number), views) or number == missing_number:
            return views
        missing_number = number


def fetch_dicts(connection: DuckDBPyConnection, select: str, *parameters: object) -> list[Row]:
    result = connection.execute(select, parameters)
    column_names = [column[0] for column in result.description]
    return [dict(zip(column_names, row, strict=True)) for row in result.fetchall()]
