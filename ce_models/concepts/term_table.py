"""The entries of a vocabulary: which one a form matches, the key of each, and which ones conflict."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ce_models.concepts.factorization import map_to_mask
from ce_models.concepts.positions import MID_SENTENCE
from ce_models.concepts.readings import Basis, Occurrences, Readings
from ce_models.concepts.surface_keys import compute_concept_key, compute_name_key, is_plural_word
from ce_models.languages.english.letter_case import is_common_word, is_dictionary_word, is_usually_name

_UPPER_CASE_WORD = re.compile(r"\b([A-Z]{2,5})s?\b(?!\W?\d)")
_LETTERS = re.compile(r"[^\W\d_]+")
_MAX_SHORT_ACRONYM_LETTERS = 3
_PREFERRED_TERM_PENALTY = -45
"""Makes the first term of an identifier the headword, even in the plural."""


class Entry(NamedTuple):
    term: str
    identifier: str | None

    def __str__(self) -> str:
        return f"{self.term!r} ({self.identifier})"


class TermTable:
    def __init__(self, terms: Sequence[tuple[str, str | None]], excluded_keys: Collection[str]) -> None:
        self._entries: dict[str, list[Entry]] = {}
        """By `compute_concept_key` of the term, in the order of `terms`."""
        self._preferred_terms: dict[str, str] = {}
        """The first term of each identifier."""
        for term, identifier in terms:
            if (key := compute_concept_key(term)) and key not in excluded_keys:
                entry = Entry(" ".join(term.split()), identifier or None)
                self._entries.setdefault(key, []).append(entry)
                if identifier:
                    self._preferred_terms.setdefault(identifier, entry.term)

    def __len__(self) -> int:
        return len(self._entries)

    def find_entry(self, form: str, *, is_name: bool | None, is_in_prose: bool) -> Entry | None:
        """Return the entry that `form` matches, preferring the first that has an identifier.

        `is_name` is None if unknown. `is_in_prose` tells whether `form` is next to a lower-case word.
        """
        entries = self._entries.get(compute_concept_key(form))
        if not entries:
            return None
        upper_case_words = set(_UPPER_CASE_WORD.findall(form.replace(".", "")))
        acronyms, names, others = [], [], []
        for entry in entries:
            if acronym_words := self._find_acronym_words(entry.term):
                acronyms += [entry] * (acronym_words <= upper_case_words)
            elif self._is_name(entry, entries):
                names += [entry] * (form[0].isupper() and compute_name_key(form) == compute_name_key(entry.term))
            else:
                others.append(entry)
        is_acronym = is_in_prose and form in upper_case_words and len(form) <= _MAX_SHORT_ACRONYM_LETTERS
        if (is_acronym and is_dictionary_word(form) and form not in {entry.term for entry in others}) or (
            is_name and (names or _is_ambiguous_name(form)) and not any(entry.term == form for entry in others)
        ):
            others = []
        matches = acronyms or (others if is_name is False and others else names or others)
        return min(matches, key=lambda entry: entry.identifier is None, default=None)

    def apply(self, occurrences: Occurrences, readings: Readings) -> None:
        """Give `readings` the key and identifier of each entry that they match, if it has an identifier."""
        surface_keys = occurrences.phrases.compute_keys(occurrences.starts, occurrences.ends)
        for row in np.flatnonzero(map_to_mask(self._entries.__contains__, surface_keys)).tolist():
            form, basis = occurrences.forms[row], int(readings.bases[row])
            is_acronym = basis == Basis.ACRONYM
            is_name = basis == Basis.NAME or (form.istitle() and int(occurrences.positions[row]) == MID_SENTENCE)
            entry = self.find_entry(form, is_name=is_name, is_in_prose=is_acronym)
            if entry is None:
                continue
            if entry.identifier is None:
                if entry.term[0].islower() and not is_acronym:  # The list says that it is a common noun.
                    readings.keys[row] = readings.surface_keys[row] = surface_keys[row]
                    readings.bases[row], readings.is_linked[row] = Basis.NOUN, False
                    readings.penalties[row] = max(readings.penalties[row], 0) + form[0].isupper()
                continue
            has_synonyms = self._term_counts[entry.identifier] > 1
            is_preferred = compute_concept_key(self._preferred_terms[entry.identifier]) == surface_keys[row]
            readings.keys[row], readings.identifiers[row] = self._compute_key(entry.identifier), entry.identifier
            # An acronym that is listed alone can still join the long form that the corpus defines.
            readings.bases[row] = Basis.ACRONYM if is_acronym and not has_synonyms else Basis.LISTED
            readings.penalties[row] = max(readings.penalties[row], 0) + _PREFERRED_TERM_PENALTY * is_preferred

    def get_identifier(self, key: str) -> str | None:
        """Return the identifier of the concept `key`, or of the term whose `compute_concept_key` it is."""
        if identifier := self._identifiers_by_key.get(key):
            return identifier
        entries = self._entries.get(key, [])
        return next(
            (entry.identifier for entry in entries if self._is_plain(entry, entries) and entry.identifier), None
        )

    def iter_conflicts(self) -> Iterator[str]:
        """Yield a message for each pair of entries that are variants of one term, but have different identifiers."""
        for all_entries in self._entries.values():
            if len(all_entries) == 1:
                continue
            entries: dict[str, Entry] = {}
            for entry in all_entries:
                if entry.identifier:
                    entries.setdefault(entry.identifier, entry)
            owners: dict[bool, Entry] = {}
            for entry in entries.values():
                owner = owners.setdefault(self._is_plain(entry, all_entries), entry)
                if owner is not entry:
                    yield f"{owner} and {entry} are one term with two identifiers; its mentions get {owner.identifier}."
                elif len(owners) > 1:
                    first = next(iter(entries.values()))
                    yield f"{first} and {entry} differ only in case, so each mention's capitals decide its identifier."

    def _compute_key(self, identifier: str) -> str:
        """Return a key from the identifier's first term that no other identifier has."""
        term = self._preferred_terms[identifier]
        key = compute_concept_key(term)
        entries = self._entries[key]
        entry = Entry(term, identifier)
        if self._find_acronym_words(term):
            key = _LETTERS.sub(lambda word: word[0].upper() if word[0].upper() in term else word[0], key)
        elif self._is_name(entry, entries) or _is_proper_name(term):
            key = compute_name_key(term)
        rivals = (other for other in entries if other.identifier)
        owner = next(other for other in rivals if self._is_plain(other, entries) == self._is_plain(entry, entries))
        return key if owner.identifier == identifier else f"{key} ({identifier})"

    def _is_plain(self, entry: Entry, entries: list[Entry]) -> bool:
        """Test whether `entry` matches in any letter case."""
        return not (self._find_acronym_words(entry.term) or self._is_name(entry, entries))

    def _find_acronym_words(self, term: str) -> set[str]:
        """Return the words of `term` that match only in upper case, because they spell another word."""
        if self._is_upper_case_list or (" " in term and term.isupper()):
            return set()
        return set(filter(is_dictionary_word, _UPPER_CASE_WORD.findall(term)))

    def _is_name(self, entry: Entry, entries: list[Entry]) -> bool:
        """Test whether the capital of `entry` distinguishes it from a common noun. `entries` are its variants."""
        if " " in entry.term or not entry.term.istitle():
            return False
        if any(other.term.islower() and other.identifier not in (None, entry.identifier) for other in entries):
            return entry.identifier is not None
        return _is_ambiguous_name(entry.term) and not self._is_capitalized_list

    @cached_property
    def _is_upper_case_list(self) -> bool:
        """Whether every term is in capitals, including words that are too long to be acronyms."""
        terms = [entries[0].term for entries in self._entries.values()]
        return all(term == term.upper() for term in terms) and any(
            is_common_word(word) and (len(word) > 5 or word != term) for term in terms for word in term.split()
        )

    @cached_property
    def _is_capitalized_list(self) -> bool:
        """Whether the list capitalizes common nouns too, as in "Pump" or "Gear pump"."""
        terms = (entries[0].term for entries in self._entries.values())
        return any(
            term[0].isupper() and term[1:].islower() and is_common_word(term.split()[0]) and not is_plural_word(term)
            for term in terms
        )

    @cached_property
    def _term_counts(self) -> Counter[str | None]:
        """The number of terms with each identifier, not counting variants."""
        return Counter(
            identifier for entries in self._entries.values() for identifier in {entry.identifier for entry in entries}
        )

    @cached_property
    def _identifiers_by_key(self) -> dict[str, str]:
        return {self._compute_key(identifier): identifier for identifier in self._preferred_terms}


def _is_ambiguous_name(word: str) -> bool:
    return word.istitle() and is_usually_name(word)


def _is_proper_name(term: str) -> bool:
    """Test for "Kubernetes" or "United States", but not for "Heat Exchanger", "Gaussian process" or "FDA"."""
    words = term.split(" ")
    return words[0].istitle() and words[-1].istitle() and not all(map(is_common_word, _LETTERS.findall(term)))
