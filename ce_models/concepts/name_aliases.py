"""Within a document, join the forms of one name, and let unambiguous mentions decide the ambiguous ones."""

import numpy as np

from ce_models.arrays import group_values
from ce_models.concepts.factorization import find_unambiguous, is_any_of, pair_ids
from ce_models.concepts.mention_table import MentionTable
from ce_models.concepts.mention_types import MentionType
from ce_models.concepts.names import ShortNames, hash_names, list_short_names, skip_titles
from ce_models.concepts.readings import Basis
from ce_models.documents import IntArray, Mask

_JOINED_PENALTY = 3
_SHORT_NAME_PENALTY = 40


def join_equal_spellings(table: MentionTable) -> None:
    """Give a mention whose reading is uncertain the key of a certain one with the same letters."""
    spellings, is_name = table.surface_key_ids * 2 + table.is_plural, table.bases == Basis.NAME
    # "Boston Co" is not Boston.
    name_spellings = spellings * 2 + (table.types == MentionType.LOCATION)
    _join(table, is_name & ~table.is_linked, is_name & table.is_linked, name_spellings)
    is_uncertain = table.has_basis(Basis.CAPITALS, Basis.WORD) | ((table.bases == Basis.ACRONYM) & ~table.is_linked)
    _join(table, is_uncertain, is_name, spellings)
    # A document means one thing by an acronym, however its singular and plural were typed and linked.
    is_acronym = table.bases == Basis.ACRONYM
    is_linked_singular = is_acronym & table.is_linked & ~table.is_plural
    _join(table, is_acronym & ~is_linked_singular, is_linked_singular, table.surface_key_ids)
    _join(table, is_acronym & ~table.is_linked & ~table.is_plural, is_acronym & table.is_plural, table.surface_key_ids)
    # "MAP" in a heading is the acronym, if the prose has that.
    occurrences, ids = table.occurrences, table.occurrence_ids
    is_upper_case = (occurrences.is_upper_case & occurrences.is_single_word)[ids]
    word_ids = occurrences.phrases.folded_ids[occurrences.starts[ids]]
    _join(
        table, is_upper_case & (table.bases == Basis.CAPITALS), is_upper_case & (table.bases == Basis.ACRONYM), word_ids
    )
    has_term_key = table.key_ids == table.surface_key_ids
    _join(table, (table.bases == Basis.CAPITALS) & ~has_term_key, has_term_key, table.surface_key_ids)
    # "Democrats" is the plural of "Democrat", but "Americas" is not that of "America".
    is_name = (table.bases == Basis.NAME) & is_any_of(table.types, MentionType.OTHER_NAME, MentionType.PRODUCT)
    _join(table, is_name & table.is_plural & ~table.is_linked, is_name & ~table.is_plural, table.surface_key_ids)


def join_short_names(table: MentionTable) -> None:
    """Give a surname or a company's short name the key of its full name, if its document has only one."""
    occurrences, ids, phrases = table.occurrences, table.occurrence_ids, table.occurrences.phrases
    full_rows = np.flatnonzero(table.has_basis(Basis.NAME, Basis.LISTED) & ~occurrences.is_single_word[ids])
    rows = np.flatnonzero(table.has_basis(Basis.NAME, Basis.CAPITALS, Basis.ACRONYM))
    if not len(full_rows) or len(rows) + np.count_nonzero(table.bases == Basis.LISTED) < 2:
        return
    full_ids = ids[full_rows]
    short_names = list_short_names(
        phrases, occurrences.starts[full_ids], occurrences.ends[full_ids], table.types[full_rows]
    )
    full_rows = full_rows[short_names.owners]

    starts, ends = occurrences.starts[ids[rows]], occurrences.ends[ids[rows]]
    hashes = hash_names(phrases, skip_titles(phrases, starts, ends, table.types[rows]), ends)
    name_ids = group_values(np.append(hashes, short_names.hashes)).ids
    queries = table.scope_to_document(rows, name_ids[: len(rows)])
    groups = table.scope_to_document(full_rows, name_ids[len(rows) :])

    # The second round resolves "Baker" once "James Baker" has joined "James A. Baker".
    for _ in range(2):
        matches = find_unambiguous(queries, groups, table.key_ids[full_rows])
        if not (is_matched := matches >= 0).any():
            break
        short_rows, matches = rows[is_matched], matches[is_matched]
        rows, queries = rows[~is_matched], queries[~is_matched]
        is_joined = _can_be_short_name(table, short_rows, short_names, matches)
        is_joined &= table.key_ids[short_rows] != table.key_ids[full_rows[matches]]
        is_joined &= ~(table.is_linked[short_rows] & table.is_linked[full_rows[matches]])
        _join_pairs(table, short_rows[is_joined], full_rows[matches[is_joined]])


