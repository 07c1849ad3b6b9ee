"""Maps file extensions to input formats."""

import re
from enum import Enum, auto


class Format(Enum):
    JSON = auto()
    PARQUET = auto()
    CSV = auto()
    TSV = auto()
    TEXT = auto()
    MARKDOWN = auto()
    HTML = auto()
    PDF = auto()
    DOCX = auto()
    DUMP = auto()


FORMATS = {
    "jsonl": Format.JSON,
    "ndjson": Format.JSON,
    "json": Format.JSON,
    "parquet": Format.PARQUET,
    "pq": Format.PARQUET,
    "csv": Format.CSV,
    "tsv": Format.TSV,
    "tab": Format.TSV,
    "txt": Format.TEXT,
    "text": Format.TEXT,
    "md": Format.MARKDOWN,
    "markdown": Format.MARKDOWN,
    "mdx": Format.MARKDOWN,
    "html": Format.HTML,
    "htm": Format.HTML,
    "xhtml": Format.HTML,
    "pdf": Format.PDF,
    "docx": Format.DOCX,
    "xml": Format.DUMP,
}

MARKUP_FORMATS = (Format.MARKDOWN, Format.HTML)
BINARY_DOCUMENT_FORMATS = (Format.PDF, Format.DOCX)
TABLE_FORMATS = (Format.JSON, Format.PARQUET, Format.CSV, Format.TSV)

COMPRESSION_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")

# Wikimedia puts a part's page range after the extension: articles1.xml-p1p41242.bz2.
_EXTENSION = re.compile(rf"\.([a-z]+)(?:-p\d+p\d+)?(?:{'|'.join(map(re.escape, COMPRESSION_SUFFIXES))})?$")
_JSON_ARCHIVE = re.compile(r"json|_namespace_\d|^chunk_\d|^[a-z_]{2,12}wik[a-z]+\.t")


def is_json_archive(name: str) -> bool:
    """Return whether `name` is a tar file of JSON Lines, as Wikimedia Enterprise names its snapshots."""
    return name.endswith((".tar.gz", ".tgz")) and _JSON_ARCHIVE.search(name.rpartition("/")[2]) is not None


def detect_format(name: str) -> Format | None:
    """Return the format of the file `name`, ignoring a compression suffix, or None if it is unsupported."""
    match = _EXTENSION.search(name.lower())
    return (match and FORMATS.get(match[1])) or (Format.JSON if is_json_archive(name) else None)
