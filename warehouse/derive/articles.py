"""The article of each concept key, from the links of the workspace's wikis."""

from collections.abc import Callable

import pyarrow as pa

from warehouse.catalog.definitions import select_view
from warehouse.catalog.relations import Relations
from warehouse.catalog.views import quote_literal
from warehouse.derive.changes import DocumentSet, find_changed_parts, is_worth_updating
from warehouse.sql_files import read_sql
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

_NO_LINKS = "SELECT '' AS key, '' AS surface, '' AS target, 0 AS links WHERE false"


def derive_articles(transaction: Transaction, concept_key: Callable[[str], str], versions: tuple[int, int]) -> None:
    """Make the articles part current. `versions` identify the behaviour of this function and of `concept_key`."""
    manifest, views = transaction.manifest, transaction.views
    wikis = manifest.wikis
    if not wikis or not any(corpus.annotations for corpus in manifest.corpora.values()):
        return
    if (key := _compute_articles_key(manifest, versions)) == manifest.articles_part:
        return
    is_large = is_worth_updating(transaction, [part for wiki in wikis.values() for part in wiki.document_parts])
    if is_large and (links := _select_changed_links(transaction, versions)):
        old_counts = views.scan_parts(PartType.ANCHOR_COUNTS, [transaction.committed_manifest.anchor_counts_part])
    else:
        links, old_counts = f"SELECT *, 1 AS links FROM ({select_view(views, 'links', wikis)})", f"({_NO_LINKS})"
    _create_anchor_relations(transaction, links, concept_key)
    counts, manifest.anchor_counts_part = f"({read_sql('anchor_counts').format(old_counts=old_counts)})", None
    if is_large:
        manifest.anchor_counts_part = transaction.write_query(PartType.ANCHOR_COUNTS, key, f"FROM {counts}")
        counts = views.scan_parts(PartType.ANCHOR_COUNTS, [key])
    manifest.articles_part = transaction.write_query(PartType.ARTICLES, key, read_sql("articles").format(counts=counts))


def _compute_articles_key(manifest: Manifest, versions: tuple[int, int]) -> str:
    return compute_part_key(*versions, list(_get_document_sets(manifest).values()))


def _get_document_sets(manifest: Manifest) -> dict[str, DocumentSet]:
    return {name: DocumentSet(wiki.document_parts, wiki.retired_part) for name, wiki in manifest.wikis.items()}


def _select_changed_links(transaction: Transaction, versions: tuple[int, int]) -> str | None:
    """Select the added links with `links` = 1 and the removed ones with -1, or return None if all must be counted."""
    committed, views = transaction.committed_manifest, transaction.views
    old_sets, new_sets = _get_document_sets(committed), _get_document_sets(transaction.manifest)
    if committed.anchor_counts_part != _compute_articles_key(committed, versions) or list(old_sets) != list(new_sets):
        return None
    changed_names = [name for name in new_sets if old_sets[name] != new_sets[name]]
    if len(changed_names) != 1:
        return None
    (name,) = changed_names
    if (changed_parts := find_changed_parts(transaction, old_sets[name], new_sets[name])) is None:
        return None
    documents, selects = Relations(views, {name: transaction.manifest.wikis[name]})["wiki_documents"], [_NO_LINKS]
    for change, keys in changed_parts.items():
        pages = (
            f"(FROM {views.scan_parts(PartType.DOCUMENTS, keys)} AS page SEMI JOIN {change}_versions USING (version))"
        )
        if transaction.count_rows(f"{pages} WHERE redirect IS NOT NULL"):
            return None  # The links of unchanged pages may have other targets now.
        if transaction.count_rows(f"{pages} WHERE len(links) > 0"):
            pages = f"(SELECT *, {quote_literal(name)} AS corpus FROM {pages})"
            links = read_sql("views/links").format(wiki_documents=documents, linking_pages=pages)
            selects.append(f"SELECT surface, target, {1 if change == 'added' else -1} AS links FROM ({links})")
    return " UNION ALL BY NAME ".join(selects)


def _create_anchor_relations(transaction: Transaction, links: str, concept_key: Callable[[str], str]) -> None:
    """Create `link_counts` and `anchor_keys`, which `anchor_counts.sql` reads, from the SELECT `links`."""
    database = transaction.database
    counts = f"SELECT surface, target, sum(links)::BIGINT AS links FROM ({links}) GROUP BY surface, target"
    database.execute(f"CREATE OR REPLACE TEMP TABLE link_counts AS {counts}")
    surfaces = database.sql("SELECT DISTINCT surface FROM link_counts").to_arrow_table()
    keys = [pa.array(map(concept_key, batch[0].to_pylist()), pa.string()) for batch in surfaces.to_batches(100_000)]
    database.register("anchor_keys", surfaces.append_column("key", pa.chunked_array(keys, pa.string())))
