"""The training data of `train --teacher`: text whose spans are the mentions of a teacher model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.jobs import distill
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.labelled import read_labelled_documents
from beam_jobs.shards.labelled import LabelledShard, iter_linked_pages, read_labelled_file
from beam_jobs.shards.planning import take_pages
from flows.context import StepContext
from flows.settings import TrainSettings
from flows.steps.model_registry import get_canonical_name, resolve_model
from flows.steps.tag import compute_key_with_tagger
from flows.steps.text_files import convert_text_files
from flows.steps.training_data import DataSplits, TrainingData, find_development_inputs, write_splits
from warehouse.query.page_index import PageLocation, list_file_locations, list_page_locations
from warehouse.storage.part_store import compute_part_key

_SHARD_CHARACTERS = 100_000
_MAX_CHARACTERS = 30_000_000


def select_teacher_labels(context: StepContext, settings: TrainSettings) -> TrainingData:
    """Select the text of `settings.data`, or else of `settings.corpus`. The teacher's spans replace any labels."""
    transaction = context.transaction
    teacher_name = get_canonical_name(context, str(settings.teacher))
    teacher, development = resolve_model(context, teacher_name), find_development_inputs(context, settings)
    labelled_inputs = distill.find_files_with_labels(settings.data, transaction.parts.root).exclude_inputs(development)
    if settings.data:
        excluded_paths = {*labelled_inputs.paths, *(development.paths if development else ())}
        pages, compute_key = _read_text_files(context, settings.data, excluded_paths), compute_part_key
    else:
        corpus = transaction.manifest.get_corpus(settings.corpus)
        pages, compute_key = list_page_locations(transaction, corpus), partial(compute_key_with_tagger, corpus)
    pages = list(take_pages((page for page in pages if page.split in (None, "training")), _MAX_CHARACTERS))
    if not pages and not labelled_inputs.files:
        raise InputError(f"{', '.join(settings.data) or settings.corpus}: there is no text for the teacher to label")

    def create_splits(directory: Path) -> DataSplits:
        documents = chain(read_labelled_documents(labelled_inputs), iter_linked_pages(pages, _MAX_CHARACTERS))
        segments = distill.take_segments(documents, _SHARD_CHARACTERS, _MAX_CHARACTERS)
        splits = write_splits(segments, development, directory, _SHARD_CHARACTERS)
        # Development files keep their gold spans.
        input_shards = [*splits.training, *([] if development else splits.validation)]
        shards, training_count = _label_shards(context, teacher, input_shards, directory), len(splits.training)
        validation = splits.validation if development else shards[training_count:]
        return DataSplits(shards[:training_count], validation, validation, splits.whole_compounds)

    text_source = [Path(path).name for path in settings.data] or settings.corpus
    inputs = [labelled_inputs.fingerprint, [page.version for page in pages], development and development.fingerprint]
    provenance = {"teacher": Path(teacher_name).name, "text": text_source}
    return TrainingData(compute_key(teacher.digest, inputs), provenance, create_splits)


def _read_text_files(context: StepContext, arguments: Sequence[str], excluded_paths: set[Path]) -> list[PageLocation]:
    """Convert the files of `arguments` to temporary document files. Rejected records are skipped."""
    transaction = context.transaction
    arguments = [argument for argument in arguments if Path(argument).resolve() not in excluded_paths]
    files = find_inputs(arguments, exclude=transaction.parts.root).files
    inputs = find_inputs([str(path) for path in files if path.resolve() not in excluded_paths])
    return list_file_locations(transaction, convert_text_files(context, inputs).document_paths)


def _label_shards(
    context: StepContext, teacher: StoredModel, shards: Sequence[LabelledShard], directory: Path
) -> list[LabelledShard]:
    shards_by_path = {directory / f"pseudo-labels-{index}.parquet": shard for index, shard in enumerate(shards)}
    writers = {path: partial(distill.write_pseudo_labels, teacher, shard) for path, shard in shards_by_path.items()}
    core_seconds = teacher.estimate_core_seconds(sum(shard.character_count for shard in shards))
    context.runner.run_job("labelling with the teacher", writers, core_seconds, teacher)
    return [replace(shard, read=partial(read_labelled_file, path)) for path, shard in shards_by_path.items()]
