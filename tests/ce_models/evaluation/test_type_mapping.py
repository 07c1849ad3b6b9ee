import pytest

from ce_models.documents import Document, LabelledDocument, SpanLabel
from ce_models.evaluation.scoring import merge_scores, score_typed_batch
from ce_models.evaluation.type_mapping import TypeMapping
from ce_models.span_types import BUILTIN_TYPES


def score_types(gold_types, predicted_types):
    """Score parallel lists with an item for each word. "-" is no span, and None a span without a type."""

    def build_spans(types):
        return {(2 * index, 2 * index + 1): name for index, name in enumerate(types) if name != "-"}

    gold = build_spans(gold_types)
    labels = {span: SpanLabel(name) for span, name in gold.items() if name}
    labelled = LabelledDocument("d", Document(" ".join("x" * len(gold_types))), list(gold), labels)
    mapping = TypeMapping.create(set(filter(None, gold.values())), BUILTIN_TYPES)
    return merge_scores([score_typed_batch([labelled], [build_spans(predicted_types)], mapping)], "typed")


def get_counts(counts):
    return counts.true_positives, counts.false_positives, counts.false_negatives


def test_gold_types_match_exactly_then_by_case_then_by_spelling():
    mapping = TypeMapping.create({"GPE", "gpe", "Cell Line", "person", "DATE"}, ["LOC", "GPE", "cell_line", "PER"])
    expected = {"GPE": "GPE", "gpe": "GPE", "Cell Line": "cell_line", "person": "PER", "DATE": None}
    assert (mapping.model_types, mapping.unmatched_types) == (expected, ["DATE"])


def test_wrong_type_is_a_false_positive_and_a_false_negative():
    report = score_types(["PER", "LOC", "GPE", "-", "DATE"], ["person", "person", "location", "location", "term"])
    assert get_counts(report.counts) == (2, 2, 2)
    assert {name: get_counts(counts) for name, counts in report.type_counts.items()} == {
        "location": (1, 1, 1),
        "person": (1, 1, 0),
        "DATE": (0, 0, 1),
    }
    errors = [dict(zip(report.error_columns, error, strict=True)) for error in report.errors]
    assert [(error["error"], error["start_char"], error["predicted_type"], error["gold_type"]) for error in errors] == [
        ("missed", 2, "person", "LOC"),
        ("wrong", 2, "person", "LOC"),
        ("wrong", 6, "location", None),
        ("missed", 8, "term", "DATE"),
    ]


@pytest.mark.parametrize(
    ("gold_types", "predicted_types", "expected"),
    [
        (["PER", "-"], ["person", "term"], (1, 0, 0)),
        (["PER", None], ["person", "person"], (1, 0, 0)),
        (["MISC", "MISC", "MISC", "-", "-"], ["name", "event", "term", "name", "event"], (2, 1, 1)),
        (["other", "other", "-", "-"], ["name", "term", "name", "term"], (2, 1, 0)),
        (["other", "event"], ["event", "event"], (1, 1, 1)),
        (["name"], ["event"], (0, 0, 1)),
    ],
)
def test_predictions_count_only_where_the_gold_data_can_judge_them(gold_types, predicted_types, expected):
    assert get_counts(score_types(gold_types, predicted_types).counts) == expected
