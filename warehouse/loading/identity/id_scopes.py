"""Detection of whether a new table file updates stored rows by id, or numbers its own rows and needs an id prefix."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from warehouse.errors import WorkspaceError
from warehouse.loading.identity.registry import FileRegistry
from warehouse.loading.identity.row_comparison import RowComparison, compare_rows
from warehouse.loading.identity.similarity import TextSample, fetch_samples
from warehouse.loading.partitions import are_in_same_table
from warehouse.loading.relations import create_text_table
from warehouse.sql_files import read_sql
from warehouse.storage.remote import is_deleted
from warehouse.transaction import Transaction

FILE_SCOPE, CORPUS_SCOPE = "file", "corpus"
_COMPARED_CHARACTERS = 500
_COMPARED_NAMESPACES = 3
_MIN_CONCLUSIVE_ROW_COUNT = 5
_MAX_CORRECTION_ROW_COUNT = 20
_MIN_SAMPLE_SIZE, _MAX_SAMPLE_SIZE, _TOTAL_SAMPLE_SIZE = 10, 100, 30_000


class _Numbering(NamedTuple):
    row_count: int
    density: float
    starts_at_one: bool
    is_integer: bool
    stored_fraction: float

    @property
    def counts_from_one(self) -> bool:
        return self.is_integer and self.starts_at_one and self.density >= 0.8

    @property
    def may_count_from_one(self) -> bool:
        """Also true with gaps, and for ids such as "row1"."""
        is_dense = self.density >= 0.6 and self.row_count >= _MIN_CONCLUSIVE_ROW_COUNT
        return self.counts_from_one or (self.starts_at_one and is_dense)

    @property
    def may_be_filtered_row_numbers(self) -> bool:
        """Whether the ids are integers that are small for `row_count`, such as 2, 4, 6."""
        min_density = 0.2 if self.row_count >= _MIN_CONCLUSIVE_ROW_COUNT else 0.5
        return self.is_integer and self.row_count >= 3 and self.density >= min_density


@dataclass
class _Namespaces:
    """The sampled rows under each prefix, as they would be after loading the files added so far."""

    rows: dict[str, dict[str, tuple[str, TextSample]]] = field(default_factory=lambda: defaultdict(dict))
    _prefixes_by_text: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add_rows(self, prefix: str, source: str, rows: dict[str, TextSample]) -> None:
        for row_id, sample in rows.items():
            self.rows[prefix][row_id] = source, sample
            self._prefixes_by_text[sample.text_hash].add(prefix)

    def get_foreign_rows(self, prefix: str, source: str) -> dict[str, TextSample]:
        return {row_id: sample for row_id, (owner, sample) in self.rows[prefix].items() if owner != source}

    def get_owners(self, prefix: str, source: str, row_ids: Collection[str]) -> list[str]:
        """Return the other files that hold `row_ids`, the one with the most first."""
        owners = Counter(self.rows[prefix][row_id][0] for row_id in row_ids if row_id in self.rows[prefix])
        return [owner for owner, _ in owners.most_common() if owner != source]

    def find_closest_prefixes(self, rows: dict[str, TextSample]) -> list[str]:
        texts = {sample.text_hash for sample in rows.values()}
        votes = Counter(chain.from_iterable(self._prefixes_by_text[text] for text in texts))
        return sorted(votes, key=lambda prefix: (-votes[prefix], prefix))[:_COMPARED_NAMESPACES]


def assign_id_prefixes(
    transaction: Transaction,
    registry: FileRegistry,
    sources: Sequence[str],
    *,
    undecided: Collection[str],
    rotated: Collection[str],
    ambiguous: Collection[str],
    scope: str | None,
) -> None:
    """Decide the prefix of each file in `undecided`, in the order of `sources`, as separate commands would.

    `rotated` are those of `undecided` whose stored rows are now in another file. They are decided last.
    `ambiguous` are the files whose id column may not identify documents. `scope` is None for detection.
    """
    prefixes = {rule.prefix for rule in registry.get_id_rules().values()} - {""}
    if not undecided or (scope == CORPUS_SCOPE and not prefixes):
        return
    row_counts = dict(
        transaction.fetch_rows("SELECT source, count(*) FROM live WHERE NOT is_derived_id(doc_id) GROUP BY source")
    )
    if len({*row_counts, *sources}) == 1:
        return
    current_prefixes = {source: registry.get_entry(source).id_rule.prefix for source in undecided}
    create_text_table(transaction, "undecided", source=current_prefixes.keys(), prefix=current_prefixes.values())
    numberings = {
        source: _Numbering(*values) for source, *values in transaction.fetch_rows(read_sql("identity/numbering"))
    }
    # The usual cases, an unchanged export and ids that are not row numbers, need no texts.
    if scope != FILE_SCOPE and not any(
        (prefixes or numbering.may_count_from_one or numbering.may_be_filtered_row_numbers or source in ambiguous)
        and numbering.stored_fraction < 1
        for source, numbering in numberings.items()
    ):
        return

    namespaces, input_rows = _sample_rows(transaction, prefixes, len(row_counts) + len(sources))
    stored_sources = row_counts.keys() - rotated
    unprefixed_sources = {source for source in row_counts if not registry.get_entry(source).id_rule.prefix}
    is_empty_prefix_used = False
    for source in sorted(sources, key=lambda source: (source in numberings, source in rotated)):
        rows, prefix = input_rows[source], registry.get_entry(source).id_rule.prefix
        if source in numberings:
            detector = _PrefixDetector(source, rows, numberings[source], namespaces, source in stored_sources)
            if scope == FILE_SCOPE:
                is_first = not is_empty_prefix_used and (source in unprefixed_sources or not unprefixed_sources)
                keeps_plain_ids = is_first and source not in rotated
                existing_prefix = "" if keeps_plain_ids else detector.find_moved_namespace(sources, rotated)
            elif (existing_prefix := detector.find_updated_namespace()) is None:
                existing_prefix = (
                    "" if scope == CORPUS_SCOPE else detector.detect_prefix(source in ambiguous, row_counts)
                )
            prefix = _create_prefix(source, prefixes) if existing_prefix is None else existing_prefix
            prefixes.add(prefix)
            registry.update_id_rule(source, prefix=prefix)
            row_counts[source] = numberings[source].row_count
        is_empty_prefix_used |= not prefix
        namespaces.add_rows(prefix, source, rows)


@dataclass(frozen=True)
class _PrefixDetector:
    """Its methods return an existing prefix, or None if they find no match."""

    source: str
    rows: dict[str, TextSample]
    numbering: _Numbering
    namespaces: _Namespaces
    has_stored_rows: bool
    """True for a file that was loaded in format version 1, which recorded no decision."""

    def find_updated_namespace(self) -> str | None:
        for prefix in self.namespaces.find_closest_prefixes(self.rows):
            if self._compare_rows(prefix).is_update:
                return prefix
        return None

    def find_moved_namespace(self, sources: Collection[str], rotated: Collection[str]) -> str | None:
        if (prefix := self.find_updated_namespace()) is None:
            return None
        owner = self.namespaces.get_owners(prefix, self.source, self.rows)[0]
        is_moved = owner not in sources and (Path(owner).name == Path(self.source).name or is_deleted(owner))
        return prefix if is_moved or owner in rotated else None

    def detect_prefix(self, has_ambiguous_column: bool, row_counts: dict[str, int]) -> str | None:
        """Decide the prefix of a file that is not evidently an update. Raise `WorkspaceError` if it is ambiguous."""
        if not has_ambiguous_column and self._is_partition_update(row_counts):
            return ""
        if not self.numbering.counts_from_one:
            is_suspect = has_ambiguous_column or self.numbering.may_count_from_one
            # A partial update cannot be attributed once several files use its ids.
            for prefix in list(self.namespaces.rows):
                if prefix or is_suspect:
                    self._raise_on_collision(prefix)
            if self.numbering.may_be_filtered_row_numbers and not self._compare_rows("").is_edit:
                self._raise_on_collision("")
            return ""
        if not (owners := self.namespaces.get_owners("", self.source, self.rows)):
            return ""
        if self.has_stored_rows:
            if self.namespaces.get_foreign_rows("", self.source).keys() >= {"1", "2"}:
                self._raise_on_collision("")
            return ""
        for prefix in {"", *self.namespaces.find_closest_prefixes(self.rows)}:
            if not self._compare_rows(prefix).is_unrelated:
                self._raise_on_collision(prefix)
        # A few rows may be corrections to the first rows of a longer file.
        row_count = self.numbering.row_count
        length_ratio = 2 if row_count < _MIN_CONCLUSIVE_ROW_COUNT else 5
        is_much_shorter = row_counts.get(owners[0], 0) > length_ratio * row_count
        if row_count == 1 or (row_count <= _MAX_CORRECTION_ROW_COUNT and is_much_shorter):
            self._raise_on_collision("")
        return None

    def _is_partition_update(self, row_counts: dict[str, int]) -> bool:
        """The partitions of a table share its ids, unless each of them evidently numbers its own rows."""
        owners = self.namespaces.get_owners("", self.source, self.rows)
        if not (owners and are_in_same_table(self.source, owners[0])):
            return False
        if any(
            prefix and self.namespaces.get_owners(prefix, self.source, self.rows) for prefix in [*self.namespaces.rows]
        ):
            return False
        row_count = self.numbering.row_count
        is_conclusive = row_count >= _MIN_CONCLUSIVE_ROW_COUNT and 5 * row_count >= row_counts.get(owners[0], 0)
        return not (is_conclusive and self.numbering.may_count_from_one and self._compare_rows("").is_unrelated)

    def _compare_rows(self, prefix: str) -> RowComparison:
        return compare_rows(self.rows, self.namespaces.get_foreign_rows(prefix, self.source))

    def _raise_on_collision(self, prefix: str) -> None:
        if owners := self.namespaces.get_owners(prefix, self.source, self.rows):
            raise WorkspaceError(
                f"{self.source} has ids that {owners[0]} uses for other texts, so it may hold either updates or "
                "different documents. Pass --id-scope file to keep the rows of both, or --id-scope corpus to replace "
                "rows by id. Nothing changed."
            )


def _sample_rows(
    transaction: Transaction, prefixes: Collection[str], file_count: int
) -> tuple[_Namespaces, dict[str, dict[str, TextSample]]]:
    """Return the stored rows by prefix, and the input's rows by source."""
    create_text_table(transaction, "prefixes", prefix=prefixes)
    sample_size = max(_MIN_SAMPLE_SIZE, min(_MAX_SAMPLE_SIZE, _TOTAL_SAMPLE_SIZE // file_count))
    rows = transaction.fetch_rows(read_sql("identity/colliding_rows").format(sample_size=sample_size))
    samples = fetch_samples(transaction, (row[-1] for row in rows), _COMPARED_CHARACTERS)
    namespaces = _Namespaces()
    input_rows: dict[str, dict[str, TextSample]] = defaultdict(dict)
    for is_stored, source, prefix, row_id, version in rows:
        if is_stored:
            namespaces.add_rows(prefix, source, {row_id: samples[version]})
        elif version in samples:  # a cached listing also has the rows that newer versions have replaced
            input_rows[source][row_id] = samples[version]
    return namespaces, input_rows


def _create_prefix(source: str, used_prefixes: Collection[str]) -> str:
    """The only colon of a prefix is its last character, by which queries split it from the id."""
    directory, name = (part.replace(":", "_") for part in (Path(source).parent.name, Path(source).name))
    candidates = chain([f"{name}:", f"{directory}/{name}:"], (f"{directory}/{name}~{number}:" for number in count(2)))
    return next(prefix for prefix in candidates if prefix not in used_prefixes)
