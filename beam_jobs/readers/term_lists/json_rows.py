"""Reads a term list in JSON Lines, as `terms --format jsonl` writes it."""

from pathlib import Path

import orjson

from beam_jobs.io.lines import create_line_error, read_numbered_lines
from beam_jobs.readers.tabular.columns import find_column
from beam_jobs.readers.term_lists.entries import TermEntry, parse_status


def read_json_entries(path: Path) -> list[TermEntry]:
    entries = []
    for line_number, line in read_numbered_lines(path):
        if not line.strip():
            continue
        try:
            row = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise create_line_error(path, line_number, f"expected one JSON object a line ({error.msg})") from None
        if not isinstance(row, dict) or (term := _get_field(row, "term", "concept")) is None:
            raise create_line_error(path, line_number, "expected an object with the field 'concept' or 'term'")
        status = _get_field(row, "status")
        if term:
            identifier = _get_field(row, "identifier", "id") or None
            status, key = None if status is None else parse_status(status), _get_field(row, "conceptkey") or None
            entries.append(TermEntry(term, identifier, status, line_number, concept_key=key))
    return entries


def _get_field(row: dict[str, object], *names: str) -> str | None:
    """Return the first of the fields `names` as text, with "" for null, or None if `row` has none of them."""
    if (name := find_column(row, names)) is None:
        return None
    return "" if row[name] is None else " ".join(str(row[name]).split())
