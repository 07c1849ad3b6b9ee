"""The messages that describe a load."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from beam_jobs.readers.tabular.columns import ColumnLayout
from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.merge import LoadResult
from warehouse.loading.pruning import STRAY_PREFIX

_MAX_LAYOUTS = 10


def describe_files(corpus: str, layouts: Mapping[str, ColumnLayout], registry: FileRegistry) -> Iterator[str]:
    sources_by_columns = defaultdict(list)
    for source, layout in layouts.items():
        sources_by_columns[layout.text, layout.id, layout.version].append(source)
    for (text_columns, id_column, version_column), sources in list(sources_by_columns.items())[:_MAX_LAYOUTS]:
        ids = f"id column {id_column!r}" if id_column else "no id column"
        ids += f", version column {version_column!r}" if version_column else ""
        yield f"{corpus}: text column {' + '.join(map(repr, text_columns))}, {ids} in {_format_files(sources)}"

    id_rules = {source: registry.get_entry(source).id_rule for source in layouts}
    if ignored := [source for source, rule in id_rules.items() if not rule.uses_id_column]:
        files = _format_files(ignored)
        yield f"{corpus}: the detected id column repeats values in {files}, so it is stored as metadata"
    if prefixed := [source for source, rule in id_rules.items() if rule.prefix and layouts[source].id]:
        example = f"{id_rules[prefixed[0]].prefix}1"
        yield f"{corpus}: rows are numbered separately in {_format_files(prefixed)}, with ids such as {example!r}"
    if registry.moves:
        source, previous = next(iter(registry.moves.items()))
        yield f"{corpus}: {len(registry.moves):,} files moved and keep their ids, such as {previous!r} to {source!r}"


def describe_skipped_files(corpus: str, skipped_files: Sequence[tuple[str, str]]) -> Iterator[str]:
    sources_by_reason = defaultdict(list)
    for source, reason in skipped_files:
        sources_by_reason[reason.removeprefix(STRAY_PREFIX)].append(source)
    for reason, sources in list(sources_by_reason.items())[:_MAX_LAYOUTS]:
        yield f"{corpus}: skipped {_format_files(sources)}: {reason}"


def describe_result(corpus: str, result: LoadResult, *, is_preview: bool) -> Iterator[str]:
    changes = result.changes
    yield (
        f"{corpus}: {changes.added:,} documents added, {changes.replaced:,} replaced, {changes.unchanged:,} unchanged, "
        f"{changes.removed:,} removed, {changes.rejected:,} rejected"
    )
    if result.empty_count:
        yield f"{corpus}: {result.empty_count:,} of the added or replaced documents have empty text"
    if is_preview:
        yield from (f"  removed: {doc_id!r}" for doc_id in result.removed_examples)
        yield from (f"  rejected: {reject!r}" for reject in result.reject_examples)
    elif changes.rejected:
        yield 'For the reasons: conceptmill sql "FROM rejects"'
    if changes.spared:
        yield (
            f"{changes.spared:,} documents that are not in the input were kept, because they may belong to rejected "
            "rows without a readable id, or to empty or unreadable files. Fix or delete those, and prune again."
        )


def describe_rejection(corpus: str, result: LoadResult) -> str:
    return f"{corpus}: the input has no readable document. The first reject is {result.reject_examples[0]}"


def describe_mass_removal(corpus: str, result: LoadResult) -> str:
    return (
        f"{corpus}: this input would remove {result.changes.removed:,} documents, {result.pruned_fraction:.0%} of the "
        "corpus. Removing over half of a corpus requires --force-prune."
    )


def _format_files(sources: Sequence[str]) -> str:
    return repr(Path(sources[0]).name) + (f" and {len(sources) - 1:,} more files" if sources[1:] else "")
