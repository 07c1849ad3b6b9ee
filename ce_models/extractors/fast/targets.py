"""The target probabilities and loss weights of each head."""

import numpy as np

from ce_models.documents import FloatArray
from ce_models.extractors.fast.examples import Label, LabelledFeatures
from ce_models.extractors.fast.heads import Head
from ce_models.extractors.fast.noun_phrases import PhraseRole

# The targets of (NOMINAL, TERM). The latter reflects how often such spans are terms in ACTER (corp, equi and wind)
# and in SemEval-2017.
_TARGETS_BY_ROLE = {
    PhraseRole.NONE: (0, 0),
    PhraseRole.FULL_PHRASE: (1, 1),
    PhraseRole.SUFFIX: (1, 0.8),
    PhraseRole.HEAD_NOUN: (1, 0.25),
    PhraseRole.PREFIX: (1, 0.5),
    PhraseRole.INFIX: (1, 0.4),
    PhraseRole.NOUN: (1, 0.4),
    PhraseRole.ADJECTIVE: (0.1, 0.2),
    PhraseRole.NAME_FRAGMENT: (1, 0.4),
    PhraseRole.WITH_PARTICIPLE: (0.5, 0.7),
    PhraseRole.WITH_NUMBER: (0.5, 0.3),
    PhraseRole.WITH_COMPARATIVE: (0.5, 0.4),
    PhraseRole.WITH_OF: (1, 0.6),
    PhraseRole.COORDINATED: (0.5, 0.7),
    PhraseRole.GERUND: (0.5, 0.3),
}
_NOMINAL_TARGETS, _TERM_TARGETS = np.array([_TARGETS_BY_ROLE[role] for role in PhraseRole]).T
_TAGGED_LOSS_WEIGHT = 0.25


def compute_targets(batch: LabelledFeatures) -> tuple[FloatArray, FloatArray]:
    """Return probabilities and loss weights, both (spans, heads). A head without a label has the weight 0."""
    is_link, overlaps_link, is_tagged, is_weak = (
        batch.labels & flag > 0 for flag in (Label.LINK, Label.OVERLAPS_LINK, Label.TAGGED, Label.WEAK)
    )
    targets = {
        Head.LINK: is_link,
        Head.WEAK: is_weak,
        Head.PHRASE: batch.roles == PhraseRole.FULL_PHRASE,
        Head.NOMINAL: np.maximum(_NOMINAL_TARGETS[batch.roles], is_weak | is_link),
        Head.TERM: _TERM_TARGETS[batch.roles],
    }
    has_weak_labels = batch.labels & Label.WEAKLY_LABELLED > 0
    special_weights = {Head.LINK: overlaps_link, Head.WEAK: _TAGGED_LOSS_WEIGHT * has_weak_labels}
    weights = [special_weights.get(head, _TAGGED_LOSS_WEIGHT * is_tagged) for head in Head]
    return np.stack([targets[head] for head in Head], 1, dtype=np.float32), np.stack(weights, 1, dtype=np.float32)
