"""The command that exports a corpus as labelled data."""

import click

from ce_models.registry import LABELLERS
from flows.cli import options
from flows.cli.options import add_worker_options, workspace_option


@click.command()
@click.argument("corpus")
@click.option(
    "--format",
    "export_format",
    type=click.Choice(["jsonl", "conll", "source-target"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="The output format.",
)
@options.define_output_option(
    default="-",
    help="The output file or URL. For source-target, the prefix of FILE.src and FILE.tgt.  [default: standard output]",
)
@click.option(
    "--labels",
    "labeller",
    type=click.Choice(LABELLERS),
    help="Export this labeller's weak labels instead of the mentions.",
)
@click.option(
    "--split",
    "splits",
    type=click.Choice(["training", "validation", "development", "test"]),
    multiple=True,
    help="Export only this split of a wiki. May be repeated.",
)
@click.option(
    "--types/--no-types", "with_types", default=True, show_default=True, help="Whether to write the mentions' types."
)
@add_worker_options
@workspace_option
def export(
    corpus: str, export_format: str, output: str, labeller: str | None, splits: tuple[str, ...], with_types: bool
) -> None:
    """Write a corpus with its mentions or weak labels.

    \b
    jsonl          id, text, spans and span_types, one document per line
    conll          token, tag and IOB2 label, one token per line
    source-target  the pointer-generator's training windows
    """
    if export_format == "source-target" and output == "-":
        raise click.UsageError("--format source-target writes two files. Specify their prefix with -o.")

    from flows.cli.output_paths import check_output_path
    from flows.steps.export import append_suffix, export_json_lines, export_tagged
    from warehouse.output.export import CorpusExport

    views = options.open_published_views(corpus)
    corpus_export = CorpusExport(views, corpus, labeller, splits, with_types=with_types)
    for suffix in (".src", ".tgt") if export_format == "source-target" else ("",):
        check_output_path(append_suffix(output, suffix), views)
    if export_format == "jsonl":
        export_json_lines(corpus_export, output)
    else:
        export_tagged(corpus_export, export_format, output, options.get_execution_options())


COMMANDS = (export,)
