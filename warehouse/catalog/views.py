"""SQL relations over the parts that a manifest references."""

import glob
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from warehouse.catalog.concept_sql import apply_aliases, apply_delta
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus, Repeats, StoredTable
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_store import PartStore
from warehouse.storage.part_types import Columns, ColumnType, PartType


def quote_literal(text: str) -> str:
    """Return `text` as an SQL string literal, for view definitions, which cannot take parameters."""
    return "'" + text.replace("'", "''") + "'"


def quote_path_pattern(path: Path) -> str:
    """Return `path` as an SQL literal for DuckDB's readers, which take glob patterns."""
    return quote_literal(glob.escape(str(path)))


def read_parquet_list(patterns: str, *, with_filename: bool = False, union_by_name: bool = False) -> str:
    """Scan the files of the SQL list `patterns`. `union_by_name` reads the footer of every file in advance."""
    union_option = ", union_by_name = true" if union_by_name else ""
    # By default, DuckDB reads a directory named "a=b" as a column.
    return f"read_parquet({patterns}, hive_partitioning = false, filename = {with_filename}{union_option})"


def scan_parquet(paths: Iterable[Path], *, with_filename: bool = False, union_by_name: bool = False) -> str:
    patterns = f"[{', '.join(map(quote_path_pattern, paths))}]"
    return read_parquet_list(patterns, with_filename=with_filename, union_by_name=union_by_name)


def select_added_columns(relation: str, added_columns: Columns) -> str:
    """Extend `relation` with NULL in those of `added_columns` that it lacks."""
    return f"(FROM {relation} UNION ALL BY NAME {_select_no_rows(added_columns)})" if added_columns else relation


def scan_with_added_columns(paths: Iterable[Path], added_columns: Columns, *, with_filename: bool = False) -> str:
    """Scan `paths`, with NULL in each of `added_columns` for the files that lack it."""
    relation = scan_parquet(paths, with_filename=with_filename, union_by_name=bool(added_columns))
    return select_added_columns(relation, added_columns)


@dataclass(frozen=True)
class Views:
    """One state of a workspace. Each `scan_` method returns SQL that is valid in a FROM clause."""

    manifest: Manifest
    parts: PartStore
    corpus_names: Collection[str] | None = None
    """The corpora that the views of a connection cover. None means all."""
    is_snapshot: bool = True
    """Whether `runs` excludes the runs that are logged later."""

    @property
    def corpora(self) -> dict[str, Corpus]:
        names = self.corpus_names
        return self.manifest.corpora if names is None else {name: self.manifest.get_corpus(name) for name in names}

    def has_current_columns(self, part_type: PartType, keys: Iterable[str]) -> bool:
        return not part_type.spec.added_columns or self.manifest.column_check.has_current_columns(keys)

    def scan_parts(self, part_type: PartType, keys: Iterable[str | None], *, with_filename: bool = False) -> str:
        """Scan all rows of the parts `keys`, skipping None. An added column is NULL in parts that lack it."""
        present_keys = list(filter(None, keys))
        added_columns = part_type.spec.added_columns
        if not present_keys:
            filename_column = {"filename": "string"} if with_filename else {}
            return f"({_select_no_rows({**part_type.spec.columns, **added_columns, **filename_column})})"
        paths = [self.parts.get_path(part_type, key) for key in present_keys]
        missing_columns = {} if self.has_current_columns(part_type, present_keys) else added_columns
        return scan_with_added_columns(paths, missing_columns, with_filename=with_filename)

    def scan_current_rows(
        self, corpus: Corpus, part_type: PartType, keys: Iterable[str], *, with_filename: bool = False
    ) -> str:
        """Scan the parts `keys` without the rows of the retired documents of `corpus`."""
        rows = self.scan_parts(part_type, keys, with_filename=with_filename)
        if corpus.retired_part is None:
            return rows
        retired = self.scan_parts(PartType.VERSIONS, [corpus.retired_part])
        return f"(FROM {rows} ANTI JOIN {retired} AS retired USING (version))"

    def scan_documents(self, corpus: Corpus, *, with_filename: bool = False) -> str:
        """Scan the current documents and redirects of `corpus`."""
        return self.scan_current_rows(corpus, PartType.DOCUMENTS, corpus.document_parts, with_filename=with_filename)

    def scan_table(self, table: StoredTable) -> str:
        base, delta = (self.scan_parts(table.part_type, [key]) for key in (table.base_part, table.delta_part))
        return apply_delta(base, delta, table.part_type) if table.delta_part else base

    def scan_concepts(self, annotation: Annotation) -> str:
        return self.scan_table(annotation.concepts)

    def scan_mentions(self, corpus: Corpus, annotation_key: str | None) -> str:
        """Scan the current mentions with the keys of their concepts. The concepts part must be current."""
        concepts = self.scan_concepts(corpus.annotations[annotation_key] if annotation_key else Annotation(model=""))
        return apply_aliases(self.scan_stored_mentions(corpus, annotation_key), concepts)

    def scan_stored_mentions(self, corpus: Corpus, annotation_key: str | None) -> str:
        """Scan the current mentions with the keys that their own documents gave them."""
        keys = corpus.list_mention_parts(annotation_key) if annotation_key else []
        return self.scan_current_rows(corpus, PartType.MENTIONS, keys)

    def scan_counted_mentions(
        self, corpus: Corpus, annotation_key: str | None, mentions: str | None = None, *, in_duplicates: bool = False
    ) -> str:
        """Scan `mentions` (by default all) outside boilerplate and, unless `in_duplicates`, outside duplicates."""
        repeats = corpus.annotations[annotation_key].repeats if annotation_key else Repeats()
        select = read_sql("repeats/counted_mentions").format(
            mentions=mentions or self.scan_mentions(corpus, annotation_key),
            boilerplate=self.scan_parts(PartType.BOILERPLATE, [repeats.boilerplate_part]),
            duplicates=self.scan_parts(PartType.DUPLICATES, [None if in_duplicates else repeats.duplicates_part]),
        )
        return f"({select})"

    def scan_counted_concepts(self, annotation: Annotation, concepts: str | None = None) -> str:
        """Scan those `concepts` (by default all) that have counted mentions, with the counts of those mentions only."""
        concepts = concepts or self.scan_concepts(annotation)
        if annotation.repeats.discounts_part is None:
            return concepts
        discounts = self.scan_parts(PartType.DISCOUNTS, [annotation.repeats.discounts_part])
        return f"({read_sql('repeats/counted_concepts').format(concepts=concepts, discounts=discounts)})"

    def scan_review_outcomes(self, corpus: Corpus) -> str:
        """Scan the `status` and termhood `adjustment` of the concepts that review decisions affect."""
        return self.scan_parts(PartType.REVIEW_OUTCOMES, [corpus.review.outcomes_part])


def _select_no_rows(columns: Columns) -> str:
    nulls = ", ".join(f'NULL::{_to_sql_type(column_type)} AS "{name}"' for name, column_type in columns.items())
    return f"SELECT {nulls} WHERE false"


def _to_sql_type(column_type: ColumnType) -> str:
    if isinstance(column_type, str):
        return column_type
    if isinstance(column_type, list):
        return f"{_to_sql_type(column_type[0])}[]"
    return f"STRUCT({', '.join(f'"{name}" {_to_sql_type(field_type)}' for name, field_type in column_type.items())})"
