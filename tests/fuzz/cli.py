"""Fuzz the readers, and list each failure other than a user-facing error."""

import argparse
import math
import re
import sys

from benchmarks.commands import print_table
from tests.fuzz.campaign import ACCEPTED, REJECTED, TARGETS, run_campaign


def _abbreviate_repeats(content: bytes) -> bytes:
    return re.sub(
        rb"(?s)(.{1,40}?)\1{50,}", lambda run: b"<%d times %s>" % (len(run[0]) // len(run[1]), run[1]), content
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument("--cases", type=int, default=20_000, help="number of cases per target, and fewer for slow ones")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--longest-run", type=int, default=1_000, help="maximum repetitions of a syntax token")
    arguments = parser.parse_args()
    rows = []
    for name in arguments.targets:
        target = TARGETS[name]
        case_count = math.ceil(arguments.cases / target.relative_cost)
        counts, failures = run_campaign(
            target, case_count, arguments.seed, arguments.longest_run, max_cpu_seconds=target.relative_cost
        )
        for (outcome, file_name), content in failures.items():
            example = _abbreviate_repeats(content)
            print(f"{outcome} ({counts[outcome]} cases). Shortest {file_name}: {example!r}", flush=True)
        failure_count = case_count - counts[ACCEPTED] - counts[REJECTED]
        rows.append({"target": name, ACCEPTED: counts[ACCEPTED], REJECTED: counts[REJECTED], "failed": failure_count})
    print_table("Mutated inputs", rows)
    sys.exit(any(row["failed"] for row in rows))
