"""Replacements that preserve the length of a text, and therefore all offsets."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from ce_models.languages.english.word_list import LINKING_WORDS, PLACEHOLDER
from ce_models.text.characters import PARAGRAPH_SEPARATOR

FILLER = "\xad"
"""The soft hyphen. It replaces a deleted character, because tokenizers and concept keys ignore it."""

_CONTEXT_CHARACTERS = 40
_WORD = re.compile(r"[ \t]*+(?:\r?\n[ \t]*+)?(\w++)")
_PREVIOUS_CLAUSE = re.compile(r" *+\n? *+[\w,(\"“]")


class Role(Enum):
    """How a range of a text takes part in mentions."""

    WORD = auto()
    """A mention contains all of it or none of it."""
    NOUN = auto()
    """Masked. It stands for a noun phrase in its sentence, as a URL does."""
    SEPARATOR = auto()
    """Masked. The sentence is complete without it, as it is without a citation mark."""
    BREAK = auto()
    """Masked. It ends a paragraph."""


class Edit(NamedTuple):
    start: int
    end: int
    role: Role
    replacement: str | None = None
    """For a `WORD`, a string of length `end - start`, or None to keep the text."""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with `edits` applied. Of overlapping edits, the leftmost and then the longest is applied."""
    pieces: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if edit.start >= position and (replacement := _build_replacement(text, edit)):
            pieces += text[position : edit.start], replacement
            position = edit.end
    return "".join([*pieces, text[position:]]) if pieces else text


def _build_replacement(text: str, edit: Edit) -> str | None:
    start, end, role, replacement = edit
    if role is Role.WORD:
        return replacement
    if role is Role.BREAK:
        return chr(PARAGRAPH_SEPARATOR).ljust(end - start)
    reversed_prefix = text[max(start - _CONTEXT_CHARACTERS, 0) : start][::-1]
    next_match = _WORD.match(text, end, end + _CONTEXT_CHARACTERS)
    next_word = next_match[1] if next_match else ""
    padding = " " * reversed_prefix[:1].isalnum()
    if role is Role.NOUN and end - start >= len(padding + PLACEHOLDER) + text[end : end + 1].isalnum():
        is_in_sentence = next_word[:1].islower() or _PREVIOUS_CLAUSE.match(reversed_prefix)
        return (padding + PLACEHOLDER if is_in_sentence else "").ljust(end - start)
    # Punctuation disturbs the network, so insert it only between two words that could form a mention.
    previous_match = _WORD.match(reversed_prefix)
    previous_word = previous_match[1][::-1] if previous_match else ""
    could_join = all(word and word.lower() not in LINKING_WORDS for word in (previous_word, next_word))
    return (padding + ";" if could_join else "")[start - end :].ljust(end - start)
