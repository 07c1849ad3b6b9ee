"""Read any byte range of a bzip2 file, whether it has one stream or many.

A bzip2 block is self-contained, and starts with a 48-bit magic number at any bit offset. Each block is
extracted and wrapped as a separate stream, so a worker needs no index and reads nothing before its byte range.
"""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

import indexed_bzip2

MAX_BLOCK_BYTES = 1_000_000
"""A block contains at most 900 kB, and compression cannot add more than a few percent."""

_BLOCK_MAGIC = 0x314159265359
_END_MAGIC = 0x177245385090
_WINDOW_BYTES = 256 * 1024
# At each bit shift the magic number spans seven bytes, and fills the five in the middle.
_NEEDLES = [(shift, (_BLOCK_MAGIC << 8 - shift).to_bytes(7)[1:6]) for shift in range(8)]


def read_blocks(file: BinaryIO, start: int) -> Iterator[tuple[int, bytes]]:
    """Yield the byte offset and the content of each block that starts at `start` or later.

    Raise `EOFError` if `file` is truncated, and `OSError` if it is corrupt.
    """
    file_size = file.seek(0, io.SEEK_END)
    boundaries = pairwise(_iter_block_boundaries(file, start, file_size))
    for first_bit, end_bit in boundaries:
        content = _decompress_block(file, first_bit, end_bit, file_size)
        # The magic number also occurs by chance, once in 35 TB. The block then extends to the next boundary.
        if content is None and (next_block := next(boundaries, None)):
            content = _decompress_block(file, first_bit, next_block[1], file_size)
        if content is None:
            raise OSError(f"the bzip2 block at byte {first_bit // 8:,} is corrupt")
        yield first_bit // 8, content


def _iter_block_boundaries(file: BinaryIO, start: int, file_size: int) -> Iterator[int]:
    """Yield the bit offset of each block magic number from byte `start` on, and then that of the end of `file`."""
    for offset in range(start, file_size, _WINDOW_BYTES):
        file.seek(offset)
        window = file.read(_WINDOW_BYTES + 6)
        boundaries = []
        for shift, needle in _NEEDLES:
            index = 0
            while (index := window.find(needle, index + 1, _WINDOW_BYTES + 5)) > 0:
                if (int.from_bytes(window[index - 1 : index + 6]) >> 8 - shift) % 2**48 == _BLOCK_MAGIC:
                    boundaries.append((offset + index - 1) * 8 + shift)
        yield from sorted(boundaries)
    yield file_size * 8


def _decompress_block(file: BinaryIO, first_bit: int, end_bit: int, file_size: int) -> bytes | None:
    """Return the content of the block from `first_bit` to `end_bit`, or None if it is invalid."""
    bit_count = end_bit - first_bit
    if not 80 < bit_count <= MAX_BLOCK_BYTES * 8:
        return None
    file.seek(first_bit // 8)
    bits = int.from_bytes(file.read((end_bit + 7) // 8 - first_bit // 8)) >> -end_bit % 8
    bits &= (1 << bit_count) - 1
    checksum = (bits >> bit_count - 80) % 2**32

    # A stream's last block is followed by an end marker, and possibly by the next stream's header.
    end_marker_index = f"{bits & 2**1024 - 1:01024b}".find(f"{_END_MAGIC:048b}")
    if end_marker_index >= 0:
        bits >>= 1024 - end_marker_index
        bit_count -= 1024 - end_marker_index
    elif end_bit == file_size * 8:
        raise EOFError

    # The checksum of a single-block stream equals that of the block.
    stream = (bits << 80 | _END_MAGIC << 32 | checksum) << -bit_count % 8
    stream_file = io.BytesIO(b"BZh9" + stream.to_bytes((bit_count + 87) // 8))
    try:
        with indexed_bzip2.open(stream_file, parallelization=1) as reader:
            return reader.read() or None
    except RuntimeError, ValueError, OSError:
        return None
