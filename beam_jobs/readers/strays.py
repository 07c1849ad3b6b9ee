"""Recognizes the files in a directory that have a readable extension, but are not part of the corpus."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import orjson

from beam_jobs.errors import InputError
from beam_jobs.io.formats import Format
from beam_jobs.io.lines import split_lines
from beam_jobs.io.text import BLOCK_BYTES, decode_text, read_text_blocks
from beam_jobs.readers.inputs import InputFile
from beam_jobs.readers.records import Reject
from beam_jobs.readers.tabular.columns import Columns, find_text_columns
from beam_jobs.readers.tabular.json import parse_object
from warehouse.loading.pruning import STRAY_PREFIX

_CONFIGURATION_NAME = re.compile(
    r"(?:package|composer|bower|deno|manifest|[tj]sconfig(?:\..*)?|.*[-.](?:lock|schema)|dataset_infos?)\.json"
    r"|(?:robots|requirements(?:[-_](?:dev|docs?|tests?))?|CMakeLists)\.txt"
)
_CONFIGURATION_KEYS = ({"$schema"}, {"openapi"}, {"swagger"}, {"dependencies"}, {"name", "version", "description"})
_REPORT_START = re.compile(
    r'\s*<!doctype html>\s*<html lang="en">\s*<head>\s*<meta charset="utf-8">\s*'
    r'(?:<meta name="generator" content="Conceptmill">|<meta name="viewport".{60,300}<title>Concepts in )',
    re.DOTALL,
)
_CONLL_START = "-DOCSTART-\t-X-\tO\n"
_TABLE_HEADER = re.compile(r"([\w ]++)\n-++(?:  -++)*+\n")
_EXPORT_KEYS = ["id", "text", "spans"]
_OUTPUT_COLUMNS = (
    {"concept_key"},
    {"concept", "mention_count"},
    {"corpus", "doc_id", "text", "metadata", "source"},
    {"concept", "doc_id", "start_char", "end_char", "surface"},
)

CONFIGURATION_REASON = f"{STRAY_PREFIX}a configuration or metadata file"
OUTPUT_REASON = f"{STRAY_PREFIX}an output of Conceptmill"
NOT_DUMP_REASON = f"{STRAY_PREFIX}an XML file that is not a MediaWiki dump"
_EMPTY_XML_REASON = "the file is empty"
"""It may be an incomplete dump, so it has no `STRAY_PREFIX`, and suspends pruning."""


class RejectedFile(NamedTuple):
    """A slice that consists of one reject."""

    source: str
    reason: str
    size: int = 0

    def read_records(self) -> Iterator[Reject]:
        yield Reject(self.source, None, None, self.reason)


def find_stray_reason(file: InputFile, columns: Columns) -> str | None:
    """Return why `file` is skipped, if its name or a table's first bytes show that it is not part of the corpus."""
    if _CONFIGURATION_NAME.fullmatch(file.path.rpartition("/")[2]):
        return CONFIGURATION_REASON
    if file.format is Format.DUMP:
        from beam_jobs.readers.mediawiki.shards import is_other_xml

        if not file.size:
            return _EMPTY_XML_REASON
        return NOT_DUMP_REASON if is_other_xml(file.path) else None
    if file.format in (Format.CSV, Format.TSV):
        header = decode_text(_read_head(file).partition(b"\n")[0])
        return OUTPUT_REASON if _has_output_columns(set(re.findall(r"\w+", header))) else None
    return _classify_json(file, columns) if file.format is Format.JSON else None


def is_output_document(text: str) -> bool:
    """Return whether `text`, the content of an HTML or text file, is a report, a CoNLL export or a printed table."""
    if header := _TABLE_HEADER.match(text):
        return _has_output_columns(set(header[1].split()))
    return text.startswith(_CONLL_START) or _REPORT_START.match(text) is not None


def _classify_json(file: InputFile, columns: Columns) -> str | None:
    head = _read_head(file)
    if head.startswith(b'{"id":"') and _is_export_line(_read_first_line(file)):
        return OUTPUT_REASON
    with suppress(ValueError):
        if _has_output_columns(set(parse_object(head.partition(b"\n")[0]) or ())):
            return OUTPUT_REASON
    if not file.path.lower().endswith(".json") or file.size > BLOCK_BYTES:
        return None
    try:
        keys = (parse_object(head) or {"text": None}).keys()
    except ValueError:  # not a single object
        return None
    text_columns = find_text_columns(keys, columns)
    is_configuration = text_columns == ["description"] and any(keys >= names for names in _CONFIGURATION_KEYS)
    return CONFIGURATION_REASON if not text_columns or (is_configuration and not columns.text) else None


def _is_export_line(line: bytes) -> bool:
    """Return whether `line` has the keys of `export`, and is serialized exactly as there."""
    with suppress(orjson.JSONDecodeError):
        row = orjson.loads(line)
        keys, spans = [key for key in row if not key.startswith("span_")], row.get("spans")
        is_pairs = isinstance(spans, list) and all(isinstance(span, list) and len(span) == 2 for span in spans)
        return keys == _EXPORT_KEYS and is_pairs and orjson.dumps(row) == line
    return False


def _has_output_columns(names: set[str]) -> bool:
    return any(names >= columns for columns in _OUTPUT_COLUMNS)


def _read_head(file: InputFile) -> bytes:
    with suppress(InputError):  # the table's reader reports it
        return next(read_text_blocks(file.path), b"")
    return b""


def _read_first_line(file: InputFile) -> bytes:
    return bytes(next(split_lines(read_text_blocks(file.path))))
