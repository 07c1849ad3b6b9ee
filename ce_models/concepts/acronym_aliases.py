"""Within a document, join abbreviations to their long forms."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ce_models.arrays import group_values, is_in_sorted
from ce_models.concepts.abbreviations import find_definitions, normalize_short_form
from ce_models.concepts.factorization import factorize, find_unambiguous, map_to_mask, pair_ids
from ce_models.concepts.long_forms import CONNECTIVES
from ce_models.concepts.mention_table import MentionTable
from ce_models.concepts.mention_types import MentionType
from ce_models.concepts.names import skip_legal_suffixes
from ce_models.concepts.phrases import Phrases
from ce_models.concepts.readings import SHORT_FORM_PENALTY, Basis
from ce_models.concepts.surface_keys import StringCache, compute_concept_key
from ce_models.documents import IntArray
from ce_models.languages.english.name_words import LEGAL_SUFFIXES

_MAX_ADJACENT_DISTANCE = 12
"""In characters, between a long form and its initials, as in "European Community, EC," or "AI: artificial…"."""
_MAX_NEAR_DISTANCE = 300


def join_abbreviations(texts: Sequence[str], table: MentionTable) -> IntArray:
    """Give each abbreviation the key of its long form. Return for each mention the row of that form, or -1."""
    long_rows, bases = resolve_definitions(texts, table)
    _resolve_initials(table, long_rows, bases)
    rows = np.flatnonzero(long_rows >= 0)
    # A listed synonym stays with the other terms of its identifier, unless the long form is listed too.
    is_kept = (table.bases[rows] == Basis.LISTED) & (table.bases[long_rows[rows]] != Basis.LISTED)
    long_rows[rows[is_kept]] = -1
    rows = rows[~is_kept]
    table.copy_keys(rows, long_rows[rows], bases[rows], SHORT_FORM_PENALTY)
    return long_rows


def resolve_definitions(texts: Sequence[str], table: MentionTable) -> tuple[IntArray, IntArray]:
    """Return for each mention the row of the long form that its document defines for it, or -1, and its basis."""
    spans = table.spans
    long_rows, bases = np.full(len(spans), -1), np.full(len(spans), Basis.SHORT_FORM)
    entries = [
        (document, min(short[0], long[0]), normalize_short_form(text[slice(*short)]), text[slice(*long)], is_confident)
        for document, text in enumerate(texts)
        for short, long, is_confident in find_definitions(text)
    ]
    if not entries or not spans:
        return long_rows, bases
    document_list, starts, letters, long_forms, is_confident = zip(*entries, strict=True)
    documents = np.array(document_list)
    rows = np.flatnonzero(is_in_sorted(spans.document, documents))

    # Find each long form among the mentions, with or without a legal suffix.
    phrases, short_forms = Phrases(long_forms), set(letters)
    base_ends = skip_legal_suffixes(phrases, phrases.starts, phrases.ends)
    long_keys = [phrases.compute_keys(phrases.starts, ends).tolist() for ends in (phrases.ends, base_ends)]
    short_keys = {*map(compute_concept_key, short_forms), *(compute_concept_key(form + "s") for form in short_forms)}
    is_sought = map_to_mask(short_keys.union(*long_keys).__contains__, table.keys)
    key_ids = {table.keys[key_id]: key_id for key_id in np.flatnonzero(is_sought).tolist()}
    rows = rows[is_sought[table.surface_key_ids[rows]] | (table.bases[rows] == Basis.ACRONYM)]
    groups, definition_rows = table.scope_to_document(rows, table.surface_key_ids[rows]), np.full(len(entries), -1)
    for keys in long_keys:
        ids = np.array([key_ids.get(key, len(table.keys)) for key in keys])
        matches = find_unambiguous(pair_ids(documents, ids), groups, np.zeros_like(groups))
        definition_rows = np.where(definition_rows >= 0, definition_rows, np.append(rows, -1)[matches])

    ids, _ = factorize([*letters, *map(_short_form_letters.__getitem__, table.get_forms(rows))])
    group_ids = group_values(pair_ids(np.append(documents, spans.document[rows]), ids)).ids
    definition_groups, row_groups = group_ids[: len(entries)], group_ids[len(entries) :]

    # The nearest definition before a mention applies, or else the first one after it.
    positions = pair_ids(definition_groups, np.array(starts))
    order = np.argsort(positions)
    previous = np.searchsorted(positions[order], pair_ids(row_groups, spans.start[rows]), "right") - 1
    matches = order[np.maximum(previous, np.searchsorted(definition_groups[order][:-1], row_groups))]
    is_defined = definition_groups[matches] == row_groups
    rows, matches = rows[is_defined], matches[is_defined]
    long_rows[rows] = definition_rows[matches]
    # A single word contains given letters by chance: "Carlsbad (CA)".
    is_reliable = np.array(is_confident) | (phrases.ends - phrases.starts > 1)
    bases[rows[is_reliable[matches]]] = Basis.DEFINED
    # A long form that is itself an abbreviation would leave the concept without a headword.
    long_rows[rows[long_rows[long_rows[rows]] >= 0]] = -1
    return long_rows, bases


def _resolve_initials(table: MentionTable, long_rows: IntArray, bases: IntArray) -> None:
    """Update `long_rows` and `bases` for the undefined acronyms that are the initials of another mention."""
    spans = table.spans
    rows = np.flatnonzero(table.has_basis(Basis.ACRONYM) & (long_rows < 0))
    if not len(rows):
        return
    letters = list(map(_short_form_letters.__getitem__, table.get_forms(rows)))
    phrase_rows = _select_phrases(table, np.flatnonzero(long_rows < 0), rows, letters)

    rows_by_acronym: dict[tuple[int, str], list[int]] = {}
    for row, document, acronym in zip(rows.tolist(), spans.document[rows].tolist(), letters, strict=True):
        rows_by_acronym.setdefault((document, acronym), []).append(row)
    matches: dict[tuple[int, str], dict[int, tuple[int, int]]] = {}
    documents = spans.document[phrase_rows].tolist()
    for row, document, form in zip(phrase_rows.tolist(), documents, table.get_forms(phrase_rows).tolist(), strict=True):
        for initials in _list_initials(form):
            acronym_rows = rows_by_acronym.get((document, initials))
            if acronym_rows and (basis := _get_initials_basis(table, acronym_rows[0], row, len(initials))) is not None:
                candidates = matches.setdefault((document, initials), {})
                key_id = int(table.key_ids[row])
                if basis == Basis.DEFINED or key_id not in candidates:
                    candidates[key_id] = row, basis
    for scoped_acronym, candidates in matches.items():
        if len(candidates) == 1:
            acronym_rows = rows_by_acronym[scoped_acronym]
            long_rows[acronym_rows], bases[acronym_rows] = next(iter(candidates.values()))


def _select_phrases(table: MentionTable, rows: IntArray, acronym_rows: IntArray, letters: list[str]) -> IntArray:
    """Return the phrases among `rows` whose first and last initials are those of an acronym in their document."""
    occurrences, phrases = table.occurrences, table.occurrences.phrases
    rows = rows[~occurrences.is_single_word[table.occurrence_ids[rows]]]
    starts, ends = occurrences.starts[table.occurrence_ids[rows]], occurrences.ends[table.occurrence_ids[rows]]
    # Only the low byte of a letter is compared, which can merely select too many.
    pairs = np.array([(ord(acronym[0]) & 0xDF) << 8 | ord(acronym[-1]) & 0xDF for acronym in letters])
    acronyms = np.sort(table.scope_to_document(acronym_rows, pairs))
    is_selected = np.zeros(len(rows), dtype=np.bool_)
    for last_words in (ends - 1, skip_legal_suffixes(phrases, starts, ends) - 1):
        pairs = (phrases.first_letters[starts] & 0xDF) << 8 | phrases.last_initials[last_words] & 0xDF
        is_selected |= is_in_sorted(table.scope_to_document(rows, pairs), acronyms)
    return rows[is_selected]


def _get_initials_basis(table: MentionTable, row: int, long_row: int, letter_count: int) -> int | None:
    """Return the basis on which the first mention `row` of an acronym joins `long_row`, or None if it does not.

    Initials match by chance in a long document, so the fewer the letters, the closer the two must be.
    """
    spans = table.spans
    distance = max(spans.start[row] - spans.end[long_row], spans.start[long_row] - spans.end[row])
    is_name = table.key_ids[long_row] != table.surface_key_ids[long_row]
    if distance < 0 or table.types[long_row] == MentionType.PERSON:
        return None
    if distance <= (_MAX_ADJACENT_DISTANCE if letter_count > 2 else 3):
        return Basis.DEFINED
    if letter_count > 2:
        is_match = distance <= _MAX_NEAR_DISTANCE or (is_name and not table.is_linked[row])
    else:
        is_match = is_name and table.types[row] == table.types[long_row] and not table.is_linked[row]
    return Basis.SHORT_FORM if is_match else None


@lru_cache(maxsize=1 << 16)
def _list_initials(form: str) -> frozenset[str]:
    """Return the initials of `form` with and without its connectives and its legal suffix."""
    words = form.replace("-", " ").split()
    if not words or words[-1] in CONNECTIVES:
        return frozenset()
    content_words = [word for word in words if word not in CONNECTIVES and word != "&"]
    variants = (words, content_words, [word for word in content_words if word.lower().strip(".") not in LEGAL_SUFFIXES])
    return frozenset("".join([word[0] for word in variant]).upper() for variant in variants)


_short_form_letters = StringCache(normalize_short_form)
