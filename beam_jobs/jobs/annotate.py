"""The annotation and labelling jobs: apply a model to stored documents, and build the table of one part."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from beam_jobs.execution.model_cache import StoredModel, get_cached_model
from beam_jobs.jobs.search_columns import add_search_columns, get_input_schema
from beam_jobs.readers.term_lists import read_vocabulary
from beam_jobs.shards.documents import StoredDocument
from ce_models.batching import batch_by_size
from warehouse import schemas

VERSION = 3
"""An input of part keys. Increment it when the rows for the same model and documents may change."""

_BATCH_CHARACTERS = 2_000_000
_DOCUMENT_COLUMNS = ("version", "doc_id")
"""The fields of `StoredDocument` that each row repeats. All other columns come from `Model.annotate`."""


class TermLists(NamedTuple):
    vocabulary: Path | None
    stop_list: Path | None
    digest: str


@dataclass(frozen=True)
class Annotator:
    model: StoredModel
    nested: bool = False
    term_lists: TermLists | None = None
    language: str | None = None
    """The language of the documents to annotate. None selects all documents."""

    def build_mentions_table(self, documents: Sequence[StoredDocument]) -> pa.Table:
        batches = batch_by_size(documents, lambda stored: len(stored.document.text), _BATCH_CHARACTERS)
        schema = get_input_schema()
        tables = [self._build_table(batch, schema) for batch in batches]
        return add_search_columns(pa.concat_tables([schema.empty_table(), *tables]))

    def build_labels_table(self, documents: Sequence[StoredDocument]) -> pa.Table:
        return self._build_table(documents, schemas.LABELS)

    def _build_table(self, documents: Sequence[StoredDocument], schema: pa.Schema) -> pa.Table:
        """Return one row per mention in `documents`, with the columns that `schema` names."""
        columns = get_cached_model(self.model).annotate(
            [stored.document for stored in documents],
            [name for name in schema.names if name not in _DOCUMENT_COLUMNS],
            nested=self.nested,
            vocabulary=read_vocabulary(*self.term_lists) if self.term_lists else None,
        )
        for name in _DOCUMENT_COLUMNS:
            values = pa.array([getattr(stored, name) for stored in documents], schema.field(name).type)
            columns[name] = values.take(columns["document"])
        return pa.table(columns, schema)
