"""Lookup of the concepts that a user's search term may refer to."""

import json
from collections.abc import Callable
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.errors import WorkspaceError
from warehouse.sql_files import read_sql

_MAX_TERM_CHARACTERS = 1000
_NO_MATCH = 3
_FOLDED_PUNCTUATION = str.maketrans("-", " ", ".")


class Concept(NamedTuple):
    corpus: str
    key: str
    concept: str
    mention_count: int
    document_count: int
    variants: list[str]


def find_concepts(
    connection: DuckDBPyConnection, term: str, corpus: str | None, concept_key: Callable[[str], str]
) -> list[Concept]:
    """Return the concepts that match `term`, most frequent first. An abbreviation may match several.

    A concept that has `term` as a variant or key is preferred, so that "Apple" and "apple" find different ones.
    Otherwise number, hyphens and finally case are ignored. `corpus=None` searches all corpora.
    """
    term = " ".join(term.split())
    if len(term) > _MAX_TERM_CHARACTERS:
        raise WorkspaceError(f"The concept has {len(term):,} characters; the limit is {_MAX_TERM_CHARACTERS:,}.")
    lowercase_keys = {concept_key(form).lower() for form in (term, term.lower(), term.upper())}
    lowercase_keys.add(term.lower())
    stems = {form.translate(_FOLDED_PUNCTUATION).removesuffix("s") for form in lowercase_keys}
    forms = [stem + suffix for stem in stems for suffix in ("", "s")]
    rows = connection.execute(read_sql("lookup"), [corpus, json.dumps([*lowercase_keys]), json.dumps(forms)]).fetchall()
    candidates = [
        (_get_distance(concept, term, lowercase_keys, concept_key), concept) for concept in map(Concept._make, rows)
    ]
    min_distances = {concept.corpus: distance for distance, concept in sorted(candidates, reverse=True)}
    # A corpus without the term contributes another case of it only if no corpus has the term.
    max_distance = 1 if any(distance <= 1 for distance in min_distances.values()) else 2
    matches = [concept for distance, concept in candidates if distance == min_distances[concept.corpus] <= max_distance]
    if matches:
        return matches
    suggestions = [repr(name) for (name,) in connection.execute(read_sql("near_concepts"), [corpus, term]).fetchall()]
    scope = f"The corpus {corpus!r}" if corpus else "The workspace"
    advice = f"Near matches: {', '.join(suggestions)}" if suggestions else "To list them: `conceptmill terms CORPUS`."
    raise WorkspaceError(f"{scope} has no concept {term!r}. {advice}")


def _get_distance(concept: Concept, term: str, lowercase_keys: set[str], concept_key: Callable[[str], str]) -> int:
    """Return 0 if `concept` has `term` as it is spelled, 1 if it has a variant of it, and 2 if so in another case."""
    if term == concept.key or term in concept.variants:
        return 0
    keys = {concept.key, *map(concept_key, concept.variants)}
    if concept_key(term) in keys:
        return 1
    return _NO_MATCH if lowercase_keys.isdisjoint(map(str.lower, keys)) else 2
