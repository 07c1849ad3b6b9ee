"""Find the full name that a short name refers to within its document."""

import numpy as np

from ce_models.arrays import group_values
from ce_models.documents import IntArray, Mask
from ce_models.linking.names import CAPITALIZED, LOWER_CASE, UPPER_CASE
from ce_models.linking.queries import Mentions
from ce_models.span_types import BUILTIN_TYPES
from ce_models.text.hashing import Hashes

_PERSON, _ORGANIZATION = map(BUILTIN_TYPES.index, ("person", "organization"))
_MAX_PERSON_WORDS = 4
_CONFIDENT_SCORE = 0.6


def find_antecedents(mentions: Mentions, entity_types: IntArray, scores: np.ndarray) -> IntArray:
    """Return, for each mention, the row whose link it takes, which is its own row if it has no antecedent.

    `entity_types` and `scores` describe the best candidate of each mention.
    """
    names, name_ids, cases = mentions.names, mentions.name_ids, mentions.cases
    keys, first_keys, last_keys = (keys[name_ids] for keys in (names.keys, names.first_word_keys, names.last_word_keys))
    word_counts = names.word_counts[name_ids]
    is_confident = scores >= _CONFIDENT_SCORE
    types = np.where(is_confident & (entity_types < len(BUILTIN_TYPES)), entity_types, mentions.types)
    is_short, is_full = (cases != LOWER_CASE) & (word_counts == 1), (cases != LOWER_CASE) & (word_counts > 1)
    is_person = is_full & (types == _PERSON) & (word_counts <= _MAX_PERSON_WORDS)
    # The first word of "Bank of England" is a common noun, which can refer to another bank.
    is_organization = is_full & (types == _ORGANIZATION)
    rows = np.flatnonzero(is_organization & (word_counts > 2))
    is_organization[rows] = [" of " not in mentions.surfaces[name_id] for name_id in name_ids[rows].tolist()]

    antecedents = np.arange(len(name_ids))
    # A later rule overrides an earlier one.
    for is_anaphor, is_antecedent, antecedent_keys in (
        (is_short & ~is_confident & (mentions.types == _ORGANIZATION), is_organization, first_keys),
        (is_short & ~is_confident & (mentions.types == _PERSON), is_person, first_keys),
        (is_short & (~is_confident | (types == _PERSON) | (mentions.types == _PERSON)), is_person, last_keys),
        (cases == UPPER_CASE, cases == CAPITALIZED, keys),
    ):
        rows, matches = _match_rows(mentions.spans.document, is_anaphor, keys, is_antecedent, antecedent_keys)
        antecedents[rows] = antecedents[matches]
    return antecedents


def _match_rows(
    documents: IntArray, is_anaphor: Mask, keys: Hashes, is_antecedent: Mask, antecedent_keys: Hashes
) -> tuple[IntArray, IntArray]:
    """Return the anaphors that have an antecedent with their key in their document, and that antecedent.

    It is the nearest preceding one, or else the first.
    """
    anaphors, antecedents = np.flatnonzero(is_anaphor), np.flatnonzero(is_antecedent)
    if not (len(anaphors) and len(antecedents)):
        return anaphors[:0], antecedents[:0]
    rows = np.concatenate([anaphors, antecedents])
    all_keys = np.concatenate([keys[anaphors], antecedent_keys[antecedents]]) + documents[rows].astype(np.uint64)
    groups = group_values(all_keys).ids
    positions = groups * len(documents) + rows
    antecedent_positions = np.sort(positions[len(anaphors) :])
    indices = np.searchsorted(antecedent_positions, positions[: len(anaphors)])
    preceding, following = (antecedent_positions.take(indices + shift, mode="clip") for shift in (-1, 0))
    anaphor_groups = groups[: len(anaphors)]
    match_groups, matches = np.divmod(
        np.where(preceding // len(documents) == anaphor_groups, preceding, following), len(documents)
    )
    return anaphors[match_groups == anaphor_groups], matches[match_groups == anaphor_groups]
