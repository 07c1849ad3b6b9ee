"""A shard of stored documents, with their taggings, links and weak labels."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ce_models.documents import Document, Offsets, SpanTypes, Tagging
from warehouse import schemas


class StoredDocument(NamedTuple):
    version: int
    doc_id: str
    document: Document


class DocumentLinks(NamedTuple):
    anchors: list[Offsets]
    targets: list[str]


@dataclass(frozen=True)
class DocumentShard:
    part: Path
    versions: tuple[int, ...] | None = None
    """None selects every document of `part`."""
    character_count: int = 0
    tagged_parts: tuple[Path, ...] = ()
    label_parts: tuple[Path, ...] = ()
    language: str | None = None
    """If given, `read_documents` omits the documents that are identified as another language."""

    def read_documents(self) -> list[StoredDocument]:
        taggings = {
            row.pop("version"): Tagging(**row)
            for part in self.tagged_parts
            for row in self._read_rows(part, ["version", *schemas.TAGGING.names]).to_pylist()
        }
        table = self._read_rows(self.part, ["version", "doc_id", "text", "language"])
        if self.language and "language" in table.column_names:
            table = table.filter(pc.equal(table["language"], self.language).fill_null(True))
        table = table.select(["version", "doc_id", "text"])
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        return [
            StoredDocument(version, doc_id, Document(text, taggings.get(version))) for version, doc_id, text in rows
        ]

    def read_links(self) -> list[DocumentLinks]:
        """Return the links of each document, in the order of `read_documents`."""
        return [
            DocumentLinks(
                [(link["start_char"], link["end_char"]) for link in links], [link["target"] for link in links]
            )
            for links in self._read_rows(self.part, ["version", "links"])["links"].to_pylist()
        ]

    def read_titles(self) -> list[str]:
        """Return the title of each document, in the order of `read_documents`."""
        return self._read_rows(self.part, ["version", "title"])["title"].to_pylist()

    def read_weak_labels(self) -> dict[int, list[Offsets]]:
        """Return the spans in `label_parts`, by document version."""
        return {version: list(spans) for version, spans in self.read_span_types(with_types=False).items()}

    def read_span_types(self, *, with_types: bool) -> Mapping[int, SpanTypes]:
        """Return the spans in `label_parts` by document version, with their types if `with_types` is true."""
        spans: defaultdict[int, dict[Offsets, str | None]] = defaultdict(dict)
        for part in self.label_parts:
            # The reader omits a requested column that the part lacks.
            table = self._read_rows(part, ["version", "start_char", "end_char", *(["type"] if with_types else [])])
            types = table["type"].to_pylist() if "type" in table.column_names else [None] * len(table)
            integer_columns = (column.to_numpy().tolist() for column in table.columns[:3])
            for version, start, end, span_type in zip(*integer_columns, types, strict=True):
                spans[version][start, end] = span_type
        return spans

    def _read_rows(self, part: Path, columns: list[str]) -> pa.Table:
        table = schemas.read_table(part, columns)
        if self.versions is None:
            return table
        return table.filter(pc.is_in(table["version"], pa.array(self.versions, pa.int64())))
