"""Distinguishing a later export of a table from an unrelated table with the same ids."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from warehouse.loading.identity.similarity import TextSample, measure_overlap

type SampledRows = Mapping[str, TextSample]
"""By the value of the id column."""


@dataclass(frozen=True)
class RowComparison:
    """Two tables, compared on the sampled ids that both have."""

    pairs: list[tuple[TextSample, TextSample]]

    @property
    def equal_count(self) -> int:
        return sum(first.text_hash == second.text_hash for first, second in self.pairs)

    @property
    def agreement(self) -> float:
        """Cohen's kappa: the fraction of equal texts, corrected for texts such as "ok" that are equal by chance."""
        pair_count, equal_count = len(self.pairs), self.equal_count
        if equal_count in (0, pair_count):
            return float(equal_count > 0)
        first, second = self._count_texts()
        expected_agreement = (sum(first[text] * second[text] for text in first) - equal_count) / (
            pair_count * (pair_count - 1)
        )
        return (equal_count / pair_count - expected_agreement) / (1 - expected_agreement)

    @property
    def is_update(self) -> bool:
        distinct_count = len({first.text_hash for first, second in self.pairs if first.text_hash == second.text_hash})
        # One repeated text, such as "No comment", does not outweigh the rows that differ.
        if distinct_count == 1 and 1 < self.equal_count < len(self.pairs):
            return False
        return self.agreement >= (0.2 if distinct_count >= 10 else 0.5)

    @property
    def is_edit(self) -> bool:
        """Whether at least half of the texts that differ are similar."""
        changed_pairs = [(first, second) for first, second in self.pairs if first.text_hash != second.text_hash]
        return 2 * sum(_is_similar(*pair) for pair in changed_pairs) >= len(changed_pairs)

    @property
    def is_unrelated(self) -> bool:
        """False if the rows may be edited or renumbered versions of one another."""
        first, second = self._count_texts()
        if self.agreement >= 0.1 or 2 * (first & second).total() >= len(self.pairs):
            return False
        return 2 * sum(_is_similar(*pair) for pair in self.pairs) < len(self.pairs)

    def _count_texts(self) -> tuple[Counter[int], Counter[int]]:
        return Counter(pair[0].text_hash for pair in self.pairs), Counter(pair[1].text_hash for pair in self.pairs)


def compare_rows(first: SampledRows, second: SampledRows) -> RowComparison:
    return RowComparison([(first[row_id], second[row_id]) for row_id in first.keys() & second.keys()])


def _is_similar(first: TextSample, second: TextSample) -> bool:
    return measure_overlap(first, second).is_similar or bool(first.title and first.title == second.title)
