"""Stop a command on SIGINT, SIGTERM or SIGHUP: promptly, with its cleanup, and without a traceback."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.catalog.interrupts import interrupt_queries

_TERMINATION_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


@contextmanager
def handle_stop_signals() -> Iterator[None]:
    """Raise `KeyboardInterrupt` in the block on any of these signals. The handlers stay installed for `atexit`."""
    for signal_number in _TERMINATION_SIGNALS:
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(signal_number, _raise_keyboard_interrupt)
    received_signals: list[int] = []
    try:
        with _watch_signals(received_signals):
            yield
    except BaseException as error:
        if not received_signals or (isinstance(error, SystemExit) and not error.code):
            raise
        # Libraries wrap KeyboardInterrupt in their own exceptions, which click does not report as an abort.
        if not isinstance(error, SystemExit):
            print("\nAborted!", file=sys.stderr)
        sys.exit(1 if received_signals[0] == signal.SIGINT else 128 + received_signals[0])


def _raise_keyboard_interrupt(_number: int, _frame: object) -> None:
    # `timeout` signals both the process and its group, and the second signal would abort the cleanup.
    for signal_number in _TERMINATION_SIGNALS:
        signal.signal(signal_number, lambda *_: None)
    raise KeyboardInterrupt


@contextmanager
def _watch_signals(received_signals: list[int]) -> Iterator[None]:
    """Append stop signals to `received_signals` from a thread, which runs even if the main thread is in DuckDB."""
    read_descriptor, write_descriptor = os.pipe()
    os.set_blocking(write_descriptor, False)

    def read_signals() -> None:
        while number := os.read(read_descriptor, 1)[0]:
            if number in (signal.SIGINT, *_TERMINATION_SIGNALS):
                received_signals.append(number)
                interrupt_queries()

    watcher = threading.Thread(target=read_signals, daemon=True)
    watcher.start()
    signal.set_wakeup_fd(write_descriptor)
    try:
        yield
    finally:
        signal.set_wakeup_fd(-1)
        os.write(write_descriptor, b"\0")
        watcher.join()
        os.close(read_descriptor)
        os.close(write_descriptor)
