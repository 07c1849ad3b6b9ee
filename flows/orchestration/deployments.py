"""Deploy the schedules of `conceptmill.toml` to Prefect, and run them."""

import asyncio
import logging
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from prefect import Flow, get_client
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.runner import Runner
from prefect.schedules import Cron, Interval, Schedule
from prefect.types.entrypoint import EntrypointType
from pydantic_core import to_jsonable_python

from flows.orchestration import scheduled
from flows.orchestration.client import convert_api_errors
from flows.orchestration.config import Config, ScheduleTable
from flows.orchestration.crash_recovery import SERVE_PID_VARIABLE, crash_orphaned_runs
from flows.orchestration.outages import tolerate_polling_failures
from flows.orchestration.scheduled import SharedSettings

logger = logging.getLogger(__name__)

_INTERVAL_ANCHOR = datetime(2001, 1, 1, tzinfo=UTC)
"""Midnight on a Monday. With the start of `serve` as the anchor, every restart would postpone the next run."""
_NO_OVERLAP = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)
_FORBIDDEN_NAME_CHARACTERS = str.maketrans("/%&<>", "_____")


def serve_deployments(config: Config, shared: SharedSettings, suffix: str) -> None:
    """Deploy the schedules of `config` and run them until interrupted.

    `suffix` distinguishes this workspace's deployments on an external server, and is empty for our own server.
    """
    runner, tag, served_ids = Runner(limit=None), f"conceptmill{suffix}", set()
    os.environ[SERVE_PID_VARIABLE] = str(os.getpid())
    # Nothing restarts our own server, so if that one fails, `serve` should exit.
    if suffix:
        tolerate_polling_failures()
    with convert_api_errors(), get_client(sync_client=True) as client:
        tag_filter = DeploymentFilter(tags=DeploymentFilterTags(all_=[tag]))
        existing_ids = [deployment.id for deployment in client.read_deployments(deployment_filter=tag_filter)]
        # A clean shutdown pauses the deployments too. Pausing deletes the runs that became due while `serve` was down.
        for deployment_id in existing_ids:
            client.pause_deployment(deployment_id)
        if existing_ids:
            crash_orphaned_runs(client, existing_ids, shared.workspace, scheduled.COMMANDS_BY_FLOW)
        for flow, name, table, parameters in _iter_deployments(config):
            deployment: Any = flow.to_deployment(
                name.translate(_FORBIDDEN_NAME_CHARACTERS) + suffix,
                schedules=_create_schedules(table),
                parameters=to_jsonable_python({"shared": shared, **parameters}),
                concurrency_limit=_NO_OVERLAP,
                tags=[tag],
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            served_ids.add(runner.add_deployment(deployment))
            logger.info("%s/%s: %s", flow.name, deployment.name, _describe_schedule(table))
        for deployment_id in set(existing_ids) - served_ids:
            client.delete_deployment(deployment_id)
    logger.info("Serving. Stop with Ctrl-C.")
    asyncio.run(runner.start())


def _iter_deployments(config: Config) -> Iterator[tuple[Flow[..., None], str, ScheduleTable, dict[str, Any]]]:
    """Yield the flow, name, table and flow parameters of each deployment."""
    for name, model_table in config.models.items():
        yield scheduled.run_rebuild, name, model_table, {"settings": model_table.create_settings(name)}
    for name, corpus_table in config.corpora.items():
        yield scheduled.run_annotate, name, corpus_table, {"settings": corpus_table.create_settings(name)}
    if config.gc:
        yield scheduled.run_gc, "gc", config.gc, {}


def _create_schedules(table: ScheduleTable) -> list[Schedule]:
    if table.cron:
        return [Cron(table.cron, timezone=table.timezone, active=True)]
    return [Interval(table.interval, anchor_date=_INTERVAL_ANCHOR, active=True)] if table.interval else []


def _describe_schedule(table: ScheduleTable) -> str:
    if table.cron:
        return f"cron {table.cron} ({table.timezone})"
    return f"every {table.interval}" if table.interval else "manual runs only"
