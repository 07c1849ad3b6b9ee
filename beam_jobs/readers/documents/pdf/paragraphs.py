"""Joins the lines of a PDF file into paragraphs, which may continue in the next column or on the next page."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import quantiles
from typing import NamedTuple

from beam_jobs.readers.documents.pdf.segments import Segment

_SENTENCE_END = re.compile(r"""[.!?:][)"”’\]\d⁰¹²³⁴⁵⁶⁷⁸⁹]{0,4}$""")
_LIST_MARKER = re.compile(r"[•◦▪■●○‣\uf0a7\uf0b7]")
_ENUMERATOR = re.compile(r"(?:[-–*]|\(?(?:\d{1,2}|[a-z])[.)]|\[\d{1,3}\])\s")
_MAX_HEIGHT_RATIO = 1.15
_MAX_PITCH_RATIO = 1.25
_DEFAULT_PITCH = 1.2
_MAX_PITCH = 2.6
_MIN_INDENT = 0.5
"""The last three are multiples of the text height."""
_MAX_SHORT_LINE_FRACTION = 0.72
_NEIGHBOR_COUNT = 3
_MAX_INTERRUPTING_PARAGRAPHS = 8


class Line(NamedTuple):
    segment: Segment
    page_index: int
    margin: float
    """The right edge of the longest neighboring line."""
    pitch: float | None
    """The distance from the previous line, as a multiple of the height. None for the first line of a column."""


type Paragraph = list[Line]


def list_lines(column: list[Segment], page_index: int) -> Iterator[Line]:
    for index, segment in enumerate(column):
        neighbors = column[max(0, index - _NEIGHBOR_COUNT) : index + _NEIGHBOR_COUNT + 1]
        pitch = (segment.bottom - column[index - 1].bottom) / segment.height if index else None
        yield Line(segment, page_index, max(neighbor.right for neighbor in neighbors), pitch)


def group_paragraphs(lines: list[Line]) -> list[Paragraph]:
    usual_pitch = _estimate_pitch(lines)
    paragraphs = [lines[:1]] if lines else []
    for previous, line in pairwise(lines):
        if _is_continuation(previous, line, usual_pitch):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return _join_interrupted_paragraphs(paragraphs)


def _estimate_pitch(lines: Iterable[Line]) -> float:
    """Return the usual distance between the lines of a paragraph."""
    pitches = [
        line.pitch for line in lines if line.pitch and line.pitch < _MAX_PITCH and line.segment.text[0].islower()
    ]
    return quantiles(pitches, n=2)[0] if pitches else _DEFAULT_PITCH


def _is_continuation(previous: Line, line: Line, usual_pitch: float) -> bool:
    upper, lower = previous.segment, line.segment
    has_sentence_end = bool(_SENTENCE_END.search(upper.text))
    is_mid_sentence = lower.text[0].islower() and not has_sentence_end and not _ENUMERATOR.match(lower.text)
    if _LIST_MARKER.match(lower.text) or (_is_table_row(lower) and not is_mid_sentence):
        return False
    unused_width, width = previous.margin - upper.right, previous.margin - upper.left
    is_short = unused_width > (1 - _MAX_SHORT_LINE_FRACTION) * width
    if is_mid_sentence and line.pitch is not None:
        return line.pitch <= usual_pitch * _MAX_PITCH_RATIO or (line.pitch < _MAX_PITCH and not is_short)
    if not _have_equal_height(upper, lower) or (line.pitch or 0) > usual_pitch * _MAX_PITCH_RATIO:
        return False
    if is_mid_sentence:
        return True
    if not has_sentence_end:
        # A single line has no neighbors that would show whether it is short.
        is_isolated = line.pitch is None and previous.pitch is None
        return not (
            is_short
            or is_isolated
            or _is_table_row(upper)
            or (unused_width > 2 * upper.height and _ENUMERATOR.match(lower.text))
        )
    first_word_width = (lower.right - lower.left) * len(lower.text.split(maxsplit=1)[0]) / len(lower.text)
    is_indented = lower.left - upper.left > _MIN_INDENT * lower.height and not _is_list_item_start(upper)
    has_room = unused_width > first_word_width + 2 * upper.height
    return not (line.pitch is None or is_indented or has_room or _ENUMERATOR.match(lower.text))


def _join_interrupted_paragraphs(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Join the parts of a sentence that footnotes or a caption divide. Text never moves to another page."""
    results: list[Paragraph] = []
    for paragraph in paragraphs:
        first = paragraph[0]
        is_column_start = first.pitch is None and not _is_list_item_start(first.segment)
        is_fragment = len(paragraph) > 1 and (first.segment.text[0].islower() or is_column_start)
        for earlier in reversed(results[-_MAX_INTERRUPTING_PARAGRAPHS:]) if is_fragment else ():
            last = earlier[-1]
            if last.page_index == first.page_index and _have_equal_height(last.segment, first.segment):
                is_full = last.margin - last.segment.right < last.segment.height
                if is_full and len(earlier) > 1 and not _SENTENCE_END.search(last.segment.text):
                    earlier += paragraph
                    break
        else:
            results.append(paragraph)
    return results


def _have_equal_height(first: Segment, second: Segment) -> bool:
    return max(first.height, second.height) <= _MAX_HEIGHT_RATIO * min(first.height, second.height)


def _is_table_row(segment: Segment) -> bool:
    return "\t" in segment.text


def _is_list_item_start(segment: Segment) -> bool:
    return bool(_LIST_MARKER.match(segment.text) or _ENUMERATOR.match(segment.text))
