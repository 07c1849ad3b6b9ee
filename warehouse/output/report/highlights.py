"""Splitting a text at mention boundaries, so that the highlights nest as HTML requires."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Segment(NamedTuple):
    text: str
    opens: str | None = None
    """The concept of the mention that starts after `text`."""
    closes: bool = False


def split_into_segments(text: str, mentions: Iterable[tuple[int, int, str]]) -> Iterator[Segment]:
    """Split `text` at `mentions`, given as (start, end, concept). A mention that crosses another is split in two."""
    pending = sorted((start, -end, concept) for start, end, concept in mentions)
    open_ends: list[int] = []
    position = 0
    while pending or open_ends:
        if open_ends and (not pending or open_ends[-1] <= pending[0][0]):
            yield Segment(text[position : open_ends[-1]], closes=True)
            position = open_ends.pop()
            continue
        start, negative_end, concept = heapq.heappop(pending)
        end = min([-negative_end, *open_ends[-1:]])
        if end < -negative_end:
            heapq.heappush(pending, (end, negative_end, concept))
        yield Segment(text[position:start], opens=concept)
        position = start
        open_ends.append(end)
    yield Segment(text[position:])
