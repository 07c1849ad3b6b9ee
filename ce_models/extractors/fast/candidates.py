"""Rule-based generation of the candidate spans that the network scores."""

from typing import NamedTuple

import numpy as np

from ce_models.arrays import count_in_ranges, count_prefixes, expand_ranges, shift_left, shift_right
from ce_models.documents import IntArray, Mask
from ce_models.languages.english.stop_words import CLAUSE_WORDS, FUNCTION_WORDS
from ce_models.spans.filters import is_in_all_caps_run, is_well_formed
from ce_models.text.characters import build_character_predicate
from ce_models.text.tokenizer import ADJACENT, BOUNDARY, HYPHENATED, LOWER_CASE, NUMBER, PUNCTUATION, SPACED, Tokens

MAX_TOKENS = 10

_is_clause_mark = build_character_predicate(";—|=•")
_is_final_mark = build_character_predicate(".)!+#%")


class Candidates(NamedTuple):
    """Token spans with inclusive bounds, ordered by `first` and then by `last`."""

    first: IntArray
    last: IntArray

    def take(self, index: Mask | IntArray) -> "Candidates":
        return Candidates(self.first[index], self.last[index])


def find_candidates(tokens: Tokens) -> Candidates:
    """Return the plausible spans: about two per token, of the ten that `MAX_TOKENS` allows."""
    is_word = tokens.shapes > PUNCTUATION
    in_compound = tokens.gaps == HYPHENATED
    compound_continues = shift_left(in_compound)
    is_lower = tokens.shapes == LOWER_CASE
    is_uncapitalized = is_lower | is_in_all_caps_run(tokens)
    is_standalone = is_uncapitalized & ~in_compound & ~compound_continues
    is_function_word = is_uncapitalized & FUNCTION_WORDS.contains(tokens)

    # Exclude "down transformer" in "step-down transformer", but allow "Soviet" in "anti-Soviet".
    can_start = is_word & ~(is_lower & in_compound) & ~(is_function_word & is_standalone)
    is_period = tokens.initials == ord(".")
    ends_sentence = is_period & shift_right((is_lower & (tokens.lengths > 3)) | ~is_word)
    ends_sentence &= shift_left(tokens.gaps == SPACED)
    is_final_mark = (tokens.gaps == ADJACENT) & _is_final_mark(tokens.initials)
    can_end = (is_word & ~(is_function_word & ~in_compound)) | is_final_mark

    is_break = (tokens.shapes == BOUNDARY) | ends_sentence | _is_clause_mark(tokens.initials)
    is_break |= is_standalone & CLAUSE_WORDS.contains(tokens)
    breaks = np.flatnonzero(is_break)

    starts, ends = np.flatnonzero(can_start), np.flatnonzero(can_end)
    limits = np.minimum(breaks[np.searchsorted(breaks, starts)], starts + MAX_TOKENS)
    end_counts = count_prefixes(can_end)
    start_indices, end_indices = expand_ranges(end_counts[starts], end_counts[limits])
    candidates = Candidates(starts[start_indices], ends[end_indices])
    # A candidate needs a word other than a number, unless the number can be a year.
    is_content = is_word & ((tokens.shapes != NUMBER) | (tokens.lengths == 4))
    has_content = count_in_ranges(is_content, candidates.first, candidates.last + 1) > 0
    return candidates.take(is_well_formed(tokens, *candidates) & has_content)
