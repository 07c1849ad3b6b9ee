"""The dictionary and Spotlight labellers, the pointer-generator and ensembles, on the example dump."""

import subprocess
import sys
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import pytest

import ce_models
from ce_models.loading.metadata import ModelMetadata
from tests.spotlight_server import run_spotlight_server

TINY_SETTINGS = ["--set", "hidden=32", "embedding=16", "layers=1", "batch_size=16"]
TEXT = "A steam engine has a boiler."


@pytest.fixture(scope="module")
def wiki_cli(new_cli, example_dump):
    cli = new_cli()
    cli("ingest", example_dump)
    cli("label", "--labeller", "dictionary")
    cli("train", "pointer-generator", "--name", "pointer", *TINY_SETTINGS, "steps=250", "learning_rate=0.02")
    return cli


def extract_surfaces(cli, model, text=TEXT):
    return [row["surface"] for row in cli.get_rows("extract", text, "--model", model)]


def test_dictionary_contains_only_anchors_of_training_pages(wiki_cli):
    only_held_out = """
        SELECT DISTINCT surface FROM links
        WHERE surface NOT IN (SELECT title FROM redirects) AND NOT EXISTS (
            FROM documents JOIN links AS page_links USING (doc_id)
            WHERE split = 'training' AND contains(lower(text || title || page_links.target), lower(links.surface))
        )"""
    unseen = [surface for (surface,) in wiki_cli.sql(only_held_out)]
    assert unseen
    assert not set(unseen) & set(extract_surfaces(wiki_cli, "dictionary:confidence=0", ". ".join(unseen)))
    assert extract_surfaces(wiki_cli, "dictionary:confidence=0") == ["steam engine", "boiler"]


def test_dictionary_uses_confidence_with_best_development_f1(wiki_cli):
    rows = wiki_cli.get_rows("label", "--labeller", "dictionary")
    (selected,) = [row for row in rows if row["variant"].endswith("(in use)")]
    assert selected["f1"] == max(row["f1"] for row in rows)
    assert wiki_cli.get_rows("evaluate", "dictionary", "--split", "development")[0]["f1"] == selected["f1"]


def test_higher_confidence_finds_fewer_mentions(wiki_cli):
    permissive, strict = (
        wiki_cli.get_rows("evaluate", f"dictionary:confidence={confidence}")[0] for confidence in (0, 0.9)
    )
    assert permissive["mentions_per_100_words"] > strict["mentions_per_100_words"]


def test_gc_keeps_labels_of_each_labeller(wiki_cli):
    counts = "SELECT labeller, count(*) FROM weak_labels GROUP BY 1 ORDER BY 1"
    before = wiki_cli.sql(counts)
    wiki_cli("gc")
    assert [labeller for labeller, _ in before] == ["dictionary", "dsa"]
    assert wiki_cli.sql(counts) == before


def test_network_learns_from_weak_labels(wiki_cli):
    for model in ("pointer", "pointer:beam=3", "pointer:rules=on"):
        assert wiki_cli.get_rows("evaluate", model)[0]["f1"] > 0.4


@pytest.mark.parametrize("option", ["beam=3", "rules=on"])
def test_decoding_option_changes_mentions(wiki_cli, option):
    texts = [text for (text,) in wiki_cli.sql("SELECT text FROM documents WHERE split = 'test'")]
    default, modified = (
        ce_models.load(model, workspace=wiki_cli.workspace).extract(texts) for model in ("pointer", f"pointer:{option}")
    )
    assert modified != default


def test_ensemble_annotates_without_overlaps(wiki_cli, tmp_path):
    wiki_cli("annotate", "--corpus", "wikipedia", "--model", "pointer+dictionary+default")
    overlaps = """
        SELECT count(*) > 0, count(*) FILTER (start_char < before)
        FROM (SELECT start_char, lag(end_char) OVER (PARTITION BY doc_id ORDER BY start_char) before FROM mentions)"""
    assert wiki_cli.sql(overlaps) == [(True, 0)]
    assert not wiki_cli("report", "wikipedia", "-o", tmp_path / "report.html").stderr


def test_fine_tuning_starts_from_initial_model(wiki_cli, tmp_path):
    sentence = "The DT O\nvalve NN O\nof IN O\nZorn NNP I-PER\nfailed VBD O\n{} CD O\n\n"
    (tmp_path / "names.conll").write_text("".join(map(sentence.format, range(40))))
    options = ["--init", "pointer", "--data", tmp_path / "names.conll", "--set", "epochs=20", "learning_rate=0.01"]
    wiki_cli("train", "pointer-generator", "--name", "names", *options)
    assert "valve" in extract_surfaces(wiki_cli, "pointer", "The valve of Zorn failed")
    assert extract_surfaces(wiki_cli, "names", "The valve of Zorn failed") == ["Zorn"]
    assert ModelMetadata.load(wiki_cli.workspace / "models" / "names").origin["initial"]["labels"] == "dsa"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "pointer:width=3"], "Valid settings: beam, threshold, rules"),
        (["evaluate", "pointer:beam=0"], "Invalid value '0' for beam"),
        (["evaluate", "pointer+nothing"], "no model 'nothing'"),
        (
            ["train", "pointer-generator", "--name", "x", "--init", "default"],
            "architecture fast, expected pointer-generator",
        ),
        (["label", "--labeller", "spotlight"], "--spotlight-url"),
    ],
)
def test_invalid_settings_are_reported(wiki_cli, arguments, message):
    assert message in wiki_cli.get_error(*arguments)


def test_spotlight_labels_pages_and_stores_nothing_while_server_is_down(cli, example_dump, monkeypatch):
    monkeypatch.setattr("ce_models.extractors.spotlight.client._BACKOFF_SECONDS", 0)
    labels = "SELECT DISTINCT text[start_char + 1:end_char] FROM weak_labels JOIN documents USING (doc_id) ORDER BY 1"
    cli("ingest", example_dump, "--limit", 8)
    with run_spotlight_server({"steam": 0.9, "water": 0.3}, faults=repeat(503)) as server:
        command = ["label", "--labeller", "spotlight", "--spotlight-url", server.url, "--workers", 1]
        assert "HTTP 503" in cli.get_error(*command)
        assert cli.sql(labels) == []
        server.faults = iter([503])
        cli(*command)
        assert cli.sql(labels) == [("steam",), ("water",)]
        cli("label", "--labeller", "spotlight", "--confidence", 0.5, "--workers", 1)
        assert cli.sql(labels) == [("steam",)]


@pytest.mark.slow
def test_paper_preset_produces_self_contained_ensemble(cli, workspace, example_dump):
    command = [Path(sys.executable).with_name("conceptmill"), "-w", workspace, "run", example_dump, "--limit", "12"]
    subprocess.run([*command, "--preset", "paper", *TINY_SETTINGS, "steps=20"], check=True)
    assert cli.sql("SELECT name, architecture FROM models ORDER BY 1") == [
        ("dictionary", "dictionary"),
        ("dsa", "dsa"),
        ("wikipedia", "ensemble"),
        ("wikipedia-dictionary", "pointer-generator"),
        ("wikipedia-dsa", "pointer-generator"),
    ]
    stored = ce_models.load(workspace / "models" / "wikipedia")
    assert (workspace / "models" / "wikipedia" / "wikipedia-dictionary" / "linker").is_dir()
    named = ce_models.load("wikipedia-dictionary+wikipedia-dsa", workspace=workspace)
    named = replace(named, linker=stored.linker)
    assert len(stored.extractor.members) == 2
    assert stored.extract([TEXT]) == named.extract([TEXT])
