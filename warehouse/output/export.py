"""Selection of the documents and spans of an export, and their serialization as labelled JSON Lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from warehouse.catalog.connections import open_connection
from warehouse.catalog.views import Views, quote_literal, scan_with_added_columns
from warehouse.errors import WorkspaceError
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import get_mention_part_key
from warehouse.storage.part_types import PartType

type _SpanParts = dict[str, tuple[Path, ...]]
"""The paths of the parts with spans, by the key of their document part."""


class ExportShard(NamedTuple):
    document_part: Path
    versions: tuple[int, ...]
    character_count: int
    untagged_character_count: int
    tagged_parts: tuple[Path, ...]
    span_parts: tuple[Path, ...]


class CorpusExport:
    """A read-only selection of a corpus with its mentions, or of the pages that `labeller` has labelled."""

    def __init__(
        self,
        views: Views,
        corpus_name: str,
        labeller: str | None = None,
        splits: Sequence[str] = (),
        *,
        with_types: bool = True,
    ) -> None:
        self.with_types = with_types and not labeller  # Weak labels have no types.
        self._views, self._corpus_name, self._corpus = views, corpus_name, views.manifest.get_corpus(corpus_name)
        self.workspace_root = views.parts.root
        self._labeller, self._splits = labeller, splits
        if splits and self._corpus.wiki is None:
            raise WorkspaceError(f"--split requires a wiki, and the corpus {corpus_name!r} is not a wiki.")
        # While this connection exists, `gc` keeps the parts that workers read.
        self._connection = open_connection(views)
        self._span_parts = self._find_label_parts(labeller) if labeller else self._find_mention_parts()

    def iter_json_lines(self) -> Iterator[bytes]:
        """Yield a line for each document, with one part in memory at a time."""
        # Types and entities are separate lists, so that each span stays a pair.
        keys = ("spans", "span_types", "span_entities") if self.with_types else ("spans",)
        for document_part, span_parts in self._span_parts.items():
            spans = scan_with_added_columns(span_parts, PartType.MENTIONS.spec.added_columns)
            result = self._connection.execute(f"""
                SELECT
                    doc_id, text,
                    coalesce(to_json([[span[1], span[2]] FOR span IN spans]), '[]'),
                    coalesce(to_json([span[3] FOR span IN spans]), '[]'),
                    coalesce(to_json([span[4] FOR span IN spans]), '[]')
                FROM {self._scan_documents([document_part])} AS document
                {"INNER" if self._labeller else "LEFT"} JOIN (
                    SELECT version, list_sort(list((start_char, end_char, type, entity))) AS spans
                    FROM {spans} GROUP BY version
                ) AS document_spans USING (version)
                ORDER BY doc_id""")
            for doc_id, text, *json_lists in result.fetchall():
                lists = dict(zip(keys, map(orjson.Fragment, json_lists), strict=False))
                yield orjson.dumps({"id": doc_id, "text": text, **lists}) + b"\n"

    def plan_shards(self, shard_characters: int) -> list[ExportShard]:
        """Split the documents of `iter_json_lines`, in the same order, into shards of about `shard_characters`."""
        documents = self._scan_documents(list(self._span_parts))
        if self._labeller:
            labels = self._scan_labels(self._labeller)
            documents = f"(FROM {documents} AS page SEMI JOIN {labels} AS label USING (version))"
        tagged = self._views.scan_parts(PartType.TAGGED, self._corpus.training.tagged_parts, with_filename=True)
        select = read_sql("export_shards").format(documents=documents, tagged=tagged)
        rows_by_part = defaultdict(list)
        for path, *row in self._connection.execute(select, {"characters": shard_characters}).fetchall():
            rows_by_part[Path(path).stem].append(row)
        return [
            ExportShard(
                document_part=self._views.parts.get_path(PartType.DOCUMENTS, part),
                versions=tuple(versions),
                character_count=character_count,
                untagged_character_count=untagged_character_count,
                tagged_parts=_sort_paths(tagged_paths),
                span_parts=span_parts,
            )
            for part, span_parts in self._span_parts.items()
            for versions, character_count, untagged_character_count, tagged_paths in rows_by_part[part]
        ]

    def _scan_documents(self, keys: Sequence[str]) -> str:
        documents = self._views.scan_current_rows(self._corpus, PartType.DOCUMENTS, keys, with_filename=True)
        split_filter = f"split IN ({', '.join(map(quote_literal, self._splits))})" if self._splits else "true"
        return f"(FROM {documents} WHERE redirect IS NULL AND {split_filter})"

    def _scan_labels(self, labeller: str) -> str:
        keys = self._corpus.training.labellings[labeller].parts
        return self._views.scan_parts(PartType.LABELS, keys, with_filename=True)

    def _find_mention_parts(self) -> _SpanParts:
        corpus, annotation_key = self._corpus, self._corpus.current_annotation_key
        # An unannotated document would be indistinguishable from one without concepts.
        if not annotation_key or set(corpus.document_parts) - set(corpus.annotations[annotation_key].document_parts):
            labellers = "|".join(corpus.training.labellings)
            raise WorkspaceError(
                f"The corpus {self._corpus_name!r} has documents that are not annotated. Run `conceptmill annotate` "
                + (f"on it, or export its weak labels with --labels {labellers}." if labellers else "on it.")
            )
        return {
            part: (self._views.parts.get_path(PartType.MENTIONS, get_mention_part_key(part, annotation_key)),)
            for part in corpus.document_parts
        }

    def _find_label_parts(self, labeller: str) -> _SpanParts:
        corpus, name = self._corpus, self._corpus_name
        if labeller not in corpus.training.labellings:
            advice = f"Run `conceptmill label --labeller {labeller}` on it." if corpus.wiki else "It is not a wiki."
            raise WorkspaceError(f"The corpus {name!r} has no {labeller} labels. {advice}")
        rows = self._connection.execute(f"""
            SELECT document.filename, list(DISTINCT label.filename)
            FROM {self._scan_documents(corpus.document_parts)} AS document
            JOIN (SELECT DISTINCT version, filename FROM {self._scan_labels(labeller)}) AS label USING (version)
            GROUP BY ALL""").fetchall()
        if not rows:
            pages = f"{' or '.join(self._splits)} page".lstrip()
            raise WorkspaceError(
                f"No {pages} of {name!r} has {labeller} labels. Only training and validation pages are labelled."
            )
        label_parts = {Path(path).stem: _sort_paths(label_paths) for path, label_paths in rows}
        return {part: label_parts[part] for part in corpus.document_parts if part in label_parts}


def _sort_paths(paths: Sequence[str]) -> tuple[Path, ...]:
    return tuple(map(Path, sorted(paths)))
