"""`evaluate --protocol keyphrases`."""

import json

from ce_models.evaluation.keyphrases import KeyphraseDocument, score_keyphrases

TEXT = "The steam turbine drives a feedwater pump."


def test_scorer_compares_stems_of_the_ten_best():
    document = KeyphraseDocument("a", "text", ["Neural Networks", "neural network", "optimization", "late"])
    predictions = ["neural network", "neural networks", "optimizing", *"bcdefghi", "late"]
    counts, errors = score_keyphrases([document], [predictions])
    assert (counts.true_positives, counts.false_positives, counts.false_negatives) == (2, 8, 1)
    assert ("a", "false negative", "late") in errors


def test_evaluate_scores_and_stores_keyphrases(cli, tmp_path):
    rows = [
        {"text": TEXT, "keyphrases": ["Steam Turbines", "boiler"]},
        {"Text": TEXT, "Keywords": "feedwater pump; gas"},
    ]
    path, errors_path = tmp_path / "gold.jsonl", tmp_path / "errors.csv"
    path.write_text("\n".join(map(json.dumps, rows)))
    [row] = cli.get_rows("evaluate", "default", "--protocol", "keyphrases", "--data", path, "--errors", errors_path)
    assert (row["precision"], row["recall"]) == (0.5, 0.5)
    assert cli.sql("SELECT protocol, documents, gold_spans FROM evaluations") == [("keyphrases", 2, 4)]
    assert "false negative,boiler" in errors_path.read_text()


def test_evaluate_requires_gold_keyphrases(cli, tmp_path):
    path = tmp_path / "gold.jsonl"
    path.write_text(json.dumps({"text": TEXT, "spans": []}))
    assert '"keyphrases" is missing' in cli.get_error("evaluate", "default", "--protocol", "keyphrases", "--data", path)
    assert "requires --data" in cli.get_error("evaluate", "default", "--protocol", "keyphrases")
