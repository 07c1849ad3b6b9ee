"""Helpers for tests that run the installed commands as real processes."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

CRASH_TRIGGER, HANG_TRIGGER = "Crashtrigger", "Hangtrigger"


def get_program_path(name):
    return Path(sys.executable).with_name(name)


def run_conceptmill(*arguments, **options):
    command = [get_program_path("conceptmill"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


@contextmanager
def start_process(*command, log, **options):
    """Yield a process that writes its output to the file `log`. Kill it and its descendants after the block."""
    with (
        log.open("w") as log_file,
        psutil.Popen(list(map(str, command)), stdout=log_file, stderr=log_file, **options) as process,
    ):
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in list_process_tree(process):
                    with suppress(psutil.NoSuchProcess):
                        member.kill()


def list_process_tree(process):
    return [process, *process.children(recursive=True)]


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def get_listening_addresses(process):
    """Return the IP addresses on which `process` or one of its descendants listens."""
    connections = []
    for member in list_process_tree(process):
        with suppress(psutil.NoSuchProcess):
            connections += member.net_connections()
    return {connection.laddr.ip for connection in connections if connection.status == psutil.CONN_LISTEN}


def create_fault_injection_environment(pid_directory):
    """Return an environment in which Python crashes on a text with `CRASH_TRIGGER`, and hangs on `HANG_TRIGGER`.

    Before it hangs, a process creates the file `PID.pid` in `pid_directory`.
    """
    tests_directory = Path(__file__).parent
    return os.environ | {
        "PYTHONPATH": f"{tests_directory / 'fault_injection'}{os.pathsep}{tests_directory.parent}",
        "FAULT_CRASH_TRIGGER": CRASH_TRIGGER,
        "FAULT_HANG_TRIGGER": HANG_TRIGGER,
        "FAULT_PID_DIRECTORY": str(pid_directory),
    }
