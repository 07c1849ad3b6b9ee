"""The geometry of a page's text. Coordinates are in points, with y increasing downwards."""

from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

_MIN_SPACE_WIDTH = 0.1
MIN_COLUMN_GAP = 0.7
_MIN_TABLE_GAP = 1.8
"""All are multiples of the text height."""


class Segment(NamedTuple):
    """Words on one baseline, with no gap between them that could separate columns."""

    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def group_rows(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Return the rows of `segments` from top to bottom, each from left to right."""
    rows: list[list[Segment]] = []
    widest = None
    for segment in sorted(segments, key=attrgetter("middle")):
        if widest is None or segment.middle - widest.middle > max(segment.height, widest.height) / 2:
            rows.append([])
            widest = segment
        rows[-1].append(segment)
        widest = max(widest, segment, key=lambda candidate: candidate.right - candidate.left)
    return [sorted(row, key=attrgetter("left")) for row in rows]


def merge_row(row: list[Segment]) -> Segment:
    """Join the segments of a row, with a tab between table cells."""
    if len(row) == 1:
        return row[0]
    longest = max(row, key=lambda segment: len(segment.text))
    gaps = [(segment.left - previous.right) / longest.height for previous, segment in pairwise(row)]
    min_cell_gap = MIN_COLUMN_GAP if max(gaps) > _MIN_TABLE_GAP else _MIN_TABLE_GAP
    parts = [row[0].text]
    for gap, segment in zip(gaps, row[1:], strict=True):
        parts += ("\t" if gap > min_cell_gap else " " if abs(gap) > _MIN_SPACE_WIDTH else "", segment.text)
    return longest._replace(text="".join(parts), left=row[0].left, right=max(segment.right for segment in row))
