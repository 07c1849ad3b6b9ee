"""The flows that `serve` deploys. Each retries transient errors, and adds a row to `runs` whatever its outcome."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
from httpx import TransportError
from prefect import Task, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from beam_jobs.errors import TransientError
from beam_jobs.execution.options import ExecutionOptions
from flows.context import log_lock_wait, record_finished_run
from flows.logs import send_logs
from flows.orchestration import tasks
from flows.orchestration.artifacts import create_result_artifacts
from flows.orchestration.client import check_training_target
from flows.orchestration.crash_recovery import exit_when_serve_exits, refuse_to_wait
from flows.orchestration.outages import tolerate_lease_renewal_failures
from flows.orchestration.pipeline import open_flow_context, run_steps
from flows.settings import AnnotateSettings, RunSettings
from flows.steps.gc import collect_garbage
from warehouse.errors import WorkspaceError
from warehouse.storage.manifest import Row
from warehouse.transaction import begin_transaction

logger = logging.getLogger(__name__)

_TRANSIENT_ERRORS = (
    TransientError,
    OSError,
    TransportError,
    MemoryError,
    duckdb.IOException,
    duckdb.OutOfMemoryException,
)

# At import, because Prefect starts to renew the lease before it calls the flow.
tolerate_lease_renewal_failures()


@dataclass(frozen=True, kw_only=True)
class SharedSettings:
    """The settings that apply to every schedule of a workspace."""

    workspace: Path
    options: ExecutionOptions
    retry_delays: tuple[float, ...]
    """The seconds to wait before each retry."""


@flow(name="conceptmill-annotate")
def run_annotate(shared: SharedSettings, settings: AnnotateSettings) -> None:
    with _supervise_run(shared.workspace, "annotate", _describe_settings(settings)):
        _add_retries(attempt_annotate, shared)(shared, settings)


@flow(name="conceptmill-rebuild")
def run_rebuild(shared: SharedSettings, settings: RunSettings) -> None:
    with _supervise_run(shared.workspace, "run", _describe_settings(settings)):
        _add_retries(attempt_rebuild, shared)(shared, settings)


@flow(name="conceptmill-gc")
def run_gc(shared: SharedSettings) -> None:
    with _supervise_run(shared.workspace, "gc", {}):
        _add_retries(attempt_gc, shared)(shared)


COMMANDS_BY_FLOW = {run_annotate.name: "annotate", run_rebuild.name: "run", run_gc.name: "gc"}


# An attempt holds the workspace lock only while it runs, and resumes the work of the previous attempt.
@task(task_run_name="attempt to annotate {settings.corpus}", cache_policy=NO_CACHE)
def attempt_annotate(shared: SharedSettings, settings: AnnotateSettings) -> None:
    options, stored_settings = shared.options.with_device(settings.device), _describe_settings(settings)
    with (
        _log_error(),
        open_flow_context(shared.workspace, "annotate", stored_settings, options, always_record=True) as context,
    ):
        tasks.annotate_corpus(context, settings)
        create_result_artifacts(context, settings.corpus)


@task(task_run_name="attempt to rebuild {settings.corpus}", cache_policy=NO_CACHE)
def attempt_rebuild(shared: SharedSettings, settings: RunSettings) -> None:
    options = shared.options.with_device(settings.device, settings.work_pool)
    stored_settings = _describe_settings(settings)
    with _log_error():
        check_training_target(settings.device, settings.work_pool)
        with open_flow_context(shared.workspace, "run", stored_settings, options, always_record=True) as context:
            run_steps(context, settings, keep_better_model=True)


@task(task_run_name="attempt to collect garbage", cache_policy=NO_CACHE)
def attempt_gc(shared: SharedSettings) -> None:
    with _log_error():
        freed_bytes = collect_garbage(shared.workspace, always_record=True).freed_bytes
    logger.info(f"Freed {freed_bytes / 1e6:,.1f} MB.")


def _add_retries[**Parameters](attempt: Task[Parameters, None], shared: SharedSettings) -> Task[Parameters, None]:
    delays = list(shared.retry_delays)
    return attempt.with_options(retries=len(delays), retry_delay_seconds=delays, retry_condition_fn=_is_transient)


def _is_transient(_task: Any, _task_run: Any, state: Any) -> bool:
    return isinstance(state.data, _TRANSIENT_ERRORS)


@contextmanager
def _log_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.error("Error: %s", error)
        raise


@contextmanager
def _supervise_run(workspace: Path, command: str, settings: Row) -> Iterator[None]:
    """Route the logs of the flow run's process, and add a row to `runs` if the block fails or is cancelled."""
    exit_when_serve_exits()
    started_at = datetime.now(UTC)
    with send_logs(logging.StreamHandler(), APILogHandler()):
        try:
            yield
        except BaseException as error:
            has_failed = isinstance(error, Exception)
            status, result = ("failed", {"error": str(error)}) if has_failed else ("cancelled", {})
            # A cancelled run must exit promptly, so it does not wait for the workspace lock.
            on_wait = log_lock_wait if has_failed else refuse_to_wait
            with (
                suppress(WorkspaceError, *_TRANSIENT_ERRORS),
                begin_transaction(workspace, on_wait=on_wait, allow_corruption=True) as transaction,
            ):
                record_finished_run(transaction, command, settings, started_at, status, result)
            raise


def _describe_settings(settings: AnnotateSettings | RunSettings) -> Row:
    """Return the value for `runs.settings`."""
    return asdict(settings) | {"flow_run": flow_run.id}
