import logging
import sys

import pytest

from beam_jobs.errors import TransientError
from ce_models.errors import ModelError
from ce_models.training.events import ErrorEvent, ProgressEvent, encode_event
from flows.trainer_process import _supervise_trainer

PROGRESS = ProgressEvent(device="cpu", step=1, planned_steps=4, loss=0.5, remaining_seconds=3, best_metrics={})


def run_fake_trainer(output, exit_status):
    """Return the completed fractions that are reported for a process that prints `output`."""
    fractions = []
    _supervise_trainer([sys.executable, "-c", f"print({output!r}); raise SystemExit({exit_status})"], fractions.append)
    return fractions


def test_progress_comes_from_events_and_other_output_is_logged(caplog):
    with caplog.at_level(logging.INFO, "flows"):
        assert run_fake_trainer(f"Error: a warning about step 9/10\n{encode_event(PROGRESS)}", 0) == [0.25, 1]
    assert caplog.messages == ["Error: a warning about step 9/10", str(PROGRESS)]


def test_error_event_is_raised():
    with pytest.raises(ModelError, match="invalid batch size"):
        run_fake_trainer(encode_event(ErrorEvent.from_exception(ModelError("invalid batch size"))), 1)


def test_exit_without_error_event_is_transient():
    with pytest.raises(TransientError, match="status 3"):
        run_fake_trainer("Traceback", 3)
