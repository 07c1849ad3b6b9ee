"""Splits blocks of bytes into lines in bounded memory, and defines the size limit of a document."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io.text import NOT_TEXT, decode_text, is_binary, read_text_blocks

MAX_DOCUMENT_BYTES = 64_000_000
TOO_LARGE = f"larger than the limit of {MAX_DOCUMENT_BYTES // 1_000_000} MB a document"

_RETAINED_BYTES = 1 << 14


class OversizedRow(bytes):
    """The first and last bytes of a row over `MAX_DOCUMENT_BYTES`, which are likely to contain its id."""

    size: int
    """The length of the complete row."""


class RowBuffer:
    """Accumulates one row, and discards its middle once it exceeds `MAX_DOCUMENT_BYTES`."""

    def __init__(self) -> None:
        self.size = 0
        self._data = bytearray()

    def append_chunk(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._data += chunk
        if self.size > MAX_DOCUMENT_BYTES:
            del self._data[_RETAINED_BYTES:-_RETAINED_BYTES]

    def pop_row(self) -> bytes:
        """Return the row, as an `OversizedRow` if it exceeds the limit, and clear the buffer."""
        data, size = self._data, self.size
        self._data, self.size = bytearray(), 0
        if size <= MAX_DOCUMENT_BYTES:
            return bytes(data)
        # A partial escape sequence at the cut would close or reopen the enclosing string.
        row = OversizedRow(data[:_RETAINED_BYTES].rstrip(b'\\"') + data[_RETAINED_BYTES:].lstrip(b'\\"'))
        row.size = size
        return row


def split_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the lines of `blocks` without their line feeds. A line over the limit is an `OversizedRow`."""
    partial_line = RowBuffer()
    for block in blocks:
        # For long lines, this is four times as fast as `bytes.split`.
        lines = [line[:-1] for line in io.BytesIO(block + b"\n")]
        partial_line.append_chunk(lines[0])
        if len(lines) > 1:
            lines[0] = partial_line.pop_row()
            partial_line.append_chunk(lines.pop())
            yield from lines
    if partial_line.size:
        yield partial_line.pop_row()


def read_numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield (line number, text) pairs. Raises `InputError` for an oversized or binary line."""
    for line_number, data in enumerate(split_lines(read_text_blocks(path)), 1):
        if type(data) is OversizedRow:
            raise create_line_error(path, line_number, TOO_LARGE)
        if is_binary(line := decode_text(data.rstrip(b"\r\x1a"))):
            raise create_line_error(path, line_number, NOT_TEXT)
        yield line_number, line


def create_line_error(source: Path | str, line_number: int | None, cause: object) -> InputError:
    return InputError(f"{source}, line {line_number}: {cause}")
