"""Measure each step's time, memory and disk usage on generated dumps, with time budgets proportional to page count."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

import warehouse
from benchmarks.commands import print_table, run_conceptmill
from benchmarks.large_dump import write_dump
from warehouse.storage.files import get_disk_usage, write_if_missing

_FULL_PAGE_COUNT = 250_000
_DISK_SAMPLE_SECONDS = 3


def measure_step(workspace: Path, *command: object) -> dict[str, object]:
    peak_bytes = 0
    with ThreadPoolExecutor() as executor:
        future = executor.submit(run_conceptmill, workspace, *command)
        while wait([future], _DISK_SAMPLE_SECONDS).not_done:
            with suppress(FileNotFoundError):  # The step may delete a scratch file during the scan.
                peak_bytes = max(peak_bytes, get_disk_usage(workspace))
    result, final_bytes = future.result(), get_disk_usage(workspace)
    row = {"step": command[0], "seconds": round(result.seconds), "cpu_seconds": round(result.cpu_seconds)}
    row |= {"all_processes_mb": result.total_mb}
    row |= {"peak_disk_mb": max(peak_bytes, final_bytes) >> 20, "disk_after_mb": final_bytes >> 20}
    print(row, file=sys.stderr)
    return row


def list_steps(dump: Path, tagging_minutes: float, training_minutes: float) -> dict[str, list[object]]:
    """Return the arguments of each step, by its command."""
    return {
        "ingest": [dump],
        "tag": ["--max-minutes", tagging_minutes],
        "ngrams": [],
        "label": [],
        "train": ["fast", "--name", "scale", "--max-minutes", training_minutes],
        "annotate": ["--corpus", "wikipedia", "--model", "default"],
    }


def main() -> None:
    parser, budget_help = argparse.ArgumentParser(description=__doc__), f"the budget at {_FULL_PAGE_COUNT:,} pages"
    parser.add_argument("dumps", type=Path, help="the directory of Wikipedia dumps")
    parser.add_argument("--pages", type=int, nargs="+", default=[_FULL_PAGE_COUNT // 10, _FULL_PAGE_COUNT])
    parser.add_argument("--tagging-minutes", type=float, default=150, help=f"{budget_help}; the default tags them all")
    parser.add_argument("--training-minutes", type=float, default=30, help=budget_help)
    parser.add_argument("--keep", type=Path, help="keep the dumps and workspaces in this directory")
    parser.add_argument("--steps", nargs="+", metavar="COMMAND", help="the steps to run; by default all")
    arguments = parser.parse_args()
    for page_count in arguments.pages:
        with tempfile.TemporaryDirectory() as temporary_directory:
            directory, scale = arguments.keep or Path(temporary_directory), page_count / _FULL_PAGE_COUNT
            directory.mkdir(parents=True, exist_ok=True)
            dump, workspace = directory / f"{page_count}.xml.bz2", directory / str(page_count)
            write_if_missing(dump, partial(write_dump, arguments.dumps, page_count))
            steps = list_steps(dump, scale * arguments.tagging_minutes, scale * arguments.training_minutes)
            rows = [measure_step(workspace, name, *steps[name]) for name in arguments.steps or steps]
            query = r"SELECT count(*), sum(len(regexp_extract_all(text, '\S+'))) FROM documents"
            [(document_count, word_count)] = warehouse.connect(workspace).sql(query).fetchall()
            dump_mb = dump.stat().st_size >> 20
            print_table(f"{document_count:,} pages, {word_count:,} words, a dump of {dump_mb} MB", rows)


if __name__ == "__main__":
    main()
