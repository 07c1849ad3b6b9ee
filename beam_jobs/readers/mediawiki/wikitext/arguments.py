"""The arguments of one template call."""

from collections.abc import Callable


class TemplateArguments(dict[str, str]):
    """Maps argument names, and positions from "1", to values. A missing argument is empty, as in MediaWiki."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __missing__(self, key: str) -> str:
        return ""

    def get_first(self, *keys: str) -> str:
        """Return the first non-empty value among `keys`, or an empty string."""
        return next(filter(None, map(self.get, keys)), "")

    def list_positional(self) -> list[str]:
        """Return the non-empty positional values, in order."""
        return [value for key, value in self.items() if value and key.isdigit()]


TemplateRenderer = Callable[[TemplateArguments], str]
"""Takes the arguments of a template call and returns the wikitext that it displays."""
