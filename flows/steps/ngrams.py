"""Count the n-grams of the tagged training pages and of the references, and compute their angles."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io.hashing import hash_file
from beam_jobs.jobs import count_references
from beam_jobs.jobs.count_ngrams import CHARACTERS_PER_CORE_SECOND, write_ngram_counts
from beam_jobs.shards.planning import count_characters, plan_page_shards
from ce_models.extractors import dsa
from flows.context import StepContext
from flows.settings import NO_FILE
from flows.steps.remote_inputs import localize_path
from flows.steps.tag import compute_key_with_tagger, tag_pages
from warehouse.derive import distinctiveness
from warehouse.query.page_index import list_page_locations
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.training_artifacts import TrainingArtifacts

logger = logging.getLogger(__name__)

_SHARD_CHARACTERS = 2_000_000


def hash_references(references: Sequence[str]) -> dict[str, str]:
    """Return the content hash of each file that `references` name, by path. Raise if one is unreadable."""
    paths = count_references.find_references(Path(reference) for reference in references if reference != NO_FILE)
    return {str(path): hash_file(path) for path in paths}


def compute_ngrams(context: StepContext, corpus_name: str, references: Sequence[str] = ()) -> None:
    """Write the n-gram table of the wiki `corpus_name`. Without `references`, keep its previous references."""
    transaction = context.transaction
    corpus = transaction.manifest.get_wiki_corpus(corpus_name)
    artifacts = corpus.training
    if references:
        # Report an invalid reference before tagging, which takes minutes.
        artifacts.set_references(hash_references([localize_path(context, path) for path in references]))
        reference_parts = _write_reference_parts(context, artifacts)
        count_references.require_usable_ngrams([*map(Path, artifacts.references)], reference_parts)
    tag_pages(context, corpus_name)

    pages = [page for page in list_page_locations(transaction, corpus) if page.tagged_part and page.split == "training"]
    versions, reference_hashes = [page.version for page in pages], sorted(artifacts.references.values())
    key = compute_key_with_tagger(corpus, dsa.VERSION, distinctiveness.VERSION, versions, reference_hashes)
    if key == artifacts.ngrams_part:
        return

    reference_parts = _write_reference_parts(context, artifacts)
    shards_by_key = {
        compute_key_with_tagger(corpus, dsa.VERSION, shard.versions): shard
        for shard in plan_page_shards(pages, _SHARD_CHARACTERS)
    }
    writers = {
        transaction.parts.get_path(PartType.NGRAM_COUNTS, shard_key): partial(write_ngram_counts, shard)
        for shard_key, shard in shards_by_key.items()
    }
    context.runner.run_job("counting n-grams", writers, count_characters(pages) / CHARACTERS_PER_CORE_SECOND)
    defaults = dsa.Thresholds()
    units = {"unit": defaults.unit, "reference_unit": defaults.reference_unit}
    write_table = partial(distinctiveness.write_ngrams, transaction.database, list(writers), reference_parts)
    write_if_missing(
        transaction.parts.get_path(PartType.NGRAMS, key), partial(write_table, page_count=len(pages), **units)
    )

    artifacts.record_ngrams(key, shards_by_key, **units)
    ngram_count = transaction.count_rows(transaction.views.scan_parts(PartType.NGRAMS, [key]))
    context.result["ngrams"] = {"pages": len(pages), "ngrams": ngram_count}
    logger.info(
        f"{corpus_name}: {ngram_count:,} n-grams from {len(pages):,} training pages "
        f"and {len(reference_parts)} reference files"
    )


def _write_reference_parts(context: StepContext, artifacts: TrainingArtifacts) -> list[Path]:
    """Return the count part of each reference. Only a reference whose part is missing must still exist."""
    hashes_by_path = artifacts.references
    keys = [compute_part_key("reference", distinctiveness.VERSION, digest) for digest in hashes_by_path.values()]
    parts = [context.transaction.parts.get_path(PartType.NGRAM_COUNTS, key) for key in keys]
    pending = {part: Path(path) for part, path in zip(parts, hashes_by_path, strict=True) if not part.exists()}
    for path in pending.values():
        if not path.is_file() or hash_file(path) != hashes_by_path[str(path)]:
            raise InputError(
                f"The reference {path} must be read again, but was modified or deleted. "
                f"Run `ngrams --reference` with the files to use, or with `{NO_FILE}`."
            )
    writers = {part: partial(count_references.write_reference_counts, path) for part, path in pending.items()}
    pending_bytes = sum(path.stat().st_size for path in pending.values())
    context.runner.run_job("reading references", writers, pending_bytes / count_references.BYTES_PER_CORE_SECOND)
    artifacts.record_reference_counts(keys)
    return parts
