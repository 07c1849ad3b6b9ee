"""Find citation marks: "[12]", superscripts, and the plain digits that superscripts become when a PDF is converted."""

import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase

from ce_models.languages.english.word_list import UNITS, load_words
from ce_models.masking.edits import FILLER, Edit, Role

_SUPERSCRIPTS = "⁰¹²³⁴-⁹"
_END = r"(?=[.,;:!?)\"”]{0,4}+(?:\s|$))"
_NUMBERS = r"\^?\d{1,3}+(?:(?:[,;] ?|[-–])\d{1,3}+){0,20}+"
# Each pattern starts with a literal or a character class, which the regular expression engine scans for quickly.
_BRACKETED_MARK = re.compile(rf"\[{_NUMBERS}\](?:[,–-]?\[{_NUMBERS}\]){{0,20}}+{_END}")
_SUPERSCRIPT_MARK = re.compile(
    rf"[{_SUPERSCRIPTS}](?<![{_SUPERSCRIPTS}\d].)[{_SUPERSCRIPTS}]{{0,2}}+(?:[,˒⁻–-][{_SUPERSCRIPTS}]{{1,3}}+){{0,20}}+{_END}"
)
_PLAIN_MARK = re.compile(
    rf"[1-9](?:(?<=[a-z{FILLER}]{{4}}.)|(?<=[a-z]{{4}}[.,;].))[0-9]{{0,2}}+(?:[,–-][1-9][0-9]{{0,2}}+){{0,20}}+{_END}"
)
_BYTE_CLASSES = bytes.maketrans(
    f"{ascii_lowercase}{FILLER}23456789,;".encode("latin-1"), b"a" * 27 + b"1" * 8 + b"." * 2
)
_NUMBER = re.compile("[0-9]+")
# Matches the reversed text before a mark: optional punctuation, then a whole word or compound.
_PREVIOUS_WORD = re.compile(rf"([.,;:)\"”]*+)((?:[^\W\d_]|{FILLER})*+)(?:-[\w-]*+)?(\S?)")
_CONTEXT_CHARACTERS = 60
_NUMBERED_NAME_ENDINGS = ("in", "ins", "ase", "ases")
"""Proteins are numbered: "claudin1", "caspase3"."""


def find_citations(text: str) -> Iterator[Edit]:
    for match in _BRACKETED_MARK.finditer(text):
        yield Edit(*match.span(), Role.SEPARATOR)
    if not text.isascii():
        for match in _SUPERSCRIPT_MARK.finditer(text):
            if _is_superscript_citation(match[0], *_parse_previous_word(text, match.start())[:2]):
                yield Edit(*match.span(), Role.SEPARATOR)
    # This test is much faster than a scan with the pattern.
    classes = text.encode("latin-1", "replace").translate(_BYTE_CLASSES)
    if (b"aaaa1" in classes or b"aaaa.1" in classes) and (matches := list(_PLAIN_MARK.finditer(text))):
        yield from _select_plain_citations(text, matches)


def _parse_previous_word(text: str, position: int) -> tuple[str, str, str]:
    """Return the punctuation before `position`, the word before that, and the non-space character before the word."""
    match = _PREVIOUS_WORD.match(text[max(position - _CONTEXT_CHARACTERS, 0) : position][::-1])
    assert match
    return match[1], match[2][::-1].replace(FILLER, ""), match[3]


def _is_superscript_citation(mark: str, punctuation: str, word: str) -> bool:
    """Distinguish a citation from the exponent of a unit or a variable."""
    if punctuation:
        return punctuation != ")" or len(word) > 1
    if mark in ("²", "³"):
        return len(word) > 3 and word.lower() not in UNITS
    return len(word) > 2


def _select_plain_citations(text: str, matches: list[re.Match[str]]) -> Iterator[Edit]:
    """Yield the `matches` that are citations. A single number can also be part of a name, such as "python3"."""
    ambiguous: list[tuple[re.Match[str], str]] = []
    has_citations = False
    for match in matches:
        punctuation, word, previous_character = _parse_previous_word(text, match.start())
        numbers = list(map(int, _NUMBER.findall(match[0])))
        is_ordinary_word = len(word) > 3 + word[:1].isupper() * 2 and word[1:].islower()
        if not is_ordinary_word or previous_character not in '("“' or numbers != sorted(set(numbers)):
            continue
        if punctuation or len(numbers) > 1:
            has_citations = True
            yield Edit(*match.span(), Role.SEPARATOR)
        else:
            ambiguous.append((match, word.lower()))

    # A name recurs with the same number, whereas a source is rarely cited twice after the same word.
    frequencies = Counter((word, match[0]) for match, word in ambiguous)
    for match, word in ambiguous:
        if frequencies[word, match[0]] > 1:
            continue
        if word.endswith(_NUMBERED_NAME_ENDINGS):
            is_citation = has_citations and len(match[0]) > 1
        else:
            is_citation = len(word) + len(match[0]) > (7 if has_citations else 10) and word in load_words()
        if is_citation:
            yield Edit(*match.span(), Role.SEPARATOR)
