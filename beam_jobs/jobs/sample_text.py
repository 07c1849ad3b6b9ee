"""Group the files of `--text`, and write and read the tagged sample of their documents."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from xxhash import xxh3_64_intdigest

from beam_jobs.errors import InputError
from beam_jobs.io.discovery import discover_files
from beam_jobs.io.formats import TABLE_FORMATS, Format
from beam_jobs.jobs.tag import build_taggings_table
from beam_jobs.readers.inputs import Inputs, find_inputs, format_source_name
from beam_jobs.shards.documents import DocumentShard, StoredDocument
from ce_models.documents import Document
from ce_models.extractors.fast.pages import TrainingPage
from warehouse import schemas

VERSION = 1
"""An input of the sample's key. Increment it when the same files would give another sample."""

MAX_DOCUMENT_CHARACTERS = 60_000
_MIN_SEPARATE_FILE_BYTES = 250_000


class TextInputs(NamedTuple):
    files: Inputs
    group_names: list[str]
    """Each group of files receives an equal share of the sample."""
    group_by_source: dict[str, int]


def find_text_inputs(arguments: Sequence[str], *, exclude: Path) -> TextInputs:
    """Return the files of `arguments`, or raise `InputError` if an argument has no readable file.

    Each argument is a group, except that a large table or dump in a directory or glob is a group of its own.
    """
    inputs = find_inputs(arguments, exclude=exclude)
    entries = {os.path.realpath(entry.path): entry for entry in inputs.entries}
    index_by_group: dict[str, int] = {}
    group_by_source: dict[str, int] = {}
    for argument in arguments:
        real_paths = [file.real_path for file in discover_files(argument, exclude=exclude) if file.real_path in entries]
        if not real_paths:
            raise InputError(f"{argument}: contains no file of a supported type")
        for entry in map(entries.__getitem__, real_paths):
            if (source := format_source_name(entry.path)) not in group_by_source:
                is_collection = entry.format in TABLE_FORMATS or entry.format is Format.DUMP
                group = entry.path if is_collection and entry.size >= _MIN_SEPARATE_FILE_BYTES else argument
                group_by_source[source] = index_by_group.setdefault(group, len(index_by_group))
    names = [format_source_name(Path(os.path.normpath(Path(group).absolute())).name) for group in index_by_group]
    return TextInputs(inputs, names, group_by_source)


def truncate_text(text: str, max_characters: int = MAX_DOCUMENT_CHARACTERS) -> str:
    """Cut `text` at the last paragraph boundary within `max_characters`.

    If that would keep less than half of `max_characters`, a line, sentence or word boundary is used.
    """
    if len(text) <= max_characters:
        return text
    for separator in ("\n\n", "\n\r\n", "\n", ". ", " "):
        if (offset := text.rfind(separator, max_characters // 2, max_characters + 1)) >= 0:
            return text[: offset + len(separator)].rstrip()
    return text[:max_characters]


def create_sample_document(group_index: int, text: str) -> StoredDocument:
    """Return a document whose version depends only on its text, and whose `doc_id` is `group_index`."""
    text = truncate_text(text)
    return StoredDocument(xxh3_64_intdigest(text.encode()) >> 1, str(group_index), Document(text))


def write_untagged_documents(documents: Sequence[StoredDocument], output_path: Path) -> None:
    rows = [{"version": version, "doc_id": doc_id, "text": document.text} for version, doc_id, document in documents]
    schemas.write_table(pa.Table.from_pylist(rows), output_path)


def build_sample_table(documents: Sequence[StoredDocument]) -> pa.Table:
    """Return the rows of a `PartType.TEXT_SAMPLES` part."""
    texts = [stored.document.text for stored in documents]
    table = build_taggings_table(documents).append_column("text", pa.array(texts, pa.string()))
    return table.append_column("characters", pa.array(list(map(len, texts)), pa.int32()))


def read_document_sizes(part: Path) -> list[tuple[int, int]]:
    """Return the group index and the character count of each document in `part`."""
    rows = schemas.read_table(part, ["doc_id", "characters"]).to_pylist()
    return [(int(row["doc_id"]), row["characters"]) for row in rows]


def read_sample_pages(parts: Sequence[Path]) -> list[TrainingPage]:
    return [
        TrainingPage(document.text, links=[], targets=[], tagging=document.tagging, has_links=False)
        for part in parts
        for _, _, document in DocumentShard(part, tagged_parts=(part,)).read_documents()
    ]
