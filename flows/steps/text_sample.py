"""The training data of `--text`: a tagged sample of unlabelled text, stored with the wiki that it supplements."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import batched, starmap
from pathlib import Path
from typing import Any, NamedTuple

from beam_jobs.errors import InputError
from beam_jobs.jobs import ingest
from beam_jobs.jobs import sample_text as job
from beam_jobs.jobs.document_writer import DocumentWriter
from beam_jobs.jobs.tag import CHARACTERS_PER_CORE_SECOND, compute_tagger_fingerprint
from beam_jobs.readers.mediawiki.wikitext import RENDERER_VERSION
from beam_jobs.readers.planning import READERS_VERSION
from beam_jobs.shards.documents import DocumentShard, StoredDocument
from beam_jobs.shards.labelled import LabelledShard
from ce_models import spacy_model
from ce_models.batching import batch_by_size
from ce_models.extractors.fast.pages import TrainingPage
from flows.context import StepContext
from flows.steps.tag import TAGGING_SHARD_CHARACTERS
from flows.steps.text_files import convert_text_files
from warehouse.query.text_sample import count_rejects, fetch_balanced_sample
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

logger = logging.getLogger(__name__)

_TAGGING_BUDGET_FRACTION = 0.25
_MAX_CHARACTERS = 100_000_000
"""A quarter of the limit for a wiki's training pages."""
_PARTS_PER_TRAINING_SHARD = 5


class TextSample(NamedTuple):
    key: str
    shards: list[LabelledShard[TrainingPage]]
    provenance: dict[str, Any]


def sample_text(context: StepContext, corpus_name: str, arguments: Sequence[str]) -> TextSample | None:
    """Tag a sample of the files of `arguments`, unless it is stored. The corpus must have a tagging budget.

    Without `arguments`, the stored sample is dropped, so that `gc` deletes it.
    """
    store = context.transaction.parts
    artifacts = context.transaction.manifest.get_wiki_corpus(corpus_name).training
    if not arguments:
        artifacts.drop_text_sample()
        return None
    inputs, tagger = job.find_text_inputs(arguments, exclude=store.root), compute_tagger_fingerprint()
    max_characters = min(int((artifacts.tagging_budget or 0) * _TAGGING_BUDGET_FRACTION) + 1, _MAX_CHARACTERS)
    versions = (job.VERSION, ingest.VERSION, READERS_VERSION, RENDERER_VERSION, tagger)
    input_key = compute_part_key(versions, inputs.files.fingerprint, inputs.group_by_source, max_characters)
    if not artifacts.has_text_sample(input_key):
        documents, directory = _select_documents(context, inputs, max_characters)
        artifacts.record_text_sample(input_key, _tag_documents(context, documents, tagger, directory))
    parts = [store.get_path(PartType.TEXT_SAMPLES, key) for key in artifacts.text_sample_parts]
    return _load_sample(parts, inputs.group_names)


def _select_documents(
    context: StepContext, inputs: job.TextInputs, max_characters: int
) -> tuple[list[StoredDocument], Path]:
    """Return the sampled documents, and a temporary directory."""
    converted = convert_text_files(context, inputs.files)
    if reject_count := count_rejects(context.transaction, converted.listing_paths) + len(inputs.files.skipped):
        logger.warning(f"text: rejected records and files: {reject_count:,}")
    rows = fetch_balanced_sample(
        context.transaction,
        converted.document_paths,
        inputs.group_by_source,
        max_characters=max_characters,
        max_document_characters=job.MAX_DOCUMENT_CHARACTERS,
    )
    if not rows:
        raise InputError(f"{', '.join(inputs.group_names)}: there is no document with text to train on")
    # Distinct texts may be equal after truncation.
    documents_by_version = {stored.version: stored for stored in starmap(job.create_sample_document, rows)}
    return list(documents_by_version.values()), converted.directory


def _tag_documents(
    context: StepContext, documents: Sequence[StoredDocument], tagger: str | None, directory: Path
) -> list[str]:
    """Write the missing parts of `documents`, and return the keys of all."""
    writers = {}
    for batch in batch_by_size(documents, lambda stored: len(stored.document.text), TAGGING_SHARD_CHARACTERS):
        key = compute_part_key(job.VERSION, tagger, [(stored.version, stored.doc_id) for stored in batch])
        untagged_path = directory / f"sample-{key}.parquet"
        write_if_missing(untagged_path, partial(job.write_untagged_documents, batch))
        part = context.transaction.parts.get_path(PartType.TEXT_SAMPLES, key)
        writers[part] = DocumentWriter(job.build_sample_table, DocumentShard(untagged_path))

    spacy_model.locate_spacy_model()  # Download the model once, before the workers need it.
    character_count = sum(len(stored.document.text) for stored in documents)
    logger.info(f"text: tagging a sample of {len(documents):,} documents, {character_count:,} characters")
    context.runner.run_job("tagging the text sample", writers, character_count / CHARACTERS_PER_CORE_SECOND)
    if crashing_versions := context.runner.crash_tracker.list_crashing_documents(writers):
        logger.warning(f"text: documents rejected for crashing a worker: {len(crashing_versions):,}")
    context.result["text"] = {"documents": len(documents), "characters": character_count}
    return [part.stem for part in writers]


def _load_sample(parts: Sequence[Path], group_names: Sequence[str]) -> TextSample:
    shards = []
    document_counts: Counter[int] = Counter()
    character_counts: Counter[int] = Counter()
    for shard_parts in batched(parts, _PARTS_PER_TRAINING_SHARD, strict=False):
        sizes = [size for part in shard_parts for size in job.read_document_sizes(part)]
        for group_index, character_count in sizes:
            document_counts[group_index] += 1
            character_counts[group_index] += character_count
        if sizes:
            read_pages = partial(job.read_sample_pages, shard_parts)
            shards.append(LabelledShard(read_pages, sum(count for _, count in sizes), len(sizes)))
    files = [
        {"name": name, "documents": document_counts[index], "characters": character_counts[index]}
        for index, name in enumerate(group_names)
    ]
    provenance = {"documents": document_counts.total(), "characters": character_counts.total(), "files": files}
    return TextSample(compute_part_key([part.stem for part in parts], document_counts.total()), shards, provenance)
