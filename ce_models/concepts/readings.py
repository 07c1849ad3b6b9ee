"""Decide whether a form is a name, an acronym or a common noun, from its capitals, type, entity and position."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller

import numpy as np

from ce_models.arrays import count_in_ranges
from ce_models.concepts.factorization import is_any_of, map_to_mask, to_object_array
from ce_models.concepts.mention_types import MentionType
from ce_models.concepts.names import skip_legal_suffixes, skip_titles
from ce_models.concepts.phrases import Phrases
from ce_models.concepts.positions import ISOLATED, MID_SENTENCE, SENTENCE_START
from ce_models.concepts.stray_capitals import remove_stray_capitals
from ce_models.concepts.surface_keys import compute_concept_key
from ce_models.documents import Column, IntArray, Mask
from ce_models.languages.english.letter_case import is_common_word, is_dictionary_word
from ce_models.languages.english.name_words import PERSON_TITLES


class Basis:
    """The evidence on which a mention's key rests. These are plain integers, because arrays hold them."""

    NOUN = 0
    """A lower-case dictionary word, or a phrase that is not in title case."""
    WORD = 1
    """A lower-case word that is not in the dictionary, and so may be a name or an acronym."""
    CAPITALS = 2
    """Capitalized, but perhaps only by its position. Other mentions of its letters decide what it is."""
    NAME = 3
    ACRONYM = 4
    LISTED = 5
    """A vocabulary term with an identifier."""
    DEFINED = 6
    """An abbreviation with the key of the long form that its document defines."""
    SHORT_FORM = 7
    """A surname, a short name or undefined initials, with the key of the full form in its document."""

    LABELS = ("noun", "word", "capitals", "name", "acronym", "listed", "defined", "short form")
    """The values of the mention column "basis", which the warehouse's SQL reads."""


# A concept's headword is the form with the highest log2(mention count) - penalty.
SHORT_FORM_PENALTY = 60
_PLURAL_PENALTY = 30
_LOWER_CASE_NAME_PENALTY = 25
_LINKED_ACRONYM_PENALTY = 20
_CAPITALIZED_NOUN_PENALTY = 15
_TITLED_NAME_PENALTY = 10
_STRAY_CAPITAL_PENALTY = 5
_UNKNOWN_WORD_PENALTY = 3
"""Lets "DuckDB" outrank "duckdb", and "ODBC" "odbc", unless it is eight times as rare."""
_ARTICLE_TITLE_PENALTY = -30
"""For a name that is spelled like the title of its entity."""

_MAX_ACRONYM_WORD_LETTERS = 5
_ACRONYM = re.compile(
    r"(?:[A-Z]\.){1,5}[A-Z]\.?|(?!(?:[^a-z]*+[a-z]){3})(?=[^A-Z]*+[A-Z][^A-Z]*+[A-Z]).{2,8}|[A-Z]\d[A-Z\d]{0,3}s?"
)
_DEMONYM = re.compile(r"(?:[a-z](?:an|i|ese|ish|ine|iot|ional)|(?i:soviet|french|dutch|swiss|greek|czech|arab))s?$")
_DIGIT_OR_SIGN = re.compile(r"[\d+#]|^\.")
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass
class Readings:
    keys: Column
    surface_keys: Column
    """`compute_concept_key` of the form, without a name's titles and legal suffix."""
    bases: IntArray
    is_linked: Mask
    """Whether the form has an entity that it can be a name of."""
    is_plural: Mask
    penalties: IntArray
    headwords: Column
    """The form without its stray capitals, or None if it has none."""
    identifiers: Column


