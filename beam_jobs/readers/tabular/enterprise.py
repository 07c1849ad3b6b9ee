"""The articles of Wikimedia Enterprise: JSON objects with wikitext and HTML, or with structured sections."""

from collections.abc import Iterator
from typing import Any

from beam_jobs.io.formats import Format
from beam_jobs.readers.tabular.fields import get_field

_MARKUP_BY_FIELD = {"article_body.wikitext": Format.DUMP, "article_body.html": Format.HTML}
"""Wikitext is preferred, because it gives the same prose and links as a dump."""
_BODY_FIELDS = ("article_body", "sections", "article_sections")
_PROSE_PART_TYPES = ("paragraph", "list_item", "definition", "definition_term")
_MAX_DEPTH = 32


def pop_article(values: dict[str, Any], column: str) -> tuple[str, Format | None]:
    """Remove the article from the row `values`, and return it with its markup. `column` may select one of its forms."""
    if get_field(values, "event.type") == "delete":
        raise ValueError("the article was deleted")
    bodies = {name: values.pop(name) for name in _BODY_FIELDS if name in values}
    if isinstance(text := bodies.get(column), str):  # another table with the same column names
        return text, None
    for path in [column] if column in _MARKUP_BY_FIELD else _MARKUP_BY_FIELD:
        if (text := get_field(bodies, path)) and isinstance(text, str):
            return text, _MARKUP_BY_FIELD[path]
    if text := "\n\n".join(_iter_paragraphs(bodies.get("sections") or bodies.get("article_sections"))):
        return text, None
    raise ValueError(f"the article has no text in {column!r}")


def _iter_paragraphs(parts: object, depth: int = 0) -> Iterator[str]:
    for part in parts if isinstance(parts, list) and depth < _MAX_DEPTH else ():
        if isinstance(part, dict):
            if part.get("type") in _PROSE_PART_TYPES and isinstance(text := part.get("value"), str) and text:
                yield text
            yield from _iter_paragraphs(part.get("has_parts"), depth + 1)
