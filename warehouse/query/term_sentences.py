"""Selection of the sentences that best define or illustrate concepts, reading as little text as possible."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from warehouse.catalog.views import Views
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_types import PartType

_FIRST_BATCH_BYTES, _MAX_BATCH_BYTES = 4_000_000, 64_000_000
"""Compressed sizes of document parts. The first batch has about 10M characters."""
_GROWTH_FACTOR = 4
_FIRST_BATCH_MENTIONS, _LATER_BATCH_MENTIONS = 60_000, 2_000
"""The number of mentions to score in one batch, divided evenly among the concepts."""
_MIN_MENTIONS_PER_CONCEPT = 3

BEST_SENTENCES_TABLE = """CREATE OR REPLACE TEMP TABLE best_sentences (
    key VARCHAR, sentence_rank BIGINT, sentence VARCHAR, sentence_type VARCHAR, doc_id VARCHAR,
    before VARCHAR, surface VARCHAR, after VARCHAR)"""


def select_best_sentences(connection: DuckDBPyConnection, views: Views, corpus: Corpus, keys: str, count: int) -> None:
    """Create the table `best_sentences`, with up to `count` sentences for each `key` of the relation `keys`."""
    connection.execute(BEST_SENTENCES_TABLE)
    add_best_sentences(connection, views, corpus, keys, count)


def add_best_sentences(
    connection: DuckDBPyConnection, views: Views, corpus: Corpus, keys: str, count: int, *, in_boilerplate: bool = False
) -> None:
    """Add sentences to `best_sentences`. Only with `in_boilerplate` may they be in boilerplate or duplicates.

    A concept's sentences come from the first batch of parts that mentions it.
    """
    annotation_key, mention_budget = corpus.current_annotation_key or "", _FIRST_BATCH_MENTIONS
    annotation = corpus.annotations[annotation_key]
    count_pending = f"SELECT count(*) FROM {keys} ANTI JOIN best_sentences USING (key)"
    if not connection.execute(count_pending).fetchall()[0][0]:
        return
    connection.execute(read_sql("terms/stored_keys").format(keys=keys, concepts=views.scan_concepts(annotation)))
    for parts in _iter_part_batches(views, annotation.document_parts):
        if not (pending_count := connection.execute(count_pending).fetchall()[0][0]):
            break
        batch = replace(
            corpus, document_parts=parts, annotations={annotation_key: replace(annotation, document_parts=parts)}
        )
        stored_mentions = views.scan_stored_mentions(batch, annotation_key)
        mentions = f"({read_sql('terms/pending_mentions').format(mentions=stored_mentions)})"
        if not in_boilerplate:
            mentions = views.scan_counted_mentions(batch, annotation_key, mentions)
        connection.execute(
            read_sql("terms/sentence_candidates").format(mentions=mentions),
            {"count": max(mention_budget // pending_count, _MIN_MENTIONS_PER_CONCEPT)},
        )
        documents = views.scan_documents(batch, with_filename=True)
        paths = connection.execute(
            f"SELECT DISTINCT filename FROM {documents} SEMI JOIN sentence_candidates USING (version)"
        ).fetchall()
        batch.document_parts = [Path(path).stem for (path,) in paths]
        sentences = read_sql("terms/sentences").format(
            candidates="sentence_candidates", documents=views.scan_documents(batch)
        )
        connection.execute(read_sql("terms/best_sentences").format(sentences=sentences), {"count": count})
        mention_budget = _LATER_BATCH_MENTIONS


def _iter_part_batches(views: Views, parts: list[str]) -> Iterator[list[str]]:
    batch, batch_bytes, max_bytes = [], 0, _FIRST_BATCH_BYTES
    for part in parts:
        batch.append(part)
        batch_bytes += views.parts.get_path(PartType.DOCUMENTS, part).stat().st_size
        if batch_bytes >= max_bytes:
            yield batch
            batch, batch_bytes, max_bytes = [], 0, min(max_bytes * _GROWTH_FACTOR, _MAX_BATCH_BYTES)
    if batch:
        yield batch
