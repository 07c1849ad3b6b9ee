"""The records that pass between stages, and the extractor interface: documents in, scored character spans out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.int64]
FloatArray = NDArray[np.float32]
Mask = NDArray[np.bool_]
Column = NDArray[Any]
"""One value per span. Strings and nullable values have dtype `object`, with None for null."""
Offsets = tuple[int, int]
"""The start and the exclusive end of a span, in characters."""
SpanTypes = Mapping[Offsets, str | None]
"""The spans of one document, each with its type."""


class AnnotationLevel(IntEnum):
    """The linguistic annotations that a document has. Each level includes the lower ones."""

    TEXT = 0
    TOKENS = 1
    TAGS = 2
    ENTITIES = 3


@dataclass(frozen=True, slots=True)
class Tagging:
    """The tokens and sentences of a text and, depending on `level`, its Penn tags and named entities.

    The field names are stored as Parquet column names.
    """

    starts: Sequence[int]
    ends: Sequence[int]
    tags: Sequence[str]
    sentence_starts: Sequence[int]
    """The index of each sentence's first token. No sentence crosses a paragraph boundary."""
    entity_starts: Sequence[int] = ()
    """The index of each entity's first token."""
    entity_ends: Sequence[int] = ()
    """The exclusive end of each entity, as a token index."""
    entity_labels: Sequence[str] = ()
    level: AnnotationLevel = AnnotationLevel.ENTITIES


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    tagging: Tagging | None = None

    @property
    def level(self) -> AnnotationLevel:
        return self.tagging.level if self.tagging else AnnotationLevel.TEXT


class SpanLabel(NamedTuple):
    type: str | None = None
    """The type as the source writes it, such as "PER"."""
    target: str | None = None
    """The title of the linked page."""


class LabelledDocument(NamedTuple):
    doc_id: str
    document: Document
    spans: list[Offsets]
    labels: Mapping[Offsets, SpanLabel] = {}
    """An entry for each of `spans` that has a type or a link target."""

    def get_label(self, span: Offsets) -> SpanLabel:
        return self.labels.get(span, SpanLabel())


@dataclass(frozen=True, slots=True)
class Spans:
    """The spans of a batch of documents in columnar form, sorted by document, start and end.

    Derive one `Spans` from another by indexing, by the methods below or by `dataclasses.replace`, all of which
    preserve `columns`.
    """

    document: IntArray
    """The index of each span's document in the batch."""
    start: IntArray
    end: IntArray
    score: FloatArray
    columns: Mapping[str, Column] = field(default_factory=dict)
    """Additional columns by name."""

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[int, int, int, float]]) -> Self:
        """Build sorted spans from `(document, start, end, score)` tuples."""
        table = np.array(sorted(rows), dtype=np.float64).reshape(-1, 4)
        document, start, end = table[:, :3].astype(np.int64).T
        return cls(document, start, end, table[:, 3].astype(np.float32))

    @classmethod
    def concatenate(cls, batches: Sequence["Spans"]) -> Self:
        """Append `batches` without sorting. A column is null for the spans of a batch that lacks it."""
        batches = [cls.from_rows([]), *batches]
        names = dict.fromkeys(name for batch in batches for name in batch.columns)
        return cls(
            document=np.concatenate([batch.document for batch in batches]),
            start=np.concatenate([batch.start for batch in batches]),
            end=np.concatenate([batch.end for batch in batches]),
            score=np.concatenate([batch.score for batch in batches]),
            # An empty batch without the column would change its dtype to `object`.
            columns={
                name: np.concatenate([batch.get_column(name) for batch in batches if batch or name in batch.columns])
                for name in names
            },
        )

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: IntArray | Mask | slice) -> "Spans":
        columns = {name: column[index] for name, column in self.columns.items()}
        return Spans(self.document[index], self.start[index], self.end[index], self.score[index], columns)

    def shift(self, offset: int | IntArray) -> Self:
        """Add `offset`, a constant or one value per span, to `start` and `end`."""
        return replace(self, start=self.start + offset, end=self.end + offset)

    def with_columns(self, **columns: Column | list[Any]) -> Self:
        """Add or replace `columns`. A list becomes an array of dtype `object`."""
        arrays = dict(self.columns)
        for name, values in columns.items():
            if len(values) != len(self):
                raise ValueError(f"Column {name!r} has {len(values)} values for {len(self)} spans.")
            arrays[name] = np.fromiter(values, dtype=object, count=len(self)) if isinstance(values, list) else values
        return replace(self, columns=arrays)

    def drop_column(self, name: str) -> Self:
        return replace(self, columns={other: column for other, column in self.columns.items() if other != name})

    def get_column(self, name: str) -> Column:
        """Return the column `name`, or nulls if there is no such column."""
        return self.columns[name] if name in self.columns else np.full(len(self), None)

    def get_surfaces(self, texts: Sequence[str]) -> list[str]:
        """Return the substring of `texts` that each span covers.

        Equal surfaces share one object, which bounds memory for a document with millions of mentions.
        """
        interned: dict[str, str] = {}
        return [
            interned.setdefault(surface := texts[document][start:end], surface)
            for document, start, end in zip(self.document.data, self.start.data, self.end.data, strict=True)
        ]

    def group_offsets_by_document(self, document_count: int) -> list[list[Offsets]]:
        offsets = list(zip(self.start.tolist(), self.end.tolist(), strict=True))
        return [offsets[rows] for rows in slice_by_document(self.document, document_count)]

    def group_types_by_document(self, document_count: int) -> list[SpanTypes]:
        """Return the type of each span by its offsets, for each document. A type is None if there is none."""
        offsets = zip(self.start.tolist(), self.end.tolist(), strict=True)
        items = list(zip(offsets, self.get_column("type").tolist(), strict=True))
        return [dict(items[rows]) for rows in slice_by_document(self.document, document_count)]


def slice_by_document(document_indices: IntArray, document_count: int) -> list[slice]:
    """Return the rows of each document, given the sorted document index of every row."""
    bounds = np.searchsorted(document_indices, np.arange(document_count + 1)).tolist()
    return [slice(start, end) for start, end in pairwise(bounds)]


class Extractor(Protocol):
    @property
    def required_level(self) -> AnnotationLevel:
        """The minimum level of each document passed to `find_spans`."""

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        """Return the spans in `documents`. They may overlap only if `nested` is true.

        An extractor with types sets the column "type", even if there are no spans.
        """
