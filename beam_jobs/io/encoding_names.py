"""Validates encoding names. It is separate from `text`, whose imports would slow down option parsing."""

import codecs


def normalize_encoding(name: str) -> str:
    """Return the canonical name of a character encoding, or raise `ValueError`."""
    try:
        b"\xff".decode(name, "replace")  # raises for codecs that are not character sets, such as "hex"
    except LookupError, ValueError:
        raise ValueError(f"{name!r} is not a known encoding, such as utf-8, windows-1251 or shift_jis") from None
    return codecs.lookup(name).name
