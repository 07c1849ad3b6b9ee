"""`serve` with its real server and a real pool worker.

Tests that share the server use separate deployments, and assert only on their own flow runs.
"""

import json
import os
import re
import shutil
import stat
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from flows.context import open_step_context
from tests.dump_server import serve_dumps
from tests.models import register_bundled_model
from tests.processes import (
    HANG_TRIGGER,
    create_fault_injection_environment,
    get_listening_addresses,
    get_program_path,
    has_exited,
    list_process_tree,
    run_conceptmill,
    start_process,
)

CONFIG = """
workspace = "workspace"
retry_after = ["1s"]
contact = "operator@example.org"

[corpora.missing]
paths = "missing.jsonl"

[corpora.unreachable]

[corpora.hanging]
paths = "hanging"

[models.download]
dumps = "missing.xml"

[models.wiki]
dumps = "wiki.xml"
limit = 12
max_minutes = 0.002
work_pool = "gpu"
"""


@dataclass
class ServeProcess:
    """A running `serve`, with a client for its Prefect API."""

    directory: Path
    process: psutil.Process
    api: httpx.Client
    auth_string: str

    def create_client_environment(self, prefect_home):
        return os.environ | {
            "PREFECT_API_URL": str(self.api.base_url).rstrip("/"),
            "PREFECT_API_AUTH_STRING": self.auth_string,
            "PREFECT_HOME": str(prefect_home),
            "DO_NOT_TRACK": "1",
        }

    def send_request(self, method, path, **options):
        # While its SQLite database is locked the server answers 503, which Prefect's own client retries too.
        for _ in range(20):
            if (response := self.api.request(method, path, **options)).status_code != 503:
                break
            time.sleep(0.5)
        return response.raise_for_status().json()

    def post_json(self, path, **body):
        return self.send_request("POST", path, json=body)

    def start_run(self, deployment_name, **parameters):
        (deployment,) = self.post_json("deployments/filter", deployments={"name": {"any_": [deployment_name]}})
        return self.post_json(f"deployments/{deployment['id']}/create_flow_run", parameters=parameters)["id"]

    def find_runs(self, state_type):
        return self.post_json("flow_runs/filter", flow_runs={"state": {"type": {"any_": [state_type]}}})

    def find_pool_runs(self, pool_name):
        return self.post_json("flow_runs/filter", work_pools={"name": {"any_": [pool_name]}})

    def get_final_state(self, run_id):
        state = self.send_request("GET", f"flow_runs/{run_id}")["state"]
        return state if state["type"] in ("COMPLETED", "FAILED", "CANCELLED", "CRASHED") else None

    def list_run_resources(self, resource, run_id):
        return self.post_json(f"{resource}/filter", **{resource: {"flow_run_id": {"any_": [run_id]}}})


@contextmanager
def start_serve(directory, wait_until, **variables):
    log, command = directory / "serve.log", [get_program_path("conceptmill"), "serve", "--port", 0]
    environment = create_fault_injection_environment(directory) | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"} | variables
    with start_process(*command, log=log, cwd=directory, env=environment) as process:
        wait_until(lambda: "Serving" in log.read_text() or has_exited(process))
        assert "Serving" in log.read_text()
        url = re.search(r"http://\S+", log.read_text())[0] + "/api/"
        auth_string = Path(re.search(r"is in (.+)", log.read_text())[1]).read_text().strip()
        with httpx.Client(base_url=url, auth=tuple(auth_string.split(":")), timeout=60, trust_env=False) as api:
            yield ServeProcess(directory, process, api, auth_string)


def select_run_column(cli, expression, run_id):
    return [value for (value,) in cli.sql(f"SELECT {expression} FROM runs WHERE (settings->>'flow_run') = '{run_id}'")]


@pytest.fixture(scope="module")
def cli(new_cli):
    return new_cli()


