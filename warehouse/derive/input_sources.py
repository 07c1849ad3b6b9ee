"""The input files of each corpus. The manifest caches short lists, so that reading them opens no part."""

from collections.abc import Callable, Mapping, Sequence

from warehouse.catalog.relations import scan_corpus_parts
from warehouse.catalog.views import Views
from warehouse.storage.corpus import Corpus, SourceCache
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

MAX_CACHED_SOURCES = 16

_SOURCE_PARTS: list[tuple[PartType, Callable[[Corpus], Sequence[str | None]]]] = [
    (PartType.DOCUMENTS, lambda corpus: corpus.document_parts),
    (PartType.REJECTS, lambda corpus: [corpus.rejects_part]),
    (PartType.LISTINGS, lambda corpus: [corpus.files_part]),
    (PartType.LISTINGS, lambda corpus: [corpus.locations_part]),
]
"""The parts that have the column `source`."""


def select_sources(views: Views, corpora: Mapping[str, Corpus]) -> str:
    """Return a SELECT of each `corpus` and `source` in `corpora`, which must not be empty."""
    # Retired documents count too: a file whose rows were all replaced is still the user's data.
    relations = [scan_corpus_parts(views, corpora, part_type, get_keys) for part_type, get_keys in _SOURCE_PARTS]
    return " UNION ".join(f"SELECT DISTINCT corpus, source FROM {rows} WHERE source IS NOT NULL" for rows in relations)


def cache_sources(transaction: Transaction, corpus: Corpus) -> None:
    """Make `corpus.source_cache` current, unless the parts may be corrupt."""
    if transaction.is_verified and corpus.source_cache.state_key != (key := _compute_state_key(corpus)):
        select = (
            f"SELECT source FROM ({select_sources(transaction.views, {'': corpus})}) LIMIT {MAX_CACHED_SOURCES + 1}"
        )
        sources = sorted(transaction.fetch_values(select))
        corpus.source_cache = SourceCache(key, sources if len(sources) <= MAX_CACHED_SOURCES else [])


def get_cached_sources(corpus: Corpus) -> list[str]:
    """Return all sources of `corpus`, or none if they must be read with `select_sources`."""
    return corpus.source_cache.sources if corpus.source_cache.state_key == _compute_state_key(corpus) else []


def _compute_state_key(corpus: Corpus) -> str:
    return compute_part_key([get_keys(corpus) for _, get_keys in _SOURCE_PARTS])
