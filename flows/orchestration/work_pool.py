"""Train on a worker of a Prefect work pool, which must share the workspace's file system."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from prefect import flow, get_client
from prefect.deployments import run_deployment
from prefect.logging.handlers import APILogHandler
from prefect.states import Cancelled, Cancelling, Failed, State
from prefect.types.entrypoint import EntrypointType

from beam_jobs.errors import TransientError
from ce_models.errors import ModelError
from flows.logs import send_logs
from flows.orchestration.artifacts import create_progress_callback
from flows.orchestration.client import convert_api_errors
from flows.trainer_process import run_trainer_process

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
_LOG_INTERVAL_SECONDS = 60
_HEARTBEAT_INTERVAL_SECONDS = 10
_HEARTBEAT_TIMEOUT_SECONDS = 300
_HEARTBEAT_FILE = "heartbeat"
_PERMANENT_FAILURE_STATE = "Refused"


@flow(name="conceptmill-train")
def run_training(training_directory: Path, seconds: float, device: str) -> State | None:
    """Run the trainer on the pool's worker."""
    try:
        if not training_directory.is_dir():
            raise ModelError(
                f"The work pool's worker cannot access {training_directory}. Mount the workspace at the same path."
            )
        with send_logs(logging.StreamHandler(), APILogHandler()), _write_heartbeats(training_directory):
            run_trainer_process(training_directory, seconds, device, create_progress_callback)
    except ModelError as error:
        return Failed(name=_PERMANENT_FAILURE_STATE, message=str(error))
    return None


def train_in_work_pool(pool_name: str, training_directory: Path, seconds: float, device: str) -> None:
    """Submit `run_training` to the work pool `pool_name`, and wait for it to complete."""
    deployment: Any = run_training.to_deployment(
        pool_name,
        work_pool_name=pool_name,
        job_variables={"env": {"DO_NOT_TRACK": "1"}},
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    parameters = {"training_directory": str(training_directory), "seconds": seconds, "device": device}
    with convert_api_errors():
        flow_run: Any = run_deployment(deployment.apply(), parameters=parameters, timeout=0)
        state = _wait_for_final_state(pool_name, flow_run, training_directory / _HEARTBEAT_FILE)
    if state.name == _PERMANENT_FAILURE_STATE or state.is_cancelled():
        raise ModelError(state.message or f"Training in work pool {pool_name!r} was cancelled.")
    if not state.is_completed():
        raise TransientError(f"Training in work pool {pool_name!r} ended in state {state.name}: {state.message}")


def _wait_for_final_state(pool_name: str, flow_run: Any, heartbeat_path: Path) -> State:
    """Poll `flow_run`, and cancel it if this function is interrupted or `heartbeat_path` stops changing.

    The heartbeat is needed because Prefect reports a run as running indefinitely after its host has crashed.
    """
    state, last_heartbeat = flow_run.state, b""
    alive_at, logged_at = time.monotonic(), -math.inf
    with get_client(sync_client=True) as client:
        try:
            while not state.is_final():
                now, heartbeat = time.monotonic(), heartbeat_path.read_bytes() if heartbeat_path.exists() else b""
                if state.is_scheduled() or heartbeat != last_heartbeat:
                    alive_at, last_heartbeat = now, heartbeat
                if now - alive_at > _HEARTBEAT_TIMEOUT_SECONDS:
                    raise TransientError(
                        f"The heartbeat of work pool {pool_name!r} timed out after {_HEARTBEAT_TIMEOUT_SECONDS} s. "
                        "Run the command again to resume."
                    )
                if now - logged_at > _LOG_INTERVAL_SECONDS:
                    logger.info("training in work pool %s as flow run %s: %s", pool_name, flow_run.name, state.name)
                    logged_at = now
                time.sleep(_POLL_SECONDS)
                state = client.read_flow_run(flow_run.id).state
        finally:
            if not state.is_final():
                client.set_flow_run_state(flow_run.id, Cancelled() if state.is_scheduled() else Cancelling())
    return state


@contextmanager
def _write_heartbeats(training_directory: Path) -> Iterator[None]:
    finished = threading.Event()

    def write_timestamps() -> None:
        while not finished.wait(_HEARTBEAT_INTERVAL_SECONDS):
            with suppress(OSError):
                (training_directory / _HEARTBEAT_FILE).write_text(str(time.time()), encoding="ascii")

    threading.Thread(target=write_timestamps, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
