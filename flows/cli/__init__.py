"""The `conceptmill` command. Subcommands import their steps only when called, so that it starts fast."""

import gc
from typing import Any

import click

from beam_jobs.errors import InputError, TransientError
from ce_models.errors import ModelError
from flows.cli import (
    annotate,
    evaluate,
    explore,
    export,
    maintenance,
    query,
    report,
    run,
    search,
    serve,
    terms,
    train,
    wiki,
)
from flows.cli.options import workspace_option
from flows.cli.signals import handle_stop_signals
from flows.cli.standard_streams import escape_terminal_output, reopen_closed_streams
from warehouse.errors import WorkspaceError


class _CommandGroup(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        with escape_terminal_output():
            return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        """Report errors that the user can fix in one line, without a traceback."""
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (InputError, TransientError, ModelError, WorkspaceError, OSError, UnicodeError) as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            # Matched by module name, because importing these libraries here would slow down every command.
            if type(error).__module__.lstrip("_").partition(".")[0] in ("duckdb", "pyarrow"):
                raise click.ClickException(str(error)) from error
            raise


@click.group(cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="conceptmill")
@workspace_option
def conceptmill() -> None:
    """Find the concepts in English text, and keep them in a DuckDB warehouse."""
    import logging

    from flows.logs import send_logs

    click.get_current_context().with_resource(send_logs(logging.StreamHandler()))


def main() -> None:
    # Collecting garbage among the libraries' long-lived objects would cost a small job a fifth of its time.
    gc.set_threshold(100_000)
    reopen_closed_streams()
    try:
        with handle_stop_signals():
            conceptmill()
    finally:
        gc.freeze()


for module in (run, wiki, train, evaluate, annotate, terms, search, explore, report, export, query, serve, maintenance):
    for command in module.COMMANDS:
        conceptmill.add_command(command)
