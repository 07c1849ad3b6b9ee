"""Comparison of the texts of document versions."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Set
from typing import NamedTuple

import pyarrow as pa

from warehouse.transaction import Transaction

_WORD = re.compile(r"\w+")


class TextSample(NamedTuple):
    text_hash: int
    title: str | None
    head: str


class Overlap(NamedTuple):
    """The shared words of two texts, as a fraction of all their words and of the shorter text's."""

    jaccard: float
    containment: float

    @property
    def is_minor_edit(self) -> bool:
        return self.containment >= 0.9 and self.jaccard >= 0.3

    @property
    def is_similar(self) -> bool:
        return self.jaccard >= 0.5 or self.containment >= 0.9


def fetch_samples(transaction: Transaction, versions: Iterable[int], max_characters: int) -> dict[int, TextSample]:
    transaction.database.register("sampled", pa.table({"version": pa.array(set(versions), pa.int64())}))
    select = "SELECT version, hash(text), title, left(text, ?) FROM contents SEMI JOIN sampled USING (version)"
    rows = transaction.database.execute(select, [max_characters]).fetchall()
    return {version: TextSample(*sample) for version, *sample in rows}


def find_common_words(samples: Collection[TextSample]) -> set[str]:
    """Return the words that occur in several and over half of `samples`, such as those of a shared footer."""
    counts = Counter(word for sample in samples for word in _extract_words(sample))
    return {word for word, sample_count in counts.items() if sample_count > max(1, len(samples) / 2)}


def _extract_words(sample: TextSample) -> set[str]:
    return set(_WORD.findall(sample.head.casefold()))


def measure_overlap(first: TextSample, second: TextSample, ignored_words: Set[str] = frozenset()) -> Overlap:
    first_words, second_words = (_extract_words(sample) - ignored_words for sample in (first, second))
    if not (shared_count := len(first_words & second_words)):
        return Overlap(0, 0)
    shorter_count = min(len(first_words), len(second_words))
    return Overlap(shared_count / len(first_words | second_words), shared_count / shorter_count)
