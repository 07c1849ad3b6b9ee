"""Labelled files and anchor tables, as further shards of a wiki's training pages."""

from collections.abc import Sequence
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.jobs.supplements import create_anchor_shard, create_span_shard
from beam_jobs.readers.labelled import LabelledInputs, read_labelled_documents
from beam_jobs.shards.labelled import LabelledShard, write_labelled_shards
from ce_models.extractors.fast.pages import TrainingPage

_SHARD_CHARACTERS = 1_500_000
_LABEL_REPETITIONS = 3
"""Labelled files are small beside a wiki, so each epoch reads them this often."""


def plan_supplement_shards(
    labels: LabelledInputs | None, anchor_paths: Sequence[str], directory: Path
) -> list[LabelledShard[TrainingPage]]:
    """Return the shards of `labels`, which are stored in `directory`, and one for each of `anchor_paths`."""
    shards = write_labelled_shards(read_labelled_documents(labels), directory, _SHARD_CHARACTERS) if labels else []
    if labels and not any(labelled.spans for shard in shards for labelled in shard.read()):
        raise InputError("The files of --labels have no labelled span. Pass unlabelled text as --text.")
    return [*map(create_span_shard, shards * _LABEL_REPETITIONS), *map(create_anchor_shard, map(Path, anchor_paths))]
