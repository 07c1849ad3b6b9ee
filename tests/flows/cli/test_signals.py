import os
import signal

import pytest

from tests.processes import (
    HANG_TRIGGER,
    create_fault_injection_environment,
    get_program_path,
    has_exited,
    list_process_tree,
    start_process,
)

LONG_QUERY = "SELECT count(*) FROM range(100000000000) t(i) WHERE i % 7 = 3"


@pytest.mark.parametrize(
    ("signal_number", "exit_code"), [(signal.SIGINT, 1), (signal.SIGTERM, 143), (signal.SIGHUP, 129)]
)
def test_signal_interrupts_a_query(cli, tmp_path, wait_until, signal_number, exit_code):
    cli.annotate({"a": "A pump."})
    marker, log = tmp_path / "started.csv", tmp_path / "log"
    query = f"COPY (SELECT 1) TO '{marker}'; {LONG_QUERY}"
    with start_process(get_program_path("conceptmill"), "-w", cli.workspace, "sql", query, log=log) as process:
        wait_until(marker.exists)
        cpu_seconds = process.cpu_times().user
        wait_until(lambda: process.cpu_times().user > cpu_seconds + 0.2)
        process.send_signal(signal_number)
        assert process.wait(10) == exit_code
    assert log.read_text().strip() == "Aborted!"


def test_sigterm_during_an_export_leaves_no_files_or_processes(cli, tmp_path, tmp_path_factory, wait_until):
    cli.annotate({name: f"The steam turbine {name} drives a pump. " * 15_000 for name in "abc"})
    # The path of a Unix socket must be short.
    output_directory, temporary_directory, log = tmp_path / "out", tmp_path_factory.mktemp("t"), tmp_path / "log"
    output_directory.mkdir()
    arguments = ["export", "c", "--format", "conll", "--workers", 2, "-o", output_directory / "c.conll"]
    environment = os.environ | {"TMPDIR": str(temporary_directory)}
    with start_process(
        get_program_path("conceptmill"), "-w", cli.workspace, *arguments, log=log, env=environment
    ) as process:
        wait_until(lambda: list(output_directory.glob("*/job-*")) or has_exited(process))
        children = process.children(recursive=True)
        process.terminate()
        assert process.wait(60) == 143
        wait_until(lambda: all(map(has_exited, children)), seconds=30)
    assert log.read_text().strip().splitlines()[-1:] == ["Aborted!"]
    assert "Traceback" not in log.read_text()
    assert [*output_directory.iterdir(), *temporary_directory.glob("pymp-*")] == []


@pytest.mark.parametrize("worker_count", [1, 2])
def test_ctrl_c_during_a_shard_keeps_the_published_state(cli, tmp_path, wait_until, worker_count):
    cli.annotate({"a": "A pump."})
    for name in "bc":
        (tmp_path / f"{name}.txt").write_text(f"{HANG_TRIGGER} {name} " * 300_000)
    arguments = ["annotate", tmp_path / "b.txt", tmp_path / "c.txt", "--corpus", "c", "--workers", worker_count]
    command, log = [get_program_path("conceptmill"), "-w", cli.workspace, *arguments], tmp_path / "log"
    environment = create_fault_injection_environment(tmp_path)
    with start_process(*command, log=log, env=environment, start_new_session=True) as process:
        (pid_path, *_) = wait_until(lambda: list(tmp_path.glob("*.pid")))
        assert (int(pid_path.stem) == process.pid) == (worker_count == 1)
        processes = list_process_tree(process)
        os.killpg(process.pid, signal.SIGINT)  # A terminal signals the whole process group.
        assert process.wait(60) == 1
        wait_until(lambda: all(map(has_exited, processes)), seconds=30)
    assert log.read_text().strip().splitlines()[-1] == "Aborted!"
    assert "Traceback" not in log.read_text()
    assert cli.sql("SELECT doc_id FROM documents") == [("a",)]
