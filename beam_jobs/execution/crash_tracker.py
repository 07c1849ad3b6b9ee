"""Count worker crashes, and isolate the documents that cause them.

A worker creates a marker file before each attempt and deletes it afterwards, so each remaining marker is one crash.
This works under every Beam runner, and across commands.
"""

import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from beam_jobs.errors import TransientError
from warehouse.storage.files import remove_path, write_if_missing

PartWriter = Callable[[Path], None]
"""A picklable description of a shard. Called with a path, it processes the shard and writes the part there."""

CRASHES_BEFORE_ISOLATION = 2
"""After this many crashes on a shard, its documents are attempted one at a time."""
MAX_DOCUMENT_CRASHES = 3
"""A document that crashes this many workers is excluded from its part."""
MAX_SHARD_CRASHES = 5
MAX_CRASHING_DOCUMENTS = 10
"""Per shard. With more, the documents are unlikely to be the cause."""

_MARKER_DIRECTORY = "deaths"
"""A stored name: markers outlive the command, and so an upgrade."""
_WHOLE_SHARD = "shard"


@runtime_checkable
class DocumentwiseWriter(Protocol):
    """A `PartWriter` whose documents can be attempted one at a time."""

    def iter_document_attempts(self) -> Iterable[tuple[int, Callable[[], object]]]:
        """Return each document's version with a function that processes it. Load shared state before returning."""

    def exclude_documents(self, versions: frozenset[int]) -> PartWriter:
        """Return a writer that skips the documents with these `versions`."""


@dataclass(frozen=True)
class CrashTracker:
    scratch_directory: Path

    def count_crashes(self, parts: Iterable[Path]) -> int:
        return sum(self._count_markers(part).total() for part in self._select_marked_parts(parts))

    def list_crashing_documents(self, parts: Iterable[Path]) -> frozenset[int]:
        """Return the versions of the documents that are excluded from `parts`."""
        return frozenset(
            int(subject)
            for part in self._select_marked_parts(parts)
            for subject, crash_count in self._count_markers(part).items()
            if subject != _WHOLE_SHARD and crash_count >= MAX_DOCUMENT_CRASHES
        )

    def write_part(self, part: Path, writer: PartWriter) -> None:
        """Write `part` without its crashing documents, or raise `TransientError` if a crash limit is reached."""
        crash_count, crashing_documents = self._count_markers(part)[_WHOLE_SHARD], self.list_crashing_documents([part])
        if crash_count >= MAX_SHARD_CRASHES or len(crashing_documents) > MAX_CRASHING_DOCUMENTS:
            remove_path(self._get_marker_directory(part))
            raise TransientError(
                f"Shard {part.name} failed after {crash_count} worker crashes (limit {MAX_SHARD_CRASHES}) and "
                f"{len(crashing_documents)} crashing documents (limit {MAX_CRASHING_DOCUMENTS}). "
                "Workers may be out of memory; reduce --workers."
            )
        if (crash_count >= CRASHES_BEFORE_ISOLATION or crashing_documents) and isinstance(writer, DocumentwiseWriter):
            with self._mark_attempt(part, _WHOLE_SHARD):
                attempts = writer.iter_document_attempts()
            for version, process_document in attempts:
                if version not in crashing_documents:
                    with self._mark_attempt(part, str(version)):
                        process_document()
            writer = writer.exclude_documents(crashing_documents)
        with self._mark_attempt(part, _WHOLE_SHARD):
            write_if_missing(part, writer)
        if not crashing_documents:
            with suppress(OSError):
                remove_path(self._get_marker_directory(part))

    @contextmanager
    def _mark_attempt(self, part: Path, subject: str) -> Iterator[None]:
        marker_path = self._get_marker_directory(part) / f"{subject}.{uuid.uuid4().hex}"
        marker_path.parent.mkdir(parents=True, exist_ok=True)
        marker_path.touch()
        try:
            yield
        finally:
            marker_path.unlink(missing_ok=True)

    def _get_marker_directory(self, part: Path) -> Path:
        return self.scratch_directory / _MARKER_DIRECTORY / f"{part.parent.name}-{part.name}"

    def _select_marked_parts(self, parts: Iterable[Path]) -> list[Path]:
        directories = set(self.scratch_directory.glob(f"{_MARKER_DIRECTORY}/*"))
        return [part for part in parts if self._get_marker_directory(part) in directories] if directories else []

    def _count_markers(self, part: Path) -> Counter[str]:
        """Count the markers of `part` by subject, which is `_WHOLE_SHARD` or a document's version."""
        return Counter(path.stem for path in self._get_marker_directory(part).glob("*"))
