"""Lists the data files in the current snapshot of a Delta table."""

# Paths stay strings in this module, because they may be URLs.
# ruff: noqa: PTH112, PTH118

import json
import os
import re
import tempfile
from array import array
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from beam_jobs.errors import InputError
from beam_jobs.io.files import open_input
from beam_jobs.io.remote.copies import mirror_objects
from beam_jobs.io.remote.paths import RemotePath, list_objects
from warehouse.loading.partitions import strip_partitions
from warehouse.storage.urls import strip_file_scheme

LOG_DIRECTORY = "_delta_log"
_LOG_FILE = re.compile(rf"{LOG_DIRECTORY}/(\d{{20}})\.")
_AUXILIARY_FILE = re.compile(rf"{LOG_DIRECTORY}/(?:_last_checkpoint|_sidecars/.*)|(?:.*/)?deletion_vector_.*\.bin")
_RANDOM_PREFIX = re.compile(r"[0-9A-Za-z]{2}|_change_data")


class DeltaFile(NamedTuple):
    """What the log says about one data file."""

    table: str
    segment: int
    """The file's position in the table, the oldest first."""
    schema: str
    """The table's schema as JSON."""
    partition_values: dict[str, Any]
    deleted_rows: array[int]
    """The row indices that a deletion vector hides."""


def list_possible_tables(path: str) -> list[str]:
    """Return the directories that could be the root of a table with the data file `path`."""
    directory = strip_partitions(path.rpartition("/")[0])
    parent, _, name = directory.rpartition("/")
    return [directory, parent] if _RANDOM_PREFIX.fullmatch(name) and not parent.endswith(":/") else [directory]


def is_table(directory: str) -> bool:
    if isinstance(directory, RemotePath):
        return directory.has_child(LOG_DIRECTORY)
    return os.path.isdir(os.path.join(directory, LOG_DIRECTORY))


def list_data_files(table: str, scratch_directory: Path | None) -> dict[str, DeltaFile]:
    """Return the current data files of `table` by path. The log of a remote one is cached in `scratch_directory`."""
    if not isinstance(table, RemotePath):
        files = {f"{table}/{name}": file for name, file in _read_snapshot(table, Path(table)).items()}
        existing_paths: Mapping[str, str] = {path: path for path in filter(os.path.isfile, files)}
    else:
        existing_paths = objects = {str(path): path for path in list_objects(table, is_literal=True)}
        # deltalake has its own storage clients, which know neither fsspec's protocols nor its credentials.
        with ExitStack() as stack:
            scratch_directory = scratch_directory or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            log_copy = mirror_objects(f"{table}/{LOG_DIRECTORY}", _select_log_files(table, objects), scratch_directory)
            files = {f"{table}/{name}": file for name, file in _read_snapshot(table, log_copy).items()}
    if missing_path := next((path for path in files if path not in existing_paths), None):
        raise InputError(
            f"{table}: the Delta log lists {missing_path.removeprefix(f'{table}/')}, which is not in the table's "
            "directory. The table is incomplete, or is a shallow clone."
        )
    return {existing_paths[path]: file for path, file in files.items()}


def _select_log_files(table: str, objects: Mapping[str, RemotePath]) -> dict[str, RemotePath]:
    """Return the last checkpoint, the later commits and the deletion vectors, by relative path."""
    first_version = 0
    if pointer := objects.get(f"{table}/{LOG_DIRECTORY}/_last_checkpoint"):
        with open_input(pointer) as file:
            match = re.search(rb'"version"\s*:\s*(\d+)', file.read())
        first_version = int(match[1]) if match else 0
    selected = {}
    for path in objects.values():
        name = path.removeprefix(f"{table}/")
        log_match = _LOG_FILE.match(name)
        if int(log_match[1]) >= first_version if log_match else _AUXILIARY_FILE.fullmatch(name):
            selected[name] = path
    return selected


def _read_snapshot(table: str, directory: Path) -> dict[str, DeltaFile]:
    """Replay the log in `directory`, and return the data files by relative path."""
    import pyarrow as pa
    import pyarrow.compute as pc

    try:
        from deltalake import DeltaTable
    except ImportError:
        raise InputError(f"{table} is a Delta table, which needs an extra: pip install 'conceptmill[delta]'") from None
    directory = directory.resolve()
    try:
        snapshot = DeltaTable(directory.as_uri())
        schema = snapshot.schema().to_json()
        actions = pa.table(snapshot.get_add_actions())
        columns = [name for name in ("modification_time", "path", "partition") if name in actions.column_names]
        rows = actions.select(columns).to_pylist()  # Raises for a partition date that Python cannot represent.
        deleted_rows = {}
        for batch in pa.RecordBatchReader.from_stream(snapshot.deletion_vectors()):
            for url, is_kept in zip(batch["filepath"].to_pylist(), batch["selection_vector"], strict=True):
                name = strip_file_scheme(url).removeprefix(f"{directory}/")
                deleted_rows[name] = array("Q", pc.indices_nonzero(pc.invert(is_kept.values)).to_pylist())
    except Exception as error:  # deltalake also raises the base class
        cause = " ".join(str(error).replace(str(directory), table).split())
        raise InputError(f"{table}: cannot be read as a Delta table ({cause})") from None

    rows.sort(key=lambda row: (row["modification_time"], row["path"]))
    schema = json.dumps(json.loads(schema), sort_keys=True)  # deltalake does not keep the order of keys
    files = {}
    for segment, row in enumerate(rows):
        name = unquote(row["path"])
        files[name] = DeltaFile(
            str(table), segment, schema, row.get("partition") or {}, deleted_rows.pop(name, array("Q"))
        )
    if deleted_rows:
        raise InputError(f"{table}: the deletion vector of {next(iter(deleted_rows))} belongs to no data file")
    return files
