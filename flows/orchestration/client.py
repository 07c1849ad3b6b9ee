"""Check the Prefect API before a flow starts, and convert failed requests into one-line errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from beam_jobs.errors import ConfigurationError, TransientError
from ce_models.extras import PYTORCH, SPACY, require_training_extra
from flows.orchestration.server import configure_prefect
from flows.trainer_process import check_trainer_device


@contextmanager
def convert_api_errors() -> Iterator[None]:
    server = f"The Prefect server at {os.environ['PREFECT_API_URL']}"
    try:
        yield
    except httpx.HTTPStatusError as error:
        if error.response.status_code in (401, 403):
            raise ConfigurationError(
                f"{server} rejected the credentials. Set PREFECT_API_AUTH_STRING to its auth string; "
                "`serve` writes that of its own server to WORKSPACE/prefect/auth-string."
            ) from error
        raise TransientError(f"{server} returned an error: {error}") from error
    except httpx.HTTPError as error:
        raise TransientError(f"{server} is unreachable: {error}") from error


def check_prefect_api() -> None:
    """Send a request to the API. Starting a flow would report the same errors with a traceback."""
    from prefect import get_client

    with convert_api_errors(), get_client(sync_client=True) as client:
        client.hello()


def check_work_pool(name: str) -> None:
    """Raise `ConfigurationError` unless the server at `PREFECT_API_URL` has the work pool `name`."""
    if not os.environ.get("PREFECT_API_URL"):
        raise ConfigurationError(f"The work pool {name!r} requires a Prefect server. Set PREFECT_API_URL to its URL.")
    configure_prefect()
    from prefect import get_client
    from prefect.exceptions import ObjectNotFound

    try:
        with convert_api_errors(), get_client(sync_client=True) as client:
            client.read_work_pool(name)
    except ObjectNotFound:
        raise ConfigurationError(f"The Prefect server has no work pool {name!r}.") from None


def check_training_target(device: str, work_pool: str | None) -> None:
    """Check `work_pool`, or else the local `device`. A pool's devices are checked by its worker."""
    require_training_extra("Training on a wiki", PYTORCH, SPACY)
    if work_pool:
        check_work_pool(work_pool)
    else:
        check_trainer_device(device)
