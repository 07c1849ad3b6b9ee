"""Comparison of input files with the stored files that they may correspond to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from warehouse.loading.identity.directory_moves import FilePair
from warehouse.loading.identity.similarity import fetch_samples, find_common_words, measure_overlap
from warehouse.loading.relations import create_text_table
from warehouse.sql_files import read_sql
from warehouse.transaction import Transaction

_COMPARED_CHARACTERS = 4000


@dataclass(frozen=True)
class FileComparison:
    """The compared pairs by result. A pair of tables is either in `equal` or in no set."""

    equal: set[FilePair]
    edited: set[FilePair] = field(default_factory=set)
    similar: set[FilePair] = field(default_factory=set)
    """Versions of one document, but too different to be evidence that a directory has moved."""
    unrelated: set[FilePair] = field(default_factory=set)

    def is_related(self, pair: FilePair) -> bool:
        return pair in self.equal or pair in self.edited or pair in self.similar

    def compare_groups(self, transaction: Transaction, groups: Iterable[Sequence[FilePair]]) -> None:
        """Add the pairs of single-document files in `groups`, ignoring the words that most files of a group have."""
        pending_groups = [group for group in groups if not self.equal.issuperset(group)]
        pairs = {pair for group in pending_groups for pair in group}
        if not pairs:
            return
        create_text_table(
            transaction, "file_pairs", source=(pair[0] for pair in pairs), previous_source=(pair[1] for pair in pairs)
        )
        rows = transaction.fetch_rows(read_sql("identity/file_versions"))
        samples = fetch_samples(transaction, (version for row in rows for version in row[2:]), _COMPARED_CHARACTERS)
        samples_by_pair = {(row[0], row[1]): (samples[row[2]], samples[row[3]]) for row in rows}
        for group in pending_groups:
            group_samples = {pair: samples_by_pair[pair] for pair in group if pair in samples_by_pair}
            common_words = find_common_words([current for current, _ in group_samples.values()])
            common_words |= find_common_words([previous for _, previous in group_samples.values()])
            for pair, (current, previous) in group_samples.items():
                if pair in self.equal or current == previous:
                    self.equal.add(pair)
                elif (overlap := measure_overlap(current, previous, common_words)).is_minor_edit:
                    self.edited.add(pair)
                elif overlap.is_similar:
                    self.similar.add(pair)
                else:
                    self.unrelated.add(pair)
