"""Select the keyphrases of a corpus in batches of parts, which bounds memory and prints the first rows early."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warehouse.catalog.relations import MAX_KEYPHRASES, get_annotation
from warehouse.query.corpus_query import CorpusQuery, create_corpus_query
from warehouse.storage.corpus import get_mention_part_key
from warehouse.storage.part_types import PartType

_BATCH_BYTES = 50_000_000
"""The size of the mention parts of one batch: about 1.5 million mentions."""


def list_keyphrase_selects(query: CorpusQuery, top: int | None, doc_ids: Sequence[str] = ()) -> list[str]:
    """Return a SELECT of the `keyphrases` view, without `corpus`, for each batch. No `doc_ids` means all."""
    query.connection.execute(f"CREATE OR REPLACE TABLE keyphrase_keys AS FROM {query.relations['keyphrase_keys']}")
    parts, condition = get_annotation(query.corpus).document_parts, "true"
    if doc_ids:
        documents = query.views.scan_documents(query.corpus, with_filename=True)
        select = f"SELECT version, filename FROM {documents} WHERE doc_id IN (SELECT unnest($1))"
        rows = query.connection.execute(select, [list(doc_ids)]).fetchall()
        selected_parts = {Path(path).stem for _, path in rows}
        parts = [part for part in parts if part in selected_parts]
        condition = f"version IN ({', '.join(str(version) for version, _ in rows)})"
    return [_select_batch(query, batch, top, condition) for batch in _iter_batches(query, parts)]


def list_first_documents(query: CorpusQuery, max_count: int) -> tuple[list[str], int]:
    """Return the ids of the first `max_count` documents, and the number of all documents."""
    documents = f"{query.relations['documents']} WHERE redirect IS NULL"
    rows = query.connection.execute(f"SELECT doc_id FROM {documents} LIMIT {max_count:d}").fetchall()
    [(document_count,)] = query.connection.execute(f"SELECT count(*) FROM {documents}").fetchall()
    return [doc_id for (doc_id,) in rows], document_count


def _select_batch(query: CorpusQuery, parts: list[str], top: int | None, condition: str) -> str:
    annotation = replace(get_annotation(query.corpus), document_parts=parts)
    corpus = replace(query.corpus, annotations={str(query.corpus.current_annotation_key): annotation})
    relations = create_corpus_query(query.connection, query.views, query.corpus_name, corpus).relations
    relations["keyphrase_keys"] = "keyphrase_keys"
    relations["max_rank"] = str(min(top or MAX_KEYPHRASES, MAX_KEYPHRASES))
    relations["search_mentions"] = f"(FROM {relations['search_mentions']} WHERE {condition})"
    relations["keyphrase_lists"] = f"(FROM {relations['keyphrase_lists']} ORDER BY doc_id)"
    return f"SELECT * EXCLUDE (corpus) FROM ({relations.bind_template('views/keyphrases')})"


def _iter_batches(query: CorpusQuery, parts: Collection[str]) -> Iterator[list[str]]:
    """Yield at least one batch of the document parts `parts`. The first is small, so that it is cheap to sample."""
    batch: list[str] = []
    remaining_bytes = _BATCH_BYTES // 20
    for part in parts:
        if batch and remaining_bytes <= 0:
            yield batch
            batch, remaining_bytes = [], _BATCH_BYTES
        batch.append(part)
        key = get_mention_part_key(part, str(query.corpus.current_annotation_key))
        remaining_bytes -= query.views.parts.get_path(PartType.MENTIONS, key).stat().st_size
    yield batch
