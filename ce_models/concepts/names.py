"""The parts of the names of people and companies: titles, legal suffixes and short names."""

from typing import NamedTuple

import numpy as np

from ce_models.arrays import count_in_ranges, expand_ranges, shift_left
from ce_models.concepts.mention_types import MentionType
from ce_models.concepts.phrases import Phrases
from ce_models.documents import IntArray, Mask
from ce_models.languages.english import name_words
from ce_models.text.hashing import Hashes, mix_hashes

_ARTICLE = frozenset({"the"})
_MAX_PERSON_WORDS = 5
_MAX_COMPANY_WORDS = 8
_LEGAL_SUFFIX_WORDS = name_words.LEGAL_SUFFIXES | {"&", "and"}


class ShortNames(NamedTuple):
    owners: IntArray
    """The index of each short name's full name."""
    hashes: Hashes
    """See `hash_names`."""
    is_person: Mask
    is_certain: Mask
    """Whether the full name is certainly a person's or a company's, so that the short name's type matters less."""
    omits_only_descriptors: Mask
    """Whether it is a company's name without words such as "Holdings Inc", and so hardly another company's."""


def skip_titles(phrases: Phrases, starts: IntArray, ends: IntArray, types: IntArray) -> IntArray:
    """Return `starts` after a leading "The" or a person's titles: "Treasury Secretary James Baker" is "James Baker"."""
    # "The Times" and "The Hague" need their article.
    name_starts = starts + (phrases.is_in(_ARTICLE)[starts] & (ends - starts > 2))
    if not phrases.is_in(name_words.PERSON_TITLES).any():
        return name_starts
    is_spouse_title = phrases.is_in(name_words.SPOUSE_TITLES)
    for mention_type, titles in (
        (MentionType.PERSON, name_words.PERSON_TITLES),
        (MentionType.NONE, name_words.HONORIFICS),
    ):
        title_indices = np.append(-1, np.flatnonzero(phrases.is_in(titles) & shift_left(phrases.has_capital)))
        last_titles = title_indices[np.searchsorted(title_indices, ends - 1) - 1]
        has_title = (types == mention_type) & (last_titles >= starts)
        has_title &= ~(is_spouse_title[last_titles] & (last_titles == ends - 2))
        name_starts[has_title] = last_titles[has_title] + 1
    return name_starts


def skip_legal_suffixes(phrases: Phrases, starts: IntArray, ends: IntArray) -> IntArray:
    """Return `ends` before an "Inc." or "& Co Ltd"."""
    other_indices = np.append(-1, np.flatnonzero(~phrases.is_in(_LEGAL_SUFFIX_WORDS)))
    return np.maximum(other_indices[np.searchsorted(other_indices, ends) - 1], starts) + 1


def hash_names(phrases: Phrases, starts: IntArray, ends: IntArray) -> Hashes:
    """Hash ranges of words, ignoring case and dots. The hash of a range is the sum of those of its words."""
    sums = np.zeros(len(phrases.folded_ids) + 1, dtype=np.uint64)
    np.cumsum(mix_hashes(phrases.folded_ids.astype(np.uint64) + np.uint64(1)), out=sums[1:])
    return sums[ends] - sums[starts]


def list_short_names(phrases: Phrases, starts: IntArray, ends: IntArray, types: IntArray) -> ShortNames:
    """Return the names by which a document can refer to the given names again. Without a type, the words decide."""
    name_starts = skip_titles(phrases, starts, ends, types)
    base_ends = skip_legal_suffixes(phrases, name_starts, ends)
    is_proper, is_descriptor = (
        phrases.is_title_case & ~phrases.is_in_dictionary,
        phrases.is_in(name_words.COMPANY_DESCRIPTORS),
    )
    has_type, has_suffix, word_counts = types != MentionType.NONE, base_ends < ends, ends - name_starts
    is_company = (has_suffix | is_descriptor[ends - 1]) & (types != MentionType.LOCATION)
    is_organization = is_company | (types == MentionType.ORGANIZATION)

    # A company keeps its first words. "Goldman Sachs" and "Ford Motor" are shortened, but "Microsoft Research" is not.
    rows = np.flatnonzero(
        is_organization & (has_type | has_suffix | is_proper[name_starts]) & (word_counts <= _MAX_COMPANY_WORDS)
    )
    indices, short_ends = expand_ranges(name_starts[rows] + 1, np.minimum(base_ends + 1, ends)[rows])
    companies = rows[indices]
    omits_only_descriptors = count_in_ranges(~is_descriptor, short_ends, ends[companies]) == 0
    is_valid = omits_only_descriptors | has_type[companies] & (
        has_suffix[companies] | (count_in_ranges(~(is_descriptor | is_proper), short_ends, ends[companies]) == 0)
    )
    companies, short_ends = companies[is_valid], short_ends[is_valid]

    # A person keeps the last words, or the first and the last.
    has_title = (name_starts > starts) & ~phrases.is_in(_ARTICLE)[starts]
    is_person = (types == MentionType.PERSON) | (~has_type & (has_title | is_proper[name_starts]))
    is_person &= (
        ~is_organization & (word_counts <= _MAX_PERSON_WORDS) & ~phrases.is_in(name_words.SPOUSE_TITLES)[name_starts]
    )
    person_ends = ends - (phrases.is_in(name_words.GENERATION_SUFFIXES)[ends - 1] & (word_counts > 1))
    rows = np.flatnonzero(is_person)
    indices, short_starts = expand_ranges(name_starts[rows] + 1, person_ends[rows])
    people, long_people = rows[indices], np.flatnonzero(is_person & (person_ends - name_starts > 2))

    owners = np.concatenate([companies, people, long_people])
    hashes = [
        hash_names(phrases, name_starts[companies], short_ends),
        hash_names(phrases, short_starts, person_ends[people]),
        hash_names(phrases, name_starts[long_people], name_starts[long_people] + 1)
        + hash_names(phrases, person_ends[long_people] - 1, person_ends[long_people]),
    ]
    is_certain = is_company | (types == MentionType.PERSON)
    omits_only_descriptors = np.append(
        omits_only_descriptors[is_valid], np.zeros(len(owners) - len(companies), np.bool_)
    )
    return ShortNames(owners, np.concatenate(hashes), is_person[owners], is_certain[owners], omits_only_descriptors)
