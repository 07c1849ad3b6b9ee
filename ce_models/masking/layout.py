"""Find the white space that separates list items, headings and table cells, as opposed to wrapping a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from ce_models.languages.english.word_list import LINKING_WORDS
from ce_models.masking.edits import Edit, Role

_MIN_LIST_LINES = 3
_MAX_ITEM_LINES = 8
_MAX_ITEM_CHARACTERS = 100
_MIN_WRAP_WIDTH = 30
"""Lines narrower than this can have similar lengths by chance."""
_MIN_FILL = 0.75
"""The fraction of the width that a wrapped line and the next word fill at least, even in a proportional font."""

_INNER_LINE_END = re.compile(r"\n(?<=[^\n]\n)(?!\r?\n)")
_BULLET = re.compile(r"(?:[-*+•◦▪‣·–—>|]|#{1,6}|\d{1,2}[.)]|\([a-z]\))\s|[•◦▪‣|]")
_INNER_TAB = re.compile(r"(?<=\S) *+\t")
_COLUMN_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_SENTENCE_PUNCTUATION = re.compile(r"[.!?] (?<=[a-z]{3}..)")


def find_breaks(text: str) -> Iterator[Edit]:
    """Yield a paragraph break for each line end and each gap in `text` that no mention may cross."""
    if "\t" not in text and not _INNER_LINE_END.search(text):
        return
    raw_lines = text.split("\n")
    lines = list(map(str.strip, raw_lines))
    starts = [0, *accumulate(len(line) + 1 for line in raw_lines)]
    broken_lines = set(_find_unwrapped_lines(lines))
    if "\t" in text or "   " in text:
        for index, column in _find_cell_gaps(raw_lines, lines):
            broken_lines.update((index - 1, index))
            yield Edit(starts[index] + column, starts[index] + column + 1, Role.BREAK)
    for index in broken_lines:
        if 0 <= index < len(lines) - 1 and lines[index] and lines[index + 1]:
            yield Edit(starts[index + 1] - 1, starts[index + 1], Role.BREAK)


def _find_cell_gaps(raw_lines: Sequence[str], lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the line index and the column of each inner tab, and of each run of spaces that aligns two rows."""
    gaps: dict[int, list[tuple[int, int]]] = {}
    for index, line in enumerate(lines):
        if "\t" in line:
            yield from ((index, match.start()) for match in _INNER_TAB.finditer(raw_lines[index].rstrip()))
        elif "  " in line:
            gaps[index] = [match.span() for match in _COLUMN_GAP.finditer(raw_lines[index])]
    for index, next_index in pairwise(gaps):
        if next_index == index + 1 and _are_aligned(gaps[index], gaps[next_index]):
            yield from ((row, start) for row in (index, next_index) for start, _ in gaps[row])


def _are_aligned(gaps: list[tuple[int, int]], other_gaps: list[tuple[int, int]]) -> bool:
    """Test whether two lines are table rows. Justified text also has wide gaps, but they do not align."""
    widths = {end - start for start, end in gaps + other_gaps}
    # In a right-aligned column, the cells end at the same offset, which is where the next gap starts.
    aligned_count = max(len({gap[side] for gap in gaps} & {gap[side] for gap in other_gaps}) for side in (0, 1))
    is_aligned = aligned_count >= max(min(len(gaps), len(other_gaps)) - (max(widths) > 4), 1)
    return is_aligned and max(widths) > 2 and (len(widths) > 1 or max(widths) > 3)


def _find_unwrapped_lines(lines: Sequence[str]) -> Iterator[int]:
    """Yield the index of each of `lines` that ends a list item or a heading."""
    item_indices, bullet_indices = [], []
    follows_sentence = True
    for index, line in enumerate(lines):
        if line and not line[0].isalpha() and _BULLET.match(line):
            bullet_indices.append(index)
        if follows_sentence and line and _is_item(line):
            item_indices.append(index)
        else:
            follows_sentence = not line or line[-1] in ".:!?"
    # A wrapped line can start with a dash or a number by chance, but rarely near another such line.
    for index, next_index in pairwise(bullet_indices):
        if next_index - index <= _MAX_ITEM_LINES:
            yield from (index - 1, next_index - 1)
    for _, run in groupby(enumerate(item_indices), lambda pair: pair[1] - pair[0]):
        indices = [index for _, index in run]
        yield from _split_items(lines, indices[0], indices[-1] + 1)


def _is_item(line: str) -> bool:
    return (
        len(line) <= _MAX_ITEM_CHARACTERS
        and line[-1] not in ".,;:!?-"
        and line.rpartition(" ")[2].lower() not in LINKING_WORDS
        and not _SENTENCE_PUNCTUATION.search(line)
    )


def _split_items(lines: Sequence[str], start: int, end: int) -> Sequence[int]:
    """Return the indices of the lines to break after, if `lines[start:end]` is a list or consists of headings."""
    items, next_line = lines[start:end], lines[end] if end < len(lines) else ""
    width = max(map(len, lines[max(start - 1, 0) : end + 2]))
    short_indices = [
        index
        for index in range(start, end if next_line else end - 1)
        if len(lines[index]) + 1 + len(lines[index + 1].partition(" ")[0]) < _MIN_FILL * width
    ]
    if len(items) >= _MIN_LIST_LINES:
        is_capitalized = all(item[0].isupper() for item in items) and not items[0].isupper()
        is_ragged = width >= _MIN_WRAP_WIDTH and 2 * len(short_indices) >= len(items) - 1
        is_narrow = not next_line and max(map(len, items)) < _MIN_WRAP_WIDTH
        has_continuation = any(item.partition(" ")[0] in LINKING_WORDS for item in items[1:])
        is_complete = not next_line[:1].islower() or width > 2 * max(map(len, items)) > _MIN_WRAP_WIDTH
        if (is_capitalized and (is_ragged or not next_line)) or (
            not has_continuation and is_complete and (is_ragged or is_narrow)
        ):
            return range(start - 1, end if is_complete else end - 1)
    if width < _MIN_WRAP_WIDTH:
        return ()
    return [index for index in short_indices if not lines[index + 1][0].islower()]
