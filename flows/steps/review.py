"""Merge the decisions of a reviewed term list into those stored for a corpus."""

from collections import Counter
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.readers.term_lists import read_reviewed_terms
from beam_jobs.readers.term_lists.entries import ACCEPTED, REJECTED, UNREVIEWED
from ce_models.concepts.surface_keys import compute_concept_key
from flows.context import StepContext
from warehouse.derive.reviews import ConceptMatch, Decision, match_concepts, read_decisions, write_decisions

_MAX_LISTED_TERMS = 5


def review_terms(context: StepContext, corpus_name: str, path: Path, *, reset: bool) -> None:
    """Store the decisions in `path`. With `reset`, its unreviewed rows remove their stored decisions."""
    transaction = context.transaction
    corpus = transaction.manifest.get_corpus(corpus_name)
    entries = read_reviewed_terms(path)
    rows = [Decision(entry.term, entry.status or UNREVIEWED) for entry in entries]
    decisions = [*(stored := read_decisions(transaction, corpus)), *rows]
    matches = match_concepts(transaction, corpus, decisions, compute_concept_key)
    targets = [
        concepts or [ConceptMatch(decision.concept_key or compute_concept_key(decision.term), decision.term)]
        for decision, concepts in zip(decisions, matches, strict=True)
    ]
    # A row's key only selects among the concepts that its term matches, because the file may be older than the keys.
    for index, entry in enumerate(entries):
        concepts = targets[len(stored) + index]
        if len(concepts) > 1 and (selected := [match for match in concepts if match.key == entry.concept_key]):
            rows[index], targets[len(stored) + index] = rows[index]._replace(concept_key=entry.concept_key), selected

    updates = _resolve_rows(path, rows, targets[len(stored) :])
    stored_keys = [{target.key for target in concepts} for concepts in targets[: len(stored)]]
    unreviewed_keys = {target.key for concepts in targets[len(stored) :] for target in concepts} - updates.keys()
    kept = [
        decision
        for decision, keys in zip(stored, stored_keys, strict=True)
        if not keys <= updates.keys() and (not reset or keys.isdisjoint(unreviewed_keys))
    ]
    merged = [*kept, *dict.fromkeys(updates.values())]
    if set(merged) != set(stored):
        write_decisions(transaction, corpus, merged)

    counts = Counter(decision.status for decision in set(updates.values()))
    context.result["review"] = {ACCEPTED: counts[ACCEPTED], REJECTED: counts[REJECTED], "stored": len(merged)}
    context.summary.append(
        f"{corpus_name}: {counts[ACCEPTED]:,} accepted and {counts[REJECTED]:,} rejected; "
        f"{len(merged):,} decisions are stored"
    )
    unmatched_terms = [
        row.term
        for row, concepts in zip(rows, matches[len(stored) :], strict=True)
        if not concepts and row.status != UNREVIEWED
    ]
    if unmatched_terms:
        context.summary.append(
            f"Terms that match no concept: {len(unmatched_terms):,}, such as "
            f"{', '.join(map(repr, unmatched_terms[:_MAX_LISTED_TERMS]))}. Their decisions apply once they occur."
        )
    if not reset and (kept_count := sum(not keys.isdisjoint(unreviewed_keys) for keys in stored_keys)):
        context.summary.append(
            f"Stored decisions that the file lists as unreviewed: {kept_count:,}. They are kept; --reset removes them."
        )


def _resolve_rows(path: Path, rows: list[Decision], targets: list[list[ConceptMatch]]) -> dict[str, Decision]:
    """Return the decisions among `rows` by concept key, each under the concept's name. Refuse contradictions."""
    updates: dict[str, Decision] = {}
    first_rows: dict[str, Decision] = {}
    for row, concepts in zip(rows, targets, strict=True):
        for key, concept, _ in concepts if row.status != UNREVIEWED else ():
            if (first_row := first_rows.setdefault(key, row)).status != row.status:
                raise InputError(
                    f"{path}: {first_row.term!r} is {first_row.status} and {row.term!r} is {row.status}, "
                    f"but both are the concept {concept!r}. Give them one status"
                    + (", or keep the column concept_key of `terms`." if len(concepts) > 1 else ".")
                )
            updates[key] = Decision(concept, row.status, row.concept_key)
    return updates
