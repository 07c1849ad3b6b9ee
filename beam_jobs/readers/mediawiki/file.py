"""Read the XML of a dump as UTF-8 from any offset, regardless of its compression."""

import bz2
import codecs
import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from beam_jobs.io.files import get_file_size, open_buffered, open_input
from beam_jobs.io.text import transcode_blocks
from beam_jobs.readers.mediawiki.bzip2 import MAX_BLOCK_BYTES, read_blocks
from warehouse.storage.files import write_if_missing

_GZIP_MAGIC = b"\x1f\x8b"
_BZIP2_MAGIC = b"BZ"
_UTF16_AND_UTF32_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_CHUNK_BYTES = 1 << 20
_PROBE_BYTES = 1 << 16
_CLOSING_TAG = re.compile(rb"</mediawiki\s*>(?:\s|<!--.*?-->)*+\Z", re.DOTALL)


@dataclass(frozen=True, slots=True)
class SeekableDump:
    """A file of UTF-8 XML, plain or bzip2."""

    path: str
    size: int
    is_bzip2: bool

    @property
    def expansion_ratio(self) -> int:
        """The approximate number of XML bytes per file byte."""
        return 4 if self.is_bzip2 else 1

    def read_chunks(self, start: int, end: int) -> Iterator[tuple[bytes, bool]]:
        """Yield `(chunk, starts_before_end)` for the XML from byte `start` to the end of the file."""
        with open_buffered(self.path) as file:
            if self.is_bzip2:
                for offset, block in read_blocks(file, start):
                    yield block, offset < end
                return
            position = file.seek(start)
            while chunk := file.read(min(end - position, _CHUNK_BYTES) if position < end else _PROBE_BYTES):
                yield chunk, position < end
                position += len(chunk)

    def is_complete(self) -> bool:
        """Return whether the XML has its closing tag. A file truncated between two streams is still valid bzip2."""
        tail = b""
        for chunk, _ in self.read_chunks(max(self.size - MAX_BLOCK_BYTES, 0), self.size):
            tail = (tail + chunk)[-_PROBE_BYTES:]
        return bool(_CLOSING_TAG.search(tail))


def read_head(path: str) -> bytes:
    return b"".join(transcode_blocks(iter([_read_first_bytes(path)])))


def make_seekable(path: str, spool_path: Path) -> SeekableDump:
    """Return `path` with random access. Gzip and UTF-16 lack it, so they are converted to a file at `spool_path`."""
    magic = _read_magic(path)
    if magic != _GZIP_MAGIC and not _read_first_bytes(path).startswith(_UTF16_AND_UTF32_BOMS):
        return SeekableDump(path, get_file_size(path), is_bzip2=magic == _BZIP2_MAGIC)

    def write_utf8_copy(output_path: Path) -> None:
        with _open_decompressed(path) as input_file, output_path.open("wb") as output_file:
            output_file.writelines(transcode_blocks(iter(partial(input_file.read, _CHUNK_BYTES), b"")))

    write_if_missing(spool_path, write_utf8_copy)
    return SeekableDump(str(spool_path.absolute()), spool_path.stat().st_size, is_bzip2=False)


def _read_magic(path: str) -> bytes:
    with open_input(path) as file:
        return file.read(2)


@contextmanager
def _open_decompressed(path: str) -> Iterator[gzip.GzipFile | bz2.BZ2File | IO[bytes]]:
    magic = _read_magic(path)
    with open_input(path) as file:
        yield (
            gzip.GzipFile(fileobj=file)
            if magic == _GZIP_MAGIC
            else bz2.BZ2File(file)
            if magic == _BZIP2_MAGIC
            else file
        )


def _read_first_bytes(path: str) -> bytes:
    with _open_decompressed(path) as input_file:
        return input_file.read(_PROBE_BYTES)
