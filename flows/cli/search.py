"""Commands for search and analysis: keyphrases, similar documents, trends and the concept graph."""

import re
import sys
from typing import TYPE_CHECKING

import click

from flows.cli import options
from flows.cli.options import COUNT_TYPE, CommandFunction, format_option, workspace_option

if TYPE_CHECKING:
    from collections.abc import Callable

    from warehouse.query.corpus_query import CorpusQuery

PERIODS = ("day", "week", "month", "quarter", "year")
DATE_ORDERS = ("day-first", "month-first")
_MEMORY_LIMIT = "1400MB"
"""Above this limit, DuckDB spills to a temporary directory."""
_MAX_TERMINAL_DOCUMENTS = 1000
_ROW_FORMAT_BY_SUFFIX = {"csv": "csv", "jsonl": "jsonl", "ndjson": "jsonl", "txt": "table"}

date_column_option = click.option(
    "--date-column", metavar="NAME", help="The metadata column with the dates.  [default: detected]"
)
date_order_option = click.option(
    "--date-order",
    type=click.Choice(DATE_ORDERS, case_sensitive=False),
    help="How to read a date such as 03/04/2024.  [default: inferred from the other dates]",
)


def _define_top_option(default: int, subject: str) -> Callable[[CommandFunction], CommandFunction]:
    help_text = f"The number of {subject}; 0 for all."
    return click.option("--top", type=COUNT_TYPE, metavar="N", default=default, show_default=True, help=help_text)


def open_corpus_query(corpus: str, view_names: str = "") -> CorpusQuery:
    """Connect to `corpus` with bounded memory, and create only the views in `view_names`."""
    from warehouse.catalog.connections import open_connection
    from warehouse.query.corpus_query import create_corpus_query

    views = options.open_published_views(corpus)
    connection = open_connection(views, query=view_names)
    connection.execute(f"SET memory_limit = '{_MEMORY_LIMIT}'; SET parquet_metadata_cache = true")
    return create_corpus_query(connection, views, corpus)


def _open_corpus(corpus: str) -> CorpusQuery:
    from warehouse.catalog.relations import has_format_1_mentions
    from warehouse.errors import WorkspaceError

    query = open_corpus_query(corpus)
    advice = f"Run `conceptmill annotate --corpus {corpus}`"
    if query.corpus.current_annotation is None:
        raise WorkspaceError(f"The corpus {corpus!r} is not annotated. {advice} first.")
    if has_format_1_mentions(query.views, query.corpus):
        click.echo(
            f"The corpus {corpus!r} was annotated by an earlier release, so keyphrase scores are estimated and "
            f"repeated text counts. {advice} for better results.",
            err=True,
        )
    return query


def _infer_row_format(output: str) -> str:
    suffixes = [suffix for suffix in output.lower().split(".")[1:] if suffix in _ROW_FORMAT_BY_SUFFIX]
    if not suffixes:
        raise click.UsageError(f"--out must end in .csv, .jsonl or .txt unless --format is given, got {output!r}.")
    return _ROW_FORMAT_BY_SUFFIX[suffixes[-1]]


@click.command()
@click.argument("corpus")
@click.argument("documents", metavar="[DOC_ID]...", nargs=-1)
@_define_top_option(10, "keyphrases of each document")
@options.define_output_option(help="Write to this file. The suffix .csv, .jsonl or .txt sets the default format.")
@format_option
@workspace_option
def keyphrases(corpus: str, documents: tuple[str, ...], top: int, output: str | None, row_format: str) -> None:
    """Rank the concepts of each document by what the document is about.

    Without a DOC_ID, all documents are listed, or the first 1,000 on a terminal. A document's title, or the end of
    its path, also works as a DOC_ID.
    """
    from flows.cli.output_paths import check_output_path
    from warehouse.output.bulk_rows import write_selects
    from warehouse.output.destination import open_destination
    from warehouse.query.documents import find_document_id
    from warehouse.query.keyphrases import list_first_documents, list_keyphrase_selects

    format_source = click.get_current_context().get_parameter_source("row_format")
    if output and output != "-" and format_source == click.core.ParameterSource.DEFAULT:
        row_format = _infer_row_format(output)
    query = _open_corpus(corpus)
    if output:
        check_output_path(output, query.views)
    doc_ids, document_count = [find_document_id(query, name) for name in documents], 0
    if not (documents or output) and sys.stdout.isatty():
        doc_ids, document_count = list_first_documents(query, _MAX_TERMINAL_DOCUMENTS)
    with open_destination(output) as file:
        write_selects(query.connection, list_keyphrase_selects(query, top or None, doc_ids), row_format, file)
    if document_count > len(doc_ids):
        click.echo(
            f"Listed {len(doc_ids):,} of {document_count:,} documents. For all, use --out FILE or a pipe.", err=True
        )


@click.command()
@click.argument("corpus")
@click.argument("document", metavar="DOC_ID")
@_define_top_option(10, "documents")
@format_option
@workspace_option
def similar(corpus: str, document: str, top: int, row_format: str) -> None:
    """List the documents most similar to one, with the concepts that they share.

    A document's title, or the end of its path, also works as DOC_ID.
    """
    from warehouse.output.row_formats import write_rows
    from warehouse.query.documents import find_document_id

    query = _open_corpus(corpus)
    doc_id = find_document_id(query, document)
    neighbours = query.call_template("views/similar_documents", document_id=doc_id)
    result = query.connection.execute(f"SELECT * EXCLUDE (corpus) FROM {neighbours} ORDER BY rank")
    columns, rows = [column[0] for column in result.description], result.fetchall()[: top or None]
    if not rows:
        click.echo(f"No other document shares a concept with {doc_id!r}.", err=True)
    if row_format == "table":
        rows = [(*row[:-1], ", ".join(row[-1])) for row in rows]
    write_rows(columns, rows, row_format, sys.stdout)