@dataclass(frozen=True)
class Occurrences:
    """The distinct combinations of a form, type, entity and position in a batch, one array element each."""

    phrases: Phrases
    phrase_ids: IntArray
    types: IntArray
    entities: Column
    positions: IntArray

    @cached_property
    def forms(self) -> Column:
        return self.phrases.forms[self.phrase_ids]

    @cached_property
    def starts(self) -> IntArray:
        return self.phrases.starts[self.phrase_ids]

    @cached_property
    def ends(self) -> IntArray:
        return self.phrases.ends[self.phrase_ids]

    @cached_property
    def is_single_word(self) -> Mask:
        return self.ends - self.starts == 1

    @cached_property
    def has_capital(self) -> Mask:
        return count_in_ranges(self.phrases.has_capital, self.starts, self.ends) > 0

    @cached_property
    def is_upper_case(self) -> Mask:
        return self.test_forms(str.isupper, self.has_capital)

    def test_forms(self, predicate: Callable[[str], object], is_candidate: Mask) -> Mask:
        """Apply `predicate` to the forms that `is_candidate` selects. The result is false for the others."""
        result = is_candidate.copy()
        result[is_candidate] = map_to_mask(predicate, self.forms[is_candidate])
        return result


def read_forms(occurrences: Occurrences) -> Readings:
    phrases, starts, ends, count = occurrences.phrases, occurrences.starts, occurrences.ends, len(occurrences.types)
    keys, is_plural = phrases.compute_keys(starts, ends), phrases.has_plural_head(starts, ends)
    is_linked, titles = occurrences.entities.astype(np.bool_), np.full(count, None)
    titles[is_linked] = [entity.partition(" (")[0] for entity in occurrences.entities[is_linked]]
    is_linked &= ~(_is_demonym(occurrences, titles, is_linked) | _is_derived_name(occurrences, keys, titles, is_linked))
    readings = Readings(
        keys=keys,
        surface_keys=keys.copy(),
        bases=np.full(count, Basis.NOUN),
        is_linked=is_linked,
        is_plural=is_plural,
        penalties=_PLURAL_PENALTY * is_plural,
        headwords=np.full(count, None),
        identifiers=np.full(count, None),
    )
    is_acronym = _is_acronym(occurrences, keys)
    is_phrase_name, phrase_bases = _classify_phrases(occurrences, readings, titles)
    is_word_name, word_bases = _classify_words(occurrences, readings)
    readings.bases = np.select([is_acronym, occurrences.is_single_word], [Basis.ACRONYM, word_bases], phrase_bases)
    is_name = np.where(occurrences.is_single_word, is_word_name & ~is_acronym, is_phrase_name)
    # Even for no rows, these steps would take a tenth of the time of a short text.
    if len(rows := np.flatnonzero(is_acronym)):
        _read_acronyms(occurrences, readings, titles, rows)
    if len(rows := np.flatnonzero(is_name)):
        _read_names(occurrences, readings, titles, rows)
    if len(rows := np.flatnonzero(occurrences.has_capital & ~is_acronym & ~is_name)):
        _read_capitalized_terms(occurrences, readings, rows)
    readings.penalties += _UNKNOWN_WORD_PENALTY * (readings.bases == Basis.WORD)
    return readings


def _is_demonym(occurrences: Occurrences, titles: Column, is_linked: Mask) -> Mask:
    """Test for "Japanese" or "Soviets", which are linked to a country or its people, but are not names of it."""
    forms, types = occurrences.forms, occurrences.types
    has_type = is_any_of(types, MentionType.NONE, MentionType.OTHER_NAME, MentionType.LOCATION)
    is_demonym = occurrences.test_forms(_DEMONYM.search, is_linked & has_type & (forms != titles))
    rows = np.flatnonzero(is_demonym & (types != MentionType.OTHER_NAME))
    is_demonym[rows] = [
        form.removeprefix("The ").startswith(title[:4]) and form.rpartition(" ")[2] not in title
        for form, title in zip(forms[rows], titles[rows], strict=True)
    ]
    return is_demonym


