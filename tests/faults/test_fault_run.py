"""A short fault run. The other faults have their own tests."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest


@pytest.mark.slow
def test_every_injected_fault_is_recovered_from():
    command = [sys.executable, "-m", "benchmarks.faults", "--kills", "1", "--documents", "900", "--repeats", "1"]
    command += ["--scenarios", "annotate", "--faults", "limit_file_sizes"]
    command += ["kill_the_driver", "kill_a_worker", "kill_during_commit"]
    process = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert process.returncode == 0, process.stderr
    # A trial is counted only after its rerun has matched the rows of a run without faults.
    trial_counts = Counter()
    for fault, count in re.findall(r"annotate\W+(kill|limit) .*?(\d+)\W*$", process.stdout, re.MULTILINE):
        trial_counts[fault] += int(count)
    assert trial_counts == {"kill": 3, "limit": 1}
