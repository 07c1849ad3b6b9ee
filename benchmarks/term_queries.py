"""Measure `terms` and `review` in the workspace of `benchmarks.queries`: python -m benchmarks.term_queries WORKSPACE

The review decisions that this command stores are removed afterwards.
"""

import csv
import tempfile
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import click

from benchmarks.commands import print_table, run_conceptmill
from benchmarks.queries import CORPUS
from benchmarks.terms import REVIEWED_COUNT, list_term_rows

TERMS_OPTIONS = ("--top 100", "--top 10000", "--min-score 4", "--type product", "--status accepted")


def write_decisions(path: Path, terms: list[dict], statuses: Iterable[str]) -> None:
    rows = [(term["concept"], term["concept_key"], status) for term, status in zip(terms, cycle(statuses))]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("concept", "concept_key", "status"), *rows])


@click.command()
@click.argument("workspace", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(workspace: Path) -> None:
    terms = list_term_rows(workspace, CORPUS, "--top", str(REVIEWED_COUNT), "--status", "all")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "reviewed.csv"
        write_decisions(path, terms, ["accepted", "accepted", "rejected"])
        results = {f"review of {len(terms)} terms": run_conceptmill(workspace, "review", CORPUS, path)}
        for options in TERMS_OPTIONS:
            results[f"terms {options}"] = run_conceptmill(
                workspace, "terms", CORPUS, "--format", "csv", *options.split()
            )
        write_decisions(path, terms, ["unreviewed"])
        run_conceptmill(workspace, "review", CORPUS, path, "--reset")
    rows = [
        {
            "command": name,
            "seconds": round(result.seconds, 1),
            "cpu_seconds": round(result.cpu_seconds, 1),
            "peak_mb": result.peak_mb,
        }
        for name, result in results.items()
    ]
    print_table(f"The corpus {CORPUS!r}", rows)


if __name__ == "__main__":
    main()
