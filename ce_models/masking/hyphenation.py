"""Rejoin words that are hyphenated at the end of a line."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

from ce_models.languages.english.word_list import COMPOUND_MODIFIERS, SUFFIXES, load_words
from ce_models.masking.edits import FILLER, Edit, Role

_MAX_WORD_LENGTH = 40
# Rendering Markdown or HTML turns the line break into a space.
_HYPHENATION = re.compile(r"[-‐‑\xad](?:[ \t]*+(?P<line_end>\r\n?|\n)[ \t]*+| )(?=(?P<tail>[^\W\d_]++|\d))")
_LETTERS = re.compile(r"[^\W\d_]*+")
_COMPOUND = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
_CONJUNCTIONS = ("and", "or", "to", "nor", "versus", "vs")


def find_hyphenations(text: str, get_known_spellings: Callable[[], frozenset[str]]) -> Iterator[Edit]:
    """Yield an edit for each word that a hyphen and a line break divide. A compound keeps its hyphen.

    `get_known_spellings` returns words, and pairs such as "heat-pump", that take precedence over those of `text`.
    """
    spellings: list[frozenset[str]] = []
    for match in _HYPHENATION.finditer(text):
        start, end = match.span()
        tail = match["tail"]
        if not text[start - 1 : start].isalnum():
            continue
        head = _LETTERS.match(text[max(start - _MAX_WORD_LENGTH, 0) : start][::-1])[0][::-1]  # type: ignore[index]
        # The hyphen in "pre- and postnatal" is suspended.
        if (
            tail in _CONJUNCTIONS
            and (head in load_words() or head + tail not in load_words())
            and match[0][0] != FILLER
        ):
            continue
        spellings = spellings or [get_known_spellings(), list_spellings(text)]
        if match[0][0] == FILLER or is_one_word(head, tail, spellings, is_line_end=bool(match["line_end"])):
            yield Edit(start - len(head), end + len(tail), Role.WORD, head + FILLER * (end - start) + tail)
        elif match["line_end"]:
            yield Edit(start + 1, end, Role.WORD, FILLER * (end - start - 1))


def list_spellings(text: str) -> frozenset[str]:
    """Return the words and the hyphenated pairs of `text`, in lower case."""
    spellings: set[str] = set()
    for compound in set(_COMPOUND.findall(" ".join(set(text.lower().split())))):
        words = compound.split("-")
        spellings.update(words, map("-".join, pairwise(words)))
    return frozenset(spellings)


def is_one_word(head: str, tail: str, sources: list[frozenset[str]], *, is_line_end: bool) -> bool:
    """Test whether `head` and `tail` are syllables of one word, rather than the words of a compound."""
    has_word_case = (head[1:] + tail).islower() or (head + tail).isupper()
    if len(head) < 2 or len(tail) < 2 or not has_word_case:
        return False
    head, tail = (unicodedata.normalize("NFKC", part).lower() for part in (head, tail))
    words = load_words()
    is_tail_a_word = tail in words and tail not in SUFFIXES
    # Within a line, a hyphen before a space can also be a dash or a minus sign.
    if not is_line_end and is_tail_a_word and head in words and len(head) > 3:
        return False
    tails = (tail, tail.removesuffix("s"), tail + "s")
    for spellings in sources:
        if any(f"{head}-{variant}" in spellings for variant in tails):
            return False
        if any(head + variant in spellings for variant in tails):
            return True
    if head + tail in words:
        return True
    is_compound = is_tail_a_word and (head in words or (len(tail) > 3 and f"-{tail}" in words))
    return is_line_end and not is_compound and head not in COMPOUND_MODIFIERS
