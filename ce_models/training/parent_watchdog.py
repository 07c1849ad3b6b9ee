"""Terminate a child process when its parent exits, even if the parent is killed with SIGKILL."""

import os
import threading


def exit_when_stdin_closes() -> None:
    """Exit with status 1 at the end of stdin, which must be a pipe that only the parent holds open."""

    def wait_for_eof() -> None:
        while os.read(0, 1):
            pass
        os._exit(1)

    threading.Thread(target=wait_for_eof, daemon=True).start()
