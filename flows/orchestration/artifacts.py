"""Progress bars and tables for Prefect's UI. They are skipped while the server is unavailable."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from httpx import HTTPError
from prefect.artifacts import create_progress_artifact, create_table_artifact, update_progress_artifact

from beam_jobs.execution.progress import ProgressCallback
from flows.context import StepContext
from flows.settings import SCORE_COLUMNS
from warehouse.query.status import count_view_rows, list_rejects
from warehouse.storage.manifest import Row

_PROGRESS_INTERVAL_SECONDS = 5
_MAX_REJECTS = 100


def create_progress_callback(job_name: str) -> ProgressCallback:
    """Create a progress artifact for `job_name`, and return the callback that updates it."""
    try:
        artifact_id: Any = create_progress_artifact(0, description=job_name)
    except HTTPError:
        return lambda _: None
    reported_at = time.monotonic()

    def report_progress(fraction: float) -> None:
        nonlocal reported_at
        if fraction == 1 or time.monotonic() - reported_at > _PROGRESS_INTERVAL_SECONDS:
            reported_at = time.monotonic()
            with suppress(Exception):
                update_progress_artifact(artifact_id, 100 * fraction, job_name)

    return report_progress


def create_result_artifacts(context: StepContext, corpus: str, evaluations: Sequence[Row] = ()) -> None:
    """Create tables with the counts of the run, the first rejects of `corpus`, and the scores in `evaluations`."""
    counts = [
        {"step": "corpus", "count": view, "value": count_view_rows(context.transaction, view, corpus)}
        for view in ("documents", "rejects")
    ]
    counts += [
        {"step": step_name, "count": count_name, "value": value}
        for step_name, result in context.result.items()
        for count_name, value in result.items()
        if not isinstance(value, dict)
    ]
    tables = {
        "Counts": counts,
        f"Rejects, the first {_MAX_REJECTS}": list_rejects(context.transaction, corpus, _MAX_REJECTS),
        "Scores": [{column: evaluation[column] for column in SCORE_COLUMNS} for evaluation in evaluations],
    }
    for description, rows in tables.items():
        if rows:
            with suppress(HTTPError):
                create_table_artifact(rows, description=description)
