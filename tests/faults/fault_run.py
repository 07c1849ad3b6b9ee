"""Inject faults into a command at seeded times, and count the outcomes."""

import argparse
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

from tqdm import tqdm

from benchmarks.commands import print_table
from tests.faults import faults
from tests.faults.scenarios import ScenarioFactory
from tests.s3_server import serve_s3

_COMMON_FAULTS = ("kill_the_driver", "kill_during_commit", "limit_file_sizes")
FAULTS_BY_SCENARIO = {
    "annotate": (
        *_COMMON_FAULTS,
        *("kill_a_worker", "fill_the_disk", "corrupt_a_part", "start_a_second_writer", "keep_a_reader_open"),
        *("run_queries_concurrently", "move_the_workspace"),
    ),
    "lake": _COMMON_FAULTS,
    "run": ("kill_the_driver", "kill_a_worker"),
    "link": _COMMON_FAULTS,
    "review": _COMMON_FAULTS,
    "drop": _COMMON_FAULTS,
    "rename": _COMMON_FAULTS,
}


def parse_arguments() -> argparse.Namespace:
    parser, fault_names = argparse.ArgumentParser(description=__doc__), FAULTS_BY_SCENARIO["annotate"]
    parser.add_argument("--seed", type=int, default=0, help="the seed of the inputs and of the fault times")
    parser.add_argument("--scenarios", nargs="+", choices=FAULTS_BY_SCENARIO, default=list(FAULTS_BY_SCENARIO))
    parser.add_argument("--faults", nargs="+", choices=fault_names, default=fault_names)
    parser.add_argument("--kills", type=int, default=10, help="the number of trials for each kill fault of a scenario")
    parser.add_argument("--repeats", type=int, default=2, help="the number of trials for each other fault")
    parser.add_argument("--documents", type=int, default=1_500, help="the number of documents to annotate")
    parser.add_argument("--small-disk", type=Path, help="a file system of about 200 MB, for disk-full trials")
    return parser.parse_args()


def list_trials(scenario_name: str, arguments: argparse.Namespace) -> list[str]:
    """Return the fault name of each trial of a scenario."""
    return [
        name
        for name in FAULTS_BY_SCENARIO[scenario_name]
        if name in arguments.faults and (name != "fill_the_disk" or arguments.small_disk)
        for _ in range(arguments.kills if name.startswith("kill") else arguments.repeats)
    ]


def main() -> None:
    arguments, outcome_counts = parse_arguments(), Counter()
    with ExitStack() as stack:
        input_directory, trial_directory = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent))).resolve()
            for parent in (None, arguments.small_disk)
        )
        rng, s3_server = Random(arguments.seed), stack.enter_context(serve_s3())
        factory = ScenarioFactory(input_directory, trial_directory / "trial", rng, arguments.documents, s3_server)
        for scenario_name in arguments.scenarios:
            if fault_names := list_trials(scenario_name, arguments):
                scenario = getattr(factory, f"create_{scenario_name}_scenario")()
                for fault_name in tqdm(fault_names, scenario_name):
                    outcome = getattr(faults, fault_name)(scenario)
                    outcome_counts[scenario_name, fault_name.replace("_", " "), outcome] += 1
    rows = [
        {"scenario": scenario_name, "fault": fault, "outcome": outcome, "trials": trial_count}
        for (scenario_name, fault, outcome), trial_count in sorted(outcome_counts.items())
    ]
    print_table("In every trial, the rerun gave the rows of a run without faults", rows)
