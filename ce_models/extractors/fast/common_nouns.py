"""Recognize capitalized common nouns, which a network trained on an encyclopedia takes for names."""

import numpy as np

from ce_models.arrays import group_values, shift_left
from ce_models.documents import IntArray, Mask
from ce_models.extractors.fast.heads import Predictions
from ce_models.languages.english.generic_words import JOB_TITLES
from ce_models.languages.english.stop_words import FUNCTION_WORDS, WordSet
from ce_models.span_types import TERM
from ce_models.text.characters import build_character_predicate
from ce_models.text.tokenizer import LOWER_CASE, SPACED, tokenize

_PREPOSITIONS = WordSet("of for")
_COUNTING_DETERMINERS = WordSet("a an another any each every multiple several these")
_DEFINITE_DETERMINERS = WordSet("the this your")
_CONJUNCTIONS = WordSet("and or")
_PLURAL_ENDING = tokenize(["s"]).words[1]
_is_clause_end = build_character_predicate(".,;:")


def retype_common_nouns(mentions: Predictions, type_indices: IntArray) -> IntArray:
    """Return `type_indices` with that of `TERM` for job titles, and for nouns that a text capitalizes: "a Pod"."""
    is_person, is_organization, is_location = (
        np.array([name == type_name for name in mentions.types])[type_indices]
        for type_name in ("person", "organization", "location")
    )
    if not (is_person | is_organization | is_location).any():
        return type_indices
    is_common = _is_capitalized_noun(mentions, is_person, is_organization | is_location)
    return np.where(is_common | (is_organization & _is_job_title(mentions)), mentions.types.index(TERM), type_indices)


def _is_job_title(mentions: Predictions) -> Mask:
    """Test for "Finance Minister" and "Director of Research"."""
    tokens, (first, last) = mentions.tokens, mentions.candidates
    is_title = JOB_TITLES.contains(tokens)
    return is_title[last] | (is_title & shift_left(_PREPOSITIONS.contains(tokens)))[first]


def _is_capitalized_noun(mentions: Predictions, is_person: Mask, is_organization_or_location: Mask) -> Mask:
    """Test whether the text uses a mention's last word, in either number, like a common noun: "a Pod is"."""
    tokens, (first, last) = mentions.tokens, mentions.candidates
    is_plural = tokens.hash_suffixes(last, 1) == _PLURAL_ENDING
    stems = tokens.hash_prefixes(last, tokens.lengths[last] - is_plural)
    count_in_group = group_values(stems + mentions.text_indices).sum_values
    is_word, is_lower = first == last, tokens.shapes[last] == LOWER_CASE
    # In "a Texaco spokesman", the determiner belongs to a later noun.
    ends_phrase = FUNCTION_WORDS.contains(tokens) & (tokens.gaps == SPACED) & ~_CONJUNCTIONS.contains(tokens)
    ends_phrase |= _is_clause_end(tokens.initials)
    is_head = is_word & ~is_lower & ends_phrase[last + 1]
    counted = count_in_group(is_head & _COUNTING_DETERMINERS.contains(tokens)[first - 1])
    definite = count_in_group(is_head & _DEFINITE_DETERMINERS.contains(tokens)[first - 1])
    # One odd use ("a Ford") is not enough, and only persons never take a definite article.
    has_both_numbers = (count_in_group(is_word & is_plural) > 0) & (count_in_group(is_word & ~is_plural) > 0)
    support = counted + (has_both_numbers | (count_in_group(is_word & is_lower) > 0))
    is_common_person = is_person & (support + definite >= 2) & (counted + definite > 0)
    return is_common_person | (is_organization_or_location & is_word & (support >= 2))
