"""Reads the input files of a load, except the remote objects whose listing is cached."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple

from beam_jobs.io.remote.paths import RemotePath
from beam_jobs.readers.inputs import InputFile
from beam_jobs.readers.planning import get_layouts, plan_shards
from beam_jobs.readers.records import Shard
from beam_jobs.readers.tabular.columns import ColumnLayout, Columns
from flows.steps.load_job import LoadJob, get_input_key
from warehouse.loading.identity.id_rule import IdRule
from warehouse.loading.identity.resolution import IdColumn
from warehouse.loading.listing_cache import CachedObject, ListingCache
from warehouse.storage.part_store import compute_part_key


class InputReader:
    def __init__(
        self, job: LoadJob, files: Sequence[InputFile], on_planned: Callable[[int], object] | None = None
    ) -> None:
        self._job, self._files, self._on_planned = job, files, on_planned
        self.columns = Columns(**job.corpus.columns)
        self.sources = list(dict.fromkeys(file.source for file in files))
        self.layouts: dict[str, ColumnLayout] = {}
        """The columns of each table, by source."""
        self._cache = ListingCache(job.context.transaction, job.corpus)
        self._objects_by_path: dict[str, CachedObject] = {}

    def read_input(self) -> dict[str, IdColumn]:
        """Read the input by the current id rules, update the load views, and return the id column of each table."""
        id_rules = self._job.registry.get_id_rules()
        objects = self._objects_by_path = self._identify_objects(id_rules)
        reused = {path: item for path, item in objects.items() if item.read_key in self._cache.layouts_by_key}
        shards = self._plan_shards([file for file in self._files if file.path not in reused], id_rules)
        # The input of an existing corpus is often unchanged, so its size does not predict the work.
        if self._on_planned and not self._job.shard_keys and not self._job.corpus.document_parts:
            self._on_planned(sum(shard.size for shard in shards))
        self._job.read_shards(shards, cached_listing=self._cache.select_listing(list(reused.values())))

        if incomplete := self._cache.find_incomplete_objects(self.sources):
            sources = _list_sources_with_copy_counts({item.source for item in incomplete}, id_rules)
            paths = {path for path, item in reused.items() if item in incomplete or item.source in sources}
            shards += self._plan_shards([file for file in self._files if file.path in paths], id_rules)
            reused = {path: item for path, item in reused.items() if path not in paths}
            self._job.read_shards(shards, cached_listing=self._cache.select_listing(list(reused.values())))

        layouts = get_layouts(shards)
        for item in reused.values():
            if serialized_layout := self._cache.layouts_by_key[item.read_key]:
                text_columns, *other_fields = json.loads(serialized_layout)
                layouts[item.source] = ColumnLayout(tuple(text_columns), *other_fields)
        self.layouts = {source: layouts[source] for source in self.sources if source in layouts}
        return {
            source: IdColumn(layout.id or "", is_guessed=self.columns.id is None and layout.version is None)
            for source, layout in self.layouts.items()
        }

    def store_listings(self) -> None:
        """Cache the listings of the remote objects that the last call of `read_input` has read."""
        layouts = {item: self.layouts.get(item.source) for item in self._objects_by_path.values()}
        serialized = {item: json.dumps(astuple(layout)) if layout else None for item, layout in layouts.items()}
        self._cache.store_listings(serialized, self._job.shard_keys)

    def _plan_shards(self, files: Sequence[InputFile], id_rules: Mapping[str, IdRule]) -> list[Shard]:
        job = self._job
        job.watch_files({file.path: file.snapshot for file in files if isinstance(file.path, RemotePath)})
        return plan_shards(files, self.columns, job.scratch_directory, encoding=job.corpus.encoding, id_rules=id_rules)

    def _identify_objects(self, id_rules: Mapping[str, IdRule]) -> dict[str, CachedObject]:
        files_by_source = defaultdict(list)
        for file in self._files:
            if isinstance(file.path, RemotePath):
                files_by_source[file.source].append(file)
        options_key = get_input_key([repr(self.columns), self._job.corpus.encoding])
        objects = {}
        for source, files in files_by_source.items():
            id_rule = id_rules.get(source, IdRule())
            # The number of an identical row depends on all earlier files of its table.
            table_digest = id_rule.counts_copies and compute_part_key([file.digest for file in files])
            for file in files:
                key = compute_part_key(options_key, source, file.content_key, id_rule, table_digest)
                objects[file.path] = CachedObject(key, source, file.segment)
        return objects


def _list_sources_with_copy_counts(sources: Collection[str], id_rules: Mapping[str, IdRule]) -> set[str]:
    return {source for source in sources if source in id_rules and id_rules[source].counts_copies}
