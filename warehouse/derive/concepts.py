"""The parts derived from mentions and links before each commit."""

from collections.abc import Callable

from warehouse.catalog.concept_sql import select_concepts
from warehouse.derive.articles import derive_articles
from warehouse.derive.changes import is_worth_updating
from warehouse.derive.concept_updates import has_stages, update_concepts, write_concepts
from warehouse.derive.repeats import derive_repeats
from warehouse.derive.reviews import PhraseEmbedder, derive_review_outcomes
from warehouse.storage.corpus import Corpus, StoredTable
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

VERSION = 2
"""An input of the keys of derived parts. Increment it when their content changes."""


def derive_parts(
    transaction: Transaction, concept_key: Callable[[str], str], key_version: int, embed_phrases: PhraseEmbedder
) -> None:
    """Update the derived parts of all corpora. `key_version` identifies the behaviour of `concept_key`."""
    for name, corpus in transaction.manifest.corpora.items():
        if annotation_key := corpus.current_annotation_key:
            derive_concepts(transaction, corpus, annotation_key, name)
            derive_repeats(transaction, corpus, annotation_key)
        derive_review_outcomes(transaction, corpus, concept_key, embed_phrases)
    derive_articles(transaction, concept_key, (VERSION, key_version))


def derive_concepts(transaction: Transaction, corpus: Corpus, annotation_key: str, name: str | None = None) -> None:
    """Make the concepts of an annotation current. With the corpus's `name`, its committed parts can be updated."""
    annotation, key = corpus.annotations[annotation_key], compute_concepts_key(corpus, annotation_key)
    if annotation.concepts.has_state(key):
        return
    mentions = transaction.views.scan_stored_mentions(corpus, annotation_key)
    if not is_worth_updating(transaction, annotation.document_parts):
        transaction.write_query(PartType.CONCEPTS, key, select_concepts(mentions))
        annotation.set_concepts(StoredTable(PartType.CONCEPTS, key))
        return
    committed = transaction.committed_manifest.corpora.get(name) if name else None
    if not (
        committed
        and (old := committed.annotations.get(annotation_key))
        and has_stages(old, compute_concepts_key(committed, annotation_key))
        and update_concepts(transaction, corpus, committed, annotation_key, key)
    ):
        write_concepts(transaction, annotation, mentions, key)


def compute_concepts_key(corpus: Corpus, annotation_key: str) -> str:
    return compute_part_key(VERSION, corpus.list_mention_parts(annotation_key), corpus.retired_part)