@pytest.fixture(scope="module")
def serve(cli, example_dump, wait_until):
    directory = cli.workspace.parent
    (directory / "conceptmill.toml").write_text(CONFIG)
    shutil.copy(example_dump, directory / "wiki.xml")
    with start_serve(directory, wait_until) as serve:
        yield serve


@pytest.mark.slow
def test_schedule_fires_again_after_serve_is_killed(new_cli, wait_until):
    cli = new_cli()
    directory = cli.workspace.parent
    (directory / "conceptmill.toml").write_text('[corpora.notes]\npaths = "notes.jsonl"\ninterval = "2s"\n')
    (directory / "notes.jsonl").write_text(json.dumps({"id": 1, "text": HANG_TRIGGER}))
    with start_serve(directory, wait_until) as serve:
        wait_until(lambda: list(directory.glob("*.pid")))
        (crashed_run,) = serve.find_runs("RUNNING")
        processes = list_process_tree(serve.process)
        serve.process.kill()
        wait_until(lambda: all(map(has_exited, processes)), seconds=30)

    (directory / "notes.jsonl").write_text('{"id": 1, "text": "The boiler failed."}\n{"id": 2}\n')
    with start_serve(directory, wait_until, PREFECT_API_AUTH_STRING="user:secret") as serve:
        assert serve.auth_string == "user:secret"
        assert serve.get_final_state(crashed_run["id"])["type"] == "CRASHED"
        (run, *_) = wait_until(lambda: serve.find_runs("COMPLETED"))
        artifacts = {item["description"]: item["data"] for item in serve.list_run_resources("artifacts", run["id"])}
        processes = list_process_tree(serve.process)
        serve.process.terminate()
        wait_until(lambda: all(map(has_exited, processes)), seconds=60)

    assert "Traceback" not in (directory / "serve.log").read_text()
    assert not (cli.workspace / "prefect" / "auth-string").exists()
    assert cli.sql("SELECT surface FROM mentions") == [("boiler",)]
    assert select_run_column(cli, "status", crashed_run["id"]) == ["crashed"]
    assert select_run_column(cli, "status", run["id"]) == ["completed"]
    assert artifacts["annotating"] == 100
    assert {"step": "corpus", "count": "documents", "value": 1} in json.loads(artifacts["Counts"])
    assert json.loads(artifacts["Rejects, the first 100"])[0]["line"] == 2


def test_api_requires_the_auth_string(serve):
    for auth in (None, ("conceptmill", "wrong")):
        assert serve.api.post("deployments/filter", auth=auth).status_code == 401
    events_url = str(serve.api.base_url.join("events/out").copy_with(scheme="ws"))
    with connect(events_url, subprotocols=["prefect"], proxy=None) as socket:
        socket.send(json.dumps({"type": "auth", "token": None}))
        with pytest.raises(ConnectionClosed, match="Auth required"):
            socket.recv(30)
    # The UI shows its login form for this setting, and tests the password with this request.
    assert serve.api.get(serve.api.base_url.join("/ui-settings"), auth=None).json()["auth"] == "BASIC"
    assert serve.api.get("admin/version").status_code == 200


def test_auth_string_is_only_in_a_private_file(serve, cli):
    secret, auth_path = serve.auth_string.partition(":")[2], cli.workspace / "prefect" / "auth-string"
    paths = [path for path in serve.directory.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]
    assert paths == [auth_path]
    assert (stat.S_IMODE(auth_path.stat().st_mode), stat.S_IMODE(auth_path.parent.stat().st_mode)) == (0o600, 0o700)
    for process in list_process_tree(serve.process):
        with suppress(psutil.NoSuchProcess):
            assert secret not in str(process.cmdline())


def test_server_serves_its_ui_on_loopback_only(serve):
    assert get_listening_addresses(serve.process) == {"127.0.0.1"}
    assert "<html" in serve.api.get(serve.api.base_url.join("/")).text
    assert "access-control-allow-origin" not in serve.api.get("health", headers={"Origin": "http://a.example"}).headers


