"""The command that writes a corpus's HTML report."""

import re
from typing import TYPE_CHECKING

import click

from flows.cli import options
from flows.cli.search import date_column_option, date_order_option, open_corpus_query
from warehouse.errors import WorkspaceError

if TYPE_CHECKING:
    from warehouse.query.corpus_query import CorpusQuery
    from warehouse.query.dates import DocumentDates

_MAX_FILE_STEM_LENGTH = 50


@click.command()
@click.argument("corpus")
@options.define_output_option(help="The output file; `-` for standard output.  [default: CORPUS-report.html]")
@click.option("--title", help="The page's heading.  [default: Concepts in CORPUS]")
@date_column_option
@date_order_option
@options.workspace_option
def report(corpus: str, output: str | None, title: str | None, date_column: str | None, date_order: str | None) -> None:
    """Write a self-contained HTML page about a corpus's concepts."""
    from ce_models.errors import ModelError
    from ce_models.loading.model_spec import load_scores
    from flows.cli.output_paths import check_output_path
    from warehouse.output.destination import open_destination
    from warehouse.output.report import render_report
    from warehouse.storage.urls import strip_credentials

    query = open_corpus_query(corpus, "rejects")
    output = output or re.sub(r"[^\w-]+", "_", corpus)[:_MAX_FILE_STEM_LENGTH] + "-report.html"
    check_output_path(output, query.views)
    scores = {}
    if annotation := query.corpus.current_annotation:
        try:
            scores = load_scores(annotation.model, query.views.parts.root)
        except ModelError as error:
            click.echo(f"The report lacks the model's stored scores. {error}", err=True)
    page = render_report(query, title or f"Concepts in {corpus}", _load_dates(query, date_column, date_order), scores)
    with open_destination(output) as file:
        file.write(page.encode())
    if output != "-":
        click.echo(strip_credentials(output))


def _load_dates(query: CorpusQuery, column: str | None, order: str | None) -> DocumentDates | None:
    """Return the dates for the time axis, or None if there are none or they are ambiguous."""
    from warehouse.query.dates import load_document_dates

    try:
        dates = load_document_dates(query, column, order)
    except WorkspaceError:
        if column is not None:
            raise
        return None
    if dates.ambiguous_example:
        click.echo(
            f"The report has no time axis, because day and month are ambiguous in {dates.ambiguous_example!r} "
            f"(column {dates.column!r}). Specify --date-order.",
            err=True,
        )
        return None
    return dates


COMMANDS = (report,)