def _is_derived_name(occurrences: Occurrences, keys: Column, titles: Column, is_linked: Mask) -> Mask:
    """Test for "Sen." linked to a senate, "Bankers" to Bank, or "Canada Ltd" to Canada.

    "Texaco Inc" joins Texaco later, because both are organizations.
    """
    phrases, starts, ends = occurrences.phrases, occurrences.starts, occurrences.ends
    is_derived = is_linked & occurrences.is_single_word & (occurrences.forms != titles)
    rows = np.flatnonzero(is_derived)
    is_derived[rows] = [
        key.removesuffix(" .") in PERSON_TITLES or (is_common_word(entity) and form.startswith(entity))
        for key, form, entity in zip(keys[rows], occurrences.forms[rows], occurrences.entities[rows], strict=True)
    ]
    base_ends = skip_legal_suffixes(phrases, starts, ends)
    rows = np.flatnonzero(is_linked & (base_ends < ends))
    is_derived[rows] = phrases.join_words(starts[rows], base_ends[rows]) == titles[rows]
    return is_derived


def _is_acronym(occurrences: Occurrences, keys: Column) -> Mask:
    """Test for "FDA", "U.S.", "PhDs" or "mRNA". Capitals that spell a word count only next to lower-case words."""
    phrases, starts = occurrences.phrases, occurrences.starts
    is_capitalized_word = phrases.is_title_case[starts] & phrases.test_words(str.isalpha)[starts]
    is_candidate = occurrences.is_single_word & occurrences.has_capital & ~is_capitalized_word
    is_acronym = occurrences.test_forms(_ACRONYM.fullmatch, is_candidate)
    rows = np.flatnonzero(is_acronym & occurrences.is_upper_case & phrases.is_in_dictionary[starts])
    is_acronym[rows] = [
        key.isupper() or (len(form) <= _MAX_ACRONYM_WORD_LETTERS and position != ISOLATED)
        for key, form, position in zip(keys[rows], occurrences.forms[rows], occurrences.positions[rows], strict=True)
    ]
    return is_acronym


def _classify_phrases(occurrences: Occurrences, readings: Readings, titles: Column) -> tuple[Mask, IntArray]:
    """Return whether each form has the key of a name, and its basis, assuming that it has several words."""
    phrases, starts, ends, types = occurrences.phrases, occurrences.starts, occurrences.ends, occurrences.types
    is_phrase, is_linked = ~occurrences.is_single_word, readings.is_linked
    is_title_case = occurrences.has_capital & ~(phrases.is_lower_case[starts] | phrases.is_lower_case[ends - 1])
    is_linked_name = (
        is_phrase & is_linked & ((types > MentionType.TERM) | (is_title_case & (types == MentionType.NONE)))
    )
    # The article "Central bank" shows that "Central Bank" is a term.
    rows = np.flatnonzero(is_linked_name)
    is_linked_name[rows] = [
        not (title.rpartition(" ")[2].islower() and compute_concept_key(title) == key)
        for title, key in zip(titles[rows], readings.keys[rows], strict=True)
    ]
    is_lower_case_name = ~occurrences.has_capital & is_any_of(types, MentionType.PERSON, MentionType.LOCATION)
    is_lower_case_name &= ~is_linked & (count_in_ranges(~phrases.is_in_dictionary, starts, ends) > 0)
    is_unlinked_name = is_phrase & is_title_case & ~is_linked & (types != MentionType.TERM)
    # Terms are often in title case too, so a name needs more evidence.
    is_certain = is_any_of(types, MentionType.PERSON, MentionType.LOCATION) & (occurrences.positions == MID_SENTENCE)
    is_certain &= ~readings.is_plural
    is_certain |= occurrences.test_forms(_has_proper_word, is_unlinked_name & ~is_certain & ~occurrences.is_upper_case)
    is_certain = is_linked_name | is_lower_case_name | (is_unlinked_name & is_certain)
    return is_certain | is_unlinked_name, np.select(
        [is_certain, is_title_case], [Basis.NAME, Basis.CAPITALS], Basis.NOUN
    )


