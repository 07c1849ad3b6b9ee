from ce_models.documents import Document, LabelledDocument
from ce_models.evaluation.scoring import merge_scores, score_batch

DOCUMENT = LabelledDocument("a", Document("A Feed  pump has a seal."), [(2, 12)])
PREDICTED = [[(8, 12), (19, 23)]]


def test_sparse_protocol_lists_only_errors_that_overlap_gold_spans():
    report = merge_scores([score_batch([DOCUMENT], PREDICTED, "sparse")], "sparse")
    assert report.errors == [
        ("missed", "Feed  pump", 2, 12, "a", "A [Feed pump] has a seal."),
        ("wrong", "pump", 8, 12, "a", "A Feed [pump] has a seal."),
    ]


def test_terms_protocol_counts_each_term_once_across_batches():
    scores = [score_batch([DOCUMENT], predicted, "terms") for predicted in (PREDICTED, [[(2, 12), (8, 12)]])]
    report = merge_scores(scores, "terms")
    assert (report.counts.precision, report.counts.recall) == (1 / 3, 1)
    assert report.errors == [("wrong", "pump"), ("wrong", "seal")]


def test_term_list_replaces_gold_spans():
    report = merge_scores([score_batch([DOCUMENT], PREDICTED, "terms")], "terms", ["Seal", "Gear  valve"])
    assert report.errors == [("wrong", "pump"), ("missed", "gear valve")]
