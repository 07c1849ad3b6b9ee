"""Run the commands that read a corpus on a workspace of mutated rows, and parse their output."""

import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

from click.testing import CliRunner

from beam_jobs.errors import InputError
from flows.cli import conceptmill

_DATE_ERRORS = ("--date-column", "--date-order", "period")
"""Substrings of the errors with which `trends` may refuse a mutated date column."""


def run_command(workspace: Path, *arguments: object, allowed_errors: tuple[str, ...] = ()) -> str:
    """Return the command's stdout. Raise `AssertionError` if it fails with none of `allowed_errors`."""
    result = CliRunner().invoke(conceptmill, ["-w", str(workspace), *map(str, arguments)], catch_exceptions=False)
    is_allowed = any(error in result.stderr for error in allowed_errors)
    assert result.exit_code == 0 or is_allowed, f"{arguments[0]} failed: {result.stderr}"
    return result.stdout


def check_commands(path: Path) -> None:
    """Annotate the `date TAB text` lines of `path`. Every later command must accept that corpus."""
    workspace, corpus_path = path.with_name("workspace"), path.with_name("corpus.jsonl")
    lines = filter(None, path.read_bytes().decode(errors="replace").split("\n"))
    rows = [{"date": date, "text": text} for date, _, text in (line.partition("\t") for line in lines)]
    corpus_path.write_text("".join(json.dumps({"id": index} | row) + "\n" for index, row in enumerate(rows)))
    if not rows:
        raise InputError("no rows")
    run_command(workspace, "annotate", corpus_path, "--corpus", "c", "--nested", "--all-languages")

    list(map(json.loads, run_command(workspace, "keyphrases", "c", "--format", "jsonl").split("\n")[:-1]))
    run_command(workspace, "similar", "c", 0)
    run_command(workspace, "trends", "c", allowed_errors=_DATE_ERRORS)
    run_command(workspace, "report", "c", "-o", "-")
    ElementTree.fromstring(run_command(workspace, "graph", "c", "-o", "-"))
    _check_review_round_trip(workspace, path.with_name("reviewed.csv"), path.with_name("accepted.tbx"))


def _check_review_round_trip(workspace: Path, table_path: Path, tbx_path: Path) -> None:
    """Accept every term of the exported table. No unreviewed term may remain, and the TBX export must be readable."""
    list_terms = (workspace, "terms", "c", "--top", 0)
    table = list(csv.DictReader(io.StringIO(run_command(*list_terms, "--format", "csv"), newline="")))
    if not table:
        return
    with table_path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(row | {"status": "accepted"} for row in table)
    run_command(workspace, "review", "c", table_path)
    remaining_terms = run_command(*list_terms, "--status", "unreviewed", "--format", "jsonl")
    assert not remaining_terms, f"accepted terms are still unreviewed: {remaining_terms}"
    tbx_path.write_text(run_command(*list_terms, "--format", "tbx"), encoding="utf-8")
    run_command(workspace, "review", "c", tbx_path)
