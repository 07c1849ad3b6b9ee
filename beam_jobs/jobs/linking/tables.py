"""Convert the rows of a `LinkDatabase` into the files of `LinkTables`, one batch at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from ce_models.languages.english.title_types import infer_title_type
from ce_models.linking.contexts import Contexts, sum_rows_by_group
from ce_models.linking.entity_vectors import compute_entity_vectors
from ce_models.linking.names import RESERVED_KEY_COUNT, analyze_names, hash_spellings
from ce_models.linking.queries import find_type_index
from ce_models.linking.tables import (
    CANDIDATE_DTYPE,
    ENTITY_DTYPE,
    FULL_TITLE_MATCH,
    UNTYPED,
    encode_logarithms,
    encode_vectors,
    open_array_writer,
    write_array,
)
from ce_models.linking.words import VECTOR_WIDTH, WORD_DTYPE, WordTable
from warehouse.derive.link_tables import LinkDatabase, StringFunction

_CASE_NAMES = np.array(["lower", "capitalized", "upper"], dtype=object)

SQL_FUNCTIONS: dict[str, StringFunction] = {
    "hash_name": (lambda names: analyze_names(names).keys, "UBIGINT"),
    "hash_spelling": (hash_spellings, "UBIGINT"),
    "classify_case": (lambda names: _CASE_NAMES[analyze_names(names).cases], "VARCHAR"),
    "infer_type": (lambda titles: pa.array(map(infer_title_type, titles), pa.string()), "VARCHAR"),
}


def write_tables(database: LinkDatabase, words: WordTable, output_directory: Path) -> None:
    write_array(WORD_DTYPE, [words.rows], output_directory / "words.npy")
    write_array(np.dtype("<u8"), map(_encode_tail, database.iter_tail()), output_directory / "tail.npy")
    with (
        open_array_writer(np.dtype("<u8"), output_directory / "keys.npy") as append_keys,
        open_array_writer(CANDIDATE_DTYPE, output_directory / "candidates.npy") as append_candidates,
    ):
        append_keys(np.arange(RESERVED_KEY_COUNT))
        append_candidates(_create_reserved_candidates())
        for batch in database.iter_candidates():
            append_keys(batch["key"].to_numpy())
            append_candidates(_encode_candidates(batch, words))
    with (
        open_array_writer(np.dtype("u1"), output_directory / "titles.npy") as append_titles,
        open_array_writer(ENTITY_DTYPE, output_directory / "entities.npy") as append_entities,
    ):
        title_byte_count = 0
        for titles, entities in _iter_entities(database, words):
            title_bytes = np.frombuffer("\n".join([*titles, ""]).encode(), dtype=np.uint8)
            entities["title_end"] = title_byte_count + np.flatnonzero(title_bytes == ord("\n")) + 1
            title_byte_count += len(title_bytes)
            append_titles(title_bytes)
            append_entities(entities)


def _encode_tail(batch: pa.RecordBatch) -> np.ndarray:
    return batch["hash"].to_numpy() + (np.clip(batch["count"].to_numpy(), 1, RESERVED_KEY_COUNT) - 1).astype(np.uint64)


def _create_reserved_candidates() -> np.ndarray:
    rows = np.zeros(RESERVED_KEY_COUNT, dtype=CANDIDATE_DTYPE)
    rows["log_count"], rows["title_match"] = encode_logarithms(np.arange(RESERVED_KEY_COUNT) + 1), FULL_TITLE_MATCH
    return rows


def _encode_candidates(batch: pa.RecordBatch, words: WordTable) -> np.ndarray:
    rows = np.zeros(len(batch), dtype=CANDIDATE_DTYPE)
    rows["entity"], rows["title_match"] = batch["entity"].to_numpy(), batch["title_match"].to_numpy()
    for name in ("count", "page_count", "lower_case_count", "upper_case_count"):
        rows[f"log_{name}"] = encode_logarithms(batch[name].to_numpy())
    rows["log_odds_against"] = encode_logarithms(1 / batch["prior"].to_numpy() - 1)
    titles, anchors = (Contexts(batch[name].to_pylist(), words) for name in ("title", "anchor"))
    rows["title_word"] = titles.find_rarest_words(excluded=anchors)
    return rows


def _iter_entities(database: LinkDatabase, words: WordTable) -> Iterator[tuple[list[str], np.ndarray]]:
    """Yield titles with their rows of `ENTITY_DTYPE`, starting with `TAIL_ENTITY`."""
    tail_entity = np.zeros(1, dtype=ENTITY_DTYPE)
    tail_entity["type"] = UNTYPED
    yield [""], tail_entity
    for batch, context_batches in database.iter_entities():
        titles, rows = batch["title"].to_pylist(), np.zeros(len(batch), dtype=ENTITY_DTYPE)
        context_counts, vector_sums = _sum_contexts(context_batches, batch["entity"][0].as_py(), len(batch))
        vectors, specificities = compute_entity_vectors(Contexts(titles, words), context_counts, vector_sums)
        rows["vector"], rows["specificity"] = encode_vectors(vectors), np.round(255 * specificities)
        rows["log_count"] = encode_logarithms(batch["count"].to_numpy())
        rows["log_context_count"] = encode_logarithms(context_counts)
        rows["title_class"] = batch["title_class"].to_numpy()
        rows["type"] = list(map(find_type_index, batch["type"].to_pylist()))
        yield titles, rows


def _sum_contexts(batches: Iterable[pa.RecordBatch], first_entity: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the context count and the vector sum of the `size` entities from `first_entity` on."""
    context_counts, vector_sums = np.zeros(size), np.zeros((size, VECTOR_WIDTH), dtype=np.int64)
    for batch in batches:
        indices = batch["entity"].to_numpy() - first_entity
        context_counts += np.bincount(indices, batch["context_count"].to_numpy(), size)
        vectors = batch["vector_sum"].flatten().to_numpy().reshape(-1, VECTOR_WIDTH)
        distinct_indices, groups = np.unique(indices, return_inverse=True)
        vector_sums[distinct_indices] += sum_rows_by_group(vectors, groups)
    return context_counts, vector_sums
