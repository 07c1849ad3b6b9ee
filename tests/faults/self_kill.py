"""`python self_kill.py N ARGUMENT...` runs `conceptmill ARGUMENT...`, and is killed before its Nth file operation.

A commit takes milliseconds, so a kill at a random time seldom interrupts one. If N is 0, nothing is killed, and the
last line of stdout is the number of file operations.
"""

import atexit
import os
import signal
import sys

_FILE_EVENTS = ("os.rename", "os.remove", "os.rmdir", "os.symlink")


def main() -> None:
    from flows import cli

    kill_index, operation_count = int(sys.argv.pop(1)), 0

    def count_operation(event: str, _arguments: object) -> None:
        nonlocal operation_count
        if event in _FILE_EVENTS:
            operation_count += 1
            if operation_count == kill_index:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.dont_write_bytecode = True  # Writing a module's bytecode is a rename.
    sys.addaudithook(count_operation)
    atexit.register(lambda: print(operation_count))
    cli.main()


if __name__ == "__main__":
    main()
