"""Changing a workspace: one writer at a time, and all changes of a command are committed atomically."""

import fcntl
import json
import logging
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from warehouse.catalog import publishing
from warehouse.catalog.connections import load_published_views, open_database
from warehouse.catalog.retention import delete_paths, delete_released_parts, delete_unused_catalogs
from warehouse.catalog.views import Views, quote_literal
from warehouse.errors import WorkspaceError
from warehouse.storage.checksums import Checksums, describe_corruption
from warehouse.storage.files import create_directory, write_if_missing
from warehouse.storage.manifest import MANIFEST_FILE, Manifest, Row
from warehouse.storage.part_store import PartId, PartStore, compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.recovery import load_manifest, was_published
from warehouse.storage.run_log import append_runs, iter_latest_runs, list_unlogged_runs
from warehouse.storage.serialization import decode_value
from warehouse.storage.workspace import CHECKSUMS_FILE, LOCK_FILE, RUN_LOG_FILE

logger = logging.getLogger(__name__)

_RESERVED_NAMES = ("catalogs", "models", "parts", "scratch", CHECKSUMS_FILE, RUN_LOG_FILE)
_MEMORY_LIMIT = "1GB"
"""Above this limit, DuckDB spills to the scratch directory."""
_PARQUET_OPTIONS = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, DICTIONARY_SIZE_LIMIT 1000"
"""These halve the time to write mostly distinct strings, for files that are a sixth larger."""


@dataclass
class Transaction:
    """The next state of a workspace. Steps write parts, and reference them in `manifest`."""

    manifest: Manifest
    parts: PartStore
    is_verified: bool = True
    """Whether the checksums of the committed parts were verified."""
    query_cache: dict[str, Any] = field(default_factory=dict)
    """The results of expensive queries, by SQL text."""
    freed_bytes: int = 0
    """The size of the superseded files that were deleted after the commit."""
    _temporary_paths: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._initial_state = self._encode_state()

    def has_changes(self) -> bool:
        """Return whether `manifest` differs from the committed one in more than its runs."""
        return self._encode_state() != self._initial_state

    def _encode_state(self) -> str:
        return replace(self.manifest, runs=[]).to_json()

    @property
    def views(self) -> Views:
        return Views(self.manifest, self.parts)

    @cached_property
    def committed_manifest(self) -> Manifest:
        """The state before this transaction, whose parts exist until it commits. Empty if they may be corrupt."""
        return decode_value(Manifest, json.loads(self._initial_state), "manifest") if self.is_verified else Manifest()

    @cached_property
    def checksums(self) -> Checksums:
        return Checksums(self.parts)

    @cached_property
    def database(self) -> DuckDBPyConnection:
        return open_database(
            self.parts.scratch_directory,
            memory_limit=_MEMORY_LIMIT,
            preserve_insertion_order=False,
            parquet_metadata_cache=True,
        )

    def write_query(self, part_type: PartType, key: str, select: str) -> str:
        """Store the rows of `select` as the part `key`, unless that part exists, and return `key`."""

        def write_part(path: Path) -> None:
            self.database.execute(f"COPY ({select}\n) TO {quote_literal(str(path))} ({_PARQUET_OPTIONS})")

        write_if_missing(self.parts.get_path(part_type, key), write_part)
        return key

    def write_versions(self, relation: str) -> str | None:
        """Write the versions in `relation` as a part, and return its key, or None if there are none."""
        checksum, row_count = self.fetch_rows(f"SELECT sum(version), count(*) FROM {relation}")[0]
        if not row_count:
            return None
        return self.write_query(PartType.VERSIONS, compute_part_key(checksum, row_count), f"FROM {relation}")

    def count_rows(self, relation: str) -> int:
        return int(self.fetch_rows(f"SELECT count(*) FROM {relation}")[0][0])

    def fetch_rows(self, select: str) -> list[tuple[Any, ...]]:
        return self.database.execute(select).fetchall()

    def fetch_values(self, select: str) -> list[Any]:
        """Return the only column of `select`."""
        return [value for (value,) in self.fetch_rows(select)]

    def delete_after_commit(self, *paths: Path) -> None:
        """Schedule the deletion of `paths`, which only a resumed run needs. Referenced parts among them are kept."""
        self._temporary_paths += paths


@contextmanager
def begin_transaction(
    root: Path, on_wait: Callable[[], None], *, allow_corruption: bool = False
) -> Iterator[Transaction]:
    """Lock the workspace `root`, creating it if needed, and commit the changes of the block if it succeeds."""
    if not is_initialized(root):
        initialize_workspace(root)
    with lock_workspace(root, on_wait):
        manifest, parts = _load_or_create_manifest(root), PartStore(root)
        # New rows are numbered after the last one, which is in the log unless a writer was killed before logging it.
        unlogged_runs = list_unlogged_runs(root, manifest.runs)
        manifest.runs = unlogged_runs or list(islice(iter_latest_runs(root), 1))
        transaction, initial_parts = Transaction(manifest, parts, not allow_corruption), manifest.list_parts()
        if not allow_corruption and (corrupt_paths := transaction.checksums.find_corrupt_parts(initial_parts)):
            raise WorkspaceError(describe_corruption(corrupt_paths))
        parts.scratch_directory.mkdir(exist_ok=True)
        yield transaction
        initial_number, final_parts = manifest.catalog_number, dict.fromkeys(manifest.list_parts()).keys()
        _commit_transaction(transaction, set(initial_parts), final_parts, unlogged_runs)
        # After a repair, the previous state may be all that references a corrupt part's data.
        if not allow_corruption:
            _free_superseded_files(transaction, {initial_number: set(initial_parts)}, set(final_parts))


