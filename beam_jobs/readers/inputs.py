"""Finds, classifies and fingerprints the input files of a corpus."""

# Paths stay strings in this module, because pathlib costs more than reading a small file does.
# ruff: noqa: PTH100, PTH110, PTH119

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import xxhash

from beam_jobs.errors import InputError
from beam_jobs.io.delta import DeltaFile
from beam_jobs.io.discovery import DiscoveredFile, expand_argument, find_unreachable_directories, get_natural_sort_key
from beam_jobs.io.formats import FORMATS, Format, detect_format
from beam_jobs.io.hashing import hash_file
from beam_jobs.io.lake_tables import TableResolver
from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.snapshots import FileState, take_snapshot
from beam_jobs.readers.mediawiki.discovery import is_dump_index
from beam_jobs.readers.records import Reject

# These reasons are hashed into `Inputs.fingerprint`, so rewording one causes a reload.
_UNSUPPORTED_REASON = "this type of file is not read"
_UNREACHABLE_REASON = "a broken link, an unreadable directory, or not a regular file"


class InputFile(NamedTuple):
    path: str
    format: Format
    size: int
    digest: str
    snapshot: FileState
    alias: str | None
    """The unresolved absolute path of `source`, if it passes through a symbolic link to a directory."""
    is_named: bool = True
    """False for a file that a directory or glob supplied, which is skipped if it is not part of the corpus."""
    delta: DeltaFile | None = None

    @property
    def source(self) -> str:
        """The name that documents and rejects refer to. A Delta table is one source, since its files are temporary."""
        return format_source_name(self.delta.table if self.delta else self.path)

    @property
    def segment(self) -> int:
        return self.delta.segment if self.delta else 0

    @property
    def content_key(self) -> str:
        """Changes with the records of the file, but not with its `segment`."""
        return f"{self.path} {self.digest} {self.is_named}"


@dataclass(frozen=True)
class Inputs:
    entries: tuple[InputFile, ...]
    skipped: tuple[Reject, ...]
    unreachable: tuple[str, ...]
    """The sources in `skipped` that may contain documents."""
    fingerprint: str
    """Changes with the name or content of a readable file, and with the name of a skipped file."""

    @cached_property
    def files(self) -> tuple[Path, ...]:
        return tuple(Path(entry.path) for entry in self.entries)


def find_inputs(
    arguments: Sequence[str],
    *,
    exclude: Path | None = None,
    patterns: Sequence[str] = (),
    scratch_directory: Path | None = None,
) -> Inputs:
    """Return each file of `arguments` once, in argument order, except those that match one of the globs `patterns`.

    Directories and globs skip the directory `exclude`. The logs of remote tables are cached in `scratch_directory`.
    """
    resolver = TableResolver(exclude, patterns, scratch_directory)
    files_by_real_path: dict[str, DiscoveredFile] = {}
    named_paths: set[str] = set()
    unreachable_paths: dict[str, None] = {}
    for argument in _order_arguments(arguments):
        local_path = os.path.abspath(expand_argument(argument))
        for file in resolver.discover_files(argument):
            _check_distinct(files_by_real_path.setdefault(file.real_path, file).path, file.path)
            if file.alias == (file.path.listed_by if isinstance(file.path, RemotePath) else local_path):
                _check_format(file.path, argument)
                named_paths.add(file.real_path)
        unreachable_paths |= dict.fromkeys(find_unreachable_directories(argument))

    entries, skipped = [], []
    for path, real_path, alias, _ in files_by_real_path.values():
        name = path[path.rfind(os.sep) :]
        # Without "multistream" in its name, an index.txt is one of the user's documents.
        if path in resolver.delta_files or ("multistream" in name and is_dump_index(Path(path))):
            continue
        file_format = detect_format(name)
        if file_format is None and (isinstance(path, RemotePath) or os.path.exists(path)):
            skipped.append(Reject(format_source_name(path), None, None, _UNSUPPORTED_REASON))
        elif file_format is None or (snapshot := take_snapshot(path)) is None:
            unreachable_paths[path] = None
        else:
            link_path, is_named = None if alias == path else alias, real_path in named_paths
            entries.append(InputFile(path, file_format, snapshot.size, hash_file(path), snapshot, link_path, is_named))
    if resolver.delta_files:
        entries = _add_delta_files(entries, files_by_real_path, resolver.delta_files)
    unreachable_sources = tuple(map(format_source_name, unreachable_paths))
    skipped += [Reject(source, None, None, _UNREACHABLE_REASON) for source in unreachable_sources]
    skipped.sort(key=lambda reject: reject.source)
    return Inputs(tuple(entries), tuple(skipped), unreachable_sources, _compute_fingerprint(entries, skipped))


