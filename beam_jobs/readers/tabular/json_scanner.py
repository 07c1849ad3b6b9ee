"""Finds the object boundaries of a JSON array or of pretty-printed JSON, in bounded memory. orjson parses each object.

ijson and DuckDB stop at the first malformed object, and pyarrow does not read arrays. None of them reports an object's
line number, or its byte offset for splitting a file into shards.
"""

import re
from collections.abc import Iterator

from beam_jobs.io.lines import RowBuffer, create_line_error

_MULTILINE_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*[{\]]|\{\s*\n\s*"|\{[^\n]*[^}\s] *,\s*\n\s*")')
_BETWEEN_OBJECTS = re.compile(rb"[\s,\[\]\xef\xbb\xbf\x1a]*")
_NON_OBJECT_VALUE = re.compile(rb'(?:[^"{,\]]+|"(?:[^"\\]+|\\.)*+"?)++', re.DOTALL)
_STRING_REMAINDER = re.compile(rb'(?:[^"\\]+|\\.)*+', re.DOTALL)
_UP_TO_BRACE = re.compile(rb'(?:[^"{}]+|"(?:[^"\\]+|\\.)*+")*+', re.DOTALL)


def has_multiline_objects(head: bytes) -> bool:
    """Return whether a file that starts with `head` is an array or pretty-printed, rather than JSON Lines."""
    return _MULTILINE_START.match(head) is not None


def scan_objects(source: str, blocks: Iterator[bytes], first_line: int = 1) -> Iterator[tuple[int, int, bytes]]:
    """Yield (byte offset, line number, data) for each top-level object, and for any other value between them."""
    row = RowBuffer()
    line_number = first_line
    block_offset = row_offset = row_line = depth = 0
    is_in_string = False
    for block in _align_escapes(blocks):
        position = 0
        while position < len(block):
            start = position
            if is_in_string:
                position = _find_match_end(_STRING_REMAINDER, block, position) + 1
                is_in_string = position > len(block)
            elif depth:
                position = _find_match_end(_UP_TO_BRACE, block, position) + 1
                character = block[position - 1 : position]
                depth += (character == b"{") - (character == b"}")
                is_in_string = character == b'"'
            elif (position := _find_match_end(_BETWEEN_OBJECTS, block, position)) > start:
                line_number += block.count(b"\n", start, position)
                continue
            else:
                row_offset, row_line = block_offset + start, line_number
                depth = int(block.startswith(b"{", start))
                position = start + 1 if depth else _find_match_end(_NON_OBJECT_VALUE, block, start)
            row.append_chunk(block[start:position])
            line_number += block.count(b"\n", start, position)
            if not depth:
                yield row_offset, row_line, row.pop_row()
        block_offset += len(block)
    if depth:
        # The later objects are inside this one, so a single reject would drop them silently.
        raise create_line_error(source, row_line, "the JSON object that starts here is never closed")


def _find_match_end(pattern: re.Pattern[bytes], block: bytes, position: int) -> int:
    match = pattern.match(block, position)
    return match.end() if match else position + 1


def _align_escapes(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Move a trailing unpaired backslash to the next block, so that no escape sequence spans two blocks."""
    carry = b""
    for block in blocks:
        block = carry + block
        carry = b"\\" * ((len(block) - len(block.rstrip(b"\\"))) % 2)
        yield block[: len(block) - len(carry)]
    yield carry