def _commit_transaction(
    transaction: Transaction, initial_parts: set[PartId], final_parts: Collection[PartId], unlogged_runs: list[Row]
) -> None:
    manifest, parts = transaction.manifest, transaction.parts
    if not manifest.catalog_number:
        # Otherwise a kill during the first publish would be indistinguishable from a lost manifest.
        publishing.commit_manifest(Manifest().to_json(), parts.root)
    transaction.checksums.record_parts(final_parts)
    append_runs(parts.root, unlogged_runs)
    if transaction.has_changes() or not publishing.is_published(manifest, parts):
        manifest.runs = list_unlogged_runs(parts.root, manifest.runs) or manifest.runs[-1:]
        manifest.column_check.update_keys(parts, final_parts, initial_parts)
        publishing.publish_catalog(manifest, parts)
        with suppress(OSError):  # The rows are committed, and the next writer logs them.
            append_runs(parts.root, manifest.runs)
    else:
        append_runs(parts.root, manifest.runs)


def _free_superseded_files(
    transaction: Transaction, known_parts: dict[int, set[PartId]], current_parts: set[PartId]
) -> None:
    """Delete the unused catalogs with their parts, and the temporary files of `transaction`."""
    store = transaction.parts
    try:
        sweep = delete_unused_catalogs(store.root, transaction.manifest.catalog_number, known_parts)
        transaction.freed_bytes = sweep.freed_bytes + delete_released_parts(store, sweep, current_parts)
        kept_parts = current_parts | sweep.retained_parts
        delete_paths(path for path in transaction._temporary_paths if (path.parent.name, path.stem) not in kept_parts)
    except (OSError, WorkspaceError) as error:
        logger.warning(f"The changes are committed, but superseded files could not be deleted: {error}")


@contextmanager
def open_preview(root: Path) -> Iterator[Transaction]:
    """Yield a transaction that is never committed to the workspace `root`, which need not exist.

    It runs in a temporary workspace with symbolic links to the parts of `root`.
    """
    published = load_published_views(root) if _has_manifest(root) else None  # It keeps the parts from deletion.
    manifest = published.manifest if published else Manifest()
    # The name is hidden, so that an input directory that contains it does not read it.
    with (
        tempfile.TemporaryDirectory(prefix=".conceptmill-preview-") as directory,
        begin_transaction(Path(directory).resolve(), on_wait=lambda: None) as temporary,
    ):
        for part_type, key in manifest.list_parts():
            link = temporary.parts.get_path(part_type, key)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(PartStore(root).get_path(part_type, key))
        yield Transaction(manifest, temporary.parts)


@contextmanager
def lock_workspace(root: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the writer's lock. `on_wait` is called before blocking on another writer."""
    with (root / LOCK_FILE).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def republish_if_moved(views: Views) -> None:
    """Publish a catalog for the workspace's current path, without blocking: a running writer publishes anyway."""
    root = views.parts.root
    if not publishing.is_published(views.manifest, views.parts):
        with suppress(OSError), (root / LOCK_FILE).open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            publishing.publish_catalog(Manifest.load(root), views.parts)


def is_initialized(root: Path) -> bool:
    """Return whether `root` is a workspace, even if its first command has not committed yet."""
    return (root / LOCK_FILE).exists()


def require_workspace(root: Path) -> None:
    """Raise `WorkspaceError` unless `root` is a workspace, possibly one whose first command has not finished."""
    if not is_initialized(root):
        load_manifest(root)


def initialize_workspace(root: Path) -> None:
    """Create the workspace `root` if needed. Refuse a directory with unrelated files that `gc` would delete."""
    if root.exists() and not root.is_dir():
        raise WorkspaceError(f"{root} is a file, but a workspace must be a directory.")
    is_workspace = _load_or_create_manifest(root).catalog_number > 0 or is_initialized(root)
    if not is_workspace and (conflicts := [name for name in _RESERVED_NAMES if (root / name).exists()]):
        raise WorkspaceError(
            f"{root} is not a workspace, and already contains {conflicts[0]!r}. Specify another directory with -w."
        )
    # Other users cannot traverse the directory, which protects every file in it whatever its own mode.
    create_directory(root, mode=0o700)
    (root / LOCK_FILE).open("a").close()


def _load_or_create_manifest(root: Path) -> Manifest:
    return load_manifest(root) if _has_manifest(root) else Manifest()


def _has_manifest(root: Path) -> bool:
    """Return whether `root` has a manifest, or has lost one."""
    return (root / MANIFEST_FILE).exists() or was_published(root)
