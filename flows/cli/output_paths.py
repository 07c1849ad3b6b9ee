"""Refuse an output path that would overwrite one of the user's inputs or the workspace's own data."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from beam_jobs.errors import InputError
from warehouse.catalog.views import Views
from warehouse.output.destination import parse_destination
from warehouse.query.status import iter_corpus_inputs
from warehouse.storage.manifest import MANIFEST_FILE
from warehouse.storage.urls import strip_credentials
from warehouse.storage.workspace import CATALOG_FILE, RUN_LOG_FILE

_WORKSPACE_ENTRIES = (MANIFEST_FILE, RUN_LOG_FILE, CATALOG_FILE, "catalogs", "parts")


def check_output_path(argument: str | Path, views: Views, command_inputs: Iterable[str | Path] = ()) -> None:
    """Raise `InputError` if the path or URL `argument` is workspace data, or an input of a corpus or the command."""
    if isinstance(path := parse_destination(argument), str):
        _check_output_url(path, views)
    if not (isinstance(path, Path) and path.is_file()):
        return
    if any(path.resolve().is_relative_to((views.parts.root / name).resolve()) for name in _WORKSPACE_ENTRIES):
        raise InputError(f"{path} is part of the workspace and would be overwritten. Choose another output path.")
    status = path.stat()
    inputs = [("this command", source) for source in command_inputs]
    if not _is_report(path):  # Listing the inputs reads every corpus, and `annotate` rejects a report.
        inputs += [(f"the corpus {corpus!r}", source) for corpus, source in iter_corpus_inputs(views)]
    for owner, source in inputs:
        # Comparing inodes covers symbolic links, hard links and case-insensitive file systems.
        with suppress(OSError):
            if os.path.samestat(status, Path(source).stat()):
                raise InputError(f"{path} is an input of {owner} and would be overwritten. Choose another output path.")


def _is_report(path: Path) -> bool:
    if path.suffix != ".html":
        return False
    from beam_jobs.readers.strays import is_output_document

    with path.open(encoding="utf-8", errors="replace") as file:
        return is_output_document(file.read(1000))


def _check_output_url(url: str, views: Views) -> None:
    # Without the scheme, of which s3 and s3a, or gs and gcs, are synonyms.
    name = strip_credentials(url)
    for corpus, source in iter_corpus_inputs(views):
        if source.partition("://")[2] == name.partition("://")[2]:
            raise InputError(
                f"{name} is an input of the corpus {corpus!r} and would be overwritten. Choose another URL."
            )
