"""Normalize typography and white space, and map the result back to offsets in the original text."""

import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import mark_run_starts
from ce_models.documents import IntArray, Mask

CodePoints = NDArray[np.uint32]

SPACE, LINE_FEED, CARRIAGE_RETURN, HYPHEN = map(ord, " \n\r-")
PARAGRAPH_SEPARATOR = 0x2029
INVISIBLE = 0

OTHER, LOWER, UPPER, DIGIT, WHITESPACE = range(5)

HOMOGLYPHS = {
    **dict.fromkeys("‐‑‒–−﹣－", "-"),
    **dict.fromkeys("‘’‚‛′ʼ`´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
}


class CharacterTable:
    """Vectorizes a function of one character through a lookup table.

    Entries are computed on first use, because filling all of Unicode would add a second to start-up.
    """

    _UNFILLED = 0

    def __init__(self, function: Callable[[str], int]) -> None:
        self._function = function
        self._values_plus_one = np.zeros(0x110000, dtype=np.uint32)

    def __call__(self, code_points: CodePoints) -> CodePoints:
        values = self._values_plus_one.take(code_points)
        if np.count_nonzero(values) < values.size:
            for code_point in np.unique(code_points[values == self._UNFILLED]).tolist():
                self._values_plus_one[code_point] = self._function(chr(code_point)) + 1
            values = self._values_plus_one.take(code_points)
        values -= np.uint32(1)
        return values


def build_character_predicate(characters: str) -> Callable[[CodePoints], Mask]:
    """Return a vectorized test for membership in `characters`."""
    table = CharacterTable(characters.__contains__)
    return lambda code_points: table(code_points) > 0


_is_line_end = build_character_predicate("\n\v\f\x85\u2028")


@CharacterTable
def _normalize_characters(character: str) -> int:
    category = unicodedata.category(character)
    if character in HOMOGLYPHS:
        return ord(HOMOGLYPHS[character])
    if category in ("Cf", "Mn", "Me"):
        return INVISIBLE
    if character.isspace() or category in ("Cc", "Cs"):
        return SPACE
    return ord(character)


@CharacterTable
def classify_characters(character: str) -> int:
    if character.isspace():
        return WHITESPACE
    if character.isupper() and character.isalpha():
        return UPPER
    if character.isalpha() or unicodedata.category(character) == "Mc":
        return LOWER
    return DIGIT if character.isalnum() else OTHER


@CharacterTable
def to_base_letters(character: str) -> int:
    """Return `character` in lower case, without accents."""
    return ord(unicodedata.normalize("NFD", character)[0].lower()[0])


def normalize_to_code_points(text: str) -> tuple[CodePoints, IntArray]:
    """Return the normalized code points of `text`, and an offset map: their offsets in `text`, then `len(text)`.

    Hyphens and quotes become ASCII. Combining marks and invisible characters are removed. A run of white space
    becomes one space, or one line feed if it contains a blank line.
    """
    raw_code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    code_points = _normalize_characters(raw_code_points)
    is_visible = np.append(code_points != INVISIBLE, True)
    if not is_visible.all():
        raw_code_points, code_points = raw_code_points[is_visible[:-1]], code_points[is_visible[:-1]]

    is_space = code_points == SPACE
    is_kept = np.ones(len(code_points) + 1, dtype=np.bool_)
    is_kept[1:-1] = ~(is_space[1:] & is_space[:-1])
    run_starts = np.flatnonzero(is_kept[:-1] & is_space)
    line_ends = _find_line_ends(raw_code_points, np.flatnonzero(raw_code_points != code_points))
    runs = np.sort(run_starts.searchsorted(line_ends, "right") - 1)
    code_points[run_starts[runs[~mark_run_starts(runs)]]] = LINE_FEED
    is_visible[is_visible] = is_kept
    code_points, offset_map = code_points[is_kept[:-1]], np.flatnonzero(is_visible)

    # A line can wrap after the hyphen of a compound. Remove spaces there as well as line breaks, because
    # rewrapping converts one into the other.
    gaps = np.flatnonzero((code_points[1:-2] == HYPHEN) & (code_points[2:-1] == SPACE)) + 2
    if not len(gaps):
        return code_points, offset_map
    gaps = gaps[
        (classify_characters(code_points[gaps - 2]) != OTHER)
        & (code_points[gaps - 2] > SPACE)
        & (classify_characters(code_points[gaps + 1]) != OTHER)
    ]
    return np.delete(code_points, gaps), np.delete(offset_map, gaps)


def normalize_text(text: str) -> tuple[str, IntArray]:
    """Return the result of `normalize_to_code_points`, with the code points as a string."""
    code_points, offset_map = normalize_to_code_points(text)
    return code_points.tobytes().decode("utf-32-le"), offset_map


def collapse_white_space(texts: list[str]) -> list[str]:
    """Strip each of `texts`, and replace its runs of white space by one space."""
    # Nearly all texts need no change, and one scan of their concatenation finds the others.
    joined = np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    is_space = classify_characters(joined) == WHITESPACE
    offsets = np.flatnonzero(is_space[1:] & (is_space[:-1] | (joined[1:] != SPACE)))
    ends = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts)).cumsum() + np.arange(len(texts))
    collapsed = texts.copy()
    for index in set(ends.searchsorted(offsets).tolist()):
        collapsed[index] = " ".join(texts[index].split())
    return collapsed


def _find_line_ends(raw_code_points: CodePoints, offsets: IntArray) -> IntArray:
    """Return those of `offsets` that end a line. A paragraph separator equals a blank line, and is listed twice."""
    code_points = raw_code_points[offsets]
    is_lone_return = (code_points == CARRIAGE_RETURN) & (raw_code_points.take(offsets + 1, mode="clip") != LINE_FEED)
    return offsets.repeat((_is_line_end(code_points) | is_lone_return) + 2 * (code_points == PARAGRAPH_SEPARATOR))
