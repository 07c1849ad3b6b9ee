"""`annotate --dry-run`: the real load, in a temporary copy of the workspace."""

import logging
from pathlib import Path

from beam_jobs.execution.options import ExecutionOptions
from beam_jobs.execution.runner import JobRunner
from flows.context import RejectedInputError, StepContext
from flows.settings import AnnotateSettings
from flows.steps.annotate import create_annotator, get_annotation_key, list_pending_parts, resolve_annotation
from flows.steps.ingest import load_files
from warehouse.transaction import open_preview

logger = logging.getLogger(__name__)


def preview_annotate(root: Path, settings: AnnotateSettings, execution: ExecutionOptions) -> None:
    """Log what `annotate_corpus` would do to the workspace `root`, without running a model."""
    with open_preview(root) as transaction:
        # The workers of a remote cluster cannot access the temporary directory.
        runner = JobRunner(transaction.parts.scratch_directory, ExecutionOptions(worker_count=execution.worker_count))
        context = StepContext(transaction, runner, previewed_root=root)
        annotation = resolve_annotation(context, settings)
        key = get_annotation_key(create_annotator(context, annotation))
        try:
            if settings.paths:
                load_files(context, settings)
        except RejectedInputError:
            _log_summary(context)
            raise
        finally:
            runner.stop_workers()
        corpus = transaction.manifest.get_corpus(settings.corpus)
        counts = f"{len(list_pending_parts(context, corpus, key)):,} of {len(corpus.document_parts):,}"
        context.summary.append(f"{settings.corpus}: {counts} parts to annotate with {annotation.model}")
        _log_summary(context)


def _log_summary(context: StepContext) -> None:
    for line in ("Dry run: nothing is changed. A real run would give this result.", *context.summary):
        logger.info(line)
