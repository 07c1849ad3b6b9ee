"""Derive file extensions and default document ids from paths."""

from pathlib import Path

from beam_jobs.io.formats import COMPRESSION_SUFFIXES
from beam_jobs.readers.inputs import format_source_name


def strip_compression_suffix(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path


def get_extension(path: Path) -> str:
    """Return the lower-case extension of `path`, ignoring a compression suffix."""
    return strip_compression_suffix(path).suffix.lower()


def format_default_id(source: Path | str, position: int | None = None) -> str:
    """Return an id for a document that has none. `position` is its line or document number in `source`."""
    return format_source_name(str(source) if position is None else f"{source}:{position}")
