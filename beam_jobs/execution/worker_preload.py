"""Imported first by the fork server, so that every local worker starts with Beam already loaded."""

import gc

# Collecting garbage among the libraries' long-lived objects would cost a fifth of their start-up.
gc.set_threshold(100_000)

import beam_jobs.execution.pipeline  # noqa: E402, F401, I001
import apache_beam.runners.dask.dask_runner  # noqa: E402, F401
