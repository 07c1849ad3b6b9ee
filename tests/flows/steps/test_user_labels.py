"""Training on a user's labels, and on a teacher's."""

import csv
import json
import random
import string

import pytest
import torch

from ce_models.loading.metadata import ModelMetadata

TINY_SETTINGS = ["--set", "hidden=32", "scorer_hidden=32", "character_filters=16", "layers=1", "batch_tokens=128"]
MODIFIERS, NOUNS = ["feed", "relief", "gear", "steam", "bilge"], ["pump", "valve", "seal", "shaft"]
TEXT = "On Monday the engineer saw the gear valve fail."
TERMS = ["gear valve", "valve"]


def generate_row(index, rng):
    """Label the noun, alone and with its modifier. Days and people are unlabelled."""
    modifier, noun = rng.choice(MODIFIERS), rng.choice(NOUNS)
    prefix = f"On {rng.choice(['Monday', 'Friday'])} the {rng.choice(['engineer', 'crew'])} saw the "
    end = len(prefix) + len(modifier) + 1 + len(noun)
    return {
        "id": index,
        "text": f"{prefix}{modifier} {noun} fail.",
        "spans": [[len(prefix), end], [end - len(noun), end]],
    }


@pytest.fixture(scope="module")
def labels_path(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("labels") / "parts.jsonl", random.Random(0)
    path.write_text("\n".join(json.dumps(generate_row(index, rng)) for index in range(100)))
    return path


@pytest.fixture(scope="module")
def trained_cli(new_cli, labels_path):
    cli = new_cli()
    cli(
        "train",
        "span-ranker",
        "--name",
        "parts",
        "--data",
        labels_path,
        *TINY_SETTINGS,
        "epochs=20",
        "learning_rate=0.01",
    )
    return cli


def extract_surfaces(cli, model, *options, text=TEXT):
    return [row["surface"] for row in cli.get_rows("extract", text, "--model", model, *options)]


def test_span_ranker_learns_nested_terms_with_automatic_validation_split(trained_cli):
    assert extract_surfaces(trained_cli, "parts", "--nested") == TERMS
    assert len(extract_surfaces(trained_cli, "parts")) == 1
    model = ModelMetadata.load(trained_cli.workspace / "models" / "parts")
    assert model.scores["development"]["f1"] == 1
    assert len(model.origin["training"]) == 2


def test_span_ranker_annotates_corpus(trained_cli):
    trained_cli.annotate({"a": TEXT, "b": "...", "c": " ".join([TEXT] * 40)}, "--model", "parts", "--nested")
    assert trained_cli.sql("SELECT doc_id, count(*) FROM mentions GROUP BY 1 ORDER BY 1") == [("a", 2), ("c", 80)]


def test_exact_protocol_infers_nesting_and_writes_errors(trained_cli, labels_path, tmp_path):
    evaluate = ["evaluate", "parts", "--data", labels_path, "--protocol", "exact"]
    assert trained_cli.get_rows(*evaluate)[0]["f1"] == 1
    assert trained_cli.get_rows(*evaluate, "--flat", "--errors", tmp_path / "errors.csv")[0]["recall"] == 0.5
    errors = list(csv.DictReader((tmp_path / "errors.csv").read_text().splitlines()))
    assert len(errors) == 100
    assert all(error["error"] == "missed" and f"[{error['surface']}]" in error["context"] for error in errors)


def test_terms_protocol_scores_distinct_terms(trained_cli, tmp_path):
    (tmp_path / "one.jsonl").write_text(json.dumps({"text": f"{TEXT} {TEXT}", "spans": []}))
    (tmp_path / "terms.txt").write_text("Gear Valve\nboiler\nweir\nsluice\n")
    options = ["--data", tmp_path / "one.jsonl", "--protocol", "terms", "--term-list", tmp_path / "terms.txt"]
    (scores,) = trained_cli.get_rows("evaluate", "parts", *options)
    assert (scores["precision"], scores["recall"]) == (0.5, 0.25)


def test_out_of_range_span_is_reported_with_line(cli, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "A pump.", "spans": []}\n{"text": "A pump.", "spans": [[2, 60]]}')
    message = cli.get_error("train", "span-ranker", "--name", "x", "--data", tmp_path / "bad.jsonl")
    assert "bad.jsonl" in message
    assert "line 2" in message


def test_development_files_are_excluded_from_training(cli, labels_path):
    assert "outside the development" in cli.get_error(
        "train", "fast", "--name", "x", "--data", labels_path.parent, "--dev", labels_path
    )


def test_status_ignores_extra_files_in_model_directory(trained_cli):
    expected = trained_cli("status")
    (trained_cli.workspace / "models" / "parts" / "README.md").write_text("Trained on Monday.")
    result = trained_cli("status")
    assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)
    assert trained_cli.sql("SELECT architecture FROM models WHERE name = 'parts'") == [("span-ranker",)]
    assert "orrupt" not in trained_cli("gc").output


