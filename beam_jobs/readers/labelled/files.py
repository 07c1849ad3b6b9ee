"""Find the labelled files among the user's paths, and select a reader for each."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import xxhash

from beam_jobs.errors import InputError
from beam_jobs.io.discovery import discover_files
from beam_jobs.io.hashing import hash_file
from beam_jobs.io.text import NOT_TEXT, decode_text, is_binary, read_text_blocks
from beam_jobs.readers.labelled import brat, conll, doc_bin, genia, json_lines
from beam_jobs.readers.labelled.names import get_extension
from ce_models.documents import LabelledDocument

type Reader = Callable[[Path], Iterator[LabelledDocument]]

_READERS_BY_EXTENSION: dict[str, Reader] = {
    ".ann": brat.read_documents,
    ".spacy": doc_bin.read_documents,
    **dict.fromkeys((".jsonl", ".ndjson"), json_lines.read_documents),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), conll.read_documents),
}
_ARCHIVE_EXTENSIONS = (".tgz", ".tar")
_IGNORED_NAME = re.compile(r"(?i)(?:readme|licen[cs]e|copying|notice|changelog)(?:\.(?:txt|md|rst|html))?|.*\.conf")
_SUPPORTED_FORMATS = (
    "Supported formats: JSON Lines, CoNLL columns (one token per line, with a label such as B-PER, I or O), "
    "brat's .ann files, GENIA XML and .spacy files."
)


@dataclass(frozen=True)
class LabelledInputs:
    readers: dict[Path, Reader]

    @property
    def files(self) -> tuple[Path, ...]:
        """The labelled files. A brat document is listed by its .ann file."""
        return tuple(self.readers)

    @property
    def paths(self) -> set[Path]:
        """The resolved paths of all files that are read, including brat's text files."""
        return {path.resolve() for path in self._list_input_files()}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the name and content of each file that is read."""
        listing = "\0".join(f"{path}\0{hash_file(path)}" for path in self._list_input_files())
        return xxhash.xxh3_128_hexdigest(os.fsencode(listing))

    def exclude_inputs(self, other: LabelledInputs | None) -> LabelledInputs:
        """Return these inputs without the files of `other`."""
        excluded = other.paths if other else set()
        return LabelledInputs({path: reader for path, reader in self.readers.items() if path.resolve() not in excluded})

    def _list_input_files(self) -> list[Path]:
        text_files = [
            brat.get_text_file(path) for path, reader in self.readers.items() if reader is brat.read_documents
        ]
        return [*self.readers, *text_files]


def find_labelled_inputs(arguments: Sequence[str], *, exclude: Path | None = None) -> LabelledInputs:
    """Return each labelled file once, in the order of `arguments`, which are files, directories or globs.

    Directories and globs skip the directory `exclude`.
    """
    inputs_by_real_path: dict[Path, tuple[Path, Reader]] = {}
    for argument in arguments:
        is_explicit = os.path.isfile(os.path.expanduser(argument))  # noqa: PTH113
        paths = [Path(file.path) for file in discover_files(argument, exclude=exclude)]
        paths = [brat.find_annotation_file(path) or path for path in paths]
        inputs = [(path, reader) for path in paths if (reader := _select_reader(path, is_explicit))]
        # An explicit file may be skipped, because a shell expands `directory/*` to the README too.
        if not inputs and not is_explicit:
            raise InputError(f"{argument}: found no labelled file. {_SUPPORTED_FORMATS}")
        for path, reader in inputs:
            inputs_by_real_path.setdefault(path.resolve(), (path, reader))
    if not inputs_by_real_path:
        raise InputError(f"{', '.join(arguments)}: found no labelled file. {_SUPPORTED_FORMATS}")
    return LabelledInputs(dict(inputs_by_real_path.values()))


def read_labelled_documents(inputs: LabelledInputs) -> Iterator[LabelledDocument]:
    """Yield the documents of `inputs`.

    An invalid row raises `InputError`, since skipping it would silently change a model or a score.
    """
    for path, reader in inputs.readers.items():
        yield from reader(path)


def _select_reader(path: Path, is_explicit: bool) -> Reader | None:
    """Return None for a file to skip. `is_explicit` is whether the user specified `path` itself."""
    if reader := _READERS_BY_EXTENSION.get(get_extension(path)):
        if not path.is_file():
            raise InputError(f"{path}: a broken link, or not a regular file")
        return reader
    if _IGNORED_NAME.fullmatch(path.name) or not path.is_file():
        return None
    if get_extension(path) in _ARCHIVE_EXTENSIONS:
        # A directory often contains both an archive and its extracted files.
        return genia.read_archive if is_explicit else None

    head = decode_text(next(read_text_blocks(path)))
    for module in (genia, json_lines, conll):
        if module.detect_format(head):
            return module.read_documents
    if is_explicit:
        reason = NOT_TEXT if is_binary(head) else f"the file contains no labels. {_SUPPORTED_FORMATS}"
        raise InputError(f"{path}: {reason}")
    return None
