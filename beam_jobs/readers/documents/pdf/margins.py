"""Removes running headers, running footers and page numbers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from beam_jobs.readers.documents.pdf.segments import Segment, group_rows

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*+(?:(?:[Pp]age|PAGE|[Pp]\.) ?)?(?:\d{1,4}|[ivxl]{1,6})(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]*+"
)
_NUMBER = re.compile(r"[0-9]{1,5}")
_MAX_MARGIN_ROWS = 4
_MIN_MARGIN_GAP = 0.6
_MAX_MARGIN_HEIGHT = 1.35
"""Both are multiples of the height of the body text. Larger text is a heading."""
_MAX_SMALL_HEIGHT = 0.92
_POSITION_TOLERANCE = 3
_SHORT_DOCUMENT_PAGES = 5
_MAX_NUMBERS = 8

type Row = list[Segment]
type Key = tuple[object, ...]


def remove_margins(pages: list[list[Segment]]) -> list[list[Segment]]:
    """Remove the detached rows at the top and bottom of `pages` that recur at the same height, or are a page number."""
    heights = [segment.height for page in pages for segment in page for _ in range(1 + len(segment.text) // 20)]
    body_height = median(heights or [0])
    page_rows = list(map(group_rows, pages))
    margins = [_list_margin_rows(rows, body_height) for rows in page_rows]
    page_indices: defaultdict[tuple[int, Key], set[int]] = defaultdict(set)
    for index, rows in enumerate(margins):
        # On a page with no other text, these rows may be the body.
        for row in rows if len(rows) < len(page_rows[index]) else ():
            for key in _list_keys(row, index):
                for position in range(_get_position(row) - 1, _get_position(row) + 2):
                    page_indices[position, key].add(index)

    min_page_count = 2 if len(pages) <= _SHORT_DOCUMENT_PAGES else 3

    def is_recurring(row: Row, page_index: int) -> bool:
        matches = (page_indices[_get_position(row), key] for key in _list_keys(row, page_index))
        neighbors = [page_index + offset for offset in (-2, -1, 1, 2)]
        return any(len(indices) >= min_page_count and not indices.isdisjoint(neighbors) for indices in matches)

    middle_texts = [rows[len(rows) // 2][0].text if rows else "" for rows in page_rows]
    middle_counts = Counter(middle_texts)
    results = []
    for index, (rows, margin_rows) in enumerate(zip(page_rows, margins, strict=True)):
        # All rows recur on the copies of a form or a letter.
        is_copy = middle_counts[middle_texts[index]] >= max(2, len(pages) / 2) and len(rows) > 2 * _MAX_MARGIN_ROWS
        removed = set()
        for row in margin_rows:
            is_outermost = row is rows[0] or row is rows[-1]
            if (is_outermost and _has_page_number(row, index)) or (
                (is_outermost or not is_copy) and is_recurring(row, index)
            ):
                removed.add(id(row))
        results.append([segment for row in rows if id(row) not in removed for segment in row])
    return results


def _list_margin_rows(rows: list[Row], body_height: float) -> list[Row]:
    """Return the first and last rows that a gap or a smaller font separates from the rest of the page."""
    boundaries = [
        index
        for index, (upper, lower) in enumerate(pairwise(row[0] for row in rows), 1)
        if lower.top - upper.bottom > _MIN_MARGIN_GAP * body_height
        or (index == 1 and upper.height < _MAX_SMALL_HEIGHT * lower.height)
        or (index == len(rows) - 1 and lower.height < _MAX_SMALL_HEIGHT * upper.height)
    ]
    header_end = max((index for index in boundaries if index <= min(_MAX_MARGIN_ROWS, len(rows) // 2)), default=0)
    min_footer_start = max(len(rows) - _MAX_MARGIN_ROWS, len(rows) // 2 + 1, header_end)
    footer_start = min(
        (index for index in boundaries if index >= min(min_footer_start, len(rows) - 1)), default=len(rows)
    )
    candidates = rows if len(rows) == 1 else rows[:header_end] + rows[footer_start:]
    return [row for row in candidates if row[0].height <= _MAX_MARGIN_HEIGHT * body_height]


def _has_page_number(row: Row, page_index: int) -> bool:
    if len(row) == 1:
        return bool(_PAGE_NUMBER.fullmatch(row[0].text))
    # A number beside other text could be a table cell, unless it is written as "2/9" or "Page 2".
    return any(
        _PAGE_NUMBER.fullmatch(edge.text)
        and not edge.text.isdigit()
        and _NUMBER.findall(edge.text)[:1] == [str(page_index + 1)]
        for edge in (row[0], row[-1])
    )


def _list_keys(row: Row, page_index: int) -> list[Key]:
    """Yield values that are equal for the instances of one running header on different pages."""
    text = " ".join(segment.text for segment in row)
    keys: list[Key] = [(text,)]
    for number in list(_NUMBER.finditer(text))[:_MAX_NUMBERS]:
        keys.append((text[: number.start()], int(number[0]) - page_index, text[number.end() :]))
    # The title beside a page number changes with each section.
    keys += [(int(edge.text) - page_index,) for edge in (row[0], row[-1]) if _NUMBER.fullmatch(edge.text)]
    return keys


def _get_position(row: Row) -> int:
    return round(row[0].middle / _POSITION_TOLERANCE)
