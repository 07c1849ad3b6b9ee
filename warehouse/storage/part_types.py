"""The types of parts, each with its directory and columns.

To add a type, add a member to `PartType`, and a manifest field declared with `reference_parts`, with its migration.
Checksums, `gc`, compaction and `repair` are derived from these two declarations.

To add a column to a type that users have stored, add it to the type's `added_columns`, and to the view that shows it.

A document's `version` is a hash of its id and content. Every row derived from the document carries it, so that
retiring a version hides all of its rows without rewriting a part.

Columns are plain data, because read-only commands need them and do not import pyarrow.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

type ColumnType = str | list[ColumnType] | Mapping[str, ColumnType]
"""A type name that Arrow and DuckDB share (string, bool, int32, int64, double), `[type]` for a list, or a struct."""
type Columns = Mapping[str, ColumnType]

_DOCUMENT: Columns = {"version": "int64", "doc_id": "string"}
_SPAN: Columns = {"start_char": "int32", "end_char": "int32"}
_REJECT: Columns = {"source": "string", "line": "int64", "doc_id": "string", "reason": "string"}
TAGGING_COLUMNS: Columns = {
    "starts": ["int32"],
    "ends": ["int32"],
    "tags": ["string"],
    "sentence_starts": ["int32"],
    "entity_starts": ["int32"],
    "entity_ends": ["int32"],
    "entity_labels": ["string"],
}


@dataclass(frozen=True, kw_only=True)
class PartSpec:
    columns: Columns = field(default_factory=dict)
    """The columns that every stored part has. Empty if no view reads this type."""
    added_columns: Columns = field(default_factory=dict)
    """The columns that parts written by earlier releases lack. They read as NULL there."""
    suffix: str = ".parquet"
    drops_retired_rows: bool = False
    """Whether compaction rewrites each part without the rows of retired documents."""
    count_column: str | None = None
    """For a table that is stored as a base and a delta: the column that is NULL in the row of a deleted key."""


class PartType(StrEnum):
    """The value of a member is its subdirectory of `parts`."""

    spec: PartSpec

    def __new__(cls, directory: str, spec: PartSpec) -> Self:
        member = str.__new__(cls, directory)
        member._value_, member.spec = directory, spec
        return member

    # Compaction merges document parts, and their mention parts with them.
    DOCUMENTS = (
        "documents",
        PartSpec(
            columns={
                **_DOCUMENT,
                "title": "string",
                "text": "string",
                "metadata": "string",
                "source": "string",
                "characters": "int32",
                "split": "string",
                "links": [{**_SPAN, "surface": "string", "target": "string"}],
                # A redirect is a row without text, so that it replaces a page and is replaced like one.
                "redirect": "string",
            },
            # `row_hash` identifies the bytes of a JSON row: see `beam_jobs/jobs/row_index.py`.
            added_columns={"language": "string", "row_hash": "int64"},
        ),
    )
    MENTIONS = (
        "mentions",
        PartSpec(
            columns={
                **_DOCUMENT,
                **_SPAN,
                "surface": "string",
                "key": "string",
                "score": "double",
                "is_abbreviation": "bool",
                "is_first_in_document": "bool",
                "identifier": "string",
            },
            added_columns={
                "type": "string",
                "entity": "string",
                "entity_score": "double",
                # A hash of the surrounding sentence or line.
                "passage": "int64",
                # The mention's share of its concept's keyphrase score, or 0 if the concept is no candidate.
                "salience": "double",
                # What the corpus needs to merge keys and choose headwords: see `ce_models/concepts/readings.py`.
                "surface_key": "string",
                "basis": "string",
                "is_plural": "bool",
                "is_first_short_form": "bool",
                "headword": "string",
                "headword_penalty": "int32",
                # Derived from the other columns by `beam_jobs/jobs/search_columns.py`.
                "key_hash": "int64",
                # On a key's first mention in a document, the sum of its `salience` there. Otherwise 0.
                "key_salience": "double",
                # The key's entry in `keyphrases`, starting at 1, or 0 if it is no candidate.
                "keyphrase_index": "int32",
                # On a document's first mention, its candidates, separated by U+001E. Each is a phrase, followed by
                # U+001F and its key if that differs. DuckDB reads this several times as fast as a sparse list column.
                "keyphrases": "string",
            },
        ),
    )
    CONCEPTS = (
        "concepts",
        PartSpec(
            columns={
                "key": "string",
                "concept": "string",
                "mention_count": "int64",
                "document_count": "int64",
                "variants": ["string"],
                "identifier": "string",
                "best_score": "double",
                # The number of longer concepts that contain this concept's words, and of their mentions.
                "container_count": "int64",
                "container_mentions": "int64",
            },
            added_columns={
                "type": "string",
                "entity": "string",
                # The key that the headword would have as a common noun, for comparing words.
                "surface_key": "string",
                # The other keys of its mentions, and the documents in which one of its keys is not the first.
                "aliases": ["string"],
                "redundant_firsts": [{"version": "int64", "key": "string"}],
                # A hash of the lower-case `surface_key`, by which an update selects rows without decoding strings.
                "surface_hash": "int32",
            },
            count_column="mention_count",
        ),
    )
    PASSAGES = "passages", PartSpec(columns={"version": "int64", "passage": "int64", "mention_count": "int64"})
    REPEATED_MENTIONS = (
        "repeated_mentions",
        PartSpec(
            columns={
                "version": "int64",
                "signature": "int64",
                "key": "string",
                "mention_count": "int64",
                "has_counted_mention": "bool",
            }
        ),
    )
    # The intermediate tables from which the concepts and articles of a large corpus are updated. No view reads them.
    FORMS = "forms", PartSpec(count_column="mentions")
    CONTAINERS = "containers", PartSpec(count_column="container_count")
    ALIASES = "aliases", PartSpec()
    ANCHOR_COUNTS = "anchor_counts", PartSpec()
    BOILERPLATE = "boilerplate", PartSpec(columns={"passage": "int64"})
    DUPLICATES = "duplicates", PartSpec(columns={"version": "int64", "original_version": "int64"})
    DISCOUNTS = (
        "discounts",
        PartSpec(
            columns={
                "key": "string",
                "repeated_mentions": "int64",
                "repeated_documents": "int64",
                "repeated_versions": ["int64"],
            }
        ),
    )
    DECISIONS = (
        "decisions",
        PartSpec(columns={"position": "int64", "term": "string", "status": "string", "concept_key": "string"}),
    )
    # `status` is NULL for an unreviewed concept. `adjustment` is added to the concept's termhood.
    REVIEW_OUTCOMES = "review_outcomes", PartSpec(columns={"key": "string", "status": "string", "adjustment": "double"})
    ARTICLES = "articles", PartSpec(columns={"key": "string", "article": "string", "article_share": "double"})
    # Every record of one input shard, whether new, unchanged or rejected. A reject's `version` hashes its row.
    # The directory also holds the file registry, locations and unverified versions, each with its own columns.
    LISTINGS = (
        "listings",
        PartSpec(
            columns={
                **_REJECT,
                "version": "int64",
                "revised": "string",
                "position": "int64",
                "is_page": "bool",
                "is_written": "bool",
            }
        ),
    )
    VERSIONS = "versions", PartSpec(columns={"version": "int64"})
    REJECTS = "rejects", PartSpec(columns=_REJECT)
    TAGGED = "tagged", PartSpec(columns={**_DOCUMENT, **TAGGING_COLUMNS}, drops_retired_rows=True)
    LABELS = "labels", PartSpec(columns={**_DOCUMENT, **_SPAN}, drops_retired_rows=True)
    # Sampled documents of `--text`, each with its tagging. No view reads them.
    TEXT_SAMPLES = "text_samples", PartSpec()
    NGRAM_COUNTS = "ngram_counts", PartSpec()
    NGRAMS = (
        "ngrams",
        PartSpec(
            columns={
                "pattern": "string",
                "ngram": "string",
                "frequency": "int64",
                "reference_frequency": "int64",
                **dict.fromkeys(("slope1", "slope2", "reference_slope1", "reference_slope2"), "double"),
            }
        ),
    )
    # A model is a directory.
    MODELS = "models", PartSpec(suffix="")
