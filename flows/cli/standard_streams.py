"""Make the standard streams safe to write to, whichever module or library writes."""

import codecs
import io
import os
import sys
from collections.abc import Buffer, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from warehouse.output.control_characters import escape_control_characters


def reopen_closed_streams() -> None:
    """Connect closed standard streams to the null device, so that no file opened later gets their descriptors."""
    for descriptor, (name, mode) in enumerate((("stdin", "r"), ("stdout", "w"), ("stderr", "w"))):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace", closefd=False))


@contextmanager
def escape_terminal_output() -> Iterator[None]:
    """Escape control characters on stderr, and on stdout if it is a terminal. Redirected data stays exact."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stderr(_wrap_stream(sys.stderr)))
        if sys.stdout.isatty():
            stack.enter_context(redirect_stdout(_wrap_stream(sys.stdout)))
        yield


def _wrap_stream(stream: TextIO) -> TextIO:
    return io.TextIOWrapper(_EscapingWriter(stream), stream.encoding, "backslashreplace", write_through=True)


class _EscapingWriter(io.BufferedIOBase):
    """Escapes at the byte level, because click and the exports write to a stream's `buffer`."""

    def __init__(self, stream: TextIO) -> None:
        self.name = getattr(stream, "name", "")
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder(stream.encoding)("surrogateescape")

    def write(self, data: Buffer) -> int:
        text = self._decoder.decode(data)
        # A progress bar starts each write with a carriage return.
        prefix = "\r" if text.startswith("\r") else ""
        escaped = prefix + escape_control_characters(text.removeprefix(prefix), allowed="\n\t")
        self._stream.buffer.write(escaped.encode(self._stream.encoding, "surrogateescape"))
        self._stream.flush()
        return memoryview(data).nbytes

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()
