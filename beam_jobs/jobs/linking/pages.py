"""The jobs that read a wiki's pages for a linker: word counts, context samples, and the contexts of each title."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from beam_jobs.shards.documents import DocumentShard
from ce_models.documents import Document, Offsets, Spans
from ce_models.linking.contexts import Contexts
from ce_models.linking.entity_vectors import sum_link_contexts
from ce_models.linking.words import SAMPLE_RADIUS, WordTable, split_words
from ce_models.span_types import BUILTIN_TYPES, TERM, normalize_type
from warehouse import schemas

CHARACTERS_PER_CORE_SECOND = 10_000_000


def read_links(shard: DocumentShard) -> tuple[list[str], Spans]:
    """Return the texts of `shard`, and their links with the columns "surface", "target" and "type".

    A link has a type only on a tagged page.
    """
    documents, links = [stored.document for stored in shard.read_documents()], shard.read_links()
    texts = [document.text for document in documents]
    offsets = np.array([anchor for anchors, _ in links for anchor in anchors], dtype=np.int64).reshape(-1, 2)
    document_indices = np.repeat(np.arange(len(links)), [len(anchors) for anchors, _ in links])
    spans = Spans(document_indices, offsets[:, 0], offsets[:, 1], np.ones(len(offsets), dtype=np.float32))
    return texts, spans.with_columns(
        surface=spans.get_surfaces(texts),
        target=[target for _, targets in links for target in targets],
        type=[name for document, page in zip(documents, links, strict=True) for name in _find_types(document, page[0])],
    )


def write_word_counts(shard: DocumentShard, output_path: Path) -> None:
    texts = [stored.document.text for stored in replace(shard, tagged_parts=()).read_documents()]
    keys, counts = np.unique(split_words(texts).keys, return_counts=True)
    schemas.write_table(pa.table({"key": keys, "count": counts}), output_path)


def write_context_samples(words_path: Path, shard: DocumentShard, output_path: Path) -> None:
    """Write the words around each page's first link to each title."""
    texts, links = read_links(replace(shard, tagged_parts=()))
    targets = pa.array(links.columns["target"], pa.string())
    rows = np.unique(targets.dictionary_encode().indices.to_numpy() * np.int64(len(texts)) + links.document, True)[1]
    links, contexts = links[rows], Contexts(texts, WordTable(np.load(words_path)))
    word_ids = contexts.list_surrounding_words(links.document, links.start, links.end, SAMPLE_RADIUS)
    schemas.write_table(pa.table({"title": targets.take(rows), "words": _to_list_array(word_ids)}), output_path)


def write_title_contexts(words_path: Path, shard: DocumentShard, output_path: Path) -> None:
    """Write the number and the vector sum of the contexts of each title and type. A page's lead is one of its own."""
    texts, links = read_links(shard)
    page_indices, zeros = np.arange(len(texts)), np.zeros(len(texts), dtype=np.int64)
    leads = Spans(page_indices, zeros, zeros, zeros.astype(np.float32)).with_columns(target=shard.read_titles())
    links = Spans.concatenate([links, leads])
    groups: dict[tuple[str, str | None], int] = {}
    pairs = zip(links.columns["target"].tolist(), links.columns["type"].tolist(), strict=True)
    group_ids = np.array([groups.setdefault(pair, len(groups)) for pair in pairs], dtype=np.int64)
    vector_sums = sum_link_contexts(Contexts(texts, WordTable(np.load(words_path))), links, group_ids)
    columns = {
        "title": pa.array([title for title, _ in groups], pa.string()),
        "type": pa.array([None if name == TERM else name for _, name in groups], pa.string()),
        "context_count": np.bincount(group_ids),
        "vector_sum": _to_list_array(vector_sums),
    }
    schemas.write_table(pa.table(columns), output_path)


def _find_types(document: Document, anchors: list[Offsets]) -> list[str | None]:
    if not (tagging := document.tagging):
        return [None] * len(anchors)
    types = {
        (tagging.starts[start], tagging.ends[end - 1]): name
        for start, end, label in zip(tagging.entity_starts, tagging.entity_ends, tagging.entity_labels, strict=True)
        if (name := normalize_type(label)) in BUILTIN_TYPES
    }
    return [TERM if document.text[slice(*anchor)].islower() else types.get(anchor) for anchor in anchors]


def _to_list_array(rows: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(rows.astype(np.int32).ravel(), rows.shape[1])
