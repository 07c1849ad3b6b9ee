"""Escape the characters that control a terminal or reorder the text that it displays."""

import re

# C0 and C1 controls, line separators, bidirectional controls, and undecodable bytes that a terminal may read as C1.
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udc9f]")
INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escape_control_characters(text: str, allowed: str = "") -> str:
    """Replace each control character that is not in `allowed` with its Python escape sequence."""
    if text.isprintable():
        return text
    return CONTROL_CHARACTER.sub(lambda match: match[0] if match[0] in allowed else ascii(match[0])[1:-1], text)
