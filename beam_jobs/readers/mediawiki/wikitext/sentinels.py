"""Control characters that pass information from one rendering pass to a later one.

XML cannot contain them, so they never collide with the text of a page.
"""

import html
import re

REMOVED_TEXT = "\x01"
"""Marks where text was removed. Punctuation is repaired only next to this sentinel."""
LINK_TRAIL_END = "\x02"
"""Follows a link, and excludes the next letters from its anchor."""
LITERAL_SENTINELS = {"[": "\x03", "]": "\x04", "|": "\x05"}
"""Each has the length of the character that it replaces, so `restore_literals` preserves offsets."""
SPLIT_POINT = "\x06"
"""Marks where a pass splits the text."""
ALL_SENTINELS = REMOVED_TEXT + LINK_TRAIL_END + SPLIT_POINT + "".join(LITERAL_SENTINELS.values())

_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|<>'=*#:;!_"}
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ENTITY_REPLACEMENTS = LITERAL_SENTINELS | dict.fromkeys("\n\r\t\f", " ")


def escape_markup(text: str) -> str:
    """Encode the markup characters of `text` as entities, so that later passes do not interpret them."""
    return text.translate(_ESCAPES)


def decode_entities(text: str) -> str:
    return _ENTITY.sub(_decode_entity, text)


def restore_literals(text: str) -> str:
    for character, sentinel in LITERAL_SENTINELS.items():
        text = text.replace(sentinel, character)
    return text


def _decode_entity(entity: re.Match[str]) -> str:
    decoded = html.unescape(entity[0])
    # `unescape` reads "&notaname;" as "¬aname;", which MediaWiki does not.
    if len(decoded) > 1 and decoded[-1] == ";":
        return entity[0]
    return _ENTITY_REPLACEMENTS.get(decoded, decoded)
