"""A user's terms, which are always mentions, and stop terms, which never are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ce_models.arrays import count_in_ranges
from ce_models.concepts.acronym_aliases import resolve_definitions
from ce_models.concepts.factorization import factorize, factorize_surfaces, map_to_mask, pair_ids
from ce_models.concepts.mention_table import MentionTable
from ce_models.concepts.mention_types import MentionType, encode_types
from ce_models.concepts.names import skip_legal_suffixes, skip_titles
from ce_models.concepts.phrases import Phrases, normalize_forms
from ce_models.concepts.positions import ISOLATED, MID_SENTENCE, find_positions
from ce_models.concepts.surface_keys import compute_concept_key
from ce_models.concepts.term_index import TermIndex
from ce_models.concepts.term_table import TermTable
from ce_models.documents import Mask, Spans
from ce_models.masking.hyphenation import list_spellings
from ce_models.spans.overlap import overlay_spans
from ce_models.text.windows import MARGIN_CHARACTERS, WINDOW_CHARACTERS, find_spans_by_window

_BATCH_CHARACTERS = 100_000


@dataclass(frozen=True)
class Vocabulary:
    """`stop_terms` take precedence over `terms`, so that they can filter a third-party vocabulary.

    The term index is built on first use, and is included in later pickles.
    """

    terms: Sequence[tuple[str, str | None]] = ()
    """Pairs of a term and its optional identifier. Terms with one identifier are one concept."""
    stop_terms: Sequence[str] = ()

    def identifier(self, key: str) -> str | None:
        """Return the identifier of the term whose concept key is `key`, or None."""
        return self.table.get_identifier(key)

    def list_conflicts(self) -> list[str]:
        """Return a message for each pair of entries that are variants of one term, but have different identifiers."""
        return list(self.table.iter_conflicts())

    @cached_property
    def table(self) -> TermTable:
        return TermTable(self.terms, self._stop_keys)

    def get_spellings(self) -> frozenset[str]:
        """Return the words and word pairs of the terms, which decide whether a line-end hyphen divides a word."""
        return self._spellings

    def apply(
        self, texts: Sequence[str], spans: Spans, *, nested: bool, select_matches: Callable[[Spans], Mask] | None = None
    ) -> Spans:
        """Remove stop terms from `spans`, and add the occurrences of terms in `texts` with a score of 1.

        `select_matches` filters the occurrences before overlaps are resolved.
        """
        if self._stop_keys:
            spans = spans[~self._is_stop_term(texts, spans)]
        if not self.table:
            return spans
        matches = find_spans_by_window(texts, self._find_terms, _BATCH_CHARACTERS)
        if self._has_long_terms:
            matches = Spans.concatenate([matches, self._find_terms_in_shifted_windows(texts)])
        if select_matches:
            matches = matches[select_matches(matches)]
        if not nested:
            matches = matches[~_is_part_of_name(texts, matches, spans)]
        key_lengths = matches.get_column("key_length")
        return overlay_spans(texts, spans, matches.drop_column("key_length"), key_lengths, nested=nested)

    @cached_property
    def _stop_keys(self) -> frozenset[str]:
        return frozenset(map(compute_concept_key, self.stop_terms))

    @cached_property
    def _spellings(self) -> frozenset[str]:
        return list_spellings("\n".join(["-".join(term.split()) for term, _ in self.terms]))

    @cached_property
    def _index(self) -> TermIndex:
        return TermIndex.build([" ".join(term.split()) for term, _ in self.terms])

    @cached_property
    def _has_long_terms(self) -> bool:
        # Line wrapping and indentation can make an occurrence longer than the listed term.
        return any(len(term) > MARGIN_CHARACTERS // 2 for term, _ in self.terms)

    def _is_stop_term(self, texts: Sequence[str], spans: Spans) -> Mask:
        """Test each span's surface and, for a defined abbreviation, also its long form."""
        surface_ids, surfaces = factorize_surfaces(texts, spans)
        is_stop_term = map_to_mask(self._stop_keys.__contains__, list(map(compute_concept_key, surfaces)))[surface_ids]
        table = MentionTable.build(
            texts, spans.with_columns(repaired_surface=surfaces[surface_ids], surface_id=surface_ids), None
        )
        long_rows, _ = resolve_definitions(texts, table)
        return is_stop_term | ((long_rows >= 0) & is_stop_term[long_rows])

    def _find_terms(self, texts: list[str]) -> Spans:
        """Return the occurrences of terms, with a column "key_length" that ranks overlapping ones."""
        candidates = self._index.find_candidates(texts)
        positions = find_positions(texts, candidates.document, candidates.start, candidates.end)
        ids, distinct = factorize(list(zip(candidates.get_surfaces(texts), positions.tolist(), strict=True)))
        key_lengths = np.array([self._get_key_length(*occurrence) for occurrence in distinct], dtype=np.int64)[ids]
        return candidates.with_columns(key_length=key_lengths)[key_lengths > 0]

    def _get_key_length(self, surface: str, position: int) -> int:
        """Return the length of the key of `surface`, or 0 if it matches no term."""
        (form,) = normalize_forms([surface])
        is_name = True if position == MID_SENTENCE and form.istitle() else None
        entry = self.table.find_entry(form, is_name=is_name, is_in_prose=position != ISOLATED)
        return len(compute_concept_key(surface)) if entry else 0

    def _find_terms_in_shifted_windows(self, texts: Sequence[str]) -> Spans:
        """Search windows shifted by half their length, which contain the terms that exceed a window's margin."""
        offset = WINDOW_CHARACTERS // 2
        suffixes = [text[offset:] if len(text) > WINDOW_CHARACTERS else "" for text in texts]
        matches = find_spans_by_window(suffixes, self._find_terms, _BATCH_CHARACTERS)
        return matches[matches.start > MARGIN_CHARACTERS].shift(offset)


def _is_part_of_name(texts: Sequence[str], matches: Spans, spans: Spans) -> Mask:
    """Test whether each of `matches` is inside a longer name among the non-overlapping `spans`."""
    is_part = np.zeros(len(matches), dtype=np.bool_)
    if not spans:
        return is_part
    positions = np.searchsorted(
        pair_ids(spans.document, spans.start), pair_ids(matches.document, matches.start), "right"
    )
    containers = spans[positions - 1]
    rows = np.flatnonzero(
        (containers.document == matches.document)
        & (containers.start <= matches.start)
        & (containers.end >= matches.end)
        & (containers.end - containers.start > matches.end - matches.start)
    )
    is_part[rows] = _is_other_name(texts, matches[rows], containers[rows])
    return is_part


def _is_other_name(texts: Sequence[str], matches: Spans, containers: Spans) -> Mask:
    """Test for "America" in "Bank of America", but not "Acme" in "Acme Inc" or "Valve" in a heading "Relief Valve"."""
    terms, names, types = (
        Phrases(matches.get_surfaces(texts)),
        Phrases(containers.get_surfaces(texts)),
        encode_types(containers),
    )
    base_starts = skip_titles(names, names.starts, names.ends, types)
    is_same_name = names.join_words(base_starts, skip_legal_suffixes(names, base_starts, names.ends)) == terms.forms
    is_title_case = names.has_capital[names.starts] & names.has_capital[names.ends - 1]
    is_proper_term = count_in_ranges(~terms.is_common & terms.has_capital, terms.starts, terms.ends) > 0
    return is_title_case & ~is_same_name & (is_proper_term | (types >= MentionType.PERSON))
