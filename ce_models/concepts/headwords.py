"""The form under which each concept of a document is shown. `warehouse/sql/concepts` does the same for a corpus."""

import numpy as np

from ce_models.arrays import group_values
from ce_models.concepts.factorization import factorize, pair_ids
from ce_models.documents import Column, Spans


def select_headwords(spans: Spans) -> Column:
    """Return the headword of each span's concept: the form with the highest log2(mention count) - penalty."""
    columns = spans.columns
    headwords = columns["form"].copy()
    is_corrected = columns["headword"].astype(np.bool_)
    headwords[is_corrected] = columns["headword"][is_corrected]
    concepts = group_values(pair_ids(spans.document, columns["key_id"]))
    if len(concepts.rows) == len(spans):
        return headwords
    rows = np.flatnonzero(concepts.count_elements()[concepts.ids] > 1)
    concept_ids = concepts.ids[rows]
    form_ids, _ = factorize(headwords[rows].tolist())
    variants = group_values(pair_ids(concept_ids, form_ids))
    # The sort is stable, so the earliest of equal forms wins.
    order = np.lexsort(
        (columns["headword_penalty"][rows] - np.log2(variants.count_elements())[variants.ids], concept_ids)
    )
    headwords[rows] = headwords[rows[order[np.searchsorted(concept_ids[order], concept_ids)]]]
    return headwords
