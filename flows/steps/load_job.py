"""The job that reads the shards of one input into listings and document parts."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.io.snapshots import FileState, require_unchanged
from beam_jobs.jobs import ingest
from beam_jobs.jobs.row_index import RowIndex, count_indexed_bytes
from beam_jobs.readers.mediawiki.shards import DumpShard
from beam_jobs.readers.mediawiki.wikitext import RENDERER_VERSION
from beam_jobs.readers.planning import READERS_VERSION
from beam_jobs.readers.records import Shard
from flows.context import StepContext
from warehouse.errors import WorkspaceError
from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.merge import write_row_index, write_stored_versions
from warehouse.loading.relations import create_load_views
from warehouse.loading.rerendering import mark_unverified, write_unverified_versions
from warehouse.storage.corpus import Corpus
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

_MIN_BYTES_PER_INDEXED_DOCUMENT = 20
_UNNAMED_WIKI = "a wiki without site information"


def get_input_key(fingerprint: object, page_limit: int | None = None) -> str:
    return compute_part_key(ingest.VERSION, READERS_VERSION, RENDERER_VERSION, fingerprint, page_limit)


class LoadJob:
    def __init__(
        self, context: StepContext, corpus_name: str, input_key: str, snapshots: Mapping[str, FileState]
    ) -> None:
        self.context, self.corpus_name, self.input_key = context, corpus_name, input_key
        self._watched_files = {path: state for path, state in snapshots.items() if not isinstance(path, RemotePath)}
        self.corpus = context.transaction.manifest.get_corpus(corpus_name)
        self.registry = FileRegistry(context.transaction, self.corpus)
        # With the snapshots in the key, a run that was killed while a file changed leaves nothing reusable.
        self.key = compute_part_key(
            input_key, self.corpus.document_parts, self.corpus.retired_part, list(snapshots.values())
        )
        self.scratch_directory = context.transaction.parts.scratch_directory / f"load-{self.key}"
        self.scratch_directory.mkdir(parents=True, exist_ok=True)
        self.shard_keys: list[str] = []
        """The part keys of the latest call of `read_shards`."""
        self.outputs = {self.scratch_directory}
        create_load_views(context.transaction, self.corpus, [], {})
        mark_unverified(context.transaction, self.corpus, READERS_VERSION)

    def guard_input(self) -> AbstractContextManager[None]:
        """Return a context manager that raises, and deletes the outputs, if an input file changes."""
        return require_unchanged(self._watched_files, self.outputs)

    def watch_files(self, snapshots: Mapping[str, FileState]) -> None:
        """Extend `guard_input` to remote objects. Only those that are read are listed again."""
        self._watched_files |= snapshots

    def read_shards(
        self, shards: Sequence[Shard], page_limit: int | None = None, *, cached_listing: str | None = None
    ) -> None:
        """Write a listing and a document part for each shard that lacks them, and point the load views at them.

        `cached_listing` is SQL for the input's other records.
        """
        transaction, corpus = self.context.transaction, self.corpus
        corpus.set_wiki(_get_wiki_name(self.corpus_name, corpus, shards))
        versions_path = self.scratch_directory / "stored-versions.npy"
        write_if_missing(versions_path, partial(write_stored_versions, transaction, corpus))
        unverified_path = self.scratch_directory / "unverified.npy" if corpus.unverified_part else None
        if unverified_path:
            write_if_missing(unverified_path, partial(write_unverified_versions, transaction, corpus))
        row_index_path = self._write_row_index(shards)
        estimates = RowIndex(row_index_path).merge_stored_shards(shards)
        shards = [shard for shard, _ in estimates]
        limits = ingest.compute_page_limits(shards, page_limit)
        self.shard_keys = [compute_part_key(self.key, index, shards[index].fingerprint) for index in range(len(limits))]
        writers = {
            transaction.parts.get_path(PartType.LISTINGS, key): ingest.IngestShard(
                shards[index],
                index,
                versions_path,
                transaction.parts.get_path(PartType.DOCUMENTS, key),
                limits[index],
                unverified_path,
                row_index_path,
            )
            for index, key in enumerate(self.shard_keys)
        }
        self.outputs.update(writers, (writer.documents_path for writer in writers.values()))
        core_seconds = sum(
            writer.estimate_core_seconds(stored_bytes)
            for writer, (_, stored_bytes) in zip(writers.values(), estimates, strict=False)
        )
        self.context.runner.run_job("reading", writers, core_seconds)
        create_load_views(transaction, corpus, self.shard_keys, self.registry.moves, cached_listing)

    def _write_row_index(self, shards: Sequence[Shard]) -> Path | None:
        """Return the path of the corpus's `RowIndex`, or None if parsing `shards` costs less than writing it."""
        transaction, indexed_bytes = self.context.transaction, count_indexed_bytes(shards)
        if not (indexed_bytes and self.corpus.document_parts):
            return None
        if indexed_bytes < _MIN_BYTES_PER_INDEXED_DOCUMENT * transaction.count_rows("stored"):
            return None
        path = self.scratch_directory / "row-index.arrow"
        write_if_missing(path, partial(write_row_index, transaction, self.corpus))
        return path


def _get_wiki_name(corpus_name: str, corpus: Corpus, shards: Sequence[Shard]) -> str | None:
    """Return the wiki of `shards`. Page ids are unique only within a wiki, so a corpus cannot mix two."""
    wiki = corpus.wiki
    for shard in shards:
        if not isinstance(shard, DumpShard):
            continue
        if wiki in (None, _UNNAMED_WIKI):
            wiki = shard.site.name or _UNNAMED_WIKI
        elif shard.site.name not in ("", wiki):
            raise WorkspaceError(
                f"{shard.source} is a dump of {shard.site.name}, but the corpus {corpus_name!r} is for {wiki}. "
                "Specify a separate --corpus for each wiki."
            )
    return wiki
