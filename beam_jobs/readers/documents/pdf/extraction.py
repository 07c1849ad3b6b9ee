"""Reads the text segments of a page with PDFium."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from statistics import median_low

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from beam_jobs.readers.documents.pdf.segments import MIN_COLUMN_GAP, Segment
from beam_jobs.readers.documents.superscripts import render_superscript

_LINE_END_HYPHEN = "\ufffe"
"""PDFium's replacement for a hyphen at the end of a line, and for the line break after it."""
_LINE = re.compile(r"[^\r\n\ufffe]++\ufffe?")
_WORD = re.compile(r"\S++")
_LEADING_NUMBER = re.compile(r"\d{1,2}(?=[^\W\d_]{3})")
_COMBINING_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327"}
_ACCENT = re.compile(f"[{''.join(_COMBINING_ACCENTS)}]")
_MAX_ACCENTS_PER_LINE = 40
_MAX_ACCENT_DISTANCE = 200
_TRAILING_NUMBER = re.compile(r"(?<=[^\d\s])\d[\d,–-]{0,20}+(?=[.,;:)]?$)")
_MIN_SUPERSCRIPT_RISE = 0.2
"""A multiple of the text height."""
_MAX_SKEW = 0.3
"""In quarter turns. Slanted type has some, and a diagonal watermark has more."""
_MAX_STAMP_CHARACTERS = 200
_MIN_SCAN_FRACTION = 0.5

type Box = tuple[float, float, float, float]


def extract_segments(page: pdfium.PdfPage) -> list[list[Segment]]:
    """Return the segments in each direction of writing, the main one first. Short rotated text is omitted."""
    text_page = page.get_textpage()
    try:
        text = _read_characters(text_page)
        segments_by_rotation: defaultdict[int, list[Segment]] = defaultdict(list)
        for line in _LINE.finditer(text):
            if words := list(_WORD.finditer(text, *line.span())):
                turns = pdfium_c.FPDFText_GetCharAngle(text_page, words[0].start()) / (math.pi / 2)
                if math.isfinite(turns) and abs(turns - round(turns)) <= _MAX_SKEW:
                    rotation = round(turns) % 4
                    segments_by_rotation[rotation] += _split_line(words, _BoxReader(text_page, rotation))
    finally:
        text_page.close()
    groups = sorted(segments_by_rotation.values(), key=count_characters, reverse=True)
    return groups[:1] + [group for group in groups[1:] if count_characters(group) > _MAX_STAMP_CHARACTERS]


def count_characters(segments: list[Segment]) -> int:
    return sum(len(segment.text) for segment in segments)


def is_covered_by_images(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area >= _MIN_SCAN_FRACTION * width * height)


def _read_characters(text_page: pdfium.PdfTextPage) -> str:
    """Return one character for each of PDFium's character indices. Surrogate pairs stay separate."""
    character_count = text_page.count_chars()
    text: str = text_page.get_text_range() if character_count > 0 else ""
    if len(text) == character_count:
        return text
    # The page's text omits control characters, and has one character for a surrogate pair.
    codes = (pdfium_c.FPDFText_GetUnicode(text_page, index) for index in range(character_count))
    return "".join(_LINE_END_HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)


class _BoxReader:
    """Reads the boxes of characters as `(left, right, top, bottom)`, rotated so that the text runs to the right."""

    def __init__(self, text_page: pdfium.PdfTextPage, rotation: int) -> None:
        self._handle, self._rotation, self._rectangle = text_page.raw, rotation, pdfium_c.FS_RECTF()
        self._pointer = ctypes.pointer(self._rectangle)

    def read_box(self, index: int) -> Box:
        box = self._rectangle
        pdfium_c.FPDFText_GetLooseCharBox(self._handle, index, self._pointer)
        match self._rotation:
            case 0:
                return box.left, box.right, -box.top, -box.bottom
            case 1:
                return -box.top, -box.bottom, -box.right, -box.left
            case 2:
                return -box.right, -box.left, box.bottom, box.top
        return box.bottom, box.top, box.left, box.right


def _split_line(words: list[re.Match[str]], boxes: _BoxReader) -> Iterator[Segment]:
    """Split one of PDFium's lines, which extends over all columns if the file draws the page row by row."""
    run: list[Segment] = []
    accents = _attach_accents(words, boxes)
    for word in words:
        left, right, top, bottom = boxes.read_box(word.start())
        right = max(right, boxes.read_box(word.end() - 1)[1])
        if not (bottom > top and math.isfinite(left + right + top + bottom)):
            continue
        text = word[0] if word[0].isalpha() else _separate_note_numbers(word, boxes)
        if accents and not (
            text := "".join(accents.get(index, character) for index, character in enumerate(text, word.start()))
        ):
            continue
        if run:
            previous = run[-1]
            is_adjacent = abs(left - previous.right) < MIN_COLUMN_GAP * (bottom - top)
            if not (is_adjacent and top < previous.bottom and previous.top < bottom):
                yield _join_words(run)
                run = []
        run.append(Segment(text, left, right, top, bottom))
    if run:
        yield _join_words(run)


def _separate_note_numbers(word: re.Match[str], boxes: _BoxReader) -> str:
    """Return `word` with a raised number at either end rendered as a superscript."""
    text = word[0]
    if number := _TRAILING_NUMBER.search(text):
        base_index, separator = 0, ""
    elif number := _LEADING_NUMBER.match(text):
        base_index, separator = number.end(), " "
    else:
        return text
    _, _, top, bottom = boxes.read_box(word.start() + base_index)
    if bottom - boxes.read_box(word.start() + number.start())[3] <= _MIN_SUPERSCRIPT_RISE * (bottom - top):
        return text
    return text[: number.start()] + render_superscript(number[0]) + separator + text[number.end() :]


def _attach_accents(words: list[re.Match[str]], boxes: _BoxReader) -> dict[int, str]:
    """Return replacements by character index. TeX draws an accent separately, and PDFium may list it anywhere."""
    text, start, end = words[0].string, words[0].start(), words[-1].end()
    replacements: dict[int, str] = {}
    for accent in islice(_ACCENT.finditer(text, start, end), _MAX_ACCENTS_PER_LINE):
        center = sum(boxes.read_box(accent.start())[:2]) / 2
        for index in reversed(range(max(start, accent.start() - _MAX_ACCENT_DISTANCE), min(end, accent.end() + 1))):
            left, right, _, _ = boxes.read_box(index)
            if left < center < right and text[index].isalpha() and text[index] not in _COMBINING_ACCENTS:
                replacements[index] = text[index].replace("ı", "i") + _COMBINING_ACCENTS[accent[0]]
                replacements[accent.start()] = ""
                break
    return replacements


def _join_words(words: list[Segment]) -> Segment:
    texts, _, _, tops, bottoms = zip(*words, strict=True)
    text = " ".join(texts).replace(_LINE_END_HYPHEN, "-")
    # The medians ignore a word in another font, such as a symbol.
    return Segment(text, words[0].left, words[-1].right, median_low(tops), median_low(bottoms))
