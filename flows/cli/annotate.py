"""Commands that apply a model to the user's text."""

import sys
from pathlib import Path
from typing import Any

import click

from beam_jobs.errors import ConfigurationError
from flows.cli import options
from flows.settings import AUTO, ID_SCOPES, AnnotateSettings, parse_encoding, rename_settings
from warehouse.storage.urls import strip_credentials

_MIN_AUTO_GPU_CHARACTERS = 100_000
"""A CPU finishes a shorter text before CUDA has initialized."""
_MODEL_HELP = "`default`, a model's name in the workspace, a model directory, or an ensemble such as a+b+dictionary."
_NESTED_HELP = "Also mark the terms that contain, or lie inside, other terms."
_vocabulary_option = click.option(
    "--vocabulary", metavar="FILE", help="Terms that are always marked, with optional identifiers."
)
_stop_list_option = click.option("--stop-list", metavar="FILE", help="Terms that are never marked.")


def _parse_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return parse_encoding(name)
    except ConfigurationError as error:
        raise click.UsageError(rename_settings(str(error), {"encoding": "--encoding"})) from None


_encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_parse_encoding, help="The input's encoding, such as shift_jis, or `auto`."
)


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--corpus", required=True, metavar="NAME", help="The corpus to create or update.")
@click.option("--model", metavar="MODEL", help=_MODEL_HELP)
@click.option("--nested/--flat", default=None, help=_NESTED_HELP)
@click.option(
    "--all-languages/--model-language",
    default=None,
    help="Also annotate documents in other languages than the model's.",
)
@click.option("--prune", is_flag=True, help="Remove the documents that are no longer in the input.")
@click.option("--force-prune", is_flag=True, help="Like --prune, even if that removes over half of the corpus.")
@click.option("--dry-run", is_flag=True, help="Show what would be added, replaced and removed, and change nothing.")
@click.option(
    "--exclude", metavar="GLOB", multiple=True, help="Skip the files and directories that match. May be repeated."
)
@click.option(
    "--text-column",
    metavar="NAME",
    multiple=True,
    help="The column or nested field (a.b) with the text. Repeat it to join several. `auto` restores detection.",
)
@click.option(
    "--id-column",
    metavar="NAME",
    help="The column with the document id. `none` derives ids, and `auto` restores detection.",
)
@click.option(
    "--version-column",
    metavar="NAME",
    help="Of rows with the same id, keep the one with the highest number or timestamp here. `none` clears it.",
)
@click.option(
    "--id-scope",
    type=click.Choice(ID_SCOPES),
    help="Whether each file numbers its own rows, or an id names the same document in every file.",
)
@_encoding_option
@_vocabulary_option
@_stop_list_option
@options.add_gpu_options
@options.add_worker_options
@options.workspace_option
def annotate(dry_run: bool, **values: Any) -> None:
    """Find the concepts in files, directories, globs or URLs such as s3://bucket/prefix, and store them.

    New documents are added and changed ones are replaced. Without a PATH, the corpus's stored documents are annotated.
    The corpus stores its model and input options until you specify others; `none` clears a vocabulary or stop list.
    """
    settings = options.create_settings(AnnotateSettings, values)
    if dry_run:
        from flows.steps.dry_run import preview_annotate

        preview_annotate(options.get_workspace_root(), settings, options.get_execution_options())
        return
    from flows.steps.annotate import annotate_corpus

    with options.open_command_context(create=bool(settings.paths)) as context:
        annotate_corpus(context, settings)


@click.command()
@click.argument("text", required=False)
@click.option("--model", metavar="MODEL", default="default", show_default=True, help=_MODEL_HELP)
@click.option("--nested", is_flag=True, help=_NESTED_HELP)
@click.option("--keyphrases", is_flag=True, help="Print the text's ranked keyphrases instead of its mentions.")
@click.option("--top", type=options.COUNT_TYPE, metavar="N", help="The number of keyphrases; 0 for all.  [default: 10]")
@_encoding_option
@_vocabulary_option
@_stop_list_option
@options.device_option
@options.format_option
@options.workspace_option
def extract(
    text: str | None,
    model: str,
    nested: bool,
    keyphrases: bool,
    top: int | None,
    encoding: str | None,
    vocabulary: str | None,
    stop_list: str | None,
    device: str,
    row_format: str,
) -> None:
    """Print the mentions or keyphrases in one text, or in standard input."""
    import ce_models
    from ce_models.model import OUTPUT_FIELDS
    from warehouse.output.row_formats import write_rows

    if top is not None and not keyphrases:
        raise click.UsageError("--top requires --keyphrases.")
    if text is None and sys.stdin.isatty():
        raise click.UsageError("Specify TEXT, or pipe a text to standard input.")
    if text in (None, "-"):
        from beam_jobs.io.text import decode_text

        text = decode_text(sys.stdin.buffer.read(), None if encoding == AUTO else encoding)
    term_lists = None
    if vocabulary or stop_list:
        from tempfile import TemporaryDirectory

        from beam_jobs.io.remote.copies import localize_input
        from beam_jobs.readers.term_lists import log_conflicts, read_vocabulary

        with TemporaryDirectory() as directory:
            paths = (Path(localize_input(name, Path(directory))) if name else None for name in (vocabulary, stop_list))
            term_lists = read_vocabulary(*paths)
        log_conflicts(term_lists, strip_credentials(vocabulary or ""))
    is_short = len(str(text)) < _MIN_AUTO_GPU_CHARACTERS
    loaded_model = ce_models.load(
        model, workspace=options.get_workspace_root(), device="cpu" if device == AUTO and is_short else device
    )
    if keyphrases:
        limit = 10 if top is None else top or None
        (phrases,) = loaded_model.extract_keyphrases([str(text)], top=limit, nested=nested, vocabulary=term_lists)
        ranked_rows = ((rank, phrase.keyphrase, phrase.score) for rank, phrase in enumerate(phrases, 1))
        write_rows(("rank", "keyphrase", "score"), ranked_rows, row_format, sys.stdout)
        return
    (mentions,) = loaded_model.extract([str(text)], nested=nested, vocabulary=term_lists)
    rows = ([getattr(mention, name) for name in OUTPUT_FIELDS] for mention in mentions)
    write_rows(OUTPUT_FIELDS, rows, row_format, sys.stdout)


COMMANDS = (annotate, extract)
