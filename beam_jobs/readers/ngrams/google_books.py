"""Read the raw files of the Google Books Ngram corpus, a block of lines at a time and with no loop over lines.

A version 2 line is `ngram TAB year TAB matches TAB volumes`, and a version 3 line is
`ngram TAB year,matches,volumes TAB ...`. An n-gram's document frequency is its volumes, summed over the years.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from beam_jobs.errors import InputError
from beam_jobs.io.formats import COMPRESSION_SUFFIXES
from beam_jobs.io.text import decode_text, read_text_blocks

_BLOCKS_PER_BATCH = 16
_MAX_LINE_BYTES = 1 << 19
_NGRAM, _YEAR, _COUNT = r"[^\t\r\n]+", "[0-9]{4}", "[0-9]{1,15}"
_TOTAL_COUNTS = re.compile(rf"{_YEAR}(?:,{_COUNT}){{3}}\b")

# Google lists the same occurrences with every mix of words, tagged words and stand-alone tags such as _NOUN_ and
# _START_. Only the fully tagged and the untagged form are read, and of a 4-gram, which is rarely tagged, the latter.
_WORD = r"[\pL\pN][^ _\t]*"
_TAGGED = f"{_WORD}_(?:NOUN|ADJ|VERB|NUM)"
_CANDIDATE_NGRAM = rf"^(?:{_TAGGED} (?:(?i:of)_ADP )?{_TAGGED}|{_WORD} (?:(?i:of) (?:{_WORD} )?)?{_WORD})(?:\t|$)"


@dataclass(frozen=True)
class _FormatVersion:
    description: str
    line_pattern: str
    """A regular expression that is valid in both Python and RE2."""
    parse_volumes: Callable[[pa.Array], pa.Table]


def is_google_books_file(path: Path) -> bool:
    """Return whether the first line of `path` is in one of Google's raw formats."""
    first_line = _read_first_line(path)
    if not first_line:
        # A shard may be an empty archive. A zero-byte file is more likely a failed download.
        return _is_compressed(path) and path.stat().st_size > 0
    return bool(_detect_version(first_line) or _TOTAL_COUNTS.match(first_line))


def get_rejection_reason(path: Path) -> str:
    """Explain why the Google Books file `path` yielded no rows. The result follows the file name in a message."""
    first_line = _read_first_line(path)
    if _TOTAL_COUNTS.match(first_line):
        return "contains yearly totals, and no n-grams"
    if first_line and " " not in first_line:
        return "contains 1-grams, which are single words"
    return "has no n-gram that fits a pattern"


def read_volume_batches(path: Path) -> Iterator[pa.Table]:
    """Yield tables of `ngram` and `count` for n-grams that may match a pattern. An n-gram can have several rows."""
    version = _detect_version(_read_first_line(path))
    if version is None:
        return
    preceding_line_count = 0
    for block in _read_line_batches(path):
        text = _validate_block(block, version)
        if text is None or not block.endswith(b"\n"):
            raise InputError(f"{path}, {_describe_error(block, version, preceding_line_count)}.")
        yield version.parse_volumes(text)
        preceding_line_count += block.count(b"\n")


def _parse_version_2(text: pa.Array) -> pa.Table:
    columns = {"ngram": pa.string(), "volumes": pa.int64()}
    rows = csv.read_csv(
        text[0].as_buffer(),
        csv.ReadOptions(column_names=["ngram", "year", "matches", "volumes"], use_threads=False),
        # N-grams contain unpaired quotation marks.
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=columns, include_columns=list(columns), check_utf8=False),
    )
    # The rows of an n-gram are consecutive, so each run is matched once.
    runs = pc.run_end_encode(rows["ngram"].combine_chunks())
    table = _sum_volumes(runs.values, rows["volumes"].to_numpy(), runs.run_ends.to_numpy())
    return table.filter(pc.match_substring_regex(runs.values, _CANDIDATE_NGRAM))


def _parse_version_3(text: pa.Array) -> pa.Table:
    lines = pc.split_pattern(text, "\n").flatten()
    lines = pc.ascii_rtrim(lines.filter(pc.match_substring_regex(lines, _CANDIDATE_NGRAM)), "\r")
    fields = pc.split_pattern(lines, "\t", max_splits=1)
    years = pc.split_pattern(pc.list_element(fields, 1), "\t")
    volumes = pc.list_element(pc.split_pattern(years.flatten(), ",", max_splits=1, reverse=True), 1)
    return _sum_volumes(pc.list_element(fields, 0), volumes.cast(pa.int64()).to_numpy(), years.offsets.to_numpy()[1:])


def _sum_volumes(ngrams: pa.Array, volumes: np.ndarray, ends: np.ndarray) -> pa.Table:
    """Sum `volumes` for each of `ngrams`, whose runs end at the indexes `ends`."""
    return pa.table({"ngram": ngrams, "count": np.diff(np.cumsum(volumes)[ends - 1], prepend=0)})


_FORMAT_VERSIONS = (
    _FormatVersion(
        "ngram<TAB>year<TAB>matches<TAB>volumes", rf"{_NGRAM}\t{_YEAR}\t{_COUNT}\t{_COUNT}", _parse_version_2
    ),
    _FormatVersion(
        "ngram<TAB>year,matches,volumes<TAB>...", rf"{_NGRAM}(?:\t{_YEAR},{_COUNT},{_COUNT})+", _parse_version_3
    ),
)


def _detect_version(line: str) -> _FormatVersion | None:
    return next((version for version in _FORMAT_VERSIONS if re.match(rf"{version.line_pattern}(?!\S)", line)), None)


def _read_first_line(path: Path) -> str:
    head = decode_text(next(read_text_blocks(path), b""))
    return head.lstrip().partition("\n")[0]


def _is_compressed(path: Path) -> bool:
    return path.name.lower().endswith(COMPRESSION_SUFFIXES)


def _read_line_batches(path: Path) -> Iterator[bytes]:
    """Yield batches of complete lines. Only a truncated or oversized last line has no final line feed."""
    blocks, remainder = read_text_blocks(path), b""
    while data := b"".join(islice(blocks, _BLOCKS_PER_BATCH)):
        text = (remainder + data).removeprefix(codecs.BOM_UTF8)
        end = text.rfind(b"\n") + 1
        if end:
            yield text[:end]
        remainder = text[end:]
        if len(remainder) > _MAX_LINE_BYTES:
            break
    if remainder:
        # The checksum of a compressed file proves that the last line is complete.
        yield remainder + b"\n" if _is_compressed(path) and not data else remainder


def _validate_block(block: bytes, version: _FormatVersion) -> pa.Array | None:
    """Return `block` as an array of one string, or None if any line is invalid."""
    try:
        text = pa.array([block], pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        return None
    return text if pc.match_substring_regex(text, rf"^(?:(?:{version.line_pattern})?\r?\n)*$")[0].as_py() else None


def _describe_error(block: bytes, version: _FormatVersion, preceding_line_count: int) -> str:
    lines = block.decode(errors="surrogateescape").split("\n")
    valid_line = re.compile(rf"(?:{version.line_pattern})?\r?")
    for line_number, line in enumerate(lines[:-1], preceding_line_count + 1):
        if re.search("[\udc80-\udcff]", line):
            return f"line {line_number}: not UTF-8 text"
        if not valid_line.fullmatch(line):
            return f"line {line_number}: expected {version.description}, got {line.replace(chr(9), '<TAB>')[:80]!r}"
    return f"line {preceding_line_count + len(lines)}: the line is unterminated, so the file is probably truncated"
