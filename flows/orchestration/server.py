"""Select the Prefect API for flow runs: the one at `PREFECT_API_URL`, or else our own server on loopback.

Prefect's own temporary server outlives a killed run. This one does not.
"""

import atexit
import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path

from ce_models.training.parent_watchdog import exit_when_stdin_closes

_LOOPBACK = "127.0.0.1"
_RETENTION_SETTINGS = {
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": str(30 * 24 * 3600),
}
"""By default, Prefect keeps every flow run with its logs and artifacts."""


def configure_prefect() -> None:
    """Set the environment variables that Prefect reads on import."""
    os.environ.update(DO_NOT_TRACK="1", PREFECT_SERVER_ANALYTICS_ENABLED="false")
    os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    # The steps report their own progress, and the command line their errors, without Prefect's tracebacks.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


def use_prefect_api(workspace: Path, port: int | None = None) -> None:
    """Start a server for the lifetime of this process, unless `PREFECT_API_URL` is set.

    With `port`, the server also runs the scheduler and the UI.
    """
    configure_prefect()
    if os.environ.get("PREFECT_API_URL"):
        return

    home = Path(os.environ.setdefault("PREFECT_HOME", str(workspace / "prefect")))
    # The database holds logs and excerpts of rejected rows.
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Every local account can connect to a loopback port, but none can read this process's environment.
    auth_string = os.environ["PREFECT_API_AUTH_STRING"] = (
        os.environ.get("PREFECT_SERVER_API_AUTH_STRING")
        or os.environ.get("PREFECT_API_AUTH_STRING")
        or f"conceptmill:{secrets.token_hex(16)}"
    )
    os.environ["no_proxy"] = f"{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')},{_LOOPBACK}".lstrip(",")
    # Requests queue at the socket until the server is ready, so nothing needs to poll for it.
    with socket.create_server((_LOOPBACK, port or 0)) as listener:
        origin = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        # A database outside the workspace may hold the user's other flows.
        is_own_database = home == workspace / "prefect" and not any(
            "DATABASE_CONNECTION" in name for name in os.environ
        )
        environment = {
            **(_RETENTION_SETTINGS if is_own_database else {}),
            **os.environ,
            "PREFECT_SERVER_API_AUTH_STRING": auth_string,
            "PREFECT_UI_ENABLED": str(port is not None),
            "PREFECT_UI_API_URL": "/api",
            "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            # By default, any page open in a browser on this machine could start runs.
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
        }
        command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, env=environment, pass_fds=[listener.fileno()], start_new_session=True
        )
    os.environ["PREFECT_API_URL"] = f"{origin}/api"
    # Prefect sends its last logs and events as the interpreter exits, before this hook runs.
    atexit.register(server.communicate)


def write_auth_string(workspace: Path) -> Path:
    """Write our own server's auth string to a file that only its owner can read, until this process exits."""
    path = workspace / "prefect" / "auth-string"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    # An existing file would keep its permissions.
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(os.environ["PREFECT_API_AUTH_STRING"] + "\n", encoding="utf-8")
    atexit.register(path.unlink, missing_ok=True)
    return path


def _run_server(descriptor: int) -> None:
    exit_when_stdin_closes()

    import uvicorn
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    app = create_app(ephemeral=os.environ["PREFECT_UI_ENABLED"] == "False")
    host_checked_app = TrustedHostMiddleware(app, allowed_hosts=[_LOOPBACK, "localhost"])
    config = uvicorn.Config(host_checked_app, log_level="error", lifespan="on")
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _run_server(int(sys.argv[1]))
