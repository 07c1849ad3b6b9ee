"""Convert input files to temporary document files that belong to no corpus."""

from pathlib import Path
from typing import NamedTuple

from beam_jobs.io.snapshots import require_unchanged
from beam_jobs.jobs import distill
from beam_jobs.readers.inputs import Inputs
from flows.context import StepContext
from warehouse.storage.part_store import compute_part_key


class ConvertedFiles(NamedTuple):
    directory: Path
    """It is deleted when the transaction commits."""
    document_paths: list[Path]
    listing_paths: list[Path]


def convert_text_files(context: StepContext, inputs: Inputs) -> ConvertedFiles:
    transaction = context.transaction
    snapshots = {entry.path: entry.snapshot for entry in inputs.entries}
    directory = transaction.parts.scratch_directory / f"text-{compute_part_key(inputs.fingerprint)}"
    with require_unchanged(snapshots, [directory]):
        writers = distill.plan_text_writers(inputs, directory)
        byte_count = sum(writer.shard.size for writer in writers.values())
        context.runner.run_job("reading", writers, byte_count / distill.READ_BYTES_PER_CORE_SECOND)
    transaction.delete_after_commit(directory)
    return ConvertedFiles(directory, [writer.documents_path for writer in writers.values()], list(writers))
