"""Restricts the discovered files of a lake table to those in its current snapshot."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io import delta
from beam_jobs.io.discovery import DiscoveredFile, discover_files, expand_argument
from beam_jobs.io.exclusions import PathFilter
from beam_jobs.io.remote.paths import RemotePath, parse_url
from warehouse.storage.urls import is_url

_UNSUPPORTED_TABLE_FILES = {
    "Iceberg": re.compile(r"/metadata/[^/]+\.metadata\.json$"),
    "Hudi": re.compile(r"-\d+_\d+-\d+-\d+_\d{14,17}\.parquet$"),
}


class TableResolver:
    def __init__(self, exclude: Path | None, patterns: Sequence[str], scratch_directory: Path | None) -> None:
        self._exclude, self._patterns, self._scratch_directory = exclude, patterns, scratch_directory
        self.delta_files: dict[str, delta.DeltaFile] = {}
        """The current data files of the tables that were found, by path."""
        self._paths_by_table: dict[str, list[str] | None] = {}
        """None for a directory that is not a table."""

    def discover_files(self, argument: str) -> Iterator[DiscoveredFile]:
        """Like `discovery.discover_files`, with a Delta table's current data files and none of its others."""
        argument = expand_argument(argument)
        path_filter = PathFilter(parse_url(argument) if is_url(argument) else argument, self._patterns)
        # Discovery recognizes the tables below a directory, which saves a request for each remote subdirectory.
        listed_directory = None if glob.has_magic(argument) or not is_url(argument) else path_filter.directory
        for file in discover_files(argument, exclude=self._exclude, patterns=self._patterns):
            if file.is_table:
                for path in self._list_table(file.path):
                    alias = path if file.alias == file.path else file.alias + path.removeprefix(file.path)
                    if not path_filter.is_excluded_below(alias):
                        yield DiscoveredFile(path, path, alias)
                continue
            if file.path.endswith((".parquet", ".json")):
                _refuse_unsupported_table(file.path)
            # A glob or a partition's directory reaches a table's files without passing its log.
            if f"/{delta.LOG_DIRECTORY}/" not in file.path and not self._is_outdated(file.path, listed_directory):
                yield file

    def _is_outdated(self, path: str, listed_directory: str | None) -> bool:
        """Return whether `path` is in a Delta table, but not in its snapshot. `listed_directory` contains no table."""
        for directory in delta.list_possible_tables(path) if path.endswith(".parquet") else ():
            if listed_directory and f"{directory}/".startswith(f"{listed_directory}/"):
                continue
            if directory not in self._paths_by_table:
                table = path.get_ancestor(directory) if isinstance(path, RemotePath) else directory
                if delta.is_table(table):
                    self._list_table(table)
                self._paths_by_table.setdefault(directory, None)
            if self._paths_by_table[directory] is not None:
                return path not in self.delta_files
        return False

    def _list_table(self, table: str) -> list[str]:
        if (paths := self._paths_by_table.get(table)) is None:
            files = delta.list_data_files(table, self._scratch_directory)
            self.delta_files |= files
            paths = self._paths_by_table[table] = list(files)
        return paths


def _refuse_unsupported_table(path: str) -> None:
    for table_format, pattern in _UNSUPPORTED_TABLE_FILES.items():
        if pattern.search(path):
            raise InputError(
                f"{path} belongs to an Apache {table_format} table, whose files also contain deleted rows. "
                "Export its current rows as Parquet, or skip its directory with --exclude."
            )
