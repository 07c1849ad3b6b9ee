"""Learn a linker from a wiki, and add it to a model. Learning does not depend on the model."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from beam_jobs.errors import InputError
from beam_jobs.io.hashing import hash_file
from beam_jobs.jobs.linking import pages as page_jobs
from beam_jobs.jobs.linking.tables import SQL_FUNCTIONS, write_tables
from beam_jobs.readers.anchor_counts import check_anchor_files, write_anchor_counts
from beam_jobs.shards.documents import DocumentShard
from beam_jobs.shards.planning import count_characters, plan_page_shards, select_split, take_pages
from ce_models.extras import PYTORCH, require_training_extra
from ce_models.linking.ranker import RANKER_FILE
from ce_models.linking.tables import TITLE_CLASS_COUNT, write_array
from ce_models.linking.words import MAX_WORD_COUNT, WORD_DTYPE, WordTable
from ce_models.loading.linker_metadata import LINKER_DIRECTORY, LinkerMetadata
from ce_models.loading.metadata import ModelMetadata
from flows.context import StepContext
from flows.settings import LinkSettings
from flows.steps.languages import require_english_wiki
from flows.steps.model_registry import (
    get_model_path,
    locate_model,
    register_model,
    resolve_model,
    validate_model_name,
)
from flows.steps.remote_inputs import localize_settings
from warehouse.catalog.connections import open_database
from warehouse.derive.link_tables import LinkDatabase, count_top_words
from warehouse.query.page_index import PageLocation, list_page_locations
from warehouse.storage.corpus import Corpus
from warehouse.storage.files import write_if_missing
from warehouse.storage.manifest import Row
from warehouse.storage.part_store import compute_part_key

logger = logging.getLogger(__name__)

VERSION = 1
"""An input of the linker's key. Raise it when the same pages give other tables or weights."""

_SHARD_CHARACTERS = 5_000_000
_MAX_SAMPLE_CHARACTERS = 250_000_000
"""The word vectors are learned from this much text, whose contexts are held in memory."""
_MAX_RANKER_CHARACTERS = 40_000_000
_MAX_ENTITIES = 100_000_000
"""The offsets of the titles have 32 bits."""
_MEMORY_LIMIT = "1GB"
_ALIASES_FILE = "aliases.parquet"


def learn_linker(context: StepContext, settings: LinkSettings) -> str:
    """Write the linker of the wiki `settings.corpus` unless its part exists, and return its key."""
    require_training_extra("Learning a linker", PYTORCH)
    transaction = context.transaction
    corpus = transaction.manifest.get_wiki_corpus(settings.corpus)
    require_english_wiki(context, settings.corpus)
    settings = localize_settings(context, settings)
    check_anchor_files(settings.anchors)
    pages = list_page_locations(transaction, corpus)
    training_pages = [page for page in pages if page.split == "training"]
    if not training_pages:
        raise InputError(f"The corpus {settings.corpus!r} has no training page with text. Ingest more pages.")
    ranker_pages = select_split(pages, "validation", _MAX_RANKER_CHARACTERS)
    key = compute_part_key(
        VERSION,
        transaction.fetch_values(f"SELECT bit_xor(version) FROM {transaction.views.scan_documents(corpus)}"),
        corpus.training.tagger,
        [page.version for page in training_pages + ranker_pages if page.tagged_part],
        sorted(map(hash_file, settings.anchors)),
        settings.max_entities,
    )
    directory = transaction.parts.scratch_directory / f"linker-{key}"
    build = _LinkerBuild(context, settings, corpus, key, directory, training_pages, ranker_pages)
    write_if_missing(get_model_path(context, key), build.write_linker)
    transaction.delete_after_commit(directory)
    corpus.training.record_linker(key)
    context.result["link"] = LinkerMetadata.load(get_model_path(context, key)).origin
    return key


def add_linker(context: StepContext, linker_key: str, model_name: str, name: str) -> Row:
    """Register a copy of the model `model_name` with the linker `linker_key` as `name`. Return the linker's origin."""
    model_directory, linker_directory = locate_model(context, model_name), get_model_path(context, linker_key)
    metadata, origin = ModelMetadata.load(model_directory), LinkerMetadata.load(linker_directory).origin
    model = resolve_model(context, model_name)
    key = compute_part_key(model.digest, linker_key)

    def write_model(directory: Path) -> None:
        shutil.copytree(model_directory, directory, ignore=shutil.ignore_patterns(LINKER_DIRECTORY))
        # An ensemble uses the linker of its first member.
        first_member = directory / model.members[0].directory.relative_to(model_directory)
        shutil.copytree(linker_directory, first_member / LINKER_DIRECTORY)
        replace(metadata, origin=metadata.origin | {"linker": origin}).save(directory)

    write_if_missing(get_model_path(context, key), write_model)
    register_model(context, name, key)
    return origin


def link_trained_model(context: StepContext, corpus_name: str, linker_key: str, name: str) -> None:
    """Add the linker `linker_key` to the model `name`, which `run` has just trained on the wiki `corpus_name`."""
    manifest = context.transaction.manifest
    manifest.get_wiki_corpus(corpus_name).training.record_unlinked_model(manifest.model_keys[name])
    add_linker(context, linker_key, name, name)