def test_second_serve_on_one_workspace_is_refused(serve):
    assert "Another `serve`" in run_conceptmill("serve", "--port", 0, cwd=serve.directory, timeout=60).stderr


def test_run_reports_a_missing_auth_string(serve, tmp_path):
    environment = serve.create_client_environment(tmp_path) | {"PREFECT_API_AUTH_STRING": ""}
    stderr = run_conceptmill("run", serve.directory / "wiki.xml", cwd=tmp_path, env=environment).stderr
    assert "Set PREFECT_API_AUTH_STRING" in stderr
    assert "Traceback" not in stderr


def test_train_reports_an_unknown_work_pool(serve, tmp_path):
    arguments = ["train", "fast", "--name", "m", "--data", "labels.jsonl", "--work-pool", "typo"]
    process = run_conceptmill(*arguments, cwd=tmp_path, env=serve.create_client_environment(tmp_path))
    assert process.stderr == "Error: The Prefect server has no work pool 'typo'.\n"


def test_run_continues_when_its_lease_cannot_be_renewed(serve, tmp_path):
    script = """
import threading, time, uuid
import flows.orchestration.scheduled
from prefect import flow_engine
from prefect.concurrency import _leases

_leases._RENEWAL_MAX_ATTEMPTS = 1
with flow_engine.maintain_concurrency_lease(uuid.uuid4(), 300, raise_on_lease_renewal_failure=True):
    while any("lease-renewal" in thread.name for thread in threading.enumerate()):
        time.sleep(0.1)
    for _ in range(5):
        time.sleep(0.1)
    print("continued")
"""
    command, environment = [get_program_path("python"), "-c", script], serve.create_client_environment(tmp_path)
    assert subprocess.check_output(command, env=environment, text=True, timeout=60) == "continued\n"


def test_scheduled_download_sends_the_configured_contact(serve, wait_until):
    with serve_dumps() as server:
        run_id = serve.start_run("download", settings={"corpus": "download", "dumps": [f"{server.origin}/missing.xml"]})
        assert "HTTP 404" in wait_until(lambda: serve.get_final_state(run_id))["message"]
    assert ["(operator@example.org)" in headers["User-Agent"] for _, headers in server.requests] == [True]


def test_only_transient_errors_are_retried(serve, cli, wait_until):
    unreachable_cluster = {"cluster": "tcp://127.0.0.1:1", "beam_options": ["--dask_connection_timeout=1"]}
    (serve.directory / "other.txt").write_text("A pump.")
    shared = {"workspace": str(cli.workspace), "options": unreachable_cluster, "retry_delays": [0.1]}
    permanent_id = serve.start_run("missing")
    transient_id = serve.start_run("unreachable", shared=shared, settings={"corpus": "x", "paths": ["other.txt"]})
    assert "missing.jsonl" in wait_until(lambda: serve.get_final_state(permanent_id))["message"]
    assert "is unreachable" in wait_until(lambda: serve.get_final_state(transient_id))["message"]

    def count_attempts(run_id):
        return sum(log["message"].startswith("Error: ") for log in serve.list_run_resources("logs", run_id))

    # Prefect uploads logs in the background.
    wait_until(lambda: count_attempts(permanent_id) >= 1 and count_attempts(transient_id) >= 2, seconds=30)
    assert (count_attempts(permanent_id), count_attempts(transient_id)) == (1, 2)
    for run_id in (permanent_id, transient_id):
        assert select_run_column(cli, "[command, status]", run_id) == [["annotate", "failed"]]
        assert select_run_column(cli, "result.error NOTNULL", run_id) == [True]


