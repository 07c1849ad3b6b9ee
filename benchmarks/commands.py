"""Run whole commands, and measure their time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from warehouse.output.row_formats import write_rows

CONCEPTMILL = Path(sys.executable).with_name("conceptmill")


class Measurement(NamedTuple):
    seconds: float
    peak_mb: int
    """The resident memory of the largest process, sampled twice a second."""
    total_mb: int
    """The sum over all processes, which counts shared memory once for each."""
    cpu_seconds: float
    """The sum over all processes. With workers, which are sampled, up to half a second of each can be missing."""


def measure_command(*command: object) -> Measurement:
    with tempfile.TemporaryFile() as log:
        start_time, peak_bytes, total_bytes = time.perf_counter(), 0, 0
        cpu_seconds_by_pid: dict[int, float] = {}
        initial_cpu_seconds = _get_child_cpu_seconds()
        process = psutil.Popen([str(argument) for argument in command], stdout=log, stderr=log)
        for tick in range(sys.maxsize):
            if process.poll() is not None:
                break
            if tick % 100 == 0:
                with suppress(psutil.Error):
                    members = [process, *process.children(recursive=True)]
                    cpu_seconds_by_pid |= {member.pid: sum(member.cpu_times()[:2]) for member in members}
                    sizes = [member.memory_info().rss for member in members]
                    peak_bytes, total_bytes = max(peak_bytes, *sizes), max(total_bytes, sum(sizes))
            time.sleep(0.005)
        seconds = time.perf_counter() - start_time
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode(errors="replace"))
    cpu_seconds = max(_get_child_cpu_seconds() - initial_cpu_seconds, sum(cpu_seconds_by_pid.values()))
    return Measurement(seconds, peak_bytes >> 20, total_bytes >> 20, cpu_seconds)


def _get_child_cpu_seconds() -> float:
    """The result is exact, but excludes workers, which the command does not wait for."""
    times = os.times()
    return times.children_user + times.children_system


def run_conceptmill(workspace: Path, *arguments: object) -> Measurement:
    return measure_command(CONCEPTMILL, "-w", workspace, *arguments)


def ensure_model(workspace: Path, name: str, *arguments: object) -> Path:
    """Return the directory of the model `name`, first training it with `arguments` if `workspace` lacks it."""
    if not (directory := workspace / "models" / name).exists():
        command = [CONCEPTMILL, "-w", workspace, "train", "--name", name, *arguments]
        subprocess.run(list(map(str, command)), stdout=sys.stderr, check=True)
    return directory


def print_table(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    print(f"\n{title}\n")
    cells = [[round(cell, 3) if isinstance(cell, float) else cell for cell in row.values()] for row in rows]
    write_rows(list(rows[0]), cells, "table", sys.stdout)
    sys.stdout.flush()
