"""Commands that inspect the results of an annotation."""

import sys
from typing import TYPE_CHECKING

import click

from flows.cli import options
from flows.cli.options import (
    COUNT_TYPE,
    add_worker_options,
    format_option,
    require_non_blank,
    workspace_option,
)

if TYPE_CHECKING:
    from warehouse.query.concordance import ConcordanceLine
    from warehouse.query.lookup import Concept

_MAX_VARIANTS = 5


@click.command()
@click.argument("concept", callback=require_non_blank)
@click.option("--corpus", metavar="NAME", help="Search only this corpus.")
@click.option(
    "--limit", type=COUNT_TYPE, metavar="N", default=20, show_default=True, help="The number of lines; 0 for all."
)
@click.option(
    "--width",
    type=click.IntRange(min=0, max=10_000),
    metavar="N",
    default=45,
    show_default=True,
    help="The number of characters on each side of a mention.",
)
@format_option
@workspace_option
def context(concept: str, corpus: str | None, limit: int, width: int, row_format: str) -> None:
    """Print a concept's mentions with the text around them.

    CONCEPT may be any variant: another case, a plural, or an abbreviation that a document defines.
    """
    from ce_models.concepts.surface_keys import compute_concept_key
    from warehouse.catalog.connections import open_connection
    from warehouse.output.row_formats import write_rows
    from warehouse.query.concordance import ConcordanceLine, allocate_line_counts, create_concordance
    from warehouse.query.lookup import find_concepts

    views = options.open_published_views(corpus)
    connection = open_connection(views)
    concepts = find_concepts(connection, concept, corpus, compute_concept_key)
    line_counts = allocate_line_counts([match.mention_count for match in concepts], limit)
    matched_lines = []
    for match, line_count in zip(concepts, line_counts, strict=True):
        lines_by_key = create_concordance(connection, views, match.corpus).fetch_lines({match.key: line_count}, width)
        matched_lines += [(match, line) for line in lines_by_key[match.key]]
        click.echo(_describe_concept(match, line_count), err=True)
    if row_format == "table":
        _print_aligned_lines(matched_lines, width)
    else:
        rows = ((match.corpus, match.concept, *line) for match, line in matched_lines)
        write_rows(("corpus", "concept", *ConcordanceLine._fields), rows, row_format, sys.stdout)


def _describe_concept(concept: Concept, line_count: int) -> str:
    counts = f"{line_count:,} of {concept.mention_count:,} mentions (documents: {concept.document_count:,})"
    other_variants = concept.variants[1 : 1 + _MAX_VARIANTS]
    suffix = f"; also as {', '.join(map(repr, other_variants))}" if other_variants else ""
    return f"{concept.concept!r} in {concept.corpus}: {counts}{suffix}"


def _print_aligned_lines(matched_lines: list[tuple[Concept, ConcordanceLine]], width: int) -> None:
    """Print a table in which the mentions start in one column, omitting `corpus` and `concept` if constant."""
    from warehouse.output.row_formats import write_rows

    varying_columns = [
        name for name in ("corpus", "concept") if len({getattr(concept, name) for concept, _ in matched_lines}) > 1
    ]
    rows = []
    for concept, line in matched_lines:
        doc_id, _, _, left, surface, right = line.collapse_whitespace()
        labels = (getattr(concept, name) for name in varying_columns)
        rows.append((*labels, doc_id, f"{left:>{width}}[{surface}]{right}"))
    write_rows((*varying_columns, "doc_id", "context"), rows, "table", sys.stdout)


@click.command()
@click.argument("corpus")
@click.argument("old", metavar="MODEL")
@click.argument("new", metavar="MODEL")
@click.option(
    "--top",
    type=COUNT_TYPE,
    metavar="N",
    default=20,
    show_default=True,
    help="The number of gains, and of losses; 0 for all.",
)
@format_option
@options.add_gpu_options
@add_worker_options
@workspace_option
def diff(corpus: str, old: str, new: str, top: int, device: str, row_format: str) -> None:
    """Show the concepts that a second model gains and loses.

    A model that has not seen every document annotates them first, and the corpus keeps its current
    annotation. To compare two annotations of one model, write MODEL:flat and MODEL:nested, or specify ids from
    the `annotations` view.
    """
    from flows.steps.diff import describe_annotation, prepare_comparison
    from warehouse.catalog.connections import open_connection
    from warehouse.output.row_formats import write_rows
    from warehouse.query.comparison import Comparison, ConceptChange

    with options.open_command_context() as step_context:
        keys = prepare_comparison(step_context, corpus, old, new)
    views = options.open_published_views(corpus)
    comparison = Comparison(open_connection(views), views, corpus, *keys)
    click.echo(f"Documents compared: {comparison.count_documents():,}", err=True)
    for key, totals, change in zip(keys, comparison.get_totals(), ("lost", "gained"), strict=True):
        click.echo(
            f"{describe_annotation(views.manifest.get_corpus(corpus), key)}: {totals.mention_count:,} mentions, "
            f"{totals.concept_count:,} concepts, {totals.exclusive_concept_count:,} {change}",
            err=True,
        )
    write_rows(ConceptChange._fields, comparison.iter_changes(top or None), row_format, sys.stdout)


COMMANDS = (context, diff)
