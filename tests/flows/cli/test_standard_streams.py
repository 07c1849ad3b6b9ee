import os
import pty
import subprocess

import pytest

from tests.processes import get_program_path

UNSAFE_TEXT, ESCAPED_TEXT = "x\x1b]0;T\x07\r\x9b\u202eé", "x\\x1b]0;T\\x07\\r\\x9b\\u202eé"


def test_errors_and_log_lines_escape_control_characters(cli, tmp_path):
    assert cli.annotate({"a": UNSAFE_TEXT}, corpus="c").exit_code == 0
    assert ESCAPED_TEXT in cli.get_error("sql", "SELECT text::INT FROM documents")
    assert ESCAPED_TEXT in cli.get_error("annotate", tmp_path / f"{UNSAFE_TEXT}.csv", "--corpus", "c")
    assert ESCAPED_TEXT in cli.annotate({"a": "A pump."}, corpus=UNSAFE_TEXT).stderr


def test_stdout_is_escaped_only_on_a_terminal(cli):
    cli.annotate({"a": "A pump."})
    arguments = ["sql", f"SELECT '{UNSAFE_TEXT}' AS text", "--format", "csv"]
    assert UNSAFE_TEXT in cli(*arguments).stdout
    controller, terminal = pty.openpty()
    with os.fdopen(controller, "rb", buffering=0) as screen, os.fdopen(terminal, "wb") as stdout:
        subprocess.run([get_program_path("conceptmill"), "-w", cli.workspace, *arguments], stdout=stdout, check=True)
        output = b""
        while output.count(b"\n") < 2:
            output += screen.read(1000)
    assert ESCAPED_TEXT in output.decode()


@pytest.mark.parametrize("redirection", [">&-", "<&- >&- 2>&-"])
def test_closed_streams_are_ignored(cli, redirection):
    cli.annotate({"a": "A pump."})
    command = ["sh", "-c", f'"$@" {redirection}', "sh", get_program_path("conceptmill"), "-w", cli.workspace, "status"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
