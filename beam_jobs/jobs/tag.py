"""Tag stored documents with spaCy."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from beam_jobs.shards.documents import StoredDocument
from ce_models import spacy_model
from ce_models.tagging import spacy_tagger
from warehouse import schemas
from warehouse.storage.files import hash_files

CHARACTERS_PER_CORE_SECOND = 50_000

_UNRECORDED_TAGGER = "1:en_core_web_sm-3.8.0"
"""The tagger of a manifest that records none. This value is part of the storage format."""


def build_taggings_table(documents: Sequence[StoredDocument]) -> pa.Table:
    taggings = spacy_tagger.tag_texts([stored.document.text for stored in documents])
    columns = {name: [getattr(tagging, name) for tagging in taggings] for name in schemas.TAGGING.names}
    columns["version"] = [stored.version for stored in documents]
    columns["doc_id"] = [stored.doc_id for stored in documents]
    return pa.table(columns, schemas.TAGGED)


def compute_tagger_fingerprint() -> str | None:
    """Identify the tagger's code version and spaCy model, without downloading the model.

    The result is None for `_UNRECORDED_TAGGER`.
    """
    model_id = f"{spacy_model.NAME}-{spacy_model.RELEASE}"
    if (directory := spacy_model.find_local_model()) and _read_model_id(directory) != model_id:
        # `spacy train` gives every model the same name and version, so only the content identifies a custom one.
        model_id = hash_files(sorted(filter(Path.is_file, directory.rglob("*"))))
    fingerprint = f"{spacy_tagger.VERSION}:{model_id}"
    return None if fingerprint == _UNRECORDED_TAGGER else fingerprint


def _read_model_id(directory: Path) -> str | None:
    # The tagger reports an invalid model when it loads it.
    with suppress(OSError, ValueError, KeyError, TypeError):
        metadata = json.loads((directory / "meta.json").read_bytes())
        return f"{metadata['lang']}_{metadata['name']}-{metadata['version']}"
    return None
