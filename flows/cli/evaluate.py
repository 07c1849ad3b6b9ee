"""The command that scores a model."""

from typing import Any

import click

from flows.cli import options
from flows.cli.options import create_settings, format_option, open_command_context
from flows.cli.wiki_options import define_wiki_command
from flows.settings import EVALUATION_SPLITS, PROTOCOLS, SCORE_COLUMNS, EvaluateSettings


@define_wiki_command
@click.argument("model")
@click.option("--data", metavar="PATH...", multiple=True, help="Labelled files to use instead of the wiki's pages.")
@click.option(
    "--split",
    type=click.Choice(EVALUATION_SPLITS),
    default="test",
    show_default=True,
    help="The wiki pages to score on.",
)
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    default="sparse",
    show_default=True,
    help="`sparse` ignores predictions that overlap no gold span, `exact` counts all, `terms` compares term lists, "
    "`typed` requires the exact span and its type, and `linking` the exact span and its entity. "
    "`keyphrases` compares the stems of each text's ten best keyphrases.",
)
@click.option(
    "--nested/--flat",
    default=None,
    help="Whether to predict nested spans.  [default: nested for terms, and for exact and typed if the labels nest]",
)
@click.option(
    "--redirects", metavar="FILE", help="For linking: JSON Lines with `from` and `to`, applied to all compared titles."
)
@click.option("--term-list", metavar="FILE", help="For terms: the gold list.  [default: the labelled spans]")
@click.option(
    "--errors",
    metavar="FILE",
    help="Write the false positives and false negatives to FILE: as .csv, as .jsonl, or else as a table.",
)
@options.add_gpu_options
@format_option
def evaluate(row_format: str, **values: Any) -> None:
    """Score a model against links or labelled spans.

    The result is also stored in `evaluations`.
    """
    from beam_jobs.io.discovery import discover_files
    from flows.cli.output_paths import check_output_path
    from flows.steps.evaluate import evaluate_model
    from flows.steps.evaluate_keyphrases import evaluate_keyphrases

    settings = create_settings(EvaluateSettings, values)
    with open_command_context(create=bool(settings.data)) as context:
        if settings.errors:
            input_paths = [file.path for argument in settings.data for file in discover_files(argument)]
            input_paths += filter(None, [settings.term_list, settings.redirects])
            check_output_path(settings.errors, context.transaction.views, input_paths)
        evaluation = (evaluate_keyphrases if settings.protocol == "keyphrases" else evaluate_model)(context, settings)
    if settings.protocol == "typed":
        _print_typed_evaluation(evaluation, row_format)
    else:
        print_evaluations([evaluation], row_format)
    if evaluation["f1"] is None:
        click.echo(f"There are no scores, because there is no gold span in {evaluation['data']}.", err=True)


def print_evaluations(evaluations: list[dict[str, Any]], row_format: str) -> None:
    options.print_rows([{column: row[column] for column in SCORE_COLUMNS} for row in evaluations], row_format)


def _print_typed_evaluation(evaluation: dict[str, Any], row_format: str) -> None:
    """Print the micro-averaged scores, and then those of each type."""
    rows = [evaluation | scores for scores in ({"type": "all"}, *evaluation["types"])]
    options.print_rows(
        [{name: row[name] for name in (*SCORE_COLUMNS, "type", "gold_spans")} for row in rows], row_format
    )


COMMANDS = (evaluate,)
