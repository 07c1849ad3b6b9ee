"""Renders superscripts, so that a citation number does not become part of the word before it."""

import re

_CITATION_LINK = re.compile(r"[\s\[(]*+(?:(?:note|nb|n) ?)?(?:[\d\s,;–\[\]*†‡-]++|[a-z])[\s\])]*+|\[[^\[\]]{1,30}\]")
_CITATION_LIST = re.compile(r"\s*+(?:\[[\d\s,–-]++\]|\d++(?:\s?[,–-]\s?\d++)++)\s*+")
_EXPONENT = re.compile(r"[-−]?[0-9]{1,3}")
_RAISE_DIGITS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def render_superscript(text: str, *, is_link: bool = False) -> str:
    """Return "" for a citation, and superscript digits for a number, which may be an exponent or a citation."""
    if _CITATION_LIST.fullmatch(text) or (is_link and _CITATION_LINK.fullmatch(text)):
        return ""
    return text.translate(_RAISE_DIGITS) if _EXPONENT.fullmatch(text) else text
