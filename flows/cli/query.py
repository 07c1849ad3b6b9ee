"""Commands that read the warehouse."""

import sys

import click

from flows.cli import options
from flows.cli.options import format_option, workspace_option
from warehouse.storage.workspace import CATALOG_FILE, list_catalogs


@click.command()
@click.argument("query")
@format_option
@workspace_option
def sql(query: str, row_format: str) -> None:
    """Run a SQL query on the warehouse.

    If QUERY is `-`, it is read from standard input.
    """
    from duckdb import StatementType

    from warehouse.catalog.connections import open_connection
    from warehouse.output.row_formats import write_result

    query = sys.stdin.read() if query == "-" else query
    connection = open_connection(options.open_published_views(), query)
    statements = connection.extract_statements(query)
    if not statements:
        raise click.UsageError('The query is empty. To list the tables: conceptmill sql "SHOW TABLES"')
    for statement in statements:
        connection.execute(statement)
    write_types = (StatementType.CREATE, StatementType.INSERT, StatementType.DROP, StatementType.ALTER)
    if statements[-1].type in write_types and all(statement.type != StatementType.ATTACH for statement in statements):
        raise click.ClickException(
            "Nothing was saved: the warehouse is read-only. Use COPY ... TO, or ATTACH a database of your own."
        )
    write_result(connection, row_format, sys.stdout)


@click.command()
@format_option
@workspace_option
def status(row_format: str) -> None:
    """Show the contents of the workspace.

    As CSV or JSON Lines, only the corpora are listed.
    """
    from warehouse.catalog import publishing
    from warehouse.catalog.connections import open_connection
    from warehouse.output.row_formats import write_result
    from warehouse.query.status import build_corpus_summary_query, iter_summary_queries
    from warehouse.storage.checksums import Checksums, describe_corruption
    from warehouse.storage.manifest import Manifest

    views = options.open_published_views()
    if corrupt_parts := Checksums(views.parts).find_corrupt_parts(views.manifest.list_parts()):
        raise click.ClickException(describe_corruption(corrupt_parts))
    connection = open_connection(views)
    if row_format == "table":
        click.echo(f"Workspace {views.parts.root}\n\nCorpora")
    write_result(connection.execute(build_corpus_summary_query(views)), row_format, sys.stdout)
    if row_format == "table":
        for title, query in iter_summary_queries(views):
            click.echo(f"\n{title}")
            write_result(connection.execute(query), row_format, sys.stdout)
    for catalog_directory in filter(publishing.is_catalog_modified, list_catalogs(views.parts.root)):
        note = f"\n{catalog_directory / CATALOG_FILE} was modified. It is kept, but new catalogs lack its tables."
        click.echo(note, err=row_format != "table")
    if (catalog_root := Manifest.load(views.parts.root).root) not in ("", str(views.parts.root)):
        query = "ATTACH 'copy.duckdb' AS target; COPY FROM DATABASE memory TO target"
        click.echo(
            f"\n{CATALOG_FILE} refers to parts in {catalog_root}, and could not be updated. "
            f'To write a catalog for other DuckDB clients: conceptmill sql "{query}"',
            err=True,
        )


COMMANDS = (sql, status)
