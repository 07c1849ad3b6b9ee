"""Reads the English terms of a TBX termbase, in the 2008 and 2019 dialects."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from beam_jobs.errors import InputError
from beam_jobs.io.text import read_decompressed_blocks
from beam_jobs.readers.term_lists.entries import REJECTED, TermEntry, parse_status
from ce_models.concepts.surface_keys import compute_concept_key
from warehouse.output.tbx import CONCEPT_KEY_PREFIX, IDENTIFIER_PREFIX, STATISTICS_PREFIX

_LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUS_CATEGORIES = ("administrativeStatus", "normativeAuthorization", "usageStatus")


def read_tbx_entries(path: Path) -> list[TermEntry]:
    """Return one entry for each English term of `path`. Entities are not expanded, and no DTD is loaded."""
    parser = etree.XMLPullParser(tag=("{*}conceptEntry", "{*}termEntry"), resolve_entities=False, no_network=True)
    entries: list[TermEntry] = []
    concept_count = 0
    try:
        for index, block in enumerate(read_decompressed_blocks(path)):
            parser.feed(block if index else block.lstrip())
            for _, concept in parser.read_events():
                entries += _read_concept(concept)
                concept_count += 1
                concept.clear()
        root_name = etree.QName(parser.close()).localname
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: not well-formed XML: {error.msg}") from None
    if root_name not in ("tbx", "martif"):
        raise InputError(f"{path}: not a TBX file. Its root element is <{root_name}>, expected <tbx> or <martif>.")
    if concept_count and not entries:
        raise InputError(f"{path}: none of its {concept_count:,} entries has a term whose xml:lang is English.")
    return entries


def _read_concept(concept: Any) -> list[TermEntry]:
    notes = list(map(_get_text, concept.findall("{*}note")))
    is_exported = any(note.startswith(STATISTICS_PREFIX) for note in notes)
    # In a file from `terms`, an entry's id is only its rank.
    identifier = _find_note(notes, IDENTIFIER_PREFIX) if is_exported else concept.get("id") or None
    concept_key = _find_note(notes, CONCEPT_KEY_PREFIX)
    entries = [
        TermEntry(text, identifier, _find_status(section), section.sourceline, is_exported and index > 0, concept_key)
        for index, section in enumerate(_iter_english_sections(concept))
        if (term := section.find(".//{*}term")) is not None and (text := _get_text(term))
    ]
    # A deprecated spelling of an admitted term must not reject their common concept.
    admitted_keys = {compute_concept_key(entry.term) for entry in entries if entry.status != REJECTED}
    return [
        entry for entry in entries if entry.status != REJECTED or compute_concept_key(entry.term) not in admitted_keys
    ]


def _find_note(notes: list[str], prefix: str) -> str | None:
    return next((note.removeprefix(prefix) for note in notes if note.startswith(prefix)), None)


def _iter_english_sections(concept: Any) -> Iterator[Any]:
    for language in concept.iter("{*}langSec", "{*}langSet"):
        if language.get(_LANGUAGE_ATTRIBUTE, "en").lower().replace("_", "-").partition("-")[0] in ("en", "eng"):
            yield from language.iter("{*}termSec", "{*}tig", "{*}ntig")


def _find_status(section: Any) -> str:
    """Read a data category that is written either as a `type` attribute or as an element name."""
    for element in section.iter("{*}*"):
        if element.get("type", etree.QName(element).localname) in _STATUS_CATEGORIES:
            return parse_status(_get_text(element))
    return parse_status("")


def _get_text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())
