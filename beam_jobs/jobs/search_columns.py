"""The derived columns of a mention part, with which search queries avoid reading the strings of all mentions."""

from hashlib import md5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ce_models.arrays import mark_run_starts
from ce_models.documents import IntArray
from ce_models.keyphrases.ranking import normalize_keyphrase
from warehouse import schemas

_COLUMN_NAMES = ("key_hash", "key_salience", "keyphrase_index", "keyphrases")
"""`PartType.MENTIONS` describes them."""


def get_input_schema() -> pa.Schema:
    """Return the schema of the argument of `add_search_columns`."""
    fields = [field for field in schemas.MENTIONS if field.name not in _COLUMN_NAMES]
    return pa.schema([*fields, pa.field("repaired_surface", pa.string())])


def add_search_columns(mentions: pa.Table) -> pa.Table:
    """Return `mentions`, which are in the order of their documents' text, with the schema of a mention part."""
    keys = mentions["key"].combine_chunks().dictionary_encode()
    key_ids, versions = keys.indices.to_numpy(), mentions["version"].to_numpy()
    is_document_start = mark_run_starts(versions)
    documents = np.cumsum(is_document_start) - 1

    # Dictionary encoding numbers the keyphrase candidates in the order of their first mentions.
    rows = np.flatnonzero(salience := mentions["salience"].to_numpy())
    candidates = pa.array(documents[rows] * len(key_ids) + key_ids[rows]).dictionary_encode().indices.to_numpy()
    salience = salience[rows]
    candidate_count = int(candidates.max(initial=-1)) + 1
    max_salience, preferred_rows = np.zeros(candidate_count), np.full(candidate_count, len(key_ids))
    np.maximum.at(max_salience, candidates, salience)
    is_preferred = salience == max_salience[candidates]
    np.minimum.at(preferred_rows, candidates[is_preferred], rows[is_preferred])
    offsets = np.searchsorted(documents[preferred_rows], np.arange(np.count_nonzero(is_document_start) + 1))

    key_salience, keyphrase_indices = np.zeros(len(key_ids)), np.zeros(len(key_ids), dtype=np.int32)
    key_salience[rows] = np.bincount(candidates, salience).astype(np.float16)[candidates]
    keyphrase_indices[rows] = candidates - offsets[documents[rows]] + 1
    keyphrases = _join_keyphrases(mentions.select(["repaired_surface", "key"]).take(preferred_rows), offsets)
    columns = {
        "key_hash": _hash_keys(keys.dictionary)[key_ids],
        "key_salience": key_salience * mentions["is_first_in_document"].to_numpy(),
        "keyphrase_index": keyphrase_indices,
        "keyphrases": keyphrases.take(pa.array(documents, mask=~is_document_start)),
    }
    return pa.table(dict(zip(mentions.column_names, mentions.columns, strict=True)) | columns, schemas.MENTIONS)


def _join_keyphrases(candidates: pa.Table, offsets: IntArray) -> pa.Array:
    """Return one string for each document, whose rows of `candidates` start at its element of `offsets`."""
    texts, keys = candidates["repaired_surface"].combine_chunks(), candidates["key"].combine_chunks()
    needs_normalization = pc.match_substring_regex(texts, "[^ -~]|  ")
    normalized = pa.array(map(normalize_keyphrase, texts.filter(needs_normalization).to_pylist()), pa.string())
    texts = pc.replace_with_mask(texts, needs_normalization, normalized)
    entries = pc.if_else(pc.equal(texts, keys), texts, pc.binary_join_element_wise(texts, keys, "\x1f"))
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), entries), "\x1e")


def _hash_keys(keys: pa.Array) -> IntArray:
    """Return the first 60 bits of each key's MD5 digest. DuckDB's faster `hash` differs between its releases."""
    digests = [md5(key, usedforsecurity=False).digest() for key in keys.cast(pa.binary()).to_numpy(False).tolist()]
    return (np.frombuffer(b"".join(digests), ">u8")[::2] >> 4).astype(np.int64)