def _can_be_short_name(table: MentionTable, rows: IntArray, short_names: ShortNames, indices: IntArray) -> Mask:
    """Test whether the mentions `rows` can be the short names `indices`. Models often mistype a name that is alone."""
    types, is_person, is_certain = table.types[rows], short_names.is_person[indices], short_names.is_certain[indices]
    is_common = table.occurrences.phrases.is_common[table.occurrences.starts[table.occurrence_ids[rows]]]
    has_equal_type = types == np.where(is_person, MentionType.PERSON, MentionType.ORGANIZATION)
    may_be_mistyped = is_certain & ~is_any_of(types, MentionType.LOCATION, MentionType.OTHER_NAME)
    is_company = short_names.omits_only_descriptors[indices] & may_be_mistyped & (types != MentionType.NONE)
    return np.select(
        [table.is_linked[rows], (table.bases[rows] == Basis.CAPITALS) & is_common],
        [(is_person & has_equal_type) | is_company, is_certain & has_equal_type],
        # Without a legal suffix as evidence, "Reagan" must not join "Reagan Administration".
        has_equal_type | (types == MentionType.NONE) | may_be_mistyped,
    )


def _join_pairs(table: MentionTable, short_rows: IntArray, full_rows: IntArray) -> None:
    """Give `short_rows` the keys of `full_rows`, except that a linked organization gives its key to its full name."""
    is_reversed = table.is_linked[short_rows] & (table.types[short_rows] == MentionType.ORGANIZATION)
    table.copy_keys(short_rows[~is_reversed], full_rows[~is_reversed], Basis.SHORT_FORM, _SHORT_NAME_PENALTY)
    if is_reversed.any():
        is_linked_short_name, key_ids = np.zeros(len(table.spans), dtype=np.bool_), table.key_ids.copy()
        is_linked_short_name[short_rows[is_reversed]] = True
        key_ids[short_rows[is_reversed]] = key_ids[full_rows[is_reversed]]
        _join(table, table.has_basis(Basis.NAME, Basis.SHORT_FORM) & ~table.is_linked, is_linked_short_name, key_ids)


def _join(table: MentionTable, is_source: Mask, is_target: Mask, ids: IntArray) -> None:
    """Give each source the key of the targets that have its document and its value of `ids`, if they agree."""
    if not (np.count_nonzero(is_source) and np.count_nonzero(is_target)):
        return
    rows, target_rows = np.flatnonzero(is_source), np.flatnonzero(is_target)
    queries, groups = (pair_ids(table.spans.document[indices], ids[indices]) for indices in (rows, target_rows))
    matches = find_unambiguous(queries, groups, table.key_ids[target_rows])
    rows, target_rows = rows[matches >= 0], target_rows[matches[matches >= 0]]
    is_changed = table.key_ids[rows] != table.key_ids[target_rows]
    rows, target_rows = rows[is_changed], target_rows[is_changed]
    is_name = is_any_of(table.bases[target_rows], Basis.NAME, Basis.ACRONYM)
    table.headwords[rows[is_name]] = None
    is_acronym = table.bases[target_rows] == Basis.ACRONYM
    table.surface_key_ids[rows[is_acronym]] = table.surface_key_ids[target_rows[is_acronym]]
    bases = np.where(is_name & (table.bases[rows] != Basis.ACRONYM), table.bases[target_rows], table.bases[rows])
    table.copy_keys(rows, target_rows, bases, _JOINED_PENALTY)
