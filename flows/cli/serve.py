"""The command that runs schedules."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from flows.cli import options
from flows.cli.options import add_worker_options, workspace_option


@click.command()
@click.argument("config_path", metavar="[FILE]", default="conceptmill.toml", type=click.Path(path_type=Path))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=4200,
    show_default=True,
    help="The port of the Prefect server and its UI.",
)
@click.option("--check", is_flag=True, help="Validate the file and exit.")
@click.option("--example", is_flag=True, help="Print a commented example file and exit.")
@options.add_gpu_options
@add_worker_options
@workspace_option
def serve(config_path: Path, port: int, check: bool, example: bool, device: str) -> None:
    """Run the schedules of FILE (conceptmill.toml) until stopped.

    Uses the Prefect server in PREFECT_API_URL, or else starts one on 127.0.0.1 with a generated password.
    """
    if example:
        from importlib.resources import files

        click.echo(files("flows.orchestration").joinpath("example.toml").read_text(encoding="utf-8"), nl=False)
        return

    from filelock import FileLock, Timeout

    from beam_jobs.io.downloads import CONTACT_VARIABLE
    from flows.orchestration.config import read_config
    from flows.orchestration.server import use_prefect_api, write_auth_string
    from flows.steps.model_registry import validate_model_name
    from warehouse.storage.part_store import compute_part_key
    from warehouse.transaction import initialize_workspace

    config = read_config(config_path)
    execution_options = options.get_execution_options(config.execution_options)
    for name in config.models:
        validate_model_name(name)
    if check:
        click.echo(f"{config_path} is valid.")
        return
    root, has_external_server = options.get_workspace_root(config.workspace), bool(os.environ.get("PREFECT_API_URL"))
    initialize_workspace(root)
    try:
        lock = FileLock(root / "serve.lock").acquire(timeout=0)
        use_prefect_api(root, port)
    except Timeout:
        raise click.ClickException(f"Another `serve` is running on {root}.") from None
    except OSError as error:
        advice = "Specify another --port, or set PREFECT_API_URL to use the server on that port."
        raise (
            click.ClickException(f"Port {port} is in use. {advice}") if error.errno == errno.EADDRINUSE else error
        ) from None
    click.echo(f"Workspace {root}\nPrefect at {os.environ['PREFECT_API_URL'].removesuffix('/api')}", err=True)
    if not has_external_server:
        click.echo(f"Its password (PREFECT_API_AUTH_STRING) is in {write_auth_string(root)}", err=True)
        # A log file or the journal may be readable by other accounts.
        if sys.stderr.isatty():
            click.echo(f"Password: {os.environ['PREFECT_API_AUTH_STRING']}", err=True)
    if config.contact and not os.environ.get(CONTACT_VARIABLE):
        os.environ[CONTACT_VARIABLE] = config.contact

    from flows.orchestration.deployments import serve_deployments
    from flows.orchestration.scheduled import SharedSettings

    retry_delays = tuple(delay.total_seconds() for delay in config.retry_after)
    shared = SharedSettings(workspace=root, options=execution_options, retry_delays=retry_delays)
    suffix = f"-{compute_part_key(str(root))[:6]}" if has_external_server else ""
    with lock, suppress(KeyboardInterrupt):
        serve_deployments(config, shared, suffix)


COMMANDS = (serve,)
