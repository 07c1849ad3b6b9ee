"""Score ACTER's whole htfl term list, by a span ranker's scores with and without corpus statistics.

python -m benchmarks.term_lists GOLD_DIRECTORY DIRECTORY

The span ranker learns from corp and wind. All weights and thresholds are chosen on equi.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import warehouse
from benchmarks import gold
from benchmarks.commands import print_table, run_conceptmill
from benchmarks.span_ranker import data
from benchmarks.span_ranker.models import ModelStore
from benchmarks.termhood_weights import Examples, fit_termhood, query_features, stack_features
from ce_models.evaluation.thresholds import find_best_threshold
from warehouse.derive.logistic_regression import Floats

_MODEL_OPTIONS = "stage=classifier:classifier_threshold=0.001"
"""The threshold is low enough to keep nearly every term as a candidate."""
# For each form, its best score, and its best score after discounting by the best enclosing mention.
_FORM_SCORES = """
    WITH spans AS MATERIALIZED (
        SELECT doc_id, start_char, end_char, score, lower(regexp_replace(surface, '\\s+', ' ', 'g')) AS form
        FROM mentions WHERE corpus = $1
    )
    SELECT form, max(score), max(score * (1 - coalesce(enclosing_score, 0)))
    FROM (
        SELECT span.*, max(other.score) AS enclosing_score
        FROM spans AS span
        LEFT JOIN spans AS other ON other.doc_id = span.doc_id
            AND other.start_char <= span.start_char AND other.end_char >= span.end_char
            AND other.end_char - other.start_char > span.end_char - span.start_char
        GROUP BY ALL
    )
    GROUP BY form"""


class Candidates(NamedTuple):
    """One row for each variant of a concept, because a gold list has every inflected form."""

    examples: Examples
    form_examples: Examples
    """`examples` with further features, which differ between the forms of a concept."""
    model_scores: Floats
    termhood: Floats
    gold_terms: set[str]


def compute_form_features(workspace: Path, domain: str, forms: list[str]) -> Floats:
    """Return the log-odds of both `_FORM_SCORES`, and the logarithm of the word count."""
    rows = warehouse.connect(workspace).execute(_FORM_SCORES, [domain]).fetchall()
    scores_by_form = {form: scores for form, *scores in rows}
    scores = np.array([scores_by_form.get(form, (0, 0)) for form in forms], dtype=np.float64)
    return np.column_stack([np.log((0.004 + scores) / (1.004 - scores)), np.log([len(form.split()) for form in forms])])


def load_candidates(workspace: Path, domain: str, gold_terms: set[str]) -> Candidates:
    table = query_features(workspace, domain)
    # Of the concepts that share a form, the one with the highest model score is kept.
    variants, order = table["variants"].to_pylist(), np.argsort(np.asarray(table["model_score"]), kind="stable")
    row_by_form = {form.lower(): row for row in order.tolist() for form in variants[row]}
    table = table.take(list(row_by_form.values()))
    labels = np.array([form in gold_terms for form in row_by_form], dtype=np.float64)
    examples = Examples(*stack_features(table), labels, repetitions=np.full(len(labels), 4))
    form_features = np.column_stack([examples.features, compute_form_features(workspace, domain, list(row_by_form))])
    form_examples = examples._replace(features=form_features)
    return Candidates(
        examples, form_examples, np.asarray(table["model_score"]), np.asarray(table["log_odds"]), gold_terms
    )


type Selector = Callable[[Candidates], np.ndarray]
"""Returns the mask of the candidates to list."""


def find_best_f1(candidates: Candidates, scores: Floats) -> dict[str, float]:
    return find_best_threshold(scores.astype(np.float32), candidates.examples.labels > 0, len(candidates.gold_terms))


def fit_threshold(development: Candidates, get_scores: Callable[[Candidates], Floats]) -> Selector:
    threshold = find_best_f1(development, get_scores(development))["threshold"]
    return lambda candidates: get_scores(candidates) >= threshold


def fit_regression(development: Candidates, get_examples: Callable[[Candidates], Examples]) -> Selector:
    weights, intercept = fit_termhood([get_examples(development)])
    # For calibrated probabilities, the best threshold is half of the best F1. That estimate varies less than the
    # position of the maximum.
    probability = find_best_f1(development, get_examples(development).features @ weights)["f1"] / 2
    threshold = math.log(probability / (1 - probability))
    return lambda candidates: get_examples(candidates).features @ weights + intercept >= threshold


@click.command()
@click.argument("gold_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("directory", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option(
    "--model",
    type=click.Choice(["acter", "acter-small"]),
    default="acter",
    help="acter fine-tunes roberta-base, and acter-small all-MiniLM-L6-v2.",
)
@click.option("--test/--no-test", "with_test", default=True, help="Whether to score htfl after equi.")
def main(gold_directory: Path, directory: Path, model: str, with_test: bool) -> None:
    store, acter = ModelStore(gold_directory, directory), gold_directory / "acter"
    data.write_splits(gold_directory, directory / "data")
    workspace, model_spec = directory / f"{model}-term-lists", f"{store.ensure_model(model)}:{_MODEL_OPTIONS}"
    candidates_by_domain = {}
    for domain in ("equi", "htfl") if with_test else ("equi",):
        options = ["--corpus", domain, "--nested", "--model", model_spec]
        run_conceptmill(workspace, "annotate", acter / domain / "texts", *options)
        candidates_by_domain[domain] = load_candidates(workspace, domain, gold.load_acter_terms(acter, domain))
    equi = candidates_by_domain["equi"]
    selectors = {
        "best mention": fit_threshold(equi, lambda candidates: candidates.model_scores),
        "termhood": fit_threshold(equi, lambda candidates: candidates.termhood),
        "refitted": fit_regression(equi, lambda candidates: candidates.examples),
        "refitted by form": fit_regression(equi, lambda candidates: candidates.form_examples),
    }
    rows = [
        {"domain": domain, "score": name}
        | gold.score_selection(candidates.examples.labels[select(candidates)] > 0, len(candidates.gold_terms))
        for domain, candidates in candidates_by_domain.items()
        for name, select in selectors.items()
    ]
    print_table("ACTER term lists with named entities", rows)


if __name__ == "__main__":
    main()
