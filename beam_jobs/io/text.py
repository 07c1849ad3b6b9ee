"""Reads files as blocks of bytes with normalized line endings, and decodes bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from posixpath import normpath
from typing import IO, cast

from beam_jobs.errors import InputError, TransientError
from beam_jobs.io.encoding_names import normalize_encoding
from beam_jobs.io.files import open_input
from beam_jobs.io.formats import COMPRESSION_SUFFIXES, is_json_archive

BLOCK_BYTES = 1 << 18
NOT_TEXT = "not text: a binary file, or UTF-16 without a byte-order mark"

_FIRST_LINE_ENDS_IN_CR = re.compile(rb"[^\r\n]*+\r++[^\n]")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ERROR_HANDLER = "conceptmill.windows-1252"
# Browsers decode pages with these labels as Windows-1252, as the error handler does.
_WINDOWS_1252_LABELS = ("ascii", "iso8859-1")
# The first two bytes of UTF-8 punctuation and emoji, which do not occur in Windows-1252 text.
_UTF8_PREFIXES = (b"\xe2\x80", b"\xf0\x9f")


def decode_text(data: bytes, encoding: str | None = None, *, is_html: bool = False) -> str:
    """Decode `data` by its byte-order mark, else as `encoding` or an HTML page's charset, else as UTF-8."""
    data, encoding = _strip_byte_order_mark(data, encoding or (_get_html_encoding(data) if is_html else None))
    return data.decode(encoding or "utf-8", "replace" if encoding else _ERROR_HANDLER)


def _is_mostly_utf8(data: bytes) -> bool:
    """Return whether `data` has at least as many valid multi-byte characters as invalid UTF-8 sequences."""
    valid_text = data.decode(errors="ignore")
    error_count = len(data.decode(errors="replace")) - len(valid_text)
    return len(valid_text) - len(valid_text.encode("ascii", "ignore")) >= error_count


def _decode_remainder(error: UnicodeError) -> tuple[str, int]:
    """Handle the first invalid UTF-8 sequence. Encoding detectors misread short rows and corrupt UTF-8."""
    assert isinstance(error, UnicodeDecodeError)
    remainder = error.object[error.start :]
    is_utf8 = remainder.startswith(_UTF8_PREFIXES) or _is_mostly_utf8(error.object)
    return remainder.decode("utf-8" if is_utf8 else "windows-1252", "replace"), len(error.object)


codecs.register_error(_ERROR_HANDLER, _decode_remainder)


def _get_html_encoding(data: bytes) -> str | None:
    """Return the codec of the page's charset label. Scrapers save pages as UTF-8 and leave the old label."""
    from bs4.dammit import EncodingDetector

    try:
        name = normalize_encoding(EncodingDetector.find_declared_encoding(data, is_html=True) or "utf-8")
    except ValueError:
        return None
    return None if name.startswith("utf-") or name in _WINDOWS_1252_LABELS or _is_mostly_utf8(data) else name


def is_binary(text: str) -> bool:
    """Return whether `text` has many NUL characters. Text extracted from PDF files contains a few."""
    return text.count("\0") > max(2, len(text) // 500)


def read_decompressed_blocks(path: Path | str) -> Iterator[bytes]:
    """Yield the content of `path`, decompressed according to its extension. Raises `InputError` if it is unreadable."""
    try:
        with open_input(path) as file:
            if is_json_archive(str(path)):
                yield from _read_archived_lines(file)
            elif str(path).lower().endswith(COMPRESSION_SUFFIXES):
                from xopen import xopen

                with xopen(io.BufferedReader(cast(io.RawIOBase, file)), "rb", threads=0) as stream:
                    yield from _iter_blocks(stream)
            else:
                yield from _iter_blocks(file)
    except TransientError:
        raise
    except Exception as error:  # each decompressor that xopen may choose has its own exception class
        cause = getattr(error, "strerror", None) or f"the file is truncated or corrupt ({error})"
        raise InputError(f"{path}: {cause}") from None


def read_text_blocks(path: Path | str, encoding: str | None = None) -> Iterator[bytes]:
    """Yield the file's content with single-byte delimiters and a line feed after each line.

    Given `encoding`, the blocks are transcoded to UTF-8, so they need no `encoding` in `decode`.
    """
    blocks = transcode_blocks(read_decompressed_blocks(path), encoding)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    return _translate_newlines(blocks) if b"\r" in head and _FIRST_LINE_ENDS_IN_CR.match(head) else blocks


def transcode_blocks(blocks: Iterator[bytes], encoding: str | None = None) -> Iterator[bytes]:
    """Convert to UTF-8 if a UTF-16 or UTF-32 byte-order mark or `encoding` is present. Else pass `blocks` through."""
    head = next(blocks, b"")
    if head.startswith(codecs.BOM_UTF8):
        return chain([head], blocks)
    head, encoding = _strip_byte_order_mark(head, encoding)
    blocks = chain([head], blocks)
    return map(str.encode, codecs.iterdecode(blocks, encoding, "replace")) if encoding else blocks


def _strip_byte_order_mark(data: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    marked_encoding = None
    if data.startswith(_BYTE_ORDER_MARKS):
        from bs4.dammit import EncodingDetector  # Importing it takes 0.1 s.

        data, marked_encoding = EncodingDetector.strip_byte_order_mark(data)
    if marked_encoding or not encoding:
        return data, marked_encoding
    # The incremental decoders of these two codecs raise an exception when the byte-order mark is missing.
    name = codecs.lookup(encoding).name
    return data, f"{name}-le" if name in ("utf-16", "utf-32") else name


def _iter_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


def _read_archived_lines(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the concatenated JSON Lines files of the gzipped tar archive `file`."""
    import tarfile

    from xopen import xopen

    member_count = 0
    with xopen(file, "rb", threads=0, format="gz") as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            is_table = member.name.endswith((".ndjson", ".jsonl", ".json")) and "/." not in f"/{normpath(member.name)}"
            if is_table and member.isfile() and (member_file := archive.extractfile(member)):
                member_count, block = member_count + 1, b"\n"
                for block in _iter_blocks(member_file):
                    yield block
                if not block.endswith(b"\n"):
                    yield b"\n"
        # tarfile takes a truncated header for the end of the archive, so gzip must verify its checksum.
        while stream.read(BLOCK_BYTES):
            pass
    if not member_count:
        raise OSError(None, "the archive contains no .ndjson, .jsonl or .json file")


def _translate_newlines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Convert all line endings to LF. Excel's "CSV (Macintosh)" ends rows with CR, and lines in a cell with LF."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in blocks:
        yield newlines.decode(block.decode("latin-1")).encode("latin-1")
    yield newlines.decode("", final=True).encode()
