"""Detection of published parts that have changed or disappeared. DuckDB verifies no Parquet checksum."""

import json
import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from warehouse.storage.files import hash_files, write_atomically
from warehouse.storage.part_store import PartId, PartStore
from warehouse.storage.workspace import CHECKSUMS_FILE

_DATA_SUFFIXES = (".safetensors", ".parquet", ".npy", ".npz")


class Checksums:
    """The hash of each part at its first publication. A part is hashed again only if its size or mtime changes."""

    def __init__(self, parts: PartStore) -> None:
        self._parts, self._directory, self._path = parts, str(parts.directory), parts.root / CHECKSUMS_FILE
        try:
            self._stored_entries: dict[str, Any] = json.loads(self._path.read_bytes())
        except FileNotFoundError, ValueError:
            self._stored_entries = {}
        self._verified_entries: dict[str, Any] = {}

    def find_corrupt_parts(self, parts: Iterable[PartId]) -> list[Path]:
        """Return the paths of those of `parts` that are missing or do not match their checksum."""
        return [self._parts.get_path(*part) for part in parts if not self._verify_part(part)]

    def record_parts(self, parts: Iterable[PartId]) -> None:
        """Store the checksums of exactly `parts`. An existing hash is kept, so corruption stays detectable."""
        entries = {}
        for part in parts:
            name = "/".join(part)
            if entry := self._verified_entries.get(name) or self._stored_entries.get(name) or self._compute_entry(part):
                entries[name] = entry
        if entries != self._stored_entries:
            write_atomically(self._path, lambda path: path.write_text(json.dumps(entries), encoding="utf-8"))

    def remove_parts(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._stored_entries.pop(f"{path.parent.name}/{path.stem}", None)

    def _verify_part(self, part: PartId) -> bool:
        name, entry = "/".join(part), self._compute_entry(part)
        if entry is None or self._stored_entries.get(name, entry)["hash"] != entry["hash"]:
            return False
        self._verified_entries[name] = entry
        return True

    def _compute_entry(self, part: PartId) -> dict[str, Any] | None:
        """Return None if `part` is missing."""
        # Paths are strings, because creating a `Path` costs more than the system call.
        name = "/".join(part)
        path = f"{self._directory}/{name}{part[0].spec.suffix}"
        try:
            status = os.stat(path)  # noqa: PTH116
        except FileNotFoundError, NotADirectoryError:
            return None
        files: Sequence[str | Path] = [path]
        statuses = [status]
        if stat.S_ISDIR(status.st_mode):
            # Users may add files to a model directory, or edit its metadata.
            files = sorted(file for file in Path(path).rglob("*") if file.suffix in _DATA_SUFFIXES)
            statuses = list(map(os.stat, files))
        stamp = [[status.st_size, status.st_mtime_ns] for status in statuses]
        if (stored_entry := self._stored_entries.get(name)) and stored_entry["stamp"] == stamp:
            return stored_entry
        return {"stamp": stamp, "hash": hash_files(map(Path, files))}


def describe_corruption(paths: list[Path]) -> str:
    others = f", as are {len(paths) - 1:,} more parts" if paths[1:] else ""
    return f"{paths[0]} is corrupt or missing{others}. Restore it from a backup, or run `conceptmill repair`."