def test_fast_model_adapts_to_labels_and_recall_includes_unreachable_spans(cli, labels_path, tmp_path):
    (tmp_path / "dev.jsonl").write_text(json.dumps({"text": TEXT, "spans": [[31, 41], [36, 41], [0, 2], [10, 13]]}))
    assert "engineer" in extract_surfaces(cli, "default")
    options = ["--init", "default", "--data", labels_path, "--dev", tmp_path / "dev.jsonl"]
    assert cli.get_rows("train", "fast", "--name", "adapted", *options)[0]["recall"] == 0.5
    assert extract_surfaces(cli, "adapted", "--nested") == TERMS


def test_teacher_is_distilled_over_unlabelled_text(trained_cli, labels_path, tmp_path):
    (tmp_path / "texts").mkdir()
    for index, line in enumerate(labels_path.read_text().splitlines()):
        (tmp_path / "texts" / f"{index}.txt").write_text(json.loads(line)["text"])
    (tmp_path / "texts" / "0.ann").write_text("T1\tDay 3 9\t" + (tmp_path / "texts" / "0.txt").read_text()[3:9])
    document_parts = set(trained_cli.workspace.glob("parts/documents/*"))
    document_count = trained_cli.sql("SELECT count(*) FROM documents")
    trained_cli("train", "fast", "--name", "student", "--teacher", "parts", "--data", tmp_path / "texts")
    assert extract_surfaces(trained_cli, "student", "--nested") == TERMS
    assert trained_cli.sql("SELECT count(*) FROM documents") == document_count
    assert set(trained_cli.workspace.glob("parts/documents/*")) == document_parts
    assert not list(trained_cli.workspace.glob("scratch/text-*"))


def test_teacher_without_text_is_rejected(cli, tmp_path):
    (tmp_path / "empty.txt").write_text("")
    options = ["--name", "x", "--teacher", "default", "--data", tmp_path / "empty.txt"]
    assert "no text for the teacher" in cli.get_error("train", "fast", *options)


@pytest.mark.slow
def test_model_with_encoder_vectors_and_tags_is_self_contained(cli, labels_path, tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *MODIFIERS, *NOUNS, *string.ascii_letters]
    subwords += [f"##{letter}" for letter in string.ascii_letters]
    encoder, vectors = tmp_path / "encoder", tmp_path / "vectors.txt"
    BertTokenizer({subword: row for row, subword in enumerate(subwords)}, do_lower_case=False).save_pretrained(encoder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(subwords), max_position_embeddings=128, **sizes)).save_pretrained(encoder)
    vectors.write_text("".join(f"{word} {int(word in NOUNS)} {int(word in MODIFIERS)}\n" for word in MODIFIERS + NOUNS))

    options = [
        "--encoder",
        encoder,
        "--vectors",
        vectors,
        *TINY_SETTINGS,
        "tags=yes",
        "epochs=15",
        "learning_rate=0.01",
    ]
    cli("train", "span-ranker", "--name", "pretrained", "--data", labels_path, *options)
    encoder.rename(tmp_path / "moved")
    vectors.unlink()
    assert extract_surfaces(cli, "pretrained", "--nested") == TERMS
    # One sentence of far more subwords than the encoder can read at once.
    assert extract_surfaces(cli, "pretrained", "--nested", text=" ".join([TEXT[:-1]] * 30) + ".")[-2:] == TERMS


def test_invalid_encoder_directory_is_rejected(cli, labels_path, tmp_path):
    assert "cannot be loaded" in cli.get_error(
        "train", "span-ranker", "--name", "x", "--data", labels_path, "--encoder", tmp_path
    )
