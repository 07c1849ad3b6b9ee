"""The short rankings with which the report opens."""

import re
from collections.abc import Iterable
from operator import attrgetter

from warehouse.output.report.concepts import ReportConcept

RANKED_TYPES = ("person", "organization", "location")

_MAX_TERMS, _MAX_TERM_CANDIDATES, _MAX_NAMES = 15, 22, 8
_MIN_CONTAINER_RATIO = 0.7
"""A concept is a fragment if a longer one contains its words, and has at least this share of its mentions."""


def rank_distinctive_terms(concepts: list[ReportConcept], count_name: str) -> list[ReportConcept]:
    """Return the most frequent of the best terms. `concepts` are in descending order of termhood."""
    terms = [concept for concept in concepts if concept.type not in RANKED_TYPES][: 4 * _MAX_TERM_CANDIDATES]
    return _sort_by_count(_drop_fragments(terms)[:_MAX_TERM_CANDIDATES], count_name)[:_MAX_TERMS]


def rank_names(concepts: list[ReportConcept], type_name: str, count_name: str) -> list[ReportConcept]:
    names = [concept for concept in concepts if concept.type == type_name and len(concept.name) > 1]
    return _sort_by_count(_drop_fragments(names), count_name)[:_MAX_NAMES]


def _sort_by_count(concepts: Iterable[ReportConcept], count_name: str) -> list[ReportConcept]:
    return sorted(concepts, key=attrgetter(count_name), reverse=True)


def _drop_fragments(concepts: list[ReportConcept]) -> list[ReportConcept]:
    """Omit the parts of longer concepts that a nested annotation adds, unless they also occur often without them."""
    word_sets = [set(re.findall(r"\w+", concept.name.casefold())) for concept in concepts]
    return [
        concept
        for concept, words in zip(concepts, word_sets, strict=True)
        if not any(
            words < other_words and other.mention_count >= _MIN_CONTAINER_RATIO * concept.mention_count
            for other, other_words in zip(concepts, word_sets, strict=True)
        )
    ]
