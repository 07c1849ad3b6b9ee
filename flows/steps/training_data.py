"""The sources of training data. Each is identified by a key before any of its documents is read."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from beam_jobs.errors import InputError
from beam_jobs.execution.options import count_cores
from beam_jobs.io.hashing import hash_file
from beam_jobs.jobs.sample_text import find_text_inputs
from beam_jobs.readers.anchor_counts import check_anchor_files
from beam_jobs.readers.labelled import LabelledInputs, find_labelled_inputs, read_labelled_documents
from beam_jobs.shards.labelled import (
    LabelledShard,
    plan_labelled_shards,
    read_linked,
    read_training_pages,
    read_weakly_labelled,
    write_labelled_shards,
)
from beam_jobs.shards.planning import count_characters, select_development_pages, select_split, take_pages
from ce_models.documents import LabelledDocument
from ce_models.extractors.fast import wiki_preparation
from ce_models.training.compound_tokens import CompoundCounter
from ce_models.training.splits import split_development_set
from flows.context import StepContext
from flows.settings import LabelSettings, TrainSettings
from flows.steps.label import label_pages
from flows.steps.tag import TAGGING_TIME_FRACTION, compute_key_with_tagger, tag_pages
from flows.steps.text_sample import sample_text
from flows.steps.wiki_supplements import plan_supplement_shards
from warehouse.query.page_index import PageLocation, list_page_locations
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_store import compute_part_key

PREPARED_CHARACTERS_PER_CORE_SECOND = 500_000

_SHARD_CHARACTERS = 1_000_000
_VALIDATION_SHARD_CHARACTERS = 150_000

_MAX_WEAK_CHARACTERS = 800_000_000
"""The amount of text in 100,000 steps of 64 windows."""
_WEAK_CHARACTERS_PER_BUDGET_SECOND = 150_000
"""Ten times the training throughput of a CPU, and a fraction of its preparation throughput."""
_DEVELOPMENT_CHARACTERS_PER_BUDGET_SECOND = 150

_WIKI_SHARD_CHARACTERS = 1_500_000
_WIKI_PREPARATION_TIME_FRACTION = 0.25
_MAX_WIKI_TRAINING_CHARACTERS = 400_000_000
"""About 65M words. The lexicon's counts are held in memory, and its size is capped."""
_MAX_WIKI_HELD_OUT_CHARACTERS = 3_000_000


class DataSplits(NamedTuple):
    training: Sequence[LabelledShard[Any]]
    validation: Sequence[LabelledShard[Any]]
    """Selects the checkpoint."""
    development: Sequence[LabelledShard]
    """Gives the scores that are stored with the model. It may be `validation`."""
    whole_compounds: bool | None = None
    """Whether the documents' tokens keep hyphenated compounds whole. None if they have no tokens."""


@dataclass(frozen=True)
class TrainingData:
    key: str
    provenance: dict[str, Any]
    """The `origin` of the model."""
    create_splits: Callable[[Path], DataSplits]
    """Takes a scratch directory."""
    training_characters: int = 0
    """Set if the training configuration depends on the amount of data."""
    unbudgeted_seconds: float = 0
    """The time spent on selecting the data that does not count against the time budget."""


def select_wiki_pages(context: StepContext, settings: TrainSettings, budget_seconds: float) -> TrainingData:
    """Select pages with their links and weak labels, as many as a fraction of `budget_seconds` can prepare.

    The sample of `settings.text`, `settings.labels` and `settings.anchors` follow the pages in the training split.
    """
    find_text_inputs(settings.text, exclude=context.transaction.parts.root)  # Fail before tagging, which takes minutes.
    labels = find_labelled_inputs(settings.labels, exclude=context.transaction.parts.root) if settings.labels else None
    check_anchor_files(settings.anchors)
    corpus = _label_wiki(context, settings, budget_seconds)
    start_time = time.monotonic()
    sample = sample_text(context, settings.corpus, settings.text)
    sampling_seconds = time.monotonic() - start_time
    pages = list_page_locations(context.transaction, corpus, settings.labeller)
    pages.sort(key=lambda page: page.tagged_part is None)
    characters_per_second = PREPARED_CHARACTERS_PER_CORE_SECOND * count_cores()
    max_characters = min(
        budget_seconds * _WIKI_PREPARATION_TIME_FRACTION * characters_per_second, _MAX_WIKI_TRAINING_CHARACTERS
    )
    training = select_split(pages, "training", max_characters)
    if not training:
        raise InputError(f"The corpus {settings.corpus!r} has no training page with text. Ingest more pages.")
    character_count = count_characters(training)
    validation = select_split(pages, "validation", min(character_count / 5, _MAX_WIKI_HELD_OUT_CHARACTERS))
    development = select_split(pages, "development", min(max_characters / 10, _MAX_WIKI_HELD_OUT_CHARACTERS))
    training_shards = plan_labelled_shards(training, _WIKI_SHARD_CHARACTERS, read_training_pages)
    splits = DataSplits(
        [*training_shards, *(sample.shards if sample else ())],
        plan_labelled_shards(validation, _WIKI_SHARD_CHARACTERS, read_training_pages),
        plan_labelled_shards(development, _WIKI_SHARD_CHARACTERS, read_linked),
    )
    labeller_key = corpus.training.labellings[settings.labeller].model_key
    page_inputs = [(page.version, page.tagged_part is not None) for page in training + validation]
    key = compute_part_key(wiki_preparation.VERSION, labeller_key, page_inputs, budget_seconds)
    provenance = _describe_pages(corpus, f"link anchors, {settings.labeller}, noun phrases", training)
    if sample:
        key, provenance = compute_part_key(key, sample.key), provenance | {"text": sample.provenance}
    if labels or settings.anchors:
        key = compute_part_key(key, labels and labels.fingerprint, [hash_file(Path(path)) for path in settings.anchors])
        provenance["supplements"] = [Path(path).name for path in (*settings.labels, *settings.anchors)]

    def create_splits(directory: Path) -> DataSplits:
        supplements = plan_supplement_shards(labels, settings.anchors, directory)
        return splits._replace(training=[*splits.training, *supplements])

    training_characters = sum(shard.character_count for shard in splits.training)
    return TrainingData(key, provenance, create_splits, training_characters, sampling_seconds)


