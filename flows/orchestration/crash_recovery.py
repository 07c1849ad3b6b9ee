"""Clean up after a `serve` process that was killed without a chance to shut down."""

import logging
import os
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.states import Crashed

from warehouse.errors import WorkspaceError
from warehouse.storage.run_log import has_flow_run
from warehouse.transaction import begin_transaction

logger = logging.getLogger(__name__)

SERVE_PID_VARIABLE = "CONCEPTMILL_SERVE_PID"

_POLL_SECONDS = 0.5
_MESSAGE = "`serve` was killed before this run finished."
_ACTIVE_STATES = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING", "PAUSED"]}}


def exit_when_serve_exits() -> None:
    """Exit if `serve` exits: an orphaned run could not be cancelled, and would keep the workspace locked."""

    def watch_parent(serve_pid: int) -> None:
        while os.getppid() == serve_pid:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    if serve_pid := os.environ.get(SERVE_PID_VARIABLE):
        threading.Thread(target=watch_parent, args=(int(serve_pid),), daemon=True).start()


def crash_orphaned_runs(
    client: SyncPrefectClient, deployment_ids: Sequence[UUID], workspace: Path, commands: Mapping[str, str]
) -> None:
    """Mark active runs as crashed, which frees their concurrency slots. The caller must hold `serve.lock`.

    `commands` maps a flow's name to its `command` in the `runs` table.
    """
    run_filter = FlowRunFilter.model_validate({"deployment_id": {"any_": deployment_ids}, "state": _ACTIVE_STATES})
    for run in client.read_flow_runs(flow_run_filter=run_filter):
        task_filter = TaskRunFilter.model_validate({"flow_run_id": {"any_": [run.id]}, "state": _ACTIVE_STATES})
        for task_run in client.read_task_runs(task_run_filter=task_filter):
            client.set_task_run_state(task_run.id, Crashed(message=_MESSAGE), force=True)
        if run.start_time:
            _record_crash(workspace, commands[client.read_flow(run.flow_id).name], run)
        client.set_flow_run_state(run.id, Crashed(message=_MESSAGE), force=True)
        logger.info("Marked the flow run %s as crashed: %s", run.name, _MESSAGE)


def refuse_to_wait() -> None:
    """Fail instead of waiting for the workspace lock, as the `on_wait` callback of `begin_transaction`."""
    raise BlockingIOError


def _record_crash(workspace: Path, command: str, run: FlowRun) -> None:
    assert run.start_time
    # The schedules must start even if the workspace is locked or corrupt.
    with (
        suppress(WorkspaceError, OSError),
        begin_transaction(workspace, on_wait=refuse_to_wait, allow_corruption=True) as transaction,
    ):
        # A run can be killed between its commit and its final Prefect state.
        if not has_flow_run(workspace, transaction.manifest.runs, str(run.id)):
            transaction.manifest.record_run(
                command=command,
                settings=run.parameters.get("settings", {}) | {"flow_run": str(run.id)},
                started_at=run.start_time,
                seconds=None,  # The time of the crash is unknown.
                status="crashed",
                result={"error": _MESSAGE},
            )
