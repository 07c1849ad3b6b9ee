"""Load dumps or users' files into a corpus."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

from beam_jobs.errors import InputError
from beam_jobs.io.downloads import download_dump, is_url
from beam_jobs.io.formats import TABLE_FORMATS
from beam_jobs.io.hashing import hash_file
from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.snapshots import take_snapshot
from beam_jobs.readers.inputs import Inputs, find_inputs, format_source_name
from beam_jobs.readers.mediawiki.discovery import find_dumps
from beam_jobs.readers.mediawiki.shards import plan_dump_shards
from beam_jobs.readers.records import Reject
from beam_jobs.readers.tabular.columns import NO_COLUMN
from beam_jobs.readers.tabular.revisions import read_stored_revision
from flows.context import RejectedInputError, StepContext
from flows.settings import AUTO, AnnotateSettings
from flows.steps.input_reader import InputReader
from flows.steps.languages import add_missing_languages
from flows.steps.load_job import LoadJob, get_input_key
from flows.steps.load_summary import (
    describe_files,
    describe_mass_removal,
    describe_rejection,
    describe_result,
    describe_skipped_files,
)
from warehouse import schemas
from warehouse.errors import WorkspaceError
from warehouse.loading.identity.id_scopes import CORPUS_SCOPE
from warehouse.loading.identity.resolution import IdOptions, resolve_identities
from warehouse.loading.merge import Load, LoadResult, apply_load
from warehouse.loading.pruning import STRAY_PREFIX
from warehouse.loading.relations import list_empty_tables, list_skipped_files
from warehouse.maintenance.compaction import compact_incrementally
from warehouse.storage.corpus import Corpus
from warehouse.storage.urls import strip_credentials

logger = logging.getLogger(__name__)

_MAX_PRUNED_FRACTION = 0.5


def ingest_dumps(context: StepContext, dumps: Sequence[str], corpus_name: str, limit: int | None = None) -> None:
    """Load the pages of `dumps`, which are paths or URLs. `limit` is the maximum number of pages."""
    download_directory = context.transaction.parts.scratch_directory / "downloads"
    arguments = [download_dump(dump, download_directory) if is_url(dump) else dump for dump in dumps]
    paths = [path if isinstance(path, RemotePath) else os.path.realpath(path) for path in find_dumps(arguments)]
    sources = list(map(format_source_name, paths))

    corpus = _open_corpus(context, corpus_name)
    if corpus.document_parts and not corpus.wiki:
        raise WorkspaceError(
            f"The corpus {corpus_name!r} is not a wiki, and pages could replace its documents. Specify another corpus."
        )
    snapshots = {path: take_snapshot(path) for path in paths}
    input_key = get_input_key([sources, [*map(hash_file, paths)]], limit)
    if not _skip_if_unchanged(context, corpus_name, input_key, prune=False):
        job = LoadJob(context, corpus_name, input_key, snapshots)
        job.watch_files(snapshots)
        with job.guard_input():
            job.read_shards([shard for path in paths for shard in plan_dump_shards(path, job.scratch_directory)], limit)
        _finish_load(job, Load(key=job.key, shard_keys=job.shard_keys, sources=sources))
    if corpus.current_annotation and corpus.current_annotation.document_parts != corpus.document_parts:
        context.summary.append(
            f"{corpus_name}: new and changed pages have no mentions until `conceptmill annotate --corpus {corpus_name}`"
        )


def load_files(
    context: StepContext, settings: AnnotateSettings, on_planned: Callable[[int], object] | None = None
) -> None:
    """Load `settings.paths` into the corpus. For a new corpus, `on_planned` receives the size of the text in bytes."""
    parts = context.transaction.parts
    inputs = find_inputs(
        settings.paths,
        exclude=context.previewed_root or parts.root,
        patterns=settings.exclude,
        scratch_directory=parts.scratch_directory,
    )
    if not inputs.entries:
        cause = "no file of a type that can be read" + (
            ", except those that --exclude skips" if settings.exclude else ""
        )
        raise InputError(f"{strip_credentials(' '.join(settings.paths))}: {cause}. Nothing changed.")
    corpus = _open_corpus(context, settings.corpus)
    previous = replace(corpus)
    _apply_input_options(corpus, settings)
    prune = settings.prune or settings.force_prune
    input_key = get_input_key([inputs.fingerprint, corpus.columns, corpus.encoding, corpus.id_scope])
    if _skip_if_unchanged(context, settings.corpus, input_key, prune):
        return

    job = LoadJob(context, settings.corpus, input_key, {entry.path: entry.snapshot for entry in inputs.entries})
    reader = InputReader(job, inputs.entries, on_planned)
    aliases = {entry.source: entry.alias and format_source_name(entry.alias) for entry in inputs.entries}
    scope = _get_id_scope(corpus)
    options = IdOptions(reader.columns.id is None, scope, is_scope_changed=scope != _get_id_scope(previous))
    with job.guard_input():
        resolve_identities(context.transaction, job.registry, aliases, options, reader.read_input)
    _report_skipped_files(context, settings.corpus)
    reader.store_listings()
    context.summary += describe_files(settings.corpus, reader.layouts, job.registry)
    try:
        result = _finish_load(job, _create_load(job, inputs, reader, prune))
    except RejectedInputError:
        # The options may be the cause, and must not break the next run.
        corpus.set_input_options(previous.columns, previous.encoding, previous.id_scope)
        raise
    if result.pruned_fraction > _MAX_PRUNED_FRACTION and not settings.force_prune:
        if not context.previewed_root:
            raise WorkspaceError(f"{describe_mass_removal(settings.corpus, result)} Nothing changed.")
        context.summary.append(describe_mass_removal(settings.corpus, result))


def _open_corpus(context: StepContext, name: str) -> Corpus:
    manifest = context.transaction.manifest
    if name not in manifest.corpora:
        context.summary.append(f"{name!r} is a new corpus")
    return manifest.get_or_create_corpus(name)


def _apply_input_options(corpus: Corpus, settings: AnnotateSettings) -> None:
    def resolve_option(value: str | None, stored_value: str | None = None) -> str | None:
        return None if value == AUTO else value or stored_value

    columns = dict(corpus.columns)
    if settings.text_column:
        columns["text"] = None if AUTO in settings.text_column else list(settings.text_column)
    if settings.id_column:
        columns["id"] = resolve_option(settings.id_column)
    if settings.version_column:
        columns["version"] = None if settings.version_column == NO_COLUMN else settings.version_column
    corpus.set_input_options(
        columns=columns,
        encoding=resolve_option(settings.encoding, corpus.encoding),
        id_scope=resolve_option(settings.id_scope, corpus.id_scope),
    )


def _get_id_scope(corpus: Corpus) -> str | None:
    """A version column implies that files update one another's rows."""
    return corpus.id_scope or (CORPUS_SCOPE if corpus.columns.get("version") else None)


