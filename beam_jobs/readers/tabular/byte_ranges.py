"""Byte ranges of a CSV or JSON file, which workers read independently."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io.files import open_input
from beam_jobs.io.formats import COMPRESSION_SUFFIXES
from beam_jobs.io.text import BLOCK_BYTES, read_text_blocks
from beam_jobs.readers.inputs import InputFile
from warehouse.storage.files import write_if_missing


@dataclass(frozen=True, slots=True)
class ByteRange:
    path: str
    size: int
    start: int = 0
    first_line: int = 1
    is_seekable: bool = True
    """False for a small file, which is never split and is decompressed or transcoded while it is read."""
    encoding: str | None = None
    """The encoding of a file that is not seekable. A seekable file is already transcoded."""

    def read_blocks(self) -> Iterator[bytes]:
        if not self.is_seekable:
            yield from read_text_blocks(self.path, self.encoding)
            return
        try:
            with open_input(self.path, self.start + self.size) as stream:
                stream.seek(self.start)
                for offset in range(0, self.size, BLOCK_BYTES):
                    expected_size = min(BLOCK_BYTES, self.size - offset)
                    if len(block := stream.read(expected_size)) < expected_size:
                        raise InputError(f"{self.path}: the file changed while it was being read")
                    yield block
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from None

    def split_at_rows(self, row_starts: Iterable[tuple[int, int]], shard_bytes: int) -> list[ByteRange]:
        """Split the range of a whole file about every `shard_bytes`, at (offset, line number) pairs of `row_starts`."""
        if self.size <= shard_bytes:
            return [self]
        byte_ranges = []
        start, first_line = 0, 1
        for offset, line_number in row_starts:
            if offset - start >= shard_bytes:
                byte_ranges.append(replace(self, start=start, size=offset - start, first_line=first_line))
                start, first_line = offset, line_number
        return [*byte_ranges, replace(self, start=start, size=self.size - start, first_line=first_line)]


@dataclass(frozen=True, slots=True)
class ByteRangeReader:
    """The base of the CSV and JSON row readers."""

    byte_range: ByteRange

    @property
    def size(self) -> int:
        return self.byte_range.size

    @property
    def head_path(self) -> str | None:
        return None if self.byte_range.start else self.byte_range.path


def create_file_range(
    file: InputFile, shard_bytes: int, scratch_directory: Path, encoding: str | None = None
) -> ByteRange:
    """Return the range of all of `file`.

    A file over `shard_bytes` that needs decompression or transcoding is first copied to `scratch_directory`.
    """
    is_compressed = file.path.lower().endswith((*COMPRESSION_SUFFIXES, ".tgz"))
    if not is_compressed and file.size <= shard_bytes:
        return ByteRange(file.path, file.size, is_seekable=False, encoding=encoding)
    blocks = read_text_blocks(file.path, encoding)
    head = bytearray(next(blocks, b""))
    if encoding is None and head:
        with open_input(file.path) as stream:
            if stream.read(len(head)) == head:
                return ByteRange(file.path, file.size)
    while len(head) <= shard_bytes:
        if (block := next(blocks, None)) is None:
            return ByteRange(file.path, len(head), is_seekable=False, encoding=encoding)
        head += block

    path = scratch_directory / f"{file.digest}-{encoding or 'default'}.rows"
    write_if_missing(path, partial(write_blocks, chain([bytes(head)], blocks)))
    return ByteRange(str(path), path.stat().st_size)


def write_blocks(blocks: Iterable[bytes], output_path: Path) -> None:
    with output_path.open("wb") as file:
        file.writelines(blocks)
