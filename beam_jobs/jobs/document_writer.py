"""A part writer for jobs that process each stored document independently."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import pyarrow as pa

from beam_jobs.shards.documents import DocumentShard, StoredDocument
from ce_models.documents import Document
from warehouse import schemas

_WARMUP_DOCUMENT = StoredDocument(0, "", Document("A steam engine has a boiler."))


@dataclass(frozen=True)
class DocumentWriter:
    """Implements `DocumentwiseWriter`, so that the crash tracker can isolate a document that crashes its worker."""

    build_table: Callable[[Sequence[StoredDocument]], pa.Table]
    shard: DocumentShard
    excluded_versions: frozenset[int] = frozenset()

    def __call__(self, output_path: Path) -> None:
        documents = [stored for stored in self.shard.read_documents() if stored.version not in self.excluded_versions]
        schemas.write_table(self.build_table(documents), output_path)

    def iter_document_attempts(self) -> Iterable[tuple[int, Callable[[], object]]]:
        # This loads the model, so that a crash during loading is not attributed to the first document.
        self.build_table([_WARMUP_DOCUMENT])
        return [(stored.version, partial(self.build_table, [stored])) for stored in self.shard.read_documents()]

    def exclude_documents(self, versions: frozenset[int]) -> Self:
        return replace(self, excluded_versions=versions)
