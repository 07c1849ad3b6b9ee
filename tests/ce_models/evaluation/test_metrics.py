from hypothesis import given
from hypothesis import strategies as st

from ce_models.evaluation.metrics import MatchCounts, count_exact_matches, count_sparse_matches

SPAN_LISTS = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 12)).map(lambda pair: (pair[0], sum(pair))))
TEXT = "A steam turbine drives\nthe  feed pump."
GOLD = [(2, 15), (28, 37)]
PREDICTED = [(2, 15), (2, 15), (15, 22), (28, 32), (33, 37)]


def test_only_exact_protocol_counts_spans_that_overlap_no_gold_span():
    assert count_sparse_matches(PREDICTED, GOLD, TEXT) == MatchCounts(1, 2, 1, mention_count=4, word_count=7)
    assert count_exact_matches(PREDICTED, GOLD, TEXT) == MatchCounts(1, 3, 1, mention_count=4, word_count=7)


def test_metrics_are_micro_averaged():
    total = sum([MatchCounts(1, 2, 0, 5, 10), MatchCounts(1, 4, 2, 10, 40)], MatchCounts())
    assert (total.precision, total.recall, total.f1, total.mentions_per_100_words) == (0.25, 0.5, 1 / 3, 30)


def test_empty_input_scores_zero():
    empty = count_sparse_matches([], [], "")
    assert (empty.precision, empty.recall, empty.f1, empty.mentions_per_100_words) == (0, 0, 0, 0)


def test_to_metrics_rounds_and_reports_undefined_values_as_none():
    expected = {"precision": 0.3333, "recall": 0.5, "f1": 0.4, "mentions_per_100_words": 57.1}
    assert count_sparse_matches(PREDICTED, GOLD, TEXT).to_metrics() == expected
    assert MatchCounts().to_metrics() == dict.fromkeys(expected)


@given(SPAN_LISTS, SPAN_LISTS)
def test_false_positives_match_definition(predicted, gold):
    expected = {(a, b) for a, b in predicted if (a, b) not in gold and any(a < d and c < b for c, d in gold)}
    assert count_sparse_matches(predicted, gold, "").false_positives == len(expected)
