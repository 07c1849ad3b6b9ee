"""The context that every step receives: a workspace transaction and a job runner."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from beam_jobs.errors import ConfigurationError, InputError
from beam_jobs.execution.options import ExecutionOptions
from beam_jobs.execution.runner import JobRunner
from ce_models.concepts import mention_keys
from ce_models.concepts.surface_keys import compute_concept_key
from ce_models.linking.phrase_vectors import embed_phrases
from warehouse.derive.concepts import derive_parts
from warehouse.derive.input_sources import cache_sources
from warehouse.storage.corpus import Corpus
from warehouse.storage.manifest import Row
from warehouse.storage.urls import strip_nested_credentials
from warehouse.transaction import Transaction, begin_transaction

logger = logging.getLogger(__name__)


class RejectedInputError(InputError):
    """The input contains no valid document. The transaction still commits, so that `rejects` shows the reasons."""


def _refuse_work_pool(pool_name: str, *_arguments: object) -> None:
    raise ConfigurationError(f"Cannot train in work pool {pool_name!r}: this context has no Prefect client.")


@dataclass
class StepContext:
    transaction: Transaction
    runner: JobRunner
    result: dict[str, Any] = field(default_factory=dict)
    """The result of each step, by step name, for the `runs` table."""
    summary: list[str] = field(default_factory=list)
    """Lines to log after the transaction has committed."""
    previewed_root: Path | None = None
    """In a dry run, the workspace of which the transaction uses a temporary copy."""
    train_in_work_pool: Callable[[str, Path, float, str], None] = _refuse_work_pool
    """Takes a pool name, a training directory, a time budget in seconds and a device. Set by callers with Prefect."""


@contextmanager
def open_step_context(
    root: Path,
    command: str,
    settings: Row,
    options: ExecutionOptions | None = None,
    *,
    always_record: bool = False,
    allow_corruption: bool = False,
) -> Iterator[StepContext]:
    """Lock the workspace at `root`, yield a context for steps, and commit their changes.

    A row with `command` and `settings` is added to `runs` if the manifest changed, or if `always_record` is set.
    """
    rejection: RejectedInputError | None = None
    with begin_transaction(root, on_wait=log_lock_wait, allow_corruption=allow_corruption) as transaction:
        started_at = datetime.now(UTC)
        runner = JobRunner(transaction.parts.scratch_directory, options or ExecutionOptions())
        context = StepContext(transaction, runner)
        try:
            yield context
        except RejectedInputError as error:
            rejection = error
        finally:
            runner.stop_workers()
        derive_parts(transaction, compute_concept_key, mention_keys.VERSION, embed_phrases)
        # Filling a cache alone must not turn a repeated command into a commit.
        if is_changed := transaction.has_changes():
            for corpus in transaction.manifest.corpora.values():
                cache_sources(transaction, corpus)
        if rejection is None and (always_record or is_changed):
            record_finished_run(transaction, command, settings, started_at, "completed", context.result)
        # With `always_record` the caller is a scheduled flow, which records its failures after the last retry.
        elif is_changed and not always_record:
            result = context.result | {"error": str(rejection)}
            record_finished_run(transaction, command, settings, started_at, "failed", result)
    for line in context.summary:
        logger.info(line)
    if rejection:
        raise rejection


def record_finished_run(
    transaction: Transaction, command: str, settings: Row, started_at: datetime, status: str, result: Row
) -> None:
    """Add a row to `runs` for a run that ends now."""
    seconds = round((datetime.now(UTC) - started_at).total_seconds(), 2)
    transaction.manifest.record_run(
        command=command,
        settings=strip_nested_credentials(settings),
        started_at=started_at,
        seconds=seconds,
        status=status,
        result=strip_nested_credentials(result),
    )


def record_crashing_documents(context: StepContext, corpus: Corpus, key: str, parts: Iterable[Path]) -> None:
    """Add to `rejects` the documents that were excluded from `parts` because they crashed their worker."""
    versions = context.runner.crash_tracker.list_crashing_documents(parts)
    if new_count := corpus.record_crashing_documents(key, versions):
        context.summary.append(
            f'Documents rejected for crashing a worker: {new_count:,}. To list them: conceptmill sql "FROM rejects"'
        )


def log_lock_wait() -> None:
    logger.info("Waiting for another command to release this workspace.")
