"""Shards of labelled documents. Their spans come from links, a weak labeller, a user's files or a teacher model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from beam_jobs.shards.documents import DocumentShard
from beam_jobs.shards.planning import plan_page_shards
from ce_models.batching import batch_by_size
from ce_models.documents import AnnotationLevel, Document, LabelledDocument, SpanLabel, Tagging
from ce_models.extractors.fast.pages import TrainingPage
from ce_models.spans.overlap import select_leftmost_longest
from warehouse import schemas
from warehouse.query.page_index import PageLocation
from warehouse.storage.files import write_if_missing

_LABEL_TYPE = pa.struct([("start", pa.int32()), ("end", pa.int32()), ("type", pa.string()), ("target", pa.string())])
_SCHEMA = pa.schema(
    [
        ("doc_id", pa.string()),
        ("text", pa.string()),
        ("tagging", pa.struct([*schemas.TAGGING, ("level", pa.int8())])),
        ("spans", pa.list_(pa.list_(pa.int32()))),
        ("labels", pa.list_(_LABEL_TYPE)),
    ]
)


@dataclass(frozen=True)
class LabelledShard[Item = LabelledDocument]:
    read: Callable[[], list[Item]]
    character_count: int
    document_count: int


def plan_labelled_shards[Item](
    pages: Iterable[PageLocation], shard_characters: int, read: Callable[[DocumentShard], list[Item]]
) -> list[LabelledShard[Item]]:
    """Group `pages` into shards. `read` is `read_linked`, `read_weakly_labelled` or `read_training_pages`."""
    return [
        LabelledShard(partial(read, shard), shard.character_count, len(shard.versions or ()))
        for shard in plan_page_shards(pages, shard_characters)
    ]


def read_linked(shard: DocumentShard) -> list[LabelledDocument]:
    """Read `shard` with the link anchors as spans, and the link targets as their labels."""
    documents = []
    for stored, (anchors, targets) in zip(shard.read_documents(), shard.read_links(), strict=True):
        labels = {anchor: SpanLabel(target=target) for anchor, target in zip(anchors, targets, strict=True)}
        documents.append(LabelledDocument(stored.doc_id, stored.document, anchors, labels))
    return documents


def read_weakly_labelled(shard: DocumentShard) -> list[LabelledDocument]:
    spans = shard.read_weak_labels()
    return [
        LabelledDocument(stored.doc_id, stored.document, spans.get(stored.version, []))
        for stored in shard.read_documents()
    ]


def read_training_pages(shard: DocumentShard) -> list[TrainingPage]:
    """Read `shard` with both its links and its weak labels, for `DataSource.WIKI_PAGES`."""
    weak_labels = shard.read_weak_labels()
    return [
        TrainingPage(document.text, links.anchors, links.targets, document.tagging, weak_labels.get(version, ()))
        for (version, _, document), links in zip(shard.read_documents(), shard.read_links(), strict=True)
    ]


def iter_linked_pages(pages: Iterable[PageLocation], shard_characters: int = 10_000_000) -> Iterator[LabelledDocument]:
    """Apply `read_linked` to `pages` in this process, `shard_characters` at a time."""
    for shard in plan_page_shards(pages, shard_characters):
        yield from read_linked(shard)


def has_nested_spans(shards: Iterable[LabelledShard]) -> bool:
    return any(
        len(select_leftmost_longest(labelled.spans)) < len(labelled.spans)
        for shard in shards
        for labelled in shard.read()
    )


def collect_span_types(shards: Iterable[LabelledShard]) -> set[str]:
    return {
        label.type for shard in shards for labelled in shard.read() for label in labelled.labels.values() if label.type
    }


def write_labelled_shards(
    documents: Iterable[LabelledDocument], directory: Path, shard_characters: int
) -> list[LabelledShard]:
    """Store `documents` in `directory` as files of about `shard_characters`. Existing files are reused."""
    shards = []
    for index, batch in enumerate(batch_by_size(documents, _get_text_length, shard_characters)):
        path = directory / f"{shard_characters}-{index:06}.parquet"
        write_if_missing(path, partial(write_labelled_documents, batch))
        shards.append(LabelledShard(partial(read_labelled_file, path), sum(map(_get_text_length, batch)), len(batch)))
    return shards


def write_labelled_documents(documents: Sequence[LabelledDocument], output_path: Path) -> None:
    schemas.write_table(pa.Table.from_pylist(list(map(_encode_row, documents)), _SCHEMA), output_path)


def read_labelled_file(path: Path) -> list[LabelledDocument]:
    """Read the output of `write_labelled_documents`."""
    return list(map(_decode_row, schemas.read_table(path).to_pylist()))


def _get_text_length(labelled: LabelledDocument) -> int:
    return len(labelled.document.text)


def _encode_row(labelled: LabelledDocument) -> dict[str, Any]:
    tagging = labelled.document.tagging
    return {
        "doc_id": labelled.doc_id,
        "text": labelled.document.text,
        "tagging": tagging and {name: getattr(tagging, name) for name in (*schemas.TAGGING.names, "level")},
        "spans": labelled.spans,
        "labels": [(*span, label.type, label.target) for span, label in labelled.labels.items()],
    }


def _decode_row(row: dict[str, Any]) -> LabelledDocument:
    tagging = row["tagging"] and Tagging(**row["tagging"] | {"level": AnnotationLevel(row["tagging"]["level"])})
    labels = {(label["start"], label["end"]): SpanLabel(label["type"], label["target"]) for label in row["labels"]}
    return LabelledDocument(row["doc_id"], Document(row["text"], tagging), list(map(tuple, row["spans"])), labels)