@pytest.mark.slow
def test_overlapping_run_is_cancelled_and_cancellation_stops_workers(serve, cli, wait_until):
    (serve.directory / "hanging").mkdir()
    for name in "ab":
        (serve.directory / "hanging" / f"{name}.txt").write_text(f"{HANG_TRIGGER} {name} " * 300_000)
    shared = {"workspace": str(cli.workspace), "options": {"worker_count": 2}, "retry_delays": []}
    run_id = serve.start_run("hanging", shared=shared)
    wait_until(lambda: list(serve.directory.glob("*.pid")))
    overlapping_id = serve.start_run("hanging")
    assert wait_until(lambda: serve.get_final_state(overlapping_id))["type"] == "CANCELLED"

    workers = [psutil.Process(int(path.stem)) for path in serve.directory.glob("*.pid")]
    assert serve.process not in [worker.parent() for worker in workers]
    serve.post_json(f"flow_runs/{run_id}/set_state", state={"type": "CANCELLING"})
    assert wait_until(lambda: serve.get_final_state(run_id))["type"] == "CANCELLED"
    wait_until(lambda: all(map(has_exited, workers)), seconds=30)
    assert select_run_column(cli, "status", run_id) == ["cancelled"]


@pytest.mark.slow
def test_rebuild_trains_in_the_work_pool_and_keeps_a_better_model(serve, cli, wait_until, tmp_path):
    cli("ingest", serve.directory / "wiki.xml", "--corpus", "wiki")
    # The bundled model is far better than the result of one training step.
    with open_step_context(cli.workspace, "train", {}) as context:
        register_bundled_model(context, "wiki")
    models_directory = cli.workspace / "models"
    current_model = (models_directory / "wiki").resolve()

    environment = serve.create_client_environment(tmp_path) | {"PREFECT_WORKER_QUERY_SECONDS": "1"}
    serve.post_json("work_pools/", name="gpu", type="process")
    script = "import asyncio; from prefect.workers.process import ProcessWorker as W; asyncio.run(W('gpu').start())"
    with start_process(get_program_path("python"), "-c", script, log=tmp_path / "worker.log", env=environment):
        run_id = serve.start_run("wiki")
        state = wait_until(lambda: serve.get_final_state(run_id), seconds=300)
        assert state["type"] == "COMPLETED", state["message"]
    assert [run["state"]["type"] for run in serve.find_pool_runs("gpu")] == ["COMPLETED"]
    assert (models_directory / "wiki").resolve() == current_model != (models_directory / "wiki.candidate").resolve()
    assert select_run_column(cli, "result.compare.replaced::BOOL", run_id) == [False]
    assert "Scores" in [artifact["description"] for artifact in serve.list_run_resources("artifacts", run_id)]

    def list_task_names():
        return {task_run["name"] for task_run in serve.list_run_resources("task_runs", run_id)}

    wait_until(lambda: {"ingest wiki", "train wiki.candidate (fast)", "annotate wiki"} <= list_task_names(), seconds=30)
    messages = [log["message"] for log in serve.list_run_resources("logs", run_id)]
    assert any(re.match(r"Inputs: IngestSettings\(corpus='wiki', .*limit=12", message) for message in messages)


def test_heartbeat_timeout_of_a_pool_worker_is_a_transient_error(serve, wait_until, tmp_path):
    serve.post_json("work_pools/", name="crashed", type="process")
    script = """
import pathlib
from flows.orchestration import work_pool

work_pool._HEARTBEAT_TIMEOUT_SECONDS = 1
work_pool.train_in_work_pool("crashed", pathlib.Path(), 1, "cpu")
"""
    log, environment = tmp_path / "log", serve.create_client_environment(tmp_path)
    with start_process(get_program_path("python"), "-c", script, log=log, env=environment, cwd=tmp_path) as submitter:
        (run,) = wait_until(lambda: serve.find_pool_runs("crashed"))
        # A host that crashes as it starts training sends nothing after this state.
        serve.post_json(f"flow_runs/{run['id']}/set_state", state={"type": "RUNNING"}, force=True)
        submitter.wait(60)
    assert "TransientError: The heartbeat of work pool 'crashed' timed out after 1 s" in log.read_text()
    assert serve.send_request("GET", f"flow_runs/{run['id']}")["state"]["type"] in ("CANCELLING", "CANCELLED")
