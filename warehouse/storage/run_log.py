"""The rows of the `runs` view, one JSON object per line.

The log is separate from the manifest, so that a run that changes nothing else needs no new catalog. The row of a run
that does is committed in the manifest first, and copied here afterwards.
"""

import json
import mmap
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from warehouse.storage.files import write_atomically
from warehouse.storage.manifest import Row
from warehouse.storage.workspace import RUN_LOG_FILE


def iter_latest_runs(root: Path) -> Iterator[Row]:
    """Yield the logged runs of the workspace `root`, the latest first, skipping corrupt lines."""
    path = root / RUN_LOG_FILE
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        end = len(content)
        while end > 0:
            start = content.rfind(b"\n", 0, end - 1) + 1
            with suppress(ValueError, LookupError, TypeError):
                if isinstance((run := json.loads(content[start:end]))["run_id"], int):
                    yield run
            end = start


def list_unlogged_runs(root: Path, runs: Iterable[Row]) -> list[Row]:
    last_run_id = next((run["run_id"] for run in iter_latest_runs(root)), 0)
    return [run for run in runs if run["run_id"] > last_run_id]


def append_runs(root: Path, runs: Iterable[Row]) -> None:
    """Add those of `runs` that the log lacks, creating it if needed. The caller must hold the workspace's lock."""
    path, unlogged_runs = root / RUN_LOG_FILE, list_unlogged_runs(root, runs)

    def write_log(output_path: Path) -> None:
        if path.exists():
            shutil.copyfile(path, output_path)
        with output_path.open("a", encoding="utf-8") as file:
            # The line break comes first, so that a truncated last line does not corrupt the next row.
            file.writelines(f"\n{json.dumps(run, separators=(',', ':'))}" for run in unlogged_runs)

    # The file is replaced: a reader never sees half a row, and a hard-linked backup does not change.
    if unlogged_runs or not path.exists():
        write_atomically(path, write_log)


def has_flow_run(root: Path, unlogged_runs: Iterable[Row], flow_run_id: str) -> bool:
    """Return whether the log or `unlogged_runs` has a row for the Prefect flow run `flow_run_id`."""
    return any(run["settings"].get("flow_run") == flow_run_id for run in (*unlogged_runs, *iter_latest_runs(root)))
