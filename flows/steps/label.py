"""Build a weak labeller, and label a wiki's training and validation pages with it."""

import logging
import re
from collections.abc import Container
from itertools import chain, count

from beam_jobs.jobs.annotate import Annotator
from beam_jobs.jobs.count_ngrams import CHARACTERS_PER_CORE_SECOND
from beam_jobs.jobs.document_writer import DocumentWriter
from beam_jobs.shards.planning import count_characters, plan_page_shards
from flows.context import StepContext, record_crashing_documents
from flows.settings import LabelSettings
from flows.steps.labeller_builders import LABELLER_BUILDERS
from flows.steps.model_registry import register_model, resolve_model
from warehouse.query.page_index import list_page_locations
from warehouse.storage.corpus import TRAINING_KEY
from warehouse.storage.manifest import Row
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

logger = logging.getLogger(__name__)


def label_pages(context: StepContext, settings: LabelSettings) -> Row:
    """Return the labeller's scores on the development pages. Unset options keep their previous values."""
    transaction, labeller = context.transaction, settings.labeller
    manifest = transaction.manifest
    corpus = manifest.get_wiki_corpus(settings.corpus)
    previous = corpus.training.labellings.get(labeller)
    overrides = manifest.models[previous.model_name]["origin"].get("chosen", {}) if previous else {}
    options = {"url": settings.spotlight_url, "confidence": settings.confidence}
    overrides = overrides | {name: str(value) for name, value in options.items() if value is not None}

    builder = LABELLER_BUILDERS[labeller]
    model_key = builder.build_model(context, settings.corpus, overrides)
    model_name = previous.model_name if previous else _choose_model_name(labeller, settings.corpus, manifest.models)
    metadata = register_model(context, model_name, model_key)

    pages = [
        page
        for page in list_page_locations(transaction, corpus)
        if page.tagged_part and page.split in ("training", "validation")
    ]
    annotator = Annotator(resolve_model(context, model_name))
    shards_by_key = {
        compute_part_key(model_key, shard.versions): shard
        for shard in plan_page_shards(pages, builder.shard_characters)
    }
    writers = {
        transaction.parts.get_path(PartType.LABELS, key): DocumentWriter(annotator.build_labels_table, shard)
        for key, shard in shards_by_key.items()
    }
    if context.runner.run_job("labelling", writers, count_characters(pages) / CHARACTERS_PER_CORE_SECOND):
        logger.info(f"{settings.corpus}: {len(pages):,} pages labelled by {labeller}")
    record_crashing_documents(context, corpus, TRAINING_KEY, writers)
    corpus.training.record_labelling(labeller, model_key=model_key, model_name=model_name, parts=shards_by_key)
    context.result[f"label {labeller}"] = {"pages": len(pages)}
    return metadata.scores["development"]


def _choose_model_name(labeller: str, corpus_name: str, used_names: Container[str]) -> str:
    """Return the first of LABELLER, LABELLER-CORPUS, LABELLER-CORPUS-2, ... that is not in `used_names`."""
    # A renamed corpus keeps its labeller's name, and distinct corpus names can have the same suffix.
    qualified_name = f"{labeller}-{re.sub(r'\W', '_', corpus_name)}"
    candidates = chain([labeller, qualified_name], (f"{qualified_name}-{number}" for number in count(2)))
    return next(name for name in candidates if name not in used_names)
