"""The concept key of each mention in its document, and the evidence from which the warehouse merges keys."""

from collections.abc import Sequence

import numpy as np

from ce_models.arrays import group_values
from ce_models.concepts.acronym_aliases import join_abbreviations
from ce_models.concepts.factorization import pair_ids, to_object_array
from ce_models.concepts.mention_table import MentionTable
from ce_models.concepts.name_aliases import join_equal_spellings, join_short_names
from ce_models.concepts.readings import Basis
from ce_models.concepts.term_table import TermTable
from ce_models.documents import Spans

VERSION = 2
"""An input of part keys. Increment it when the key of any mention can change."""

KEY_COLUMNS = (
    *("key", "key_id", "surface_key", "basis", "is_plural", "is_abbreviation", "is_first_in_document"),
    *("is_first_short_form", "identifier", "form", "headword", "headword_penalty", "entity", "entity_score"),
)
"""The columns of `add_key_columns`. "key_id" numbers the keys of a batch. See `Readings` for the others."""


def add_key_columns(texts: Sequence[str], spans: Spans, terms: TermTable | None = None) -> Spans:
    """Add `KEY_COLUMNS` to `spans`, as `MentionTable.build` takes them. `texts` are the repaired texts."""
    table = MentionTable.build(texts, spans, terms)
    join_equal_spellings(table)
    join_short_names(table)
    long_rows = join_abbreviations(texts, table)

    # A definition overrides the link of an abbreviation, even if the long form has none.
    is_relinked = (long_rows >= 0) & ((table.bases == Basis.DEFINED) | table.is_linked[long_rows])
    link_rows = np.where(is_relinked, long_rows, np.arange(len(spans)))
    links = {name: spans.columns[name][link_rows] for name in ("entity", "entity_score") if name in spans.columns}

    is_first, is_first_short_form = np.zeros((2, len(spans)), dtype=np.bool_)
    is_first[group_values(pair_ids(spans.document, table.key_ids)).find_first_rows()] = True
    short_rows = np.flatnonzero(table.has_basis(Basis.ACRONYM, Basis.DEFINED, Basis.SHORT_FORM))
    short_ids = group_values(pair_ids(table.key_ids[short_rows], table.surface_key_ids[short_rows])).ids
    short_groups = group_values(table.scope_to_document(short_rows, short_ids))
    is_first_short_form[short_rows[short_groups.find_first_rows()]] = True
    keys = to_object_array([*table.keys, None])
    return spans.with_columns(
        key=keys[table.key_ids],
        key_id=table.key_ids,
        surface_key=keys[np.where(table.surface_key_ids == table.key_ids, -1, table.surface_key_ids)],
        basis=to_object_array(Basis.LABELS)[table.bases],
        is_plural=table.is_plural,
        is_abbreviation=long_rows >= 0,
        is_first_in_document=is_first,
        is_first_short_form=is_first_short_form,
        identifier=table.identifiers,
        form=table.get_forms(slice(None)),
        headword=table.headwords,
        headword_penalty=table.penalties,
        **links,
    )
