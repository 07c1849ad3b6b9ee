"""Orders the segments of a page by recursively splitting it at the gutters between columns of prose.

The order in which a file draws its text is arbitrary, so only positions are used. A table has gutters too, but its
cells are short, so it is read row by row.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from beam_jobs.readers.documents.pdf.segments import Segment, group_rows, merge_row

_MIN_PROSE_WORDS = 3
_MIN_PROSE_WIDTH = 7
_MIN_SECTION_GAP = 1.2
"""Both are multiples of the text height."""
_MIN_COLUMN_LINES = 2
_MIN_UNALIGNED_COLUMN_LINES = 5
_MIN_PROSE_FRACTION = 0.5
_GUTTER_MARGIN = 2
_MAX_GUTTER_CANDIDATES = 3
_MAX_DEPTH = 6

type Band = list[Segment]
"""Segments with no horizontal whitespace between them across the whole region."""


class _Region(NamedTuple):
    segments: list[Segment]
    is_column: bool


def split_columns(segments: list[Segment], depth: int = 0) -> Iterator[list[Segment]]:
    """Yield the lines of each column, or of each full-width region between columns, in reading order."""
    bands = _group_bands(segments)
    gutters = _list_gutter_candidates(segments) if depth < _MAX_DEPTH else []
    splits = [list(_split_at_gutter(bands, gutter)) for gutter in gutters]
    regions = max(
        splits, key=lambda split: sum(len(region.segments) for region in split if region.is_column), default=[]
    )
    if len(regions) > 1:
        for region in regions:
            yield from split_columns(region.segments, depth + 1)
    elif segments:
        yield list(map(merge_row, group_rows(segments)))


def _list_gutter_candidates(segments: list[Segment]) -> list[float]:
    """Return the x coordinates beside the most frequent edges of the lines that have prose on their other side."""
    if not (prose := list(filter(_is_prose, segments))):
        return []
    first_end, last_start = min(segment.right for segment in prose), max(segment.left for segment in prose)
    starts = Counter(round(segment.left) - _GUTTER_MARGIN for segment in prose if segment.left > first_end)
    ends = Counter(round(segment.right) + _GUTTER_MARGIN for segment in prose if segment.right < last_start)
    frequent = [edge for counts in (starts, ends) for edge, _ in counts.most_common(_MAX_GUTTER_CANDIDATES)]
    # Candidates between the same segments are equivalent.
    distinct = {
        (sum(s.left < gutter for s in segments), sum(s.right <= gutter for s in segments)): gutter
        for gutter in ([*frequent, min(starts), max(ends)] if starts else ())
    }
    return list(distinct.values())


def _group_bands(segments: list[Segment]) -> list[Band]:
    bands: list[Band] = []
    bottom = float("-inf")
    for segment in sorted(segments, key=attrgetter("middle")):
        if segment.middle > bottom:
            bands.append([])
        bands[-1].append(segment)
        bottom = max(bottom, segment.bottom)
    return bands


def _split_at_gutter(bands: list[Band], gutter: float) -> Iterator[_Region]:
    """Yield both sides of each run of bands that has two columns, and the undivided regions between those runs."""
    undivided: list[Segment] = []
    for is_crossed, group in groupby(bands, lambda band: any(s.left < gutter < s.right for s in band)):
        run = list(group)
        start, end = (0, 0) if is_crossed else _find_column_bands(run)
        segments = _flatten_bands(run[start:end])
        left, right = [s for s in segments if s.left < gutter], [s for s in segments if s.left >= gutter]
        if _are_columns(left, right):
            if above := undivided + _flatten_bands(run[:start]):
                yield _Region(above, is_column=False)
            yield from (_Region(left, is_column=True), _Region(right, is_column=True))
            undivided = _flatten_bands(run[end:])
        else:
            undivided += _flatten_bands(run)
    if undivided:
        yield _Region(undivided, is_column=False)


def _find_column_bands(run: list[Band]) -> tuple[int, int]:
    """Return the range of `run` without the detached short lines at its ends, such as authors or the next heading."""
    prose_indices = [index for index, band in enumerate(run) if any(map(_is_prose, band))]
    if not prose_indices:
        return 0, 0
    gap_indices = [index for index in range(1, len(run)) if _is_section_gap(run[index - 1], run[index])]
    start = max((index for index in gap_indices if index <= prose_indices[0]), default=0)
    end = min((index for index in gap_indices if index > prose_indices[-1]), default=len(run))
    return start, end


def _is_section_gap(upper: Band, lower: Band) -> bool:
    gap = min(segment.top for segment in lower) - max(segment.bottom for segment in upper)
    return gap > _MIN_SECTION_GAP * upper[0].height


def _are_columns(left: list[Segment], right: list[Segment]) -> bool:
    left_prose, right_prose = (list(filter(_is_prose, side)) for side in (left, right))
    return (
        len(left_prose) >= _MIN_COLUMN_LINES
        # Wide spaces in justified lines can align by chance.
        and (len(left_prose) >= _MIN_UNALIGNED_COLUMN_LINES or _has_aligned_lines(right_prose))
        and all(
            prose and _measure_width(prose) >= _MIN_PROSE_FRACTION * _measure_width(side)
            for prose, side in ((left_prose, left), (right_prose, right))
        )
        and min(segment.top for segment in right) < max(segment.bottom for segment in left)
    )


def _has_aligned_lines(segments: list[Segment]) -> bool:
    return any(second - first < 1 for first, second in pairwise(sorted(segment.left for segment in segments)))


def _is_prose(segment: Segment) -> bool:
    is_wide = segment.right - segment.left >= _MIN_PROSE_WIDTH * segment.height
    return is_wide and segment.text.count(" ") + 1 >= _MIN_PROSE_WORDS


def _measure_width(segments: list[Segment]) -> float:
    return sum(segment.right - segment.left for segment in segments)


def _flatten_bands(bands: list[Band]) -> list[Segment]:
    return [segment for band in bands for segment in band]
