"""Mentions with their surrounding text, read from as few parts as possible."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.catalog.concept_sql import apply_aliases
from warehouse.catalog.views import Views
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Corpus, get_mention_part_key
from warehouse.storage.part_types import PartType

_INITIAL_PART_COUNT = 8
"""A frequent concept has enough mentions in this many parts. For a rare one, each round reads more."""
_GROWTH_FACTOR = 8


class ConcordanceLine(NamedTuple):
    doc_id: str
    start_char: int
    end_char: int
    left: str
    surface: str
    right: str

    def collapse_whitespace(self) -> ConcordanceLine:
        left, surface, right = (" ".join(f"|{text}|".split())[1:-1] for text in (self.left, self.surface, self.right))
        return self._replace(left=left, surface=surface, right=right)


@dataclass(frozen=True)
class Concordance:
    connection: DuckDBPyConnection
    views: Views
    corpus: Corpus
    annotation_key: str
    document_parts: Sequence[str]
    concepts: str | None = None
    """The relation whose aliases apply, if not the concepts part of the annotation."""

    def fetch_lines(self, line_counts: Mapping[str, int], width: int) -> dict[str, list[ConcordanceLine]]:
        """Return `line_counts[key]` lines for each concept key, in text order, with `width` characters on each side."""
        spans_by_version, parts = defaultdict(list), set()
        for key, part, version, start, end in self._sample_mentions(line_counts):
            spans_by_version[version].append((key, start, end))
            parts.add(part)
        documents = self.connection.execute(
            f"""SELECT version, doc_id, text FROM {self.views.scan_parts(PartType.DOCUMENTS, parts)}
            WHERE version IN (SELECT unnest(from_json(?, '["BIGINT"]')))""",
            [json.dumps(list(spans_by_version))],
        )
        lines_by_key: dict[str, list[ConcordanceLine]] = {key: [] for key in line_counts}
        # Sliced in Python, because DuckDB would scan a long text from its start for each mention.
        for version, doc_id, text in iter(documents.fetchone, None):
            for key, start, end in spans_by_version[version]:
                segments = text[max(start - width, 0) : start], text[start:end], text[end : end + width]
                lines_by_key[key].append(ConcordanceLine(doc_id, start, end, *segments))
        return {key: sorted(lines) for key, lines in lines_by_key.items()}

    def _sample_mentions(self, line_counts: Mapping[str, int]) -> Iterator[tuple[str, str, int, int, int]]:
        """Yield the concept key, document part, version, start and end of each mention to show."""
        remaining_counts = +Counter(line_counts)
        batch_start, batch_end = 0, _INITIAL_PART_COUNT
        while remaining_counts and (batch := self.document_parts[batch_start:batch_end]):
            parts = {get_mention_part_key(part, self.annotation_key): part for part in batch}
            mentions = self.views.scan_current_rows(self.corpus, PartType.MENTIONS, parts, with_filename=True)
            mentions = apply_aliases(mentions, self.concepts or self._scan_concepts())
            select = read_sql("concordance").format(mentions=mentions, count=max(remaining_counts.values()))
            rows = self.connection.execute(select, [json.dumps(list(remaining_counts))]).fetchall()
            for key, path, version, start, end in rows:
                if remaining_counts[key]:
                    remaining_counts[key] -= 1
                    yield key, parts[Path(path).stem], version, start, end
            remaining_counts = +remaining_counts
            batch_start, batch_end = batch_end, batch_end * _GROWTH_FACTOR

    def _scan_concepts(self) -> str:
        return self.views.scan_concepts(self.corpus.annotations[self.annotation_key])


def create_concordance(connection: DuckDBPyConnection, views: Views, corpus_name: str) -> Concordance:
    """Return the concordance of the current annotation of `corpus_name`."""
    corpus = views.manifest.get_corpus(corpus_name)
    annotated_parts = corpus.current_annotation.document_parts if corpus.current_annotation else []
    return Concordance(connection, views, corpus, corpus.current_annotation_key or "", annotated_parts)


def allocate_line_counts(mention_counts: Sequence[int], limit: int) -> list[int]:
    """Divide `limit` lines evenly among concepts, giving none more than its mention count. 0 means no limit."""
    concept_count = len(mention_counts)
    line_counts, remaining_count = [0] * concept_count, limit or sum(mention_counts)
    for rank, index in enumerate(sorted(range(concept_count), key=mention_counts.__getitem__)):
        line_counts[index] = min(mention_counts[index], remaining_count // (concept_count - rank))
        remaining_count -= line_counts[index]
    return line_counts