def link_model(context: StepContext, settings: LinkSettings, model_name: str, name: str) -> Row:
    """Learn a linker, and register it together with the extractor of `model_name` as `name`."""
    validate_model_name(name)
    ModelMetadata.load(locate_model(context, model_name))  # Fail before learning, which takes minutes.
    return add_linker(context, learn_linker(context, settings), model_name, name)


@dataclass(frozen=True)
class _LinkerBuild:
    """The stages of learning. Each writes files to `directory`, so that an interrupted command resumes."""

    context: StepContext
    settings: LinkSettings
    corpus: Corpus
    key: str
    directory: Path
    training_pages: list[PageLocation]
    ranker_pages: list[PageLocation]

    def write_linker(self, output_directory: Path) -> None:
        from beam_jobs.jobs.linking.training import write_ranker

        logger.info(f"{self.settings.corpus}: learning a linker from {len(self.training_pages):,} training pages")
        anchor_writers = {
            self.directory / f"anchors-{index}.parquet": partial(write_anchor_counts, Path(path).resolve())
            for index, path in enumerate(self.settings.anchors)
        }
        self.context.runner.run_job("reading anchor counts", anchor_writers, core_seconds=0)
        words_path = self._learn_words()
        write_contexts = partial(page_jobs.write_title_contexts, words_path)
        context_paths = self._run_page_job("summing contexts", write_contexts, self.training_pages)
        table_directory, ranker_path = self.directory / "tables", self.directory / RANKER_FILE
        write_if_missing(table_directory, partial(self._write_tables, words_path, [*anchor_writers], context_paths))
        shards = plan_page_shards(self.ranker_pages, _SHARD_CHARACTERS // 10)
        writer = partial(write_ranker, table_directory, table_directory / _ALIASES_FILE, shards)
        self.context.runner.run_job("training the link ranker", {ranker_path: writer}, core_seconds=0)
        shutil.copytree(table_directory, output_directory, ignore=shutil.ignore_patterns(_ALIASES_FILE))
        shutil.copy(ranker_path, output_directory)

    def _learn_words(self) -> Path:
        from beam_jobs.jobs.linking.training import write_word_vectors

        pages = list(take_pages(self.training_pages, _MAX_SAMPLE_CHARACTERS))
        count_paths = self._run_page_job("counting words", page_jobs.write_word_counts, pages)
        vocabulary_path, words_path = self.directory / "vocabulary.npy", self.directory / "words.npy"

        def write_vocabulary(output_path: Path) -> None:
            counts, total_count = count_top_words(self.context.transaction.database, count_paths, 2 * MAX_WORD_COUNT)
            table = WordTable.from_counts(counts["key"].to_numpy(), counts["count"].to_numpy(), total_count)
            write_array(WORD_DTYPE, [table.rows], output_path)

        write_if_missing(vocabulary_path, write_vocabulary)
        write_samples = partial(page_jobs.write_context_samples, vocabulary_path)
        sample_paths = self._run_page_job("sampling contexts", write_samples, pages)
        writer = partial(write_word_vectors, vocabulary_path, sample_paths)
        self.context.runner.run_job("training word vectors", {words_path: writer}, core_seconds=0)
        return words_path

    def _run_page_job(
        self, job_name: str, write: Callable[[DocumentShard, Path], None], pages: Sequence[PageLocation]
    ) -> list[Path]:
        writers = {
            self.directory / f"{compute_part_key(job_name, shard.versions)}.parquet": partial(write, shard)
            for shard in plan_page_shards(pages, _SHARD_CHARACTERS)
        }
        self.context.runner.run_job(job_name, writers, count_characters(pages) / page_jobs.CHARACTERS_PER_CORE_SECOND)
        return list(writers)

    def _write_tables(
        self, words_path: Path, anchor_paths: list[Path], context_paths: list[Path], output_directory: Path
    ) -> None:
        logger.info("Aggregating links into entities and candidates")
        output_directory.mkdir()
        max_entities = min(self.settings.max_entities or _MAX_ENTITIES, _MAX_ENTITIES)
        with open_database(self.directory, memory_limit=_MEMORY_LIMIT, preserve_insertion_order=False) as connection:
            database = LinkDatabase.create(
                connection,
                documents=self.context.transaction.views.scan_documents(self.corpus),
                anchor_paths=anchor_paths,
                context_paths=context_paths,
                functions=SQL_FUNCTIONS,
                variables={"max_entities": max_entities, "title_class_count": TITLE_CLASS_COUNT},
            )
            write_tables(database, WordTable(np.load(words_path)), output_directory)
            database.write_aliases("validation", output_directory / _ALIASES_FILE)
            origin = {
                "wiki": self.corpus.wiki,
                "pages": len(self.training_pages),
                "ranker_pages": len(self.ranker_pages),
                "anchors": [Path(path).name for path in self.settings.anchors],
                **database.get_statistics(),
            }
        LinkerMetadata(key=self.key, origin=origin).save(output_directory)
