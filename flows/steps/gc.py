"""Free the disk space of replaced documents, earlier annotations and interrupted commands."""

from dataclasses import replace
from pathlib import Path

from flows.context import log_lock_wait, open_step_context
from warehouse.maintenance.compaction import compact_corpus
from warehouse.maintenance.garbage_collection import GcResult, delete_unreferenced_files
from warehouse.transaction import lock_workspace


def collect_garbage(root: Path, *, always_record: bool = False) -> GcResult:
    with open_step_context(root, "gc", {}, always_record=always_record) as context:
        for corpus in context.transaction.manifest.corpora.values():
            compact_corpus(context.transaction, corpus)
    # The parts of the previous state can be deleted only after the compacted state is committed.
    with lock_workspace(root, on_wait=log_lock_wait):
        result = delete_unreferenced_files(context.transaction.parts)
    return replace(result, freed_bytes=result.freed_bytes + context.transaction.freed_bytes)
