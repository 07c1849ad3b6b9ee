"""Convert each reference, a count table or a raw Google Books file, into a part of n-gram counts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from beam_jobs.errors import InputError
from beam_jobs.io.discovery import discover_files
from beam_jobs.readers.ngrams import google_books
from beam_jobs.readers.ngrams.count_tables import read_count_batches
from warehouse.derive.distinctiveness import write_pattern_counts

BYTES_PER_CORE_SECOND = 10_000_000

_MAX_REPORTED_FILES = 3


def find_references(paths: Iterable[Path]) -> list[Path]:
    """Return the distinct resolved files that `paths` name. Directories are searched recursively."""
    references = []
    for path in paths:
        if not (files := list(discover_files(path))):
            raise InputError(f"{path}: the directory contains no files")
        for file in files:
            if not (reference := Path(file.real_path)).is_file():
                problem = "not a regular file" if reference.exists() else "no such file or directory"
                raise InputError(f"{file.path}: {problem}")
            references.append(reference)
    return list(dict.fromkeys(references))


def write_reference_counts(path: Path, output_path: Path) -> None:
    """Write the n-grams in `path` that match a pattern. Only a Google Books file may have none, as many do."""
    if google_books.is_google_books_file(path):
        write_pattern_counts(google_books.read_volume_batches(path), output_path)
    elif not write_pattern_counts(read_count_batches(path), output_path):
        raise InputError(
            f"The reference table {path} has no n-gram that matches a pattern. Expected lines such as "
            "'heat exchanger<TAB>5429' or 'heat_NOUN exchanger_NOUN<TAB>5429'."
        )


def require_usable_ngrams(references: Sequence[Path], count_parts: Iterable[Path]) -> None:
    """Raise `InputError` if there are `references` and all of their `count_parts` are empty."""
    if references and not any(pq.read_metadata(part).num_rows for part in count_parts):
        reasons = [f"{path} {google_books.get_rejection_reason(path)}" for path in references[:_MAX_REPORTED_FILES]]
        if len(references) > _MAX_REPORTED_FILES:
            reasons.append(f"and {len(references) - _MAX_REPORTED_FILES:,} more")
        raise InputError(
            f"No reference has a usable n-gram: {'; '.join(reasons)}. "
            "Specify Google Books files of 2-grams, 3-grams or 4-grams of words."
        )
