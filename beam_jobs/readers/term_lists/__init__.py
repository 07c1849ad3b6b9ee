"""Reads vocabularies, stop lists and reviewed terms: plain lists, tables, JSON Lines and TBX."""

import logging
import re
from functools import lru_cache
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io.lines import create_line_error
from beam_jobs.readers.term_lists.entries import ACCEPTED, REJECTED, UNREVIEWED, TermEntry
from beam_jobs.readers.term_lists.json_rows import read_json_entries
from beam_jobs.readers.term_lists.tables import read_table_entries
from ce_models.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_MAX_LOGGED_CONFLICTS = 20
_TBX_NAME = re.compile(r"(?i)\.(?:tbx|xml)(?:\.(?:gz|bz2|xz|zst))?$")
_JSON_NAME = re.compile(r"(?i)\.(?:jsonl?|ndjson)(?:\.(?:gz|bz2|xz|zst))?$")


@lru_cache(maxsize=1)
def read_vocabulary(vocabulary_path: Path | None, stop_list_path: Path | None, _digest: str = "") -> Vocabulary:
    """Read both lists. `_digest` is part of the cache key, so that a long-lived worker rereads an edited list."""
    terms = read_term_list(vocabulary_path) if vocabulary_path else []
    return Vocabulary(terms, read_stop_list(stop_list_path) if stop_list_path else [])


def log_conflicts(vocabulary: Vocabulary, path: Path | str) -> None:
    """Log a warning for each of the first conflicting entries of `vocabulary`, which was read from `path`."""
    conflicts = vocabulary.list_conflicts()
    for conflict in conflicts[:_MAX_LOGGED_CONFLICTS]:
        logger.warning("%s: conflicting entries: %s", path, conflict)
    if len(conflicts) > _MAX_LOGGED_CONFLICTS:
        logger.warning("%s: %s conflicts in total. `Vocabulary.list_conflicts` lists all.", path, f"{len(conflicts):,}")


def read_term_list(path: Path) -> list[tuple[str, str | None]]:
    """Return the distinct (term, identifier) pairs of `path` in file order, without its rejected terms."""
    return list(
        dict.fromkeys((entry.term, entry.identifier) for entry in _read_entries(path) if entry.status != REJECTED)
    )


def read_stop_list(path: Path) -> list[str]:
    """Return the rejected terms of `path` if it has any, and otherwise all of its terms."""
    entries = _read_entries(path)
    return [entry.term for entry in entries if entry.status == REJECTED] or [entry.term for entry in entries]


def read_reviewed_terms(path: Path) -> list[TermEntry]:
    """Return the entries of `path`. Raise `InputError` if it has no statuses, or an unknown one."""
    entries = _read_entries(path, require_status=True)
    if entries and all(entry.status is None for entry in entries):
        raise InputError(f"{path}: no row has the field 'status'.")
    for entry in entries:
        if entry.status not in (ACCEPTED, REJECTED, UNREVIEWED, None):
            cause = f"{entry.term[:60]!r} has the status {entry.status[:60]!r}. Write accepted, rejected or unreviewed."
            raise create_line_error(path, entry.line, cause)
    # A variant, such as an abbreviation, can also be the name of another concept.
    return [entry for entry in entries if not entry.is_variant]


def _read_entries(path: Path, *, require_status: bool = False) -> list[TermEntry]:
    if _TBX_NAME.search(path.name):
        from beam_jobs.readers.term_lists.tbx import read_tbx_entries

        return read_tbx_entries(path)
    if _JSON_NAME.search(path.name):
        return read_json_entries(path)
    return read_table_entries(path, require_status=require_status)
