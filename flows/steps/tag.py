"""Tag as many of a wiki's pages as the time budget allows."""

import logging

from beam_jobs.execution.options import count_cores
from beam_jobs.jobs.document_writer import DocumentWriter
from beam_jobs.jobs.tag import CHARACTERS_PER_CORE_SECOND, build_taggings_table, compute_tagger_fingerprint
from beam_jobs.shards.planning import count_characters, plan_page_shards, select_pages_to_tag
from ce_models import spacy_model
from ce_models.tagging import spacy_tagger
from flows.context import StepContext, record_crashing_documents
from flows.settings import DEFAULT_MINUTES
from flows.steps.languages import require_english_wiki
from warehouse.query.page_index import list_page_locations
from warehouse.storage.corpus import TRAINING_KEY, Corpus
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

logger = logging.getLogger(__name__)

TAGGING_TIME_FRACTION = 0.16
"""The fraction of the time budget of `run` or `train` that tagging receives."""

TAGGING_SHARD_CHARACTERS = 900_000


def tag_pages(context: StepContext, corpus_name: str, max_minutes: float | None = None) -> None:
    """Tag the selected pages that the current tagger has not tagged. Without `max_minutes`, keep the last budget."""
    transaction = context.transaction
    corpus = transaction.manifest.get_wiki_corpus(corpus_name)
    require_english_wiki(context, corpus_name)
    artifacts = corpus.training
    max_characters = artifacts.tagging_budget
    if max_minutes or not max_characters:
        seconds = 60 * (max_minutes or DEFAULT_MINUTES * TAGGING_TIME_FRACTION)
        max_characters = int(seconds * count_cores() * CHARACTERS_PER_CORE_SECOND) + 1
        artifacts.set_tagging_budget(max_characters)
    fingerprint = compute_tagger_fingerprint()
    if artifacts.tagged_parts and fingerprint != artifacts.tagger:
        logger.info("%s: the tagger or its spaCy model changed, so the stored tags are replaced", corpus_name)
    artifacts.set_tagger(fingerprint)

    pages = list_page_locations(transaction, corpus)
    untagged_pages = [page for page in select_pages_to_tag(pages, max_characters) if not page.tagged_part]
    if not untagged_pages:
        return

    spacy_model.locate_spacy_model()  # Download the model once, before the workers need it.
    logger.info(f"{corpus_name}: tagging {len(untagged_pages):,} of {len(pages):,} pages")
    shards_by_key = {
        compute_key_with_tagger(corpus, spacy_tagger.VERSION, shard.versions): shard
        for shard in plan_page_shards(untagged_pages, TAGGING_SHARD_CHARACTERS)
    }
    writers = {
        transaction.parts.get_path(PartType.TAGGED, key): DocumentWriter(build_taggings_table, shard)
        for key, shard in shards_by_key.items()
    }
    character_count = count_characters(untagged_pages)
    context.runner.run_job("tagging", writers, character_count / CHARACTERS_PER_CORE_SECOND)
    record_crashing_documents(context, corpus, TRAINING_KEY, writers)
    artifacts.record_tagged_parts(shards_by_key)
    context.result["tag"] = {"pages": len(untagged_pages), "characters": character_count}


def compute_key_with_tagger(corpus: Corpus, *inputs: object) -> str:
    """Return the key of a result that depends on `inputs` and on the stored tags of `corpus`."""
    tagger = corpus.training.tagger
    return compute_part_key(*inputs, tagger) if tagger else compute_part_key(*inputs)
