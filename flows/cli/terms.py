"""Commands that rank and review a corpus's terms, and rebuild the frequency table of general English."""

import sys
from itertools import chain
from pathlib import Path

import click

from flows.cli import options
from flows.cli.options import workspace_option

RANKINGS = ("termhood", "frequency", "c-value", "specificity")
STATUSES = ("accepted", "rejected", "unreviewed")
_TBX_FORMATS = ("tbx", "tbx-2008")
_DEFAULT_TOP = 100


@click.command()
@click.argument("corpus")
@click.option(
    "--top",
    type=options.COUNT_TYPE,
    metavar="N",
    help=f"The number of terms; 0 for all.  [default: {_DEFAULT_TOP}; all with --min-score or only reviewed statuses]",
)
@click.option(
    "--rank",
    "ranking",
    type=click.Choice(RANKINGS, case_sensitive=False),
    help="The ranking measure.  [default: termhood, or specificity with --against]",
)
@click.option("--against", metavar="CORPUS", help="Measure specificity against this corpus instead of general English.")
@click.option(
    "--type",
    "types",
    metavar="TYPE",
    multiple=True,
    help="List only concepts of this type, such as term or person. May be repeated.",
)
@click.option(
    "--status",
    "statuses",
    type=click.Choice((*STATUSES, "all"), case_sensitive=False),
    multiple=True,
    help="List only concepts with this review status. May be repeated.  [default: accepted and unreviewed]",
)
@click.option("--min-score", type=float, metavar="X", help="List only concepts with at least this score.")
@click.option(
    "--sentences/--no-sentences",
    "with_sentences",
    default=True,
    show_default=True,
    help="Find each term's best defining or example sentence.",
)
@options.define_format_option((*options.ROW_FORMATS, *_TBX_FORMATS))
@workspace_option
def terms(
    corpus: str,
    top: int | None,
    ranking: str | None,
    against: str | None,
    types: tuple[str, ...],
    statuses: tuple[str, ...],
    min_score: float | None,
    with_sentences: bool,
    row_format: str,
) -> None:
    """Rank the domain terms of a corpus.

    The results are best for a corpus that was annotated with --nested.
    """
    from warehouse.catalog.connections import open_connection
    from warehouse.output.row_formats import write_rows
    from warehouse.output.tbx import iter_tbx_lines
    from warehouse.query.terms import Term, TermQuery, rank_terms

    ranking = ranking or ("termhood" if against is None else "specificity")
    if against is not None and ranking != "specificity":
        raise click.UsageError(f"--against requires --rank specificity, got {ranking}.")
    if against == corpus:
        raise click.UsageError(f"--against must name another corpus than {corpus!r}, which is being ranked.")
    if top is None:
        # A default limit would silently truncate a glossary, or a list that has its own threshold.
        is_bounded = min_score is not None or (statuses and {*statuses} <= {"accepted", "rejected"})
        top = 0 if is_bounded else _DEFAULT_TOP
    query = TermQuery(
        ranking=ranking,
        reference_corpus=against,
        limit=top or None,
        min_score=min_score,
        types=[name.strip().lower() for name in types],
        statuses=STATUSES if "all" in statuses else statuses or TermQuery.statuses,
        with_sentences=with_sentences,
    )
    views = options.open_published_views(corpus, against)
    ranked_terms = rank_terms(open_connection(views, query=""), views, corpus, query)
    if row_format not in _TBX_FORMATS:
        column_count = len(Term._fields) - (row_format == "table")  # A table omits `concept_key`.
        write_rows(Term._fields[:column_count], (term[:column_count] for term in ranked_terms), row_format, sys.stdout)
    elif first_term := next(ranked_terms, None):
        lines = iter_tbx_lines(chain([first_term], ranked_terms), corpus, ranking, row_format)
        sys.stdout.buffer.writelines(line.encode() for line in lines)
    else:
        raise click.ClickException("No term passes the filters, and a TBX file requires at least one entry.")


@click.command()
@click.argument("corpus")
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False))
@click.option("--reset", is_flag=True, help="Remove the stored decisions of the terms that FILE lists as unreviewed.")
@workspace_option
def review(corpus: str, path: str, reset: bool) -> None:
    """Store accepted and rejected terms, which `terms` then learns from.

    FILE is a table with the columns concept and status, such as the edited output of `terms --format csv`, or a TBX
    file. A status is accepted, rejected or unreviewed. Decisions on terms that FILE omits are kept.
    """
    from flows.steps.remote_inputs import localize_path
    from flows.steps.review import review_terms

    with options.open_command_context() as context:
        review_terms(context, corpus, Path(localize_path(context, path)), reset=reset)


@click.command(hidden=True)
@click.argument("output_path", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@workspace_option
def general_english(output_path: Path) -> None:
    """Count the words and phrases of the workspace's training pages into a Parquet file."""
    from ce_models.concepts.surface_keys import compute_concept_key
    from flows.cli.output_paths import check_output_path
    from warehouse.catalog.connections import open_connection
    from warehouse.derive.general_english import write_frequency_table

    views = options.open_published_views()
    check_output_path(output_path, views)
    write_frequency_table(open_connection(views), compute_concept_key, output_path)


COMMANDS = (terms, review, general_english)
