"""Report a job's progress by polling for its parts, which works under every Beam runner."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

type ProgressCallback = Callable[[float], None]
"""Receives the completed fraction, from 0 to 1."""
type ProgressCallbackFactory = Callable[[str], ProgressCallback]
"""Takes a job name and returns the callback for that job."""

_TERMINAL_POLL_SECONDS = 0.5
_LOG_POLL_SECONDS = 15


@contextmanager
def show_progress(
    job_name: str, parts: Sequence[Path], progress_factory: ProgressCallbackFactory | None = None
) -> Iterator[None]:
    """Show on stderr how many of `parts` exist while the block runs."""
    finished = threading.Event()
    report_progress = progress_factory(job_name) if progress_factory else lambda _: None
    poller = threading.Thread(target=_poll_parts, args=(job_name, parts, finished, report_progress), daemon=True)
    poller.start()
    try:
        yield
    finally:
        finished.set()
        poller.join()
    report_progress(1)


def _poll_parts(
    job_name: str, parts: Sequence[Path], finished: threading.Event, report_progress: ProgressCallback
) -> None:
    is_terminal = sys.stderr.isatty()
    pending_parts = [part for part in parts if not part.exists()]
    bar_format = "{desc}: {n_fmt}/{total_fmt} shards " + ("|{bar}| " if is_terminal else "") + "[{elapsed}<{remaining}]"
    with tqdm(
        desc=job_name,
        total=len(parts),
        initial=len(parts) - len(pending_parts),
        bar_format=bar_format,
        smoothing=0,
        delay=1,
        leave=False,
    ) as bar:
        while not finished.wait(_TERMINAL_POLL_SECONDS if is_terminal else _LOG_POLL_SECONDS):
            pending_parts = [part for part in pending_parts if not part.exists()]
            completed_count = len(parts) - len(pending_parts)
            report_progress(completed_count / len(parts))
            if is_terminal:
                bar.update(completed_count - bar.n)
            else:
                # Not logged: Prefect gets the progress from the callback, as an artifact.
                bar.n = completed_count
                print(bar, file=sys.stderr, flush=True)
