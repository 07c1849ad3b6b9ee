"""Review decisions, which are stored by the text of each term, and their outcomes for the current annotation."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse import schemas
from warehouse.catalog.termhood import NON_FEATURE_COLUMNS, select_features, store_frequent_concepts
from warehouse.derive.review_model import learn_adjustments
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus, Review
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.transaction import Transaction

VERSION = 3
"""An input of the key of the outcomes. Increment it when their content changes."""
_MAX_ADJUSTED_CONCEPTS = 10_000
"""Only this many unreviewed concepts, those with the highest termhood, are reranked."""

type PhraseEmbedder = Callable[[Sequence[str]], np.ndarray]
"""Returns the topic vectors that `learn_adjustments` takes."""


class Decision(NamedTuple):
    term: str
    status: str
    concept_key: str | None = None
    """Set only if the decision is on one of several concepts that are named `term`."""


class ConceptMatch(NamedTuple):
    key: str
    concept: str
    closeness: int = 0
    """Lower for a closer match."""


def read_decisions(transaction: Transaction, corpus: Corpus) -> list[Decision]:
    """Return the stored decisions of `corpus`, oldest first."""
    decisions = transaction.views.scan_parts(PartType.DECISIONS, [corpus.review.decisions_part])
    select = f"SELECT {', '.join(Decision._fields)} FROM {decisions} ORDER BY position"
    return list(map(Decision._make, transaction.fetch_rows(select)))


def write_decisions(transaction: Transaction, corpus: Corpus, decisions: Sequence[Decision]) -> None:
    """Replace the stored decisions of `corpus`."""
    if not decisions:
        corpus.review = Review()
        return
    key = corpus.review.decisions_part = compute_part_key(decisions)
    _write_part(transaction, PartType.DECISIONS, key, _build_decision_table(decisions))


def match_concepts(
    transaction: Transaction, corpus: Corpus, decisions: Sequence[Decision], concept_key: Callable[[str], str]
) -> list[list[ConceptMatch]]:
    """Return the concepts of the current annotation that each of `decisions` refers to."""
    annotation = corpus.current_annotation or Annotation(model="")
    # `review` and the commit that follows it match the same terms, and each query scans all concepts.
    cache = transaction.query_cache.setdefault(f"term matches in {annotation.concepts_key}", {})
    cache_keys = [decision._replace(status="") for decision in decisions]
    if pending := [decision for decision in dict.fromkeys(cache_keys) if decision not in cache]:
        cache.update(zip(pending, _query_matches(transaction, annotation, pending, concept_key), strict=True))
    return [cache[decision] for decision in cache_keys]


def derive_review_outcomes(
    transaction: Transaction, corpus: Corpus, concept_key: Callable[[str], str], embed_phrases: PhraseEmbedder
) -> None:
    """Update the status and termhood adjustment of the concepts of `corpus`, whose other derived parts are current."""
    review, annotation = corpus.review, corpus.current_annotation
    if review.decisions_part is None or annotation is None:
        review.outcomes_part = None
        return
    weights = read_sql("terms/termhood_weights")
    key = compute_part_key(
        VERSION, review.decisions_part, annotation.concepts_key, annotation.repeats.state_key, weights
    )
    if key != review.outcomes_part:
        transaction.database.register("reviewed", _resolve_statuses(transaction, corpus, concept_key))
        frequent = store_frequent_concepts(transaction.database, transaction.views, corpus, "SELECT key FROM reviewed")
        select = read_sql("review/candidates").format(features=select_features(frequent), candidates=frequent)
        candidates = transaction.database.sql(select, params={"count": _MAX_ADJUSTED_CONCEPTS}).to_arrow_table()
        adjustments = _compute_adjustments(candidates, embed_phrases)
        outcomes = candidates.select(["key", "status"]).append_column("adjustment", [adjustments])
        _write_part(transaction, PartType.REVIEW_OUTCOMES, key, outcomes)
        review.outcomes_part = key


def _resolve_statuses(transaction: Transaction, corpus: Corpus, concept_key: Callable[[str], str]) -> pa.Table:
    """Return the `key` and `status` of each reviewed concept. The closest match applies, and then the latest."""
    decisions = read_decisions(transaction, corpus)
    matches = sorted(
        (-match.closeness, position, match.key)
        for position, concepts in enumerate(match_concepts(transaction, corpus, decisions, concept_key))
        for match in concepts
    )
    statuses = {key: decisions[position].status for _, position, key in matches}
    return pa.table({"key": pa.array(statuses.keys(), pa.string()), "status": pa.array(statuses.values(), pa.string())})


def _compute_adjustments(candidates: pa.Table, embed_phrases: PhraseEmbedder) -> pa.Array:
    """Return the adjustment of each row of `candidates`, in which the reviewed concepts come first.

    It is null for a concept that occurs only in boilerplate, which has a status and no features.
    """
    has_features = np.asarray(candidates["log_odds"].is_valid())
    scored, adjustments = candidates.filter(has_features), np.zeros(len(candidates))
    labels = np.array([status == "accepted" for status in scored["status"].drop_null().to_pylist()], dtype=np.float64)
    if len(labels):
        phrases, log_odds = scored["words_key"].to_pylist(), np.asarray(scored["log_odds"], dtype=np.float64)
        feature_columns = scored.drop_columns([*NON_FEATURE_COLUMNS, "status", "words_key"]).columns
        features = np.column_stack([np.asarray(column, dtype=np.float64) for column in feature_columns])
        learned = learn_adjustments(phrases, features, embed_phrases(phrases).astype(np.float64), log_odds, labels)
        if candidates["status"].null_count == _MAX_ADJUSTED_CONCEPTS:
            # No candidate may fall below the concepts that are not reranked.
            learned = np.maximum(learned, log_odds[-1] - log_odds)
        adjustments[has_features] = learned
    return pa.array(adjustments, mask=~has_features)


def _query_matches(
    transaction: Transaction, annotation: Annotation, decisions: Sequence[Decision], concept_key: Callable[[str], str]
) -> list[list[ConceptMatch]]:
    concepts = transaction.views.scan_concepts(annotation)
    term_keys = pa.array([concept_key(decision.term) for decision in decisions], pa.string())
    transaction.database.register("keyed_terms", _build_decision_table(decisions).append_column("term_key", term_keys))
    transaction.database.execute(read_sql("review/name_matches").format(concepts=concepts))
    if transaction.count_rows("keyed_terms ANTI JOIN term_matches USING (position)"):
        transaction.database.execute(read_sql("review/variant_matches").format(concepts=concepts))
    matches: list[list[ConceptMatch]] = [[] for _ in decisions]
    select = "SELECT position, key, concept, closeness FROM term_matches ORDER BY ALL"
    for position, *columns in transaction.fetch_rows(select):
        matches[position].append(ConceptMatch._make(columns))
    return matches


def _build_decision_table(decisions: Sequence[Decision]) -> pa.Table:
    rows = [{"position": position, **decision._asdict()} for position, decision in enumerate(decisions)]
    return pa.Table.from_pylist(rows, schemas.get_schema(PartType.DECISIONS))


def _write_part(transaction: Transaction, part_type: PartType, key: str, table: pa.Table) -> None:
    write_if_missing(transaction.parts.get_path(part_type, key), partial(schemas.write_table, table))
