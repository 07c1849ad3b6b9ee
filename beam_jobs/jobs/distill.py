"""Read the text for distillation, and label it with the teacher model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from beam_jobs.errors import InputError
from beam_jobs.execution.model_cache import StoredModel, get_cached_model
from beam_jobs.jobs.ingest import IngestShard
from beam_jobs.readers.inputs import Inputs
from beam_jobs.readers.labelled import LabelledInputs, find_labelled_inputs, read_labelled_documents
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.tabular.columns import NO_COLUMN, Columns
from beam_jobs.shards.labelled import LabelledShard, write_labelled_documents
from ce_models.documents import LabelledDocument, SpanLabel
from ce_models.training.segments import split_into_segments
from warehouse.storage.files import write_if_missing

READ_BYTES_PER_CORE_SECOND = 30_000_000


def find_files_with_labels(arguments: Sequence[str], exclude: Path) -> LabelledInputs:
    """Return the files among `arguments` that a label reader accepts. The others are plain text."""
    readers = {}
    for argument in arguments:
        with suppress(InputError):
            readers.update(find_labelled_inputs([argument], exclude=exclude).readers)
    return LabelledInputs(
        {path: reader for path, reader in readers.items() if _has_labels(LabelledInputs({path: reader}))}
    )


def _has_labels(inputs: LabelledInputs) -> bool:
    # JSON Lines files with and without labels differ only in their rows.
    try:
        return next(read_labelled_documents(inputs), None) is not None
    except InputError:
        return False


def plan_text_writers(inputs: Inputs, directory: Path) -> dict[Path, IngestShard]:
    """Return the writers that convert `inputs` to document files in `directory`, by the path of their listing."""
    no_versions_path = directory / "no-versions.npy"
    write_if_missing(no_versions_path, _write_empty_array)
    # Training does not use ids, and `train` has no options to resolve conflicts between them.
    shards = plan_shards(inputs.entries, Columns(id=NO_COLUMN), directory)
    writers = {}
    for index, shard in enumerate(shards):
        name = f"{index:06}-{shard.fingerprint}.parquet"
        writers[directory / f"listing-{name}"] = IngestShard(shard, index, no_versions_path, directory / name)
    return writers


def _write_empty_array(output_path: Path) -> None:
    with output_path.open("wb") as file:
        np.save(file, np.zeros(0, np.int64))


def take_segments(
    documents: Iterable[LabelledDocument], segment_characters: int, max_characters: int
) -> Iterator[LabelledDocument]:
    """Yield `documents` up to `max_characters`, in segments, so that workers can share a long document."""
    for labelled in documents:
        for segment in split_into_segments(labelled, segment_characters):
            if max_characters <= 0:
                return
            max_characters -= len(segment.document.text)
            yield segment._replace(doc_id=labelled.doc_id)


def write_pseudo_labels(teacher: StoredModel, shard: LabelledShard, output_path: Path) -> None:
    """Write the documents of `shard` with the nested mentions of `teacher` in place of their spans and labels."""
    documents = shard.read()
    spans = get_cached_model(teacher).find_spans([labelled.document for labelled in documents], nested=True)
    relabelled = [
        labelled._replace(spans=list(types), labels={span: SpanLabel(name) for span, name in types.items() if name})
        for labelled, types in zip(documents, spans.group_types_by_document(len(documents)), strict=True)
    ]
    write_labelled_documents(relabelled, output_path)
