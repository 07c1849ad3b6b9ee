"""The namespaces and title rules of a wiki."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

MAIN_NAMESPACE, FILE_NAMESPACE, CATEGORY_NAMESPACE = 0, 6, 14

# Every wiki accepts these English names in addition to its localized ones.
_CANONICAL_NAMESPACES = {
    "media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4, "project talk": 5,
    "wikipedia": 4, "wp": 4, "file": FILE_NAMESPACE, "image": FILE_NAMESPACE, "file talk": 7, "image talk": 7,
    "mediawiki": 8, "mediawiki talk": 9, "template": 10, "template talk": 11, "help": 12, "help talk": 13,
    "category": CATEGORY_NAMESPACE, "category talk": 15,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Site:
    name: str = ""
    """The wiki's host and path, such as `en.wikipedia.org`. Empty when a dump has no site information."""
    namespaces: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Namespace numbers by lower-case name."""
    capitalizes_titles: bool = True

    def get_namespace(self, title: str) -> int:
        prefix, colon, _ = title.partition(":")
        if not colon:
            return MAIN_NAMESPACE
        prefix = prefix.replace("_", " ").strip().lower()
        return self.namespaces.get(prefix) or _CANONICAL_NAMESPACES.get(prefix, MAIN_NAMESPACE)

    def normalize_title(self, target: str) -> str:
        """Return the page title that `target` refers to, or an empty string for a section of the same page."""
        if "%" in target and (decoded := unquote(target)).isprintable():
            target = decoded
        if "#" in target:
            target = target.partition("#")[0]
        if "_" in target:
            target = " ".join(target.replace("_", " ").split())
        target = target.strip()
        if not self.capitalizes_titles:
            return target
        initial = target[:1].upper()
        # MediaWiki does not capitalize a letter whose upper case is two letters, such as ß.
        return initial + target[1:] if len(initial) == 1 else target
