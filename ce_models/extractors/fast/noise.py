"""Data augmentation: perturb wiki paragraphs to resemble other text, so that no single feature is relied on."""

import numpy as np

from ce_models.documents import Mask
from ce_models.extractors.fast.features import BOUNDARY_FORM, FORM_AXES, UNKNOWN_WORD, Features
from ce_models.text.tokenizer import ADJACENT, LOWER_CASE, MIXED_CASE, SPACED, TITLE_CASE, UPPER_CASE

_UPPER_CASE_PROBABILITY = 0.02
_LOWER_CASE_PROBABILITY = 0.005
_PRETOKENIZED_PROBABILITY = 0.15
_LEXICON_DROPOUT = 0.05


def add_noise(features: Features, word_dropout: float, rng: np.random.Generator) -> Features:
    """Return a copy of `features` in which each word is unknown with the probability `word_dropout`.

    In addition, random paragraphs change their letter case, get spaces between all tokens, or lose their buckets.
    """
    paragraph_indices = np.cumsum(features.forms == BOUNDARY_FORM)

    def sample_paragraphs(probability: float) -> Mask:
        return (rng.random(paragraph_indices[-1] + 1) < probability)[paragraph_indices]

    shapes, lengths, *gaps = np.unravel_index(features.forms, FORM_AXES)
    is_word = np.isin(shapes, (LOWER_CASE, TITLE_CASE, UPPER_CASE, MIXED_CASE))
    shapes = np.where(is_word & sample_paragraphs(_UPPER_CASE_PROBABILITY), UPPER_CASE, shapes)
    shapes = np.where(is_word & sample_paragraphs(_LOWER_CASE_PROBABILITY), LOWER_CASE, shapes)
    is_pretokenized = sample_paragraphs(_PRETOKENIZED_PROBABILITY)
    gaps = [np.where(is_pretokenized & (gap == ADJACENT), SPACED, gap) for gap in gaps]

    lexical_ids = features.lexical_ids[features.word_indices]
    lexical_ids[is_word & (rng.random(len(lexical_ids)) < word_dropout), 0] = UNKNOWN_WORD
    keeps_buckets = ~sample_paragraphs(_LEXICON_DROPOUT)
    return features._replace(
        lexical_ids=lexical_ids,
        word_indices=np.arange(len(lexical_ids)),
        forms=np.ravel_multi_index((shapes, lengths, *gaps), FORM_AXES).astype(np.int16),
        token_buckets=features.token_buckets * keeps_buckets[:, None],
        anchor_buckets=features.anchor_buckets * keeps_buckets[features.first],
    )
