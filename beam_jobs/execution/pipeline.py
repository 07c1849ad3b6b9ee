"""The Beam pipeline of every job. It must stay linear, because the Dask runner silently drops branches."""

import logging
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from beam_jobs.errors import ConfigurationError, TransientError
from beam_jobs.execution.job import Job, Shard
from beam_jobs.execution.options import ExecutionOptions

# On import, Beam logs advice about Google Cloud libraries, which would install a permanent root handler.
_null_handler = logging.NullHandler()
logging.root.addHandler(_null_handler)
import apache_beam as beam  # noqa: E402
from apache_beam.options.pipeline_options import PipelineOptions  # noqa: E402

logging.root.removeHandler(_null_handler)

logger = logging.getLogger(__name__)


class WriteShardFn(beam.DoFn):
    def __init__(self, job: Job) -> None:
        self._job = job

    def process(self, shard: Any) -> None:
        self._job.write_shard(shard)


def run_pipeline(shards: Sequence[Shard], job: Job, options: ExecutionOptions, local_scheduler: str | None) -> None:
    """Write the part of each of `shards`. If workers crash repeatedly, some parts may still be missing on return."""
    scheduler, flags = options.cluster or local_scheduler, list(options.beam_options)
    runner: Any
    if options.has_custom_runner:
        runner = scheduler = None
    elif scheduler:
        from apache_beam.runners.dask.dask_runner import DaskRunner

        runner, flags = DaskRunner(), [f"--dask_client_address={scheduler}", "--dask_partition_size=1", *flags]
    else:
        runner = "FnApiRunner"  # Beam's default runner downloads an executable.
    try:
        pipeline = beam.Pipeline(runner, PipelineOptions(flags))
    except (ValueError, ImportError) as error:
        raise ConfigurationError(f"Invalid Beam options {' '.join(options.beam_options)}: {error}") from error
    _ = pipeline | beam.Create(shards, reshuffle=False).with_output_types(Any) | beam.ParDo(WriteShardFn(job))
    if scheduler:
        _run_on_dask(pipeline, scheduler)
    else:
        pipeline.run().wait_until_finish()


def _run_on_dask(pipeline: beam.Pipeline, scheduler: str) -> None:
    from distributed import KilledWorker

    try:
        result: Any = pipeline.run()
    except ValueError as error:
        raise ConfigurationError(f"Invalid Dask scheduler address {scheduler!r}: {error}") from error
    except OSError as error:
        raise TransientError(f"The Dask scheduler at {scheduler} is unreachable: {error}") from error
    with result.client, suppress(KilledWorker):
        if not result.client.nthreads():
            logger.info("Waiting for a worker to join the Dask scheduler at %s.", scheduler)
        try:
            result.wait_until_finish()
        except CancelledError as error:
            message = f"The Dask scheduler at {scheduler} disconnected. Run the command again to resume."
            raise TransientError(message) from error
        except ImportError as error:
            raise ConfigurationError(f"The workers at {scheduler} need this release of Conceptmill: {error}") from error
