"""Score term ranking and review on ACTER, beside JATE: python -m benchmarks.terms ACTER_DIRECTORY"""

import csv
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import click

from benchmarks import gold
from benchmarks.commands import CONCEPTMILL, print_table, run_conceptmill
from benchmarks.termhood_weights import refit_weights
from ce_models import spacy_model
from flows.cli.terms import RANKINGS

DEVELOPMENT_DOMAINS = ("corp", "wind", "equi")
DOMAINS = (*DEVELOPMENT_DOMAINS, "htfl")
TOP_COUNT, REVIEWED_COUNT = 500, 200
JATE_RANKERS = ["tfidf", "cvalue", "combobasic", "ttf", "ridf", "weirdness"]


class RankedTerms(NamedTuple):
    ranking: str
    terms: list[str]
    seconds: float
    """The time from the text files to the ranking."""


def list_term_rows(workspace: Path, corpus: str, *options: str) -> list[dict[str, Any]]:
    command = [CONCEPTMILL, "-w", workspace, "terms", corpus, "--format", "jsonl", "--no-sentences"]
    return list(map(json.loads, subprocess.check_output([*command, *options]).splitlines()))


def list_terms(workspace: Path, corpus: str, count: int, *options: str) -> list[str]:
    return [row["concept"] for row in list_term_rows(workspace, corpus, "--top", str(count), *options)]


def rank_with_conceptmill(workspace: Path, corpus: str, annotation_seconds: float) -> Iterator[RankedTerms]:
    for ranking in RANKINGS:
        start_time = time.perf_counter()
        terms = list_terms(workspace, corpus, TOP_COUNT, "--rank", ranking)
        yield RankedTerms(f"Conceptmill {ranking}", terms, annotation_seconds + time.perf_counter() - start_time)


def rank_with_jate(text_directory: Path) -> Iterator[RankedTerms]:
    """Run all rankers in one call. JATE tags the text once, so they share one duration, which excludes imports."""
    import jate

    start_time = time.perf_counter()
    results = jate.compare(str(text_directory), algorithms=JATE_RANKERS, model=str(spacy_model.locate_spacy_model()))
    seconds = time.perf_counter() - start_time
    for ranker, result in results.items():
        yield RankedTerms(f"JATE {ranker}", [term.string for term in result], seconds)


def compute_precision(terms: list[str], gold_terms: set[str]) -> float:
    """Compare `terms` with `gold_terms` in lower case. Variants and duplicates are not counted as correct."""
    return len(gold_terms & {term.lower() for term in terms[:TOP_COUNT]}) / TOP_COUNT


def measure_review(workspace: Path, corpus: str, gold_terms: set[str]) -> dict[str, object]:
    """Review the top terms according to `gold_terms`, and count the non-terms among the next ones."""
    terms, path = list_terms(workspace, corpus, TOP_COUNT), workspace / "reviewed.csv"
    rows = [(term, "accepted" if term.lower() in gold_terms else "rejected") for term in terms[:REVIEWED_COUNT]]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("concept", "status"), *rows])
    run_conceptmill(workspace, "review", corpus, path)
    next_terms = list_terms(workspace, corpus, TOP_COUNT - REVIEWED_COUNT, "--status", "unreviewed")
    rejected, before, after = (
        sum(term.lower() not in gold_terms for term in selection)
        for selection in (terms[:REVIEWED_COUNT], terms[REVIEWED_COUNT:], next_terms)
    )
    return {"domain": corpus, "rejected": rejected, "before": before, "after": after, "reduction": 1 - after / before}


@click.command()
@click.argument("acter", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", default="default", show_default=True)
@click.option("--jate/--no-jate", default=True, help="JATE requires `pip install jate==3.3.0`.")
@click.option("--refit", is_flag=True, help="First fit the termhood weights on corp, wind and equi, and store them.")
def main(acter: Path, model: str, jate: bool, refit: bool) -> None:
    gold_terms = {domain: gold.load_acter_terms(acter, domain) for domain in DOMAINS}
    precisions: dict[str, dict[str, float]] = defaultdict(dict)
    seconds: dict[str, float] = defaultdict(float)
    with tempfile.TemporaryDirectory() as directory:
        workspace, options = Path(directory), ["--nested", "--model", model]
        annotations = {
            domain: run_conceptmill(workspace, "annotate", acter / domain / "texts", "--corpus", domain, *options)
            for domain in DOMAINS
        }
        if refit:
            refit_weights(workspace, {domain: gold_terms[domain] for domain in DEVELOPMENT_DOMAINS})
        for domain in DOMAINS:
            for ranked in [
                *rank_with_conceptmill(workspace, domain, annotations[domain].seconds),
                *(rank_with_jate(acter / domain / "texts") if jate else []),
            ]:
                precisions[ranked.ranking][domain] = compute_precision(ranked.terms, gold_terms[domain])
                seconds[ranked.ranking] += ranked.seconds
        reviews = [measure_review(workspace, domain, gold_terms[domain]) for domain in DOMAINS]
    print_table(
        f"Precision in the top {TOP_COUNT}, and the time from text to ranking over all four domains",
        [
            {"ranking": ranking, **scores, "mean": mean(scores.values()), "seconds": seconds[ranking]}
            for ranking, scores in precisions.items()
        ],
    )
    print_table(
        f"Non-terms among the next {TOP_COUNT - REVIEWED_COUNT}, around a review of the top {REVIEWED_COUNT}", reviews
    )


if __name__ == "__main__":
    main()
