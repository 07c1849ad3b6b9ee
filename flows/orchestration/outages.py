"""Keep runs alive while a Prefect server is unavailable. Prefect has no settings for this, so it is patched."""

import logging
from collections.abc import Callable
from typing import Any

from prefect import flow_engine
from prefect.runner._scheduled_run_poller import ScheduledRunPoller
from prefect.utilities.services import is_transient_http_error

logger = logging.getLogger(__name__)


def tolerate_lease_renewal_failures() -> None:
    """Keep a run alive if it cannot renew its concurrency lease. The workspace lock already prevents overlap."""
    maintain_lease: Callable[..., Any] = flow_engine.maintain_concurrency_lease

    def maintain_lease_without_raising(*arguments: Any, **options: Any) -> Any:
        return maintain_lease(*arguments, **options | {"raise_on_lease_renewal_failure": False})

    flow_engine.maintain_concurrency_lease = maintain_lease_without_raising


def tolerate_polling_failures() -> None:
    """Keep Prefect's runner alive, which otherwise exits and ends its runs after three consecutive failed polls."""
    get_runs = ScheduledRunPoller._get_scheduled_flow_runs

    async def get_runs_if_available(self: ScheduledRunPoller) -> list[Any]:
        try:
            return await get_runs(self)
        except Exception as error:
            if not is_transient_http_error(error):
                raise
            logger.warning("The Prefect server is unavailable (%s). Retrying.", type(error).__name__)
            return []

    ScheduledRunPoller._get_scheduled_flow_runs = get_runs_if_available  # type: ignore[method-assign]
