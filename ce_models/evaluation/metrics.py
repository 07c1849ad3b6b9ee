"""Match predicted spans with gold spans, exactly or by the sparse protocol of Shvets and Wanner, section 5.1."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from ce_models.documents import Offsets


@dataclass(frozen=True, slots=True)
class MatchCounts:
    """The counts that metrics derive from. Aggregate documents with `sum(counts, MatchCounts())`."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    mention_count: int = 0
    word_count: int = 0

    def __add__(self, other: "MatchCounts") -> "MatchCounts":
        return MatchCounts(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))

    @property
    def gold_count(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def precision(self) -> float:
        return self.true_positives / max(self.true_positives + self.false_positives, 1)

    @property
    def recall(self) -> float:
        return self.true_positives / max(self.gold_count, 1)

    @property
    def f1(self) -> float:
        numerator = 2 * self.true_positives
        return numerator / max(numerator + self.false_positives + self.false_negatives, 1)

    @property
    def mentions_per_100_words(self) -> float:
        return 100 * self.mention_count / max(self.word_count, 1)

    def to_metrics(self) -> dict[str, float | None]:
        """Return the rounded metrics as models and evaluations store them. An undefined metric is None."""
        metrics = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        rounded = {name: round(value, 4) if self.gold_count else None for name, value in metrics.items()}
        return rounded | {"mentions_per_100_words": round(self.mentions_per_100_words, 1) if self.word_count else None}


def count_exact_matches(predicted: Iterable[Offsets], gold: Iterable[Offsets], text: str) -> MatchCounts:
    """Count matches in fully labelled `text`: every predicted span outside `gold` is a false positive."""
    return _count_matches(set(predicted), set(gold), text, sparse=False)


def count_sparse_matches(predicted: Iterable[Offsets], gold: Iterable[Offsets], text: str) -> MatchCounts:
    """Count matches in partly labelled `text`: a span outside `gold` is a false positive only if it overlaps one."""
    return _count_matches(set(predicted), set(gold), text, sparse=True)


PROTOCOLS = {"sparse": count_sparse_matches, "exact": count_exact_matches}


def find_false_positives(predicted: set[Offsets], gold: set[Offsets], *, sparse: bool) -> set[Offsets]:
    """Return the spans of `predicted` that are not in `gold`; with `sparse`, only those that overlap a gold span."""
    return find_overlapping_spans(predicted - gold, gold) if sparse else predicted - gold


def find_overlapping_spans(spans: Iterable[Offsets], gold: Iterable[Offsets]) -> set[Offsets]:
    """Return those of `spans` that overlap a span of `gold`."""
    sorted_gold = sorted(gold)
    starts = [start for start, _ in sorted_gold]
    # Gold spans may nest, so the last span to start does not always have the largest end.
    max_ends = list(accumulate((end for _, end in sorted_gold), max, initial=0))
    return {(start, end) for start, end in spans if max_ends[bisect_left(starts, end)] > start}


def normalize_term(text: str, span: Offsets) -> str:
    """Return `span` of `text` as a term list entry: in lower case, with whitespace collapsed."""
    return " ".join(text[span[0] : span[1]].lower().split())


def _count_matches(predicted: set[Offsets], gold: set[Offsets], text: str, *, sparse: bool) -> MatchCounts:
    return MatchCounts(
        true_positives=len(predicted & gold),
        false_positives=len(find_false_positives(predicted, gold, sparse=sparse)),
        false_negatives=len(gold - predicted),
        mention_count=len(predicted),
        word_count=len(text.split()),
    )
