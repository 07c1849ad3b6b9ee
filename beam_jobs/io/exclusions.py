"""The files and directories that a directory or glob argument skips."""

# Paths stay strings in this module, because they may be URLs.
# ruff: noqa: PTH100, PTH113, PTH120

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from beam_jobs.io.remote.paths import get_fixed_directory
from warehouse.storage.urls import is_url, iter_ancestors, strip_credentials

# Hidden files, the lock and metadata files of Office, Windows and macOS archives, and installed packages.
_SYSTEM_NAME = r"\.|~\$|(?:__MACOSX|Thumbs\.db|desktop\.ini|node_modules)$"
# The markers, logs and uncommitted output of Spark, Hadoop and Hive. Sites use other names such as _index.md.
_LAKE_NAME = r"_(?:SUCCESS|(?:common_|spark_)?metadata|temporary|(?:started|committed)_\w+)$|_tmp\.|.*_\$folder\$$"
IGNORED_NAME = re.compile(f"{_SYSTEM_NAME}|{_LAKE_NAME}")


class PathFilter:
    """Applies the built-in exclusions and the `patterns` of --exclude to the paths that `argument` expands to."""

    def __init__(self, argument: str, patterns: Sequence[str] = ()) -> None:
        self.directory = _get_base_directory(argument)
        """Only the components below it can exclude a path."""
        self._directory_name = self.directory.rpartition("/")[2]
        self._argument_names = set(argument.split("/"))
        patterns = [strip_credentials(os.path.expanduser(pattern)).rstrip("/") for pattern in patterns]
        self._relative_pattern = _compile_globs([f"**/{pattern}" for pattern in patterns])
        anchored = [pattern for pattern in patterns if "/" in pattern and not pattern.startswith("*")]
        self._absolute_pattern = _compile_globs([_make_absolute(pattern) for pattern in anchored])

    def is_excluded(self, path: str) -> bool:
        """Return whether a pattern matches the absolute `path` itself."""
        if self._relative_pattern is None:
            return False
        relative_path = self._directory_name + path.removeprefix(self.directory)
        return bool(
            self._relative_pattern.match(relative_path)
            or (self._absolute_pattern and self._absolute_pattern.match(path))
        )

    def is_excluded_below(self, path: str) -> bool:
        """Return whether a pattern matches the absolute `path`, or a directory between it and `directory`."""
        return self._relative_pattern is not None and any(map(self.is_excluded, self._iter_lineage(path)))

    def is_skipped(self, path: str) -> bool:
        """Like `is_excluded_below`, and also true for an ignored name that the argument does not spell out."""
        names = (ancestor.rpartition("/")[2] for ancestor in self._iter_lineage(path))
        is_ignored = any(IGNORED_NAME.match(name) and name not in self._argument_names for name in names)
        return is_ignored or self.is_excluded_below(path)

    def _iter_lineage(self, path: str) -> Iterator[str]:
        return takewhile(lambda ancestor: len(ancestor) > len(self.directory), chain([path], iter_ancestors(path)))


def _get_base_directory(argument: str) -> str:
    if is_url(argument):
        return get_fixed_directory(argument)
    if not os.path.isfile(argument):
        directory = argument if os.path.isdir(argument) else get_fixed_directory(argument)  # noqa: PTH112
        return os.path.abspath(directory or ("/" if argument.startswith("/") else ".")).rstrip("/")
    # The shell may have expanded a glob below the current directory.
    path, current_directory = os.path.abspath(argument), os.path.abspath(".").rstrip("/")
    return current_directory if path.startswith(f"{current_directory}/") else os.path.dirname(path).rstrip("/")


def _make_absolute(pattern: str) -> str:
    if is_url(pattern):
        return pattern
    return os.path.normpath(os.path.join(glob.escape(os.path.abspath(".")), pattern))  # noqa: PTH118


def _compile_globs(patterns: Sequence[str]) -> re.Pattern[str] | None:
    expressions = [glob.translate(pattern, recursive=True, include_hidden=True) for pattern in patterns]
    return re.compile("|".join(expressions)) if expressions else None