def format_source_name(path: str) -> str:
    """Return `path` as storable text, with backslash escapes for bytes that are not valid UTF-8."""
    return str(path) if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")


def parse_source_name(source: str) -> bytes:
    """Invert `format_source_name`."""
    return re.sub(rb"\\x([89a-f][0-9a-f])", lambda match: bytes.fromhex(match[1].decode()), source.encode())


def _order_arguments(arguments: Sequence[str]) -> Sequence[str]:
    """Put the expansion of a shell's glob, in which part10 precedes part2, in natural order."""
    is_sorted = list(arguments) in (sorted(arguments), sorted(arguments, key=_get_collation_key))
    is_series = len({re.sub(r"\d+", "", argument) for argument in arguments}) < len(arguments)
    return sorted(arguments, key=get_natural_sort_key) if is_sorted and is_series else arguments


def _get_collation_key(argument: str) -> str:
    """Approximate the order of a locale, which ignores case and punctuation."""
    return re.sub(r"[\W_]", "", argument.lower())


def _check_distinct(first: str, second: str) -> None:
    if (
        isinstance(first, RemotePath)
        and isinstance(second, RemotePath)
        and first.key != second.key
        and "?" in second.key
    ):
        raise InputError(
            f"{first} is named twice with different queries. A query is not stored, because it may contain a "
            "credential, so it cannot distinguish two files. Download them under different names."
        )


def _check_format(path: str, argument: str) -> None:
    if detect_format(os.path.basename(path)) is None:
        extensions = ", ".join(f".{extension}" for extension in FORMATS)
        raise InputError(
            f"{path if isinstance(path, RemotePath) else argument}: unsupported file type. Supported extensions: "
            f"{extensions}, each optionally followed by .gz, .bz2, .xz or .zst."
        )


def _add_delta_files(
    entries: Sequence[InputFile], files: Mapping[str, DiscoveredFile], delta_files: Mapping[str, DeltaFile]
) -> list[InputFile]:
    """Insert the data files among `files` into `entries`. Each table's files are consecutive, the oldest first."""
    positions: dict[str, int] = {}
    delta_entries = []
    for position, (path, _, alias, _) in enumerate(files.values()):
        delta = delta_files.get(path)
        positions.setdefault(format_source_name(delta.table if delta else path), position)
        if delta and (snapshot := take_snapshot(path)):
            # A data file is immutable, so it need not be hashed.
            state = (path, snapshot.size, delta.schema, delta.partition_values, delta.deleted_rows.tobytes())
            table_alias = None if alias == path else alias.removesuffix(path.removeprefix(delta.table))
            digest = xxhash.xxh3_128_hexdigest(ascii(state).encode())
            delta_entries.append(
                InputFile(path, Format.PARQUET, snapshot.size, digest, snapshot, table_alias, True, delta)
            )
    return sorted([*entries, *delta_entries], key=lambda entry: (positions[entry.source], entry.segment))


def _compute_fingerprint(entries: Sequence[InputFile], skipped: Sequence[Reject]) -> str:
    keys = [f"{entry.content_key}\0{entry.alias or ''}" for entry in entries]
    keys += [reject.source + reject.reason for reject in skipped]
    return xxhash.xxh3_128_hexdigest(os.fsencode("\0".join(keys)))