def _has_proper_word(form: str) -> bool:
    return not all(map(is_common_word, _LETTERS.findall(form)))


def _classify_words(occurrences: Occurrences, readings: Readings) -> tuple[Mask, IntArray]:
    """Return whether each form has the key of a name, and its basis, assuming that it is one word and no acronym."""
    phrases, starts, positions = occurrences.phrases, occurrences.starts, occurrences.positions
    has_capital, is_plural = occurrences.has_capital & occurrences.is_single_word, readings.is_plural
    has_name_type, is_known = occurrences.types > MentionType.TERM, phrases.is_in_dictionary[starts]
    is_certain = np.where(
        has_name_type,
        ~phrases.is_common[starts] | (positions == MID_SENTENCE) | ((positions == SENTENCE_START) & ~is_plural),
        (occurrences.types == MentionType.NONE) & (positions == MID_SENTENCE),
    )
    # "Steam-Turbines" is a phrase in title case.
    is_compound = occurrences.test_forms(methodcaller("__contains__", "-"), has_capital & is_certain)
    is_certain &= ~is_compound | occurrences.test_forms(_has_proper_word, is_compound)
    # No common noun is written like "DuckDB" or "Pax6", so their keys need not depend on their types.
    is_mixed = ~phrases.is_title_case[starts] & ~occurrences.is_upper_case
    is_code = ~is_plural & (is_mixed | occurrences.test_forms(_DIGIT_OR_SIGN.search, has_capital))
    is_linked_name = readings.is_linked & (has_name_type | (has_capital & (is_certain | ~(is_known | is_code))))
    # A singular without an article is rarely a common noun: "Python is". The corpus can still overrule a type of term.
    may_be_name = np.where(
        occurrences.types == MentionType.TERM, is_known & ~phrases.is_common[starts], phrases.is_usually_name[starts]
    )
    is_subject = may_be_name & phrases.is_title_case[starts] & (positions == SENTENCE_START) & ~is_plural
    is_subject |= phrases.is_usually_name[starts] & phrases.is_title_case[starts] & (positions == MID_SENTENCE)
    readings.is_linked &= ~(is_subject & has_capital & ~is_linked_name)
    is_certain |= is_subject
    # "Kubernetes" is no plural, whatever its type, unless its document or corpus has the singular.
    is_unknown_plural = is_plural & ~is_known & ~is_mixed & has_capital
    is_unknown_plural[is_unknown_plural] = ~map_to_mask(is_dictionary_word, readings.keys[is_unknown_plural])
    is_unlinked_name = np.where(
        has_capital, ~is_code & (has_name_type | is_certain | is_unknown_plural), has_name_type & ~is_known
    )
    is_noun = is_known.copy()
    rows = np.flatnonzero(~is_known & occurrences.is_single_word & ~has_capital)
    is_noun[rows] = [" " in key or is_dictionary_word(key) for key in readings.keys[rows]]
    conditions = [is_linked_name | (is_unlinked_name & (is_certain | ~has_capital)), has_capital, is_noun]
    return is_linked_name | is_unlinked_name, np.select(
        conditions, [Basis.NAME, Basis.CAPITALS, Basis.NOUN], Basis.WORD
    )


