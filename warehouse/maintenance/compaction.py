"""Compaction: merging small parts, and removing the rows of retired documents."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from warehouse import schemas
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus, get_mention_part_key
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.references import iter_references
from warehouse.transaction import Transaction

SMALL_PART_BYTES = 200_000
"""Parts below this size on disk, about half a megabyte of text, are merged until they reach it."""
MAX_SMALL_PARTS = 8
MAX_RETIRED_FRACTION = 0.2
MIN_RETIRED_CHARACTERS = 100_000
"""Less retired text than this is kept until `gc`, so that undoing a small change annotates nothing again."""


class PartSlice(NamedTuple):
    """The rows of `part`, except those of `dropped_versions`."""

    part: str
    dropped_versions: frozenset[int] = frozenset()


def compact_corpus(transaction: Transaction, corpus: Corpus) -> None:
    """Rewrite the parts of `corpus` so that only current documents and the current annotation remain."""
    corpus.drop_earlier_annotations()
    _rewrite_parts(transaction, corpus, set(corpus.document_parts))


def compact_incrementally(transaction: Transaction, corpus: Corpus) -> None:
    """Rewrite just enough parts of `corpus` to bound its retired rows and small parts. All annotations are kept."""
    keys = _select_sparse_parts(transaction, corpus)
    for group in _group_by_annotations(corpus).values():
        small_keys = [key for key in group if _get_part_bytes(transaction, key) < SMALL_PART_BYTES]
        if len(small_keys) > MAX_SMALL_PARTS:
            keys.update(small_keys)
    if keys:
        _rewrite_parts(transaction, corpus, keys)


def regroup_documents(
    transaction: Transaction, slices: Sequence[PartSlice], annotation_keys: Collection[str] = ()
) -> list[str]:
    """Write `slices` as document parts, merging small ones, and return their keys.

    The mention parts of `annotation_keys` are rewritten in the same way.
    """
    keys = []
    for group in _group_small_slices(transaction, slices):
        if len(group) == 1 and not group[0].dropped_versions:
            keys.append(group[0].part)
            continue
        key = compute_part_key([(part, sorted(dropped_versions)) for part, dropped_versions in group])
        _merge_slices(transaction, PartType.DOCUMENTS, group, key)
        for annotation_key in annotation_keys:
            mentions = [PartSlice(get_mention_part_key(part, annotation_key), versions) for part, versions in group]
            _merge_slices(transaction, PartType.MENTIONS, mentions, get_mention_part_key(key, annotation_key))
        keys.append(key)
    return keys


def _select_sparse_parts(transaction: Transaction, corpus: Corpus) -> set[str]:
    """Return the parts with the most retired text, as many as bring the corpus within `MAX_RETIRED_FRACTION`."""
    if corpus.retired_part is None:
        return set()
    views = transaction.views
    select = read_sql("sparse_parts").format(
        documents=views.scan_parts(PartType.DOCUMENTS, corpus.document_parts, with_filename=True),
        retired=views.scan_parts(PartType.VERSIONS, [corpus.retired_part]),
        max_fraction=MAX_RETIRED_FRACTION,
        min_characters=MIN_RETIRED_CHARACTERS,
    )
    return {Path(path).stem for path in transaction.fetch_values(select)}


def _group_by_annotations(corpus: Corpus) -> dict[tuple[str, ...], list[str]]:
    """Group the document parts by the keys of the annotations that cover them. Only parts of one group can merge."""
    covered_parts = {key: set(annotation.document_parts) for key, annotation in corpus.annotations.items()}
    groups = defaultdict(list)
    for part in corpus.document_parts:
        groups[tuple(key for key, parts in covered_parts.items() if part in parts)].append(part)
    return groups


def _rewrite_parts(transaction: Transaction, corpus: Corpus, keys: set[str]) -> None:
    """Rewrite the document parts `keys` without retired rows, and remove the rows derived from those."""
    views = transaction.views
    retired = views.scan_parts(PartType.VERSIONS, [corpus.retired_part])
    groups = _group_by_annotations(corpus)
    corpus.document_parts = []
    for annotation in corpus.annotations.values():
        annotation.document_parts = []
    for annotation_keys, group in groups.items():
        slices = _list_live_slices(transaction, PartType.DOCUMENTS, [key for key in group if key in keys], retired)
        new_keys = [key for key in group if key not in keys] + regroup_documents(transaction, slices, annotation_keys)
        corpus.document_parts += new_keys
        for annotation_key in annotation_keys:
            corpus.annotations[annotation_key].document_parts += new_keys
    # A part that this transaction wrote is in no catalog, so it would not be freed with one.
    transaction.delete_after_commit(*(transaction.parts.get_path(PartType.DOCUMENTS, key) for key in keys))
    if corpus.retired_part is None:
        return

    documents = views.scan_parts(PartType.DOCUMENTS, corpus.document_parts)
    removed = f"(FROM {retired} AS retired ANTI JOIN {documents} AS document USING (version))"
    for reference in iter_references(corpus):
        if reference.part_type.spec.drops_retired_rows:
            reference.update_keys(partial(_drop_rows, transaction, reference.part_type, removed))
    transaction.delete_after_commit(transaction.parts.get_path(PartType.VERSIONS, corpus.retired_part))
    corpus.retired_part = transaction.write_versions(
        f"(FROM {retired} AS retired SEMI JOIN {documents} AS document USING (version))"
    )


def _drop_rows(transaction: Transaction, part_type: PartType, versions: str, keys: Sequence[str]) -> list[str]:
    new_keys = []
    for part_slice in _list_live_slices(transaction, part_type, keys, versions):
        key = part_slice.part
        if part_slice.dropped_versions:
            key = compute_part_key(key, sorted(part_slice.dropped_versions))
            _merge_slices(transaction, part_type, [part_slice], key)
        new_keys.append(key)
    return new_keys


def _list_live_slices(
    transaction: Transaction, part_type: PartType, keys: Sequence[str], dropped: str
) -> list[PartSlice]:
    """Return a slice without the versions in the relation `dropped` for each of `keys` that has another row."""
    if not keys:
        return []
    rows = transaction.fetch_rows(f"""
        SELECT filename, list(DISTINCT version) FILTER (is_dropped)
        FROM (
            SELECT filename, version, version IN (FROM {dropped}) AS is_dropped
            FROM {transaction.views.scan_parts(part_type, keys, with_filename=True)}
        )
        GROUP BY filename
        HAVING NOT bool_and(is_dropped)""")
    dropped_versions = {Path(path).stem: frozenset(versions or ()) for path, versions in rows}
    return [PartSlice(key, dropped_versions[key]) for key in keys if key in dropped_versions]


def _get_part_bytes(transaction: Transaction, document_part: str) -> int:
    return transaction.parts.get_path(PartType.DOCUMENTS, document_part).stat().st_size


def _group_small_slices(transaction: Transaction, slices: Sequence[PartSlice]) -> Iterator[list[PartSlice]]:
    group: list[PartSlice] = []
    group_bytes = 0
    for part_slice in slices:
        part_bytes = _get_part_bytes(transaction, part_slice.part)
        if part_bytes >= SMALL_PART_BYTES:
            yield [part_slice]
            continue
        group.append(part_slice)
        group_bytes += part_bytes
        if group_bytes >= SMALL_PART_BYTES:
            yield group
            group, group_bytes = [], 0
    if group:
        yield group


def _merge_slices(transaction: Transaction, part_type: PartType, slices: Collection[PartSlice], key: str) -> None:
    def write_part(output_path: Path) -> None:
        tables = []
        for part, dropped_versions in slices:
            table = schemas.read_table(transaction.parts.get_path(part_type, part))
            is_dropped = pc.is_in(table["version"], pa.array(dropped_versions, pa.int64()))
            tables.append(table.filter(pc.invert(is_dropped)))
        # Promotion fills an added column with nulls for the parts that lack it.
        schemas.write_table(pa.concat_tables(tables, promote_options="default"), output_path)

    write_if_missing(transaction.parts.get_path(part_type, key), write_part)
