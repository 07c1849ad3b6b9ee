"""Upgrades of `model.json` from each format version to the next.

A migration runs in memory and the file is never rewritten: its bytes are an input of annotation keys, so rewriting
it would annotate every corpus again.
"""

from collections.abc import Callable
from typing import Any

type StoredMetadata = dict[str, Any]

FORMAT_VERSION = 2
# Format 2 only adds optional settings, such as types, which release 0.1.0 would report as corruption.
MIGRATIONS: dict[int, Callable[[StoredMetadata], StoredMetadata]] = {1: dict}
"""The entry for version N converts format N to N + 1. Renaming a key inside `settings` also requires one."""


def migrate_metadata(stored: StoredMetadata) -> StoredMetadata:
    """Return `stored`, whose version is at most `FORMAT_VERSION`, in the current format."""
    for version in range(stored["format_version"], FORMAT_VERSION):
        stored = MIGRATIONS[version](stored)
    return stored
