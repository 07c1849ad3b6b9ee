"""Combine all edits of a text into the two versions that later components read."""

from collections.abc import Callable
from typing import NamedTuple

from ce_models.masking.citations import find_citations
from ce_models.masking.edits import Edit, apply_edits
from ce_models.masking.hyphenation import find_hyphenations
from ce_models.masking.identifiers import find_identifiers
from ce_models.masking.layout import find_breaks
from ce_models.masking.markup import find_entities, find_markup


class MaskedText(NamedTuple):
    """Both strings have the length of the original text."""

    repaired: str
    """With entities decoded, hyphenated words joined, citation marks removed, and paragraph breaks between list
    items and table cells. Vocabularies and concept keys read this."""
    prose: str
    """`repaired` with markup and identifiers masked. Extractors read this."""
    edits: list[Edit]
    """Unsorted, and possibly overlapping."""


def mask_text(text: str, get_known_spellings: Callable[[], frozenset[str]] = frozenset) -> MaskedText:
    """Repair and mask `text`. See `find_hyphenations` for `get_known_spellings`."""
    repairs = [*find_hyphenations(text, get_known_spellings), *find_entities(text)]
    breaks = list(find_breaks(text))
    if repairs:
        text = apply_edits(text, repairs)
        breaks = [edit for edit in breaks if text[edit.start].isspace()]
    if separators := [*breaks, *find_citations(text)]:
        text = apply_edits(text, separators)
    prose = apply_edits(text, markup) if (markup := list(find_markup(text))) else text
    if identifiers := list(find_identifiers(prose)):
        prose = apply_edits(prose, identifiers)
    return MaskedText(text, prose, [*repairs, *separators, *markup, *identifiers])
