"""The command that runs the whole pipeline, from a dump to a model."""

import shlex
import sys
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

import click

from flows.cli import options
from flows.cli.evaluate import print_evaluations
from flows.cli.options import create_settings
from flows.cli.wiki_options import (
    anchors_option,
    define_minutes_option,
    define_wiki_command,
    dumps_argument,
    labels_option,
    limit_option,
    max_entities_option,
    overrides_option,
    preset_option,
    reference_option,
    spotlight_option,
    text_option,
    work_pool_option,
)
from flows.settings import DEFAULT_MINUTES, RunSettings

if TYPE_CHECKING:
    from flows.orchestration.pipeline import PipelineScores


_TOP_CONCEPT_COUNT = 15


@define_wiki_command
@dumps_argument
@limit_option
@define_minutes_option(f"{DEFAULT_MINUTES:g}; unlimited for `paper`")
@reference_option
@text_option
@labels_option
@anchors_option
@max_entities_option
@preset_option
@overrides_option
@spotlight_option
@options.add_gpu_options
@work_pool_option
def run(**values: Any) -> None:
    """Run every step, from a dump to a trained model and its concepts."""
    settings, root = create_settings(RunSettings, values), options.get_workspace_root()

    from beam_jobs.io import downloads
    from beam_jobs.jobs.sample_text import find_text_inputs
    from beam_jobs.readers.anchor_counts import check_anchor_files
    from beam_jobs.readers.labelled import find_labelled_inputs
    from beam_jobs.readers.mediawiki.discovery import find_dumps
    from flows.orchestration.client import check_prefect_api, check_training_target
    from flows.orchestration.server import use_prefect_api
    from flows.steps.model_registry import validate_model_name
    from flows.steps.ngrams import hash_references
    from warehouse.storage.urls import is_url
    from warehouse.transaction import initialize_workspace

    # Prefect takes seconds to start, so the inputs are checked first.
    if dump_paths := [dump for dump in settings.dumps if not downloads.is_url(dump)]:
        find_dumps(dump_paths)
    hash_references([*filterfalse(is_url, settings.references)])
    check_anchor_files(filterfalse(is_url, settings.anchors))
    find_text_inputs([*filterfalse(is_url, settings.text)], exclude=root)
    if label_paths := [*filterfalse(is_url, settings.labels)]:
        find_labelled_inputs(label_paths, exclude=root)
    validate_model_name(settings.corpus)
    check_training_target(settings.device, settings.work_pool)
    initialize_workspace(root)

    click.echo("Starting Prefect", err=True)
    use_prefect_api(root)
    from flows.orchestration.pipeline import run_pipeline

    check_prefect_api()
    _print_summary(settings.corpus, run_pipeline(root, settings, options.get_execution_options()))


def _print_summary(corpus: str, scores: PipelineScores) -> None:
    from warehouse.catalog.connections import open_connection
    from warehouse.output.row_formats import write_result
    from warehouse.query.status import select_top_concepts

    click.echo("\nTop concepts\n")
    connection = open_connection(options.open_published_views())
    write_result(select_top_concepts(connection, corpus, _TOP_CONCEPT_COUNT), "table", sys.stdout)
    click.echo("\nThe weak labeller on the development pages\n")
    options.print_rows([{"dsa": variant, **row} for variant, row in scores.development.items()], "table")
    click.echo("\nScores\n")
    print_evaluations(scores.test, "table")
    root = options.get_workspace_root()
    click.echo(f'\nTo query the warehouse:\n\n  conceptmill -w {shlex.quote(str(root))} sql "FROM concepts LIMIT 20"')
    click.echo(f"  duckdb -readonly {shlex.quote(str(root / 'warehouse.duckdb'))}  # with DuckDB's own client")


COMMANDS = (run,)
