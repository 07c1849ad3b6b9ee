"""Write a corpus to the user's files. The workspace is only read, so this step waits for no running job."""

import shutil
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from beam_jobs.execution.options import ExecutionOptions
from warehouse.output.destination import is_stream, open_destination, parse_destination
from warehouse.output.export import CorpusExport
from warehouse.storage.files import TEMPORARY_SUFFIX
from warehouse.storage.urls import is_url

_SHARD_CHARACTERS = 500_000


def append_suffix(output: str, suffix: str) -> str:
    """Append `suffix` to a path, or to a URL before its query."""
    path, separator, query = output.partition("?") if is_url(output) else (output, "", "")
    return f"{path}{suffix}{separator}{query}"


def export_json_lines(export: CorpusExport, output: str) -> None:
    with open_destination(output) as file:
        file.writelines(export.iter_json_lines())


def export_tagged(export: CorpusExport, format_name: str, output: str, execution: ExecutionOptions) -> None:
    """Write `export` in a format that needs tokens and tags. `output` is a path, a URL or "-"."""
    # Imported here, because they would slow down the export of JSON Lines.
    from beam_jobs.execution.runner import JobRunner
    from beam_jobs.jobs import tag
    from beam_jobs.jobs.export import job
    from beam_jobs.shards.documents import DocumentShard
    from ce_models import spacy_model

    export_format, shards = job.EXPORT_FORMATS[format_name], export.plan_shards(_SHARD_CHARACTERS)
    core_seconds = sum(shard.character_count for shard in shards) / job.CHARACTERS_PER_CORE_SECOND
    if untagged_character_count := sum(shard.untagged_character_count for shard in shards):
        spacy_model.locate_spacy_model()  # Any download then happens once, and not in each worker.
        core_seconds += untagged_character_count / tag.CHARACTERS_PER_CORE_SECOND
    document_shards = [
        DocumentShard(shard.document_part, shard.versions, shard.character_count, shard.tagged_parts, shard.span_parts)
        for shard in shards
    ]

    with ExitStack() as stack:
        output_files = [
            stack.enter_context(open_destination(append_suffix(output, suffix))) for suffix in export_format.suffixes
        ]
        # Next to the output, which has room for it. The system's temporary directory may be in memory.
        output_path = parse_destination(output)
        parent = output_path.parent if isinstance(output_path, Path) and not is_stream(output_path) else None
        if isinstance(output_path, str) and execution.is_remote:
            parent = export.workspace_root  # the only directory that the workers are known to share
        scratch_directory = Path(stack.enter_context(tempfile.TemporaryDirectory(TEMPORARY_SUFFIX, ".", parent)))
        scratch_directory = scratch_directory.resolve()
        writers = {
            scratch_directory / str(index): partial(job.write_shard_files, export_format, export.with_types, shard)
            for index, shard in enumerate(document_shards)
        }
        runner = JobRunner(scratch_directory, execution)
        try:
            runner.run_job("exporting", writers, core_seconds)
        finally:
            runner.stop_workers()
        for shard_directory in writers:
            for shard_path, file in zip(export_format.list_shard_files(shard_directory), output_files, strict=True):
                with shard_path.open("rb") as shard_file:
                    shutil.copyfileobj(shard_file, file)
                shard_path.unlink()
        for file in output_files:
            file.flush()  # A full disk must raise before the first of two files is replaced.
