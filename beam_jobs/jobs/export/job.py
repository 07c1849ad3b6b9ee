"""The export job. Each shard writes a directory with its segment of each output file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from beam_jobs.jobs.export.conll import format_conll_lines
from beam_jobs.jobs.export.source_target import format_source_target_lines
from beam_jobs.shards.documents import DocumentShard
from ce_models.documents import AnnotationLevel, SpanTypes, Tagging
from ce_models.tagging.spacy_tagger import ensure_tagging

CHARACTERS_PER_CORE_SECOND = 1_000_000
"""The throughput for text that is already tagged."""


class ExportFormat(NamedTuple):
    suffixes: tuple[str, ...]
    """The suffix that each output file appends to the output path."""
    format_lines: Callable[[str, Tagging, SpanTypes], Iterator[tuple[str, ...]]]
    """Yields tuples with one line for each output file."""

    def list_shard_files(self, directory: Path) -> list[Path]:
        return [directory / f"segment{suffix}" for suffix in self.suffixes]


EXPORT_FORMATS = {
    "conll": ExportFormat(("",), format_conll_lines),
    "source-target": ExportFormat((".src", ".tgt"), format_source_target_lines),
}


def write_shard_files(
    export_format: ExportFormat, with_types: bool, shard: DocumentShard, output_directory: Path
) -> None:
    """Write the documents of `shard` in the order of `shard.versions`."""
    documents_by_version = {stored.version: stored.document for stored in shard.read_documents()}
    versions, spans = shard.versions or tuple(documents_by_version), shard.read_span_types(with_types=with_types)
    documents = ensure_tagging([documents_by_version[version] for version in versions], AnnotationLevel.TAGS)
    output_directory.mkdir()
    with ExitStack() as stack:
        files = [
            stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
            for path in export_format.list_shard_files(output_directory)
        ]
        for version, document in zip(versions, documents, strict=True):
            assert document.tagging
            for lines in export_format.format_lines(document.text, document.tagging, spans.get(version, {})):
                for file, line in zip(files, lines, strict=True):
                    file.write(f"{line}\n")