def _report_skipped_files(context: StepContext, corpus_name: str) -> None:
    """Add the files without a text column or document to the summary. Raises `InputError` if there are no others."""
    skipped_files = list_skipped_files(context.transaction)
    if skipped_files and len(skipped_files) == context.transaction.count_rows("listing"):
        source, reason = min(skipped_files, key=lambda pair: pair[1].startswith(STRAY_PREFIX))
        advice = ". Name the file itself to read it." if reason.startswith(STRAY_PREFIX) else ""
        raise InputError(f"{source}: {reason}{advice}")
    context.summary += describe_skipped_files(corpus_name, skipped_files)


def _skip_if_unchanged(context: StepContext, corpus_name: str, input_key: str, prune: bool) -> bool:
    is_unchanged = context.transaction.manifest.get_corpus(corpus_name).is_loaded(input_key, prune=prune)
    if is_unchanged:
        context.summary.append(f"{corpus_name}: the input is unchanged")
    return is_unchanged


def _create_load(job: LoadJob, inputs: Inputs, reader: InputReader, prune: bool) -> Load:
    tables = dict.fromkeys(entry.source for entry in inputs.entries if entry.format in TABLE_FORMATS)
    empty_tables = list_empty_tables(job.context.transaction, tables)
    # Without --prune, a table without rows is an incremental export that has no changes.
    rejects = [
        *inputs.skipped,
        *(Reject(source, None, None, "the file has no rows") for source in empty_tables if prune),
    ]
    return Load(
        key=job.key,
        shard_keys=job.shard_keys,
        sources=reader.sources,
        revision_readers={
            source: partial(read_stored_revision, column=layout.version)
            for source, layout in reader.layouts.items()
            if layout.version
        },
        file_rejects=[{name: getattr(reject, name) for name in schemas.REJECTS.names} for reject in rejects],
        unreadable_paths=[*inputs.unreachable, *empty_tables],
        prune=prune,
    )


def _finish_load(job: LoadJob, load: Load) -> LoadResult:
    context, corpus = job.context, job.corpus
    unverified_part = corpus.unverified_part
    result = apply_load(context.transaction, corpus, job.registry, load)
    if unverified_part:
        add_missing_languages(context, corpus, unverified_part)
    context.transaction.delete_after_commit(*job.outputs)
    context.result["load"] = asdict(result.changes)
    context.summary += describe_result(job.corpus_name, result, is_preview=context.previewed_root is not None)
    if result.changes.rejected and not result.has_documents:
        corpus.record_load(None)
        raise RejectedInputError(describe_rejection(job.corpus_name, result))
    corpus.record_load(job.input_key, is_pruned=load.prune and not result.changes.spared)
    if not context.previewed_root:
        # Before any step that uses the parts, so that repeating the command finds the same keys.
        compact_incrementally(context.transaction, corpus)
    return result
