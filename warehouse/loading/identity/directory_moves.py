"""Pairing the files of two directories by relative path, to test whether one is a move or copy of the other."""

# Paths stay strings here: there may be a million.
# ruff: noqa: PTH118, PTH119, PTH120, PTH206

import os
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

type FilePair = tuple[str, str]
"""A source in the input, and a stored source that is not in it."""

_NAME_PROBE_COUNT = 50
_MAX_CANDIDATES_BY_NAME = 20


class DirectoryMove(NamedTuple):
    directory: str
    previous_directory: str
    pairs: list[FilePair]
    file_counts: tuple[int, int]
    """The numbers of input files and of absent files in the deepest directory that contains all of `pairs`."""


def propose_moves(
    matches: Iterable[FilePair], sources: Iterable[str], new: Collection[str], absent: Collection[str]
) -> list[DirectoryMove]:
    """Return the moves that `matches` of content or equal file names suggest, the best supported first."""
    sorted_sources, sorted_new, sorted_absent = sorted(sources), sorted(new), sorted(absent)
    votes = Counter(_strip_common_suffix(pair) for pair in matches if has_same_name(pair))
    candidates = [directories for directories, _ in votes.most_common()]
    moves = []
    for directory, previous in dict.fromkeys([*candidates, *_propose_by_name(sorted_new, sorted_absent)]):
        # Iterating over the smaller side keeps many small moves out of one large directory linear.
        new_range, absent_range = _list_range(sorted_new, directory), _list_range(sorted_absent, previous)
        if len(new_range) < len(absent_range):
            relative_paths = [sorted_new[index].removeprefix(directory) for index in new_range]
        else:
            relative_paths = [sorted_absent[index].removeprefix(previous) for index in absent_range]
        shared = [path for path in relative_paths if directory + path in new and previous + path in absent]
        common = os.path.join(os.path.commonpath([os.path.dirname(path) for path in shared]), "")
        counts = (
            len(_list_range(sorted_sources, directory + common)),
            len(_list_range(sorted_absent, previous + common)),
        )
        moves.append(
            DirectoryMove(directory, previous, [(directory + path, previous + path) for path in shared], counts)
        )
    return moves


def has_same_name(pair: FilePair) -> bool:
    return os.path.basename(pair[0]) == os.path.basename(pair[1])


def sample_evenly[T](items: Sequence[T], max_count: int) -> Sequence[T]:
    return items[:: len(items) // max_count + 1]


def _propose_by_name(new: Sequence[str], absent: Iterable[str]) -> list[FilePair]:
    probes = defaultdict(list)
    for source in sample_evenly(new, _NAME_PROBE_COUNT):
        probes[os.path.basename(source)].append(source)
    pairs = ((source, previous) for previous in absent for source in probes.get(os.path.basename(previous), ()))
    return [
        directories for directories, _ in Counter(map(_strip_common_suffix, pairs)).most_common(_MAX_CANDIDATES_BY_NAME)
    ]


def _strip_common_suffix(pair: FilePair) -> FilePair:
    """Return the directories, with a trailing separator, below which both paths are equal."""
    first, second = (path.split(os.sep) for path in pair)
    while min(len(first), len(second)) > 1 and first[-1] == second[-1]:
        del first[-1], second[-1]
    return os.sep.join(first) + os.sep, os.sep.join(second) + os.sep


def _list_range(sorted_paths: Sequence[str], directory: str) -> range:
    """Return the indices of the paths below `directory`."""
    return range(bisect_left(sorted_paths, directory), bisect_left(sorted_paths, directory + "\U0010ffff"))
