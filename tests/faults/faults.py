"""Each public function runs one trial with one fault, and returns a description of the outcome."""

import os
import resource
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.commands import CONCEPTMILL, run_conceptmill
from tests.faults.scenario import Scenario, hash_published_state, hash_state, open_plain_client
from warehouse.storage.files import get_disk_usage

_MAX_KILL_ATTEMPTS = 100
_COMMIT_OPERATION_COUNT = 25
"""The commit, and the freeing that follows it, lie within this many final file operations of a command."""
_QUERY_COMMANDS = (
    ("keyphrases", "c"),
    ("graph", "c", "-o", "-"),
    ("similar", "c", "1"),
    ("trends", "c"),
    ("terms", "c"),
)


def kill_the_driver(scenario: Scenario) -> str:
    return _kill_process(scenario, lambda driver: [driver])


def kill_a_worker(scenario: Scenario) -> str:
    return _kill_process(scenario, _list_workers)


def kill_during_commit(scenario: Scenario) -> str:
    first_index = max(scenario.operation_count - _COMMIT_OPERATION_COUNT, 1)
    operation_index = scenario.rng.randint(first_index, scenario.operation_count)
    process = scenario.run_until_operation(workspace := scenario.copy_workspace(), operation_index)
    assert process.returncode == -signal.SIGKILL, f"File operation {operation_index} was not reached: {process.stderr}"
    return scenario.check_recovery(workspace)


def _list_workers(driver: psutil.Process) -> list[psutil.Process]:
    """Return the trainer, and the workers, which are children of the driver's fork server."""
    trainers = [child for child in driver.children() if "ce_models.training" in child.cmdline()]
    return trainers + [worker for child in driver.children() for worker in child.children()]


def _kill_process(scenario: Scenario, list_targets: Callable[[psutil.Process], list[psutil.Process]]) -> str:
    """Kill one of `list_targets(driver)` at a random time. If there is none at that time, repeat the trial."""
    for _ in range(_MAX_KILL_ATTEMPTS):
        has_killed = False
        with scenario.start_command(workspace := scenario.copy_workspace()) as driver, suppress(psutil.NoSuchProcess):
            scenario.sleep_random_time()
            if driver.poll() is None and (targets := list_targets(driver)):
                scenario.rng.choice(targets).kill()
                has_killed = True
            else:
                driver.kill()
        if has_killed:
            return scenario.check_recovery(workspace)
    raise AssertionError(f"There was no process to kill in {_MAX_KILL_ATTEMPTS} attempts.")


def limit_file_sizes(scenario: Scenario) -> str:
    """Simulate a full disk with `RLIMIT_FSIZE`, which needs no privileges."""
    workspace = scenario.copy_workspace()
    max_bytes = scenario.rng.randrange(max(path.stat().st_size for path in workspace.glob("parts/*/*.parquet")) // 2)
    set_limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (max_bytes, max_bytes))
    with scenario.start_command(workspace, preexec_fn=set_limit) as driver:
        pass
    is_complete = driver.returncode == 0 and hash_published_state(workspace) == scenario.new_state
    assert is_complete or "Error: " in driver.stderr_text, f"A failed write was not reported: {driver.stderr_text}"
    return scenario.check_recovery(workspace)


def fill_the_disk(scenario: Scenario) -> str:
    """Fill the file system, except for a random fraction of the workspace's size."""
    workspace = scenario.copy_workspace()
    free_bytes = scenario.rng.randrange(get_disk_usage(workspace))
    with (filler_path := workspace.with_name("filler")).open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(workspace).free - free_bytes)
    with scenario.start_command(workspace) as driver:
        pass
    filler_path.unlink()
    is_reported = any(cause in driver.stderr_text for cause in ("No space left", "disk full"))
    assert driver.returncode == 0 or is_reported, f"The error does not name the full disk: {driver.stderr_text}"
    return scenario.check_recovery(workspace)


def corrupt_a_part(scenario: Scenario) -> str:
    workspace = scenario.copy_workspace()
    part_type = scenario.rng.choice(["documents", "mentions", "concepts", "rejects"])
    part = scenario.rng.choice(sorted(path for path in workspace.glob(f"parts/{part_type}/*") if path.stem != "empty"))
    content = bytearray(part.read_bytes())
    content[scenario.rng.randrange(len(content))] ^= 0xFF
    part.write_bytes(content)
    assert str(part) in scenario.run_command(workspace), f"The corrupt part {part} was not reported."
    run_conceptmill(workspace, "repair")
    scenario.run_command(workspace)
    scenario.check_recovery(workspace)
    return "an error that names the part"


def start_a_second_writer(scenario: Scenario) -> str:
    with scenario.start_command(workspace := scenario.copy_workspace()) as first:
        scenario.sleep_random_time()
        with scenario.start_command(workspace) as second:
            pass
    assert first.returncode == second.returncode == 0, first.stderr_text + second.stderr_text
    return scenario.check_recovery(workspace)


def keep_a_reader_open(scenario: Scenario) -> str:
    with open_plain_client(workspace := scenario.copy_workspace()) as reader:
        scenario.run_command(workspace)
        run_conceptmill(workspace, "gc")
        assert hash_state(reader) == scenario.old_state, "The rows of an open reader changed."
    return scenario.check_recovery(workspace)


def run_queries_concurrently(scenario: Scenario) -> str:
    """Query the corpus `c` while the command replaces its parts. Each output must be of the old or new state."""
    workspace = scenario.copy_workspace()
    old_outputs = {command: _run_query(workspace, command) for command in _QUERY_COMMANDS}
    concurrent_outputs = set()
    with scenario.start_command(workspace) as driver:
        for command in cycle(scenario.rng.sample(_QUERY_COMMANDS, len(_QUERY_COMMANDS))):
            concurrent_outputs.add((command, _run_query(workspace, command)))
            if driver.poll() is not None:
                break
    for command, output in concurrent_outputs - old_outputs.items():
        assert output == _run_query(workspace, command), f"The output of {command[0]} is of neither state."
    return scenario.check_recovery(workspace)


def _run_query(workspace: Path, command: tuple[str, ...]) -> str:
    process = subprocess.run([CONCEPTMILL, "-w", workspace, *command], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def move_the_workspace(scenario: Scenario) -> str:
    """Rename the workspace directory while the command runs."""
    with scenario.start_command(workspace := scenario.copy_workspace()):
        scenario.sleep_random_time()
        moved_workspace = workspace.rename(workspace.with_name("moved"))
    run_conceptmill(moved_workspace, "status")
    return scenario.check_recovery(moved_workspace)
