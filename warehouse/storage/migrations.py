"""Upgrades of `manifest.json` from each format version to the next.

A migration transforms the parsed JSON in memory and writes nothing, so read-only workspaces open. The result is
persisted by the next publish, which is atomic.
"""

from collections.abc import Callable
from typing import Any

type StoredManifest = dict[str, Any]


def _upgrade_format_1(stored: StoredManifest) -> StoredManifest:
    """Add the fields for file identity, the tagger, the text sample, reviews and repeated text."""
    corpus_fields: dict[str, Any] = dict.fromkeys(("encoding", "id_scope", "files", "locations", "unverified")) | {
        "readers_version": 1
    }
    corpus_fields |= {"cached_listings": [], "sources": {"state": None, "sources": []}}
    training_fields: dict[str, Any] = dict.fromkeys(("tagger", "text_sample_key", "linker", "unlinked_model"))
    training_fields["text_samples"] = []
    annotation_fields: dict[str, Any] = {
        "repeats": dict.fromkeys(("state", "passages", "repeated_mentions", "boilerplate", "duplicates", "discounts")),
        "all_languages": False,
        **dict.fromkeys(("concepts_delta", "forms", "forms_delta", "aliases", "containers", "containers_delta")),
    }
    corpora = {
        name: corpus
        | corpus_fields
        | {"review": {"decisions": None, "outcomes": None}}
        | {"learning": corpus["learning"] | training_fields}
        | {"annotations": {key: annotation | annotation_fields for key, annotation in corpus["annotations"].items()}}
        for name, corpus in stored["corpora"].items()
    }
    return stored | {"corpora": corpora, "anchor_counts": None, "column_check": {"columns": None, "outdated": []}}


FORMAT_VERSION = 2
MIGRATIONS: dict[int, Callable[[StoredManifest], StoredManifest]] = {1: _upgrade_format_1}
"""The entry for version N converts format N to N + 1. It uses stored names, never the current dataclasses."""


class NewerFormatError(Exception):
    """The stored format version is greater than `FORMAT_VERSION`."""


def migrate_manifest(stored: StoredManifest) -> StoredManifest:
    """Return `stored` in the format `FORMAT_VERSION`."""
    stored_version = stored["format_version"]
    if stored_version > FORMAT_VERSION:
        raise NewerFormatError(f"its format version is {stored_version}, and this release reads up to {FORMAT_VERSION}")
    for version in range(stored_version, FORMAT_VERSION):
        stored = MIGRATIONS[version](stored) | {"format_version": version + 1}
    return stored
