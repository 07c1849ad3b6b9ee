"""Align the letters of an abbreviation with the words of its long form.

As in Schwartz and Hearst (2003), the letters must occur in the words in order, the first at the start of a word.
Their algorithm selects the shortest matching sequence of words, which for "air control actuator (ACA)" is "actuator".
This module selects the sequence with the lowest cost, which favours initials.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ce_models.languages.english.plurals import parse_word_set

CONNECTIVES = parse_word_set("a against an and at by de des du for from in la of on or per s the to with")
"""Words that an abbreviation may omit."""
_CONNECTIVE_COST, _INNER_LETTER_COST, _SKIPPED_WORD_COST = 1, 10, 16


class Alignment(NamedTuple):
    cost: int
    word_count: int
    skipped_word_count: int
    """The number of words, other than connectives, that contribute no letter."""


def get_max_word_count(letter_count: int) -> int:
    """Return Schwartz and Hearst's limit on the number of words in a long form."""
    return min(letter_count + 5, letter_count * 2)


def align_long_form(letters: str, reversed_words: Sequence[str], *, use_all: bool = False) -> Alignment | None:
    """Return the cheapest alignment of `letters` with a prefix of `reversed_words`, or all of them if `use_all`.

    Both arguments are lower case.
    """
    best: Alignment | None = None
    # The number of unmatched letters maps to the minimum (cost, skipped word count) so far.
    states = {len(letters): (0, 0)}
    for word_count, word in enumerate(reversed_words, 1):
        is_connective = word in CONNECTIVES
        skip_cost = _CONNECTIVE_COST if is_connective else _SKIPPED_WORD_COST
        if word_count == 1 and is_connective and word not in ("a", "s"):
            return None
        next_states: dict[int, tuple[int, int]] = {}
        for unmatched, (cost, skipped) in states.items():
            transitions = [(unmatched, (cost + skip_cost, skipped + (not is_connective)))]
            index = unmatched
            while (index := letters.rfind(word[0], 0, index)) >= 0:
                inner_letters = iter(word[1:])
                if all(letter in inner_letters for letter in letters[index + 1 : unmatched]):
                    transitions.append((index, (cost + (unmatched - index - 1) * _INNER_LETTER_COST, skipped)))
            for state, value in transitions:
                next_states[state] = min(value, next_states.get(state, value))
        final = next_states.pop(0, None)
        can_start_here = word_count == len(reversed_words) if use_all else not is_connective or word == "de"
        if final and can_start_here and (best is None or final[0] < best.cost):
            best = Alignment(final[0], word_count, final[1])
        states = {state: value for state, value in next_states.items() if best is None or value[0] < best.cost}
        if not states:
            break
    return best
