"""Exclude the candidates that a person would not put in an index."""

import numpy as np

from ce_models.arrays import count_in_ranges, shift_left, shift_right
from ce_models.documents import Mask
from ce_models.extractors.fast.candidates import Candidates
from ce_models.languages.english.generic_words import (
    DATE_WORDS,
    DAY_WORDS,
    FIXED_PAIRS,
    GENERIC_NOUNS,
    QUALIFIERS,
    QUANTITY_WORDS,
)
from ce_models.languages.english.stop_words import STOP_WORDS
from ce_models.spans.filters import is_acronym
from ce_models.text.tokenizer import CODE, HYPHENATED, LOWER_CASE, NUMBER, PUNCTUATION, SPACED, UPPER_CODE, Tokens


def is_qualifier(tokens: Tokens) -> Mask:
    """Test whether each token is a qualifying modifier, which "small" in "small-scale" is not."""
    return QUALIFIERS.contains(tokens) & ~shift_left(tokens.gaps == HYPHENATED) & ~FIXED_PAIRS.contains(tokens)


def is_concept(tokens: Tokens, candidates: Candidates, is_name: Mask, is_common_anchor: Mask) -> Mask:
    """Test whether each candidate is neither a date, a quantity, a generic noun nor a phrase with a qualifier.

    A name ("The Times", "New York") or an established link anchor ("small talk") may consist of generic words.
    """
    first, last = candidates

    def count_tokens(mask: Mask) -> np.ndarray:
        return count_in_ranges(mask, first, last + 1)

    is_plain = ~is_acronym(tokens)
    starts_with_digit = (tokens.initials >= ord("0")) & (tokens.initials <= ord("9"))
    is_number = (tokens.shapes == NUMBER) | (starts_with_digit & (tokens.shapes == CODE))
    is_date_word = DATE_WORDS.contains(tokens) & (is_plain | (tokens.lengths > 4) | (tokens.shapes == UPPER_CODE))
    is_date_word &= ~((tokens.gaps == HYPHENATED) & shift_right((tokens.lengths == 1) & ~is_number))  # "c-Jun"
    is_amount = is_number | QUANTITY_WORDS.contains(tokens)
    is_word = (tokens.shapes > PUNCTUATION) & ~is_amount & ~is_date_word & ~(is_plain & STOP_WORDS.contains(tokens))
    is_generic = GENERIC_NOUNS.contains(tokens) & (is_plain | (tokens.lengths > 3))
    qualifies = is_qualifier(tokens)
    # A letter is a variable or a label, and "1A" numbers a figure unless it stands alone, like "5G".
    is_label = (tokens.lengths == 1) | (starts_with_digit & (tokens.gaps == SPACED) & shift_right(is_generic))
    is_specific = is_word & ~is_generic & ~qualifies & ~is_label

    is_compound = (count_tokens(is_generic & ~qualifies) > 1) | FIXED_PAIRS.contains(tokens)[first] & (last > first)
    has_modifier = qualifies[first] | (is_amount & shift_left(tokens.gaps == SPACED))[first]
    is_term = ((count_tokens(is_specific) > 0) | is_compound) & ~has_modifier
    # A figure after a lower-case word is a value, whereas one after a name is a version.
    is_value = is_number & (tokens.lengths > 2) & (tokens.gaps == SPACED) & shift_right(tokens.shapes == LOWER_CASE)
    is_term &= ~(DAY_WORDS.contains(tokens) | is_value)[last]
    is_phrase = (last > first) & (count_tokens(is_word | is_generic) > 0)
    return is_term | (is_name & (count_tokens(is_word) > 0)) | (is_phrase & (is_name | is_common_anchor))