@click.command()
@click.argument("corpus")
@date_column_option
@date_order_option
@click.option(
    "--period",
    type=click.Choice(PERIODS, case_sensitive=False),
    help="The length of a period.  [default: month, or what suits dates that are only years or lie in one month]",
)
@click.option("--type", "concept_type", metavar="TYPE", help="List only concepts of this type, such as person or term.")
@click.option("--in", "period_prefix", metavar="PERIOD", help="List only this period, or those in it: 1987-10 or 1987.")
@_define_top_option(20, "rising, and of falling, concepts of each period")
@format_option
@workspace_option
def trends(
    corpus: str,
    date_column: str | None,
    date_order: str | None,
    period: str | None,
    concept_type: str | None,
    period_prefix: str | None,
    top: int,
    row_format: str,
) -> None:
    """List the concepts that rise and fall significantly in each period.

    A concept's share of a period's documents is compared with its share in the six periods before.
    """
    from warehouse.output.row_formats import write_rows
    from warehouse.query.dates import load_document_dates
    from warehouse.query.trends import Trend, choose_period, find_trends

    query = _open_corpus(corpus)
    dates = load_document_dates(query, date_column, date_order)
    period = period or choose_period(dates)
    found = find_trends(query, dates, period, top or None, concept_type and concept_type.strip().lower())
    date_range = f"from {dates.first_date} to {dates.last_date}"
    click.echo(f"Column {dates.column!r}: {dates.dated_count:,} documents {date_range}, by {period}.", err=True)
    if dates.undated_count:
        example = f", such as {dates.unreadable_example[:80]!r}" if dates.unreadable_example else ""
        click.echo(f"Documents omitted for a missing or unreadable date{example}: {dates.undated_count:,}.", err=True)
    # "2024-1" is January, and not a prefix of October to December.
    prefix = re.sub(r"([-W])(\d)\b", r"\g<1>0\2", (period_prefix or "").strip().upper())
    rows = [trend for trend in found if trend.period.startswith(prefix)]
    # The year of an ISO week can differ by one from that of its days.
    margin = period == "week"
    years = range(dates.first_date.year - margin, dates.last_date.year + margin + 1)
    if prefix[:4].isdecimal() and len(prefix) >= 4 and int(prefix[:4]) not in years:
        click.echo(f"No document is in {period_prefix!r}. The dates range {date_range}.", err=True)
    elif not found:
        click.echo("No concept changes significantly. A longer --period has more documents.", err=True)
    elif not rows:
        periods = f"from {found[0].period} to {found[-1].period}"
        click.echo(f"No trend is in {period_prefix!r}. The periods with trends range {periods}.", err=True)
    column_count = len(Trend._fields) - (row_format == "table")  # A table omits `concept_key`.
    write_rows(Trend._fields[:column_count], (row[:column_count] for row in rows), row_format, sys.stdout)


@click.command()
@click.argument("corpus")
@options.define_output_option(
    required=True,
    help="NAME.graphml, or NAME.parquet for the tables NAME.nodes.parquet and NAME.edges.parquet. "
    "`-` writes GraphML to standard output.",
)
@click.option(
    "--max-nodes",
    type=click.IntRange(1, 50_000),
    metavar="N",
    default=1000,
    show_default=True,
    help="The maximum number of concepts.",
)
@workspace_option
def graph(corpus: str, output: str, max_nodes: int) -> None:
    """Write the main concepts of a corpus and their weighted co-occurrences."""
    from flows.cli.output_paths import check_output_path
    from warehouse.output.destination import open_destination
    from warehouse.output.graph_formats import write_graphml, write_parquet
    from warehouse.query.graph import Graph, build_graph
    from warehouse.storage.urls import strip_credentials

    stem, _, suffix = output.rpartition(".")
    is_parquet = suffix.lower() == "parquet"
    if not is_parquet and output != "-" and not output.lower().removesuffix(".gz").endswith((".graphml", ".xml")):
        raise click.UsageError(f"--out must end in .graphml or .parquet, got {output!r}.")
    paths = [f"{stem}.{table}.{suffix}" for table in Graph._fields] if is_parquet else [output]
    query = _open_corpus(corpus)
    for path in paths:
        check_output_path(path, query.views)
    tables = build_graph(query, max_nodes)
    if is_parquet:
        with open_destination(paths[0]) as node_file, open_destination(paths[1]) as edge_file:
            write_parquet(query.connection, tables.nodes, node_file)
            write_parquet(query.connection, tables.edges, edge_file)
    else:
        with open_destination(output) as file:
            write_graphml(query.connection, tables, file)
    node_count, edge_count = (len(query.connection.table(table)) for table in tables)
    click.echo(
        f"{corpus}: {node_count:,} concepts and {edge_count:,} edges in {' and '.join(map(strip_credentials, paths))}",
        err=True,
    )


COMMANDS = (keyphrases, similar, trends, graph)