def _read_acronyms(occurrences: Occurrences, readings: Readings, titles: Column, rows: IntArray) -> None:
    singulars = to_object_array(list(map(methodcaller("removesuffix", "s"), occurrences.forms[rows])))
    spells_word = map_to_mask(str.isupper, singulars) & map_to_mask(is_dictionary_word, singulars)
    readings.keys[rows[spells_word]] = readings.surface_keys[rows[spells_word]] = singulars[spells_word]
    # "LONDON" is more likely a dateline than an acronym.
    is_long = np.fromiter(map(len, singulars), np.int64, len(rows)) > _MAX_ACRONYM_WORD_LETTERS
    is_long &= map_to_mask(str.isalpha, singulars) & occurrences.is_upper_case[rows]
    readings.penalties[rows[is_long]] += _STRAY_CAPITAL_PENALTY
    # The link of a term counts only as an expansion, so that "API" does not depend on which title it was given.
    term_rows = rows[readings.is_linked[rows] & (occurrences.types[rows] == MentionType.TERM)]
    readings.is_linked[term_rows] = [
        " " in title and "-" not in form
        for title, form in zip(titles[term_rows], occurrences.forms[term_rows], strict=True)
    ]
    rows = rows[readings.is_linked[rows]]
    # The long form of "PCR" is a term, whose key does not depend on its link.
    readings.keys[rows] = [
        compute_concept_key(title) if " " in title and title[1:].islower() else entity
        for title, entity in zip(titles[rows], occurrences.entities[rows], strict=True)
    ]
    is_title = occurrences.forms[rows] == titles[rows]
    readings.penalties[rows] += np.where(is_title, _ARTICLE_TITLE_PENALTY, _LINKED_ACRONYM_PENALTY)


def _read_names(occurrences: Occurrences, readings: Readings, titles: Column, rows: IntArray) -> None:
    phrases, starts, ends, types = (
        occurrences.phrases,
        occurrences.starts[rows],
        occurrences.ends[rows],
        occurrences.types[rows],
    )
    name_starts, is_linked = skip_titles(phrases, starts, ends, types), readings.is_linked[rows]
    may_be_company = ~is_any_of(types, MentionType.LOCATION, MentionType.OTHER_NAME)
    base_ends = np.where(may_be_company, skip_legal_suffixes(phrases, name_starts, ends), ends)
    if (is_shortened := (name_starts > starts) | (base_ends < ends)).any():
        bases = name_starts[is_shortened], base_ends[is_shortened]
        readings.surface_keys[rows[is_shortened]] = [key.removesuffix(" ,") for key in phrases.compute_keys(*bases)]
        readings.is_plural[rows[is_shortened]] = phrases.has_plural_head(*bases)
    readings.keys[rows] = occurrences.entities[rows]
    readings.keys[rows[~is_linked]] = phrases.compute_name_keys(name_starts[~is_linked], ends[~is_linked])
    penalties = (
        _TITLED_NAME_PENALTY * (name_starts > starts)
        + _LOWER_CASE_NAME_PENALTY * ~occurrences.has_capital[rows]
        + _STRAY_CAPITAL_PENALTY * (occurrences.is_upper_case[rows] | (readings.bases[rows] == Basis.CAPITALS))
        + _PLURAL_PENALTY * (readings.is_plural[rows] & ~is_linked & (types < MentionType.PERSON))
    )
    is_title = is_linked & (occurrences.forms[rows] == titles[rows])
    readings.penalties[rows] = np.where(is_title, _ARTICLE_TITLE_PENALTY, penalties)


def _read_capitalized_terms(occurrences: Occurrences, readings: Readings, rows: IntArray) -> None:
    phrases, starts, is_mid_sentence = (
        occurrences.phrases,
        occurrences.starts[rows],
        occurrences.positions[rows] == MID_SENTENCE,
    )
    readings.headwords[rows] = list(map(remove_stray_capitals, occurrences.forms[rows], is_mid_sentence.tolist()))
    is_capitalized = phrases.is_title_case[starts] | occurrences.is_upper_case[rows]
    may_be_stray = is_capitalized & ((readings.bases[rows] == Basis.CAPITALS) | ~is_mid_sentence)
    penalties = np.where(phrases.is_in_dictionary[starts], _CAPITALIZED_NOUN_PENALTY, _STRAY_CAPITAL_PENALTY)
    readings.penalties[rows] += penalties * (may_be_stray & ~readings.headwords[rows].astype(np.bool_))
