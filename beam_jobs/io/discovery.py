"""Expands file, directory and glob arguments to files. Corpora, dumps, labels and references all use it."""

# Paths stay strings in this module, because pathlib costs more than reading a small file does.
# ruff: noqa: PTH100, PTH110, PTH112, PTH113, PTH114, PTH118, PTH207

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from beam_jobs.errors import InputError
from beam_jobs.io.delta import LOG_DIRECTORY
from beam_jobs.io.exclusions import IGNORED_NAME, PathFilter
from beam_jobs.io.remote.paths import list_objects, parse_url
from warehouse.storage.urls import is_url, iter_ancestors, strip_file_scheme

_NUMBER = re.compile(r"([0-9]+)")
_WORKSPACE_MARKER = "conceptmill.lock"


class DiscoveredFile(NamedTuple):
    """Three absolute paths of one file. For a URL they are the same `RemotePath`."""

    path: str
    """Only the directories are resolved, because a link's own name may be the only one with an extension."""
    real_path: str
    """All symbolic links are resolved."""
    alias: str
    """No symbolic link is resolved."""
    is_table: bool = False
    """Whether this is the directory of a Delta table, whose files only its log can select."""


def discover_files(
    argument: str | os.PathLike[str],
    *,
    exclude: Path | None = None,
    recursive: bool = True,
    patterns: Sequence[str] = (),
) -> Iterator[DiscoveredFile]:
    """Yield the files of `argument`, which is a file, a directory or a glob, or the URL of one, in natural order.

    Directories and globs skip hidden files, workspaces and the directory `exclude`, but yield broken links and
    special files. Paths that match one of the globs `patterns` are always skipped.
    Without `recursive`, subdirectories are skipped. Raises `InputError` if `argument` matches no path.
    """
    argument = expand_argument(os.fspath(argument))
    if is_url(argument):
        yield from _discover_objects(argument, patterns, recursive=recursive)
        return
    path_filter = PathFilter(argument, patterns)
    excluded_directory = os.path.realpath(exclude) if exclude else None
    real_directories: dict[str, str] = {}
    visited: set[str] = set()

    def walk_directory(directory: str, alias: str) -> Iterator[DiscoveredFile]:
        if directory == excluded_directory or directory in visited:
            return
        visited.add(directory)
        entries = _list_directory(directory)
        names = {entry.name for entry in entries}
        if LOG_DIRECTORY in names:
            yield DiscoveredFile(directory, directory, alias, is_table=True)
            return
        if _WORKSPACE_MARKER in names and alias != path_filter.directory:
            return
        for entry in entries:
            real_path = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
            entry_alias = entry.path if alias == directory else os.path.join(alias, entry.name)
            if patterns and path_filter.is_excluded(entry_alias):
                continue
            if not (os.path.isdir(real_path) if entry.is_symlink() else entry.is_dir()):
                yield DiscoveredFile(entry.path, real_path, entry_alias)
            elif recursive:
                yield from walk_directory(real_path, entry_alias)

    for match in _match_paths(argument):
        parent, name = os.path.split(match)
        if parent not in real_directories:
            real_directories[parent] = os.path.realpath(parent)
        path = os.path.join(real_directories[parent], name)
        is_excluded = excluded_directory and (path + os.sep).startswith(excluded_directory + os.sep)
        if match != argument and (is_excluded or path_filter.is_skipped(os.path.abspath(match))):
            continue
        if match == argument and os.path.isfile(path) and path_filter.is_excluded_below(os.path.abspath(match)):
            continue
        if os.path.isdir(path):
            yield from walk_directory(os.path.realpath(path), os.path.abspath(match))
        else:
            yield DiscoveredFile(path, os.path.realpath(path) if os.path.islink(path) else path, os.path.abspath(match))


def expand_argument(argument: str) -> str:
    """Expand "~" in a path, and convert a `file://` URL to a path."""
    return os.path.expanduser(strip_file_scheme(argument))


def find_unreachable_directories(argument: str) -> Iterator[str]:
    """Yield the broken links and unreadable directories that the glob `argument` would descend into.

    The `glob` module skips them silently.
    """
    argument = expand_argument(argument)
    if is_url(argument) or not glob.has_magic(argument) or os.path.exists(argument):
        return
    for pattern in map(str, Path(argument).parents):
        for match in glob.iglob(pattern, recursive=True):
            # Directories above the first wildcard need not be listable.
            is_unreadable = glob.has_magic(pattern) and os.path.isdir(match) and not os.access(match, os.R_OK | os.X_OK)
            if is_unreadable or not os.path.exists(match):
                parent, name = os.path.split(os.path.abspath(match))
                yield os.path.join(os.path.realpath(parent), name)


def get_natural_sort_key(path: str | os.PathLike[str]) -> str:
    """Return a case-insensitive key that sorts part2 before part10."""
    name = os.fspath(path)
    segments = _NUMBER.split(name.lower())
    segments[1::2] = [number.zfill(20) for number in segments[1::2]]
    return "".join(segments) + "\0" + name


def _discover_objects(url: str, patterns: Sequence[str], *, recursive: bool) -> Iterator[DiscoveredFile]:
    root = parse_url(url)
    if not (paths := list_objects(root)):
        raise InputError(f"{root}: no file matches this URL")
    if paths == [root]:
        if not PathFilter(root.rpartition("/")[0], patterns).is_excluded(root):
            yield DiscoveredFile(paths[0], paths[0], paths[0])
        return
    path_filter = PathFilter(root, patterns)
    tables = {path.partition(f"/{LOG_DIRECTORY}/")[0] for path in paths if f"/{LOG_DIRECTORY}/" in path}
    found_tables: set[str] = set()
    for path in sorted(paths, key=lambda path: [*map(get_natural_sort_key, path.split("/"))]):
        if path_filter.is_skipped(path) or not (recursive or path.count("/") <= root.count("/") + 1):
            continue
        table = next(filter(tables.__contains__, iter_ancestors(path)), None) if tables else None
        if table is None:
            yield DiscoveredFile(path, path, path)
        elif table not in found_tables:
            found_tables.add(table)
            directory = path.get_ancestor(table)
            yield DiscoveredFile(directory, directory, directory, is_table=True)


def _match_paths(argument: str) -> list[str]:
    """Return the paths that `argument` matches. An existing path is literal, even if it contains wildcards."""
    if os.path.exists(argument):
        if not (os.path.isdir(argument) or os.path.isfile(argument)):
            raise InputError(f"{argument}: not a regular file. Save its content to a file first.")
        return [argument]
    if not glob.has_magic(argument):
        raise InputError(f"{argument}: no such file or directory")
    if not (matches := glob.glob(argument, recursive=True)):
        raise InputError(f"{argument}: no file matches this pattern")
    return sorted(matches, key=get_natural_sort_key)


def _list_directory(directory: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as scan:
            entries = [entry for entry in scan if not IGNORED_NAME.match(entry.name)]
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from None
    return sorted(entries, key=lambda entry: get_natural_sort_key(entry.name))