def select_weak_labels(context: StepContext, settings: TrainSettings, budget_seconds: float) -> TrainingData:
    """Select pages with the spans of `settings.labeller`. Links are used only for validation."""
    corpus = _label_wiki(context, settings, budget_seconds)
    pages = list_page_locations(context.transaction, corpus, settings.labeller)
    max_characters = min(budget_seconds * _WEAK_CHARACTERS_PER_BUDGET_SECOND, _MAX_WEAK_CHARACTERS)
    training = select_split((page for page in pages if page.label_part), "training", max_characters)
    if not training:
        raise InputError(f"The corpus {settings.corpus!r} has no labelled training page. Ingest or tag more pages.")
    max_development_characters = budget_seconds * _DEVELOPMENT_CHARACTERS_PER_BUDGET_SECOND
    development = list(take_pages(select_development_pages(pages), max_development_characters))
    validation = plan_labelled_shards(development, _VALIDATION_SHARD_CHARACTERS, read_linked)
    splits = DataSplits(plan_labelled_shards(training, _SHARD_CHARACTERS, read_weakly_labelled), validation, validation)
    labeller_key = corpus.training.labellings[settings.labeller].model_key
    key = compute_key_with_tagger(corpus, labeller_key, [page.version for page in training + development])
    return TrainingData(key, _describe_pages(corpus, settings.labeller, training), lambda _: splits)


def select_labelled_files(context: StepContext, settings: TrainSettings) -> TrainingData:
    """Select the files of `settings.data`, except those that `settings.dev` also names."""
    development = find_development_inputs(context, settings)
    inputs = find_labelled_inputs(settings.data, exclude=context.transaction.parts.root).exclude_inputs(development)

    def create_splits(directory: Path) -> DataSplits:
        splits = write_splits(read_labelled_documents(inputs), development, directory, _SHARD_CHARACTERS)
        if not any(labelled.spans for shard in splits.training for labelled in shard.read()):
            raise InputError(f"{', '.join(settings.data)}: no span is labelled outside the development data")
        return splits

    provenance = {"labels": [Path(path).name for path in settings.data]}
    if development:
        provenance["development"] = [Path(path).name for path in settings.dev]
    key = compute_part_key(inputs.fingerprint, development and development.fingerprint)
    return TrainingData(key, provenance, create_splits)


def find_development_inputs(context: StepContext, settings: TrainSettings) -> LabelledInputs | None:
    return find_labelled_inputs(settings.dev, exclude=context.transaction.parts.root) if settings.dev else None


def write_splits(
    documents: Iterable[LabelledDocument], development: LabelledInputs | None, directory: Path, shard_characters: int
) -> DataSplits:
    """Store `documents` as shards in `directory`. Without `development`, hold some of them out for validation."""
    compound_counter = CompoundCounter()
    documents = compound_counter.count_documents(documents)
    training, validation = (
        (documents, read_labelled_documents(development)) if development else split_development_set(list(documents))
    )
    training_shards = write_labelled_shards(training, directory / "training", shard_characters)
    validation_shards = write_labelled_shards(validation, directory / "validation", _VALIDATION_SHARD_CHARACTERS)
    return DataSplits(training_shards, validation_shards, validation_shards, compound_counter.whole_compounds)


def _label_wiki(context: StepContext, settings: TrainSettings, budget_seconds: float) -> Corpus:
    corpus = context.transaction.manifest.get_wiki_corpus(settings.corpus)
    if not corpus.training.tagging_budget:
        tag_pages(context, settings.corpus, budget_seconds / 60 * TAGGING_TIME_FRACTION)
    label_pages(context, LabelSettings(corpus=settings.corpus, labeller=settings.labeller))
    return corpus


def _describe_pages(corpus: Corpus, label_source: str, pages: Sequence[PageLocation]) -> dict[str, Any]:
    tagged_pages = [page for page in pages if page.tagged_part]
    return {
        "wiki": corpus.wiki,
        "labels": label_source,
        "pages": len(pages),
        "characters": count_characters(pages),
        "tagged_pages": len(tagged_pages),
        "tagged_characters": count_characters(tagged_pages),
    }
