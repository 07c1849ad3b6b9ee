"""The commands that derive training data from a wiki."""

from typing import Any

import click

from flows.cli import options
from flows.cli.options import create_settings, format_option, open_command_context
from flows.cli.wiki_options import (
    define_minutes_option,
    define_wiki_command,
    dumps_argument,
    labeller_option,
    limit_option,
    reference_option,
    spotlight_option,
)
from flows.settings import IngestSettings, LabelSettings, NgramSettings, TagSettings


@define_wiki_command
@dumps_argument
@limit_option
def ingest(**values: Any) -> None:
    """Read MediaWiki XML dumps into `documents` and `links`.

    A DUMP is a file, a directory, the URL of a file, or the URL of a wiki's content file exports, such as

    \b
    https://dumps.wikimedia.org/other/mediawiki_content_current/simplewiki/

    Wikimedia requires a contact: set CONCEPTMILL_CONTACT to your email address or URL.
    """
    from flows.steps.ingest import ingest_dumps

    settings = create_settings(IngestSettings, values)
    with open_command_context(create=True) as context:
        ingest_dumps(context, settings.dumps, settings.corpus, settings.limit)


@define_wiki_command
@define_minutes_option("that of the previous run, or 7")
def tag(**values: Any) -> None:
    """Tag pages with spaCy: sentences, Penn tags and entities."""
    from flows.steps.tag import tag_pages

    settings = create_settings(TagSettings, values)
    with open_command_context() as context:
        tag_pages(context, settings.corpus, settings.max_minutes)


@define_wiki_command
@reference_option
def ngrams(**values: Any) -> None:
    """Count a wiki's n-grams, and compute their distinctiveness."""
    from flows.steps.ngrams import compute_ngrams

    settings = create_settings(NgramSettings, values)
    with open_command_context() as context:
        compute_ngrams(context, settings.corpus, settings.references)


@define_wiki_command
@labeller_option
@click.option(
    "--confidence",
    type=float,
    metavar="C",
    help="The labeller's threshold, from 0 to 1. The corpus stores it.  "
    "[default: for dictionary the best on the development pages, for spotlight 0.1]",
)
@spotlight_option
@format_option
def label(row_format: str, **values: Any) -> None:
    """Create weak labels for a wiki's tagged pages.

    Prints the labeller's scores on the development pages.
    """
    from flows.steps.label import label_pages

    settings = create_settings(LabelSettings, values)
    with open_command_context() as context:
        scores_by_variant = label_pages(context, settings)
    rows = [{"labeller": settings.labeller, "variant": name, **scores} for name, scores in scores_by_variant.items()]
    options.print_rows(rows, row_format)


COMMANDS = (ingest, tag, ngrams, label)
