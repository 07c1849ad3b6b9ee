"""Types from a user's labels, through a small span ranker, to the warehouse, exports, evaluation and a student."""

import json
import random

import pytest
import spacy

import ce_models
from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from ce_models.vocabulary import Vocabulary
from tests.format_v1 import copy_workspace

SURFACES = {"person": ["Ada", "Boris Vance"], "location": ["Tarn", "Port Ellen"], "spare part": ["valve", "gear pump"]}
TYPES = {surface: name for name, surfaces in SURFACES.items() for surface in surfaces}
TEXT = "We saw Ada with the valve near Tarn today."
EXPECTED = [("Ada", "person"), ("valve", "spare part"), ("Tarn", "location")]
SCHEDULE = ["steps=100", "batch_tokens=64", "learning_rate=0.02", "dropout=0", "word_dropout=0", "validations=1"]
SHAPE = ["hidden=16", "scorer_hidden=16", "layers=1", "word_embedding=16", "character_filters=8", "max_length=3"]


def write_labels(path, rename=lambda name: name):
    rng, lines = random.Random(0), []
    for _ in range(40):
        surfaces = rng.sample(sorted(TYPES), 3)
        text = "We saw {} with the {} near {} today.".format(*surfaces)
        spans = [[(start := text.index(surface)), start + len(surface), rename(TYPES[surface])] for surface in surfaces]
        lines.append(json.dumps({"text": text, "spans": spans}))
    path.write_text("\n".join(lines))
    return path


def extract_types(cli, model):
    return [(row["surface"], row["type"]) for row in cli.get_rows("extract", TEXT, "--model", model)]


@pytest.fixture(scope="module")
def trained(new_cli):
    """A workspace with untyped corpora and models from an earlier release, the model "typed" and its corpus "c"."""
    cli = new_cli()
    copy_workspace(cli.workspace)
    labels = write_labels(cli.workspace.parent / "labels.jsonl")
    cli("train", "span-ranker", "--name", "typed", "--data", labels, "--set", *SCHEDULE, *SHAPE)
    cli.annotate({"a": TEXT, "b": ""}, "--model", "typed")
    return cli


def test_python_has_the_learned_types(trained):
    model = ce_models.load("typed", workspace=trained.workspace)
    assert model.types == ("location", "person", "spare part")
    assert [(mention.surface, mention.type) for mention in model.extract([TEXT])[0]] == EXPECTED
    [[mention]] = ce_models.load("typed:threshold=1", workspace=trained.workspace).extract(
        ["Today"], vocabulary=Vocabulary([("today", None)])
    )
    assert mention.type == "term"


@pytest.mark.parametrize("types_as_labels", [False, True])
def test_spacy_labels_are_types_only_on_request(trained, types_as_labels):
    nlp, types = spacy.blank("en"), [name for _, name in EXPECTED]
    model = str(trained.workspace / "models" / "typed")
    nlp.add_pipe("conceptmill", config={"model": model, "types_as_labels": types_as_labels})
    doc = nlp(TEXT)
    group = doc.spans["concepts"]
    assert group.attrs["types"] == types
    assert [span.label_ for span in group] == (types if types_as_labels else ["CONCEPT"] * 3)


@pytest.mark.parametrize(
    ("view", "column"), [("mentions", "surface"), ("all_mentions", "surface"), ("concepts", "concept")]
)
def test_views_have_types_and_nulls_for_earlier_parts(trained, view, column):
    assert set(trained.sql(f"SELECT {column}, type FROM {view} WHERE corpus = 'c'")) == set(EXPECTED)
    assert trained.sql(f"SELECT DISTINCT type FROM {view} WHERE corpus = 'notes'") == [(None,)]


@pytest.mark.parametrize(
    ("format_name", "options", "expected"),
    [
        ("jsonl", [], ["person", "spare part", "location"]),
        ("jsonl", ["--no-types"], [None] * 3),
        ("conll", [], ["person", "spare_part", "location"]),
        ("conll", ["--no-types"], ["CONCEPT"] * 3),
    ],
)
def test_exported_types_are_read_back(trained, tmp_path, format_name, options, expected):
    path = tmp_path / f"export.{format_name}"
    trained("export", "c", "--format", format_name, "-o", path, *options)
    labelled = next(read_labelled_documents(find_labelled_inputs([str(path)])))
    assert [labelled.get_label(span).type for span in labelled.spans] == expected
    if not options:
        assert trained.get_rows("evaluate", "typed", "--data", path, "--protocol", "typed")[0]["f1"] == 1


def test_parts_without_types_are_exported(trained):
    rows = list(map(json.loads, trained("export", "notes").stdout.splitlines()))
    assert all(row["span_types"] == [None] * len(row["spans"]) for row in rows)
    assert "B-CONCEPT" in trained("export", "notes", "--format", "conll").stdout


def test_typed_evaluation_prints_and_stores_a_row_for_each_type(trained, tmp_path):
    path, errors_path = tmp_path / "gold.jsonl", tmp_path / "errors.jsonl"
    path.write_text(json.dumps({"text": TEXT, "spans": [[7, 10, "PER"], [31, 35, "PER"], [36, 41, "DATE"]]}))
    arguments = ("evaluate", "typed", "--data", path, "--protocol", "typed")
    rows = trained.get_rows(*arguments, "--errors", errors_path)
    assert [(row["type"], row["precision"], row["recall"], row["gold_spans"]) for row in rows] == [
        ("all", 1, 0.3333, 3),
        ("person", 1, 0.5, 2),
        ("DATE", 0, 0, 1),
    ]
    assert trained.get_rows(*arguments) == rows
    errors = list(map(json.loads, errors_path.read_text().splitlines()))
    assert [(row["surface"], row["predicted_type"], row["gold_type"]) for row in errors] == [
        ("Tarn", "location", "PER"),
        ("today", None, "DATE"),
    ]
    query = f"SELECT unnest(types).type FROM evaluations WHERE data = '{path.resolve()}'"
    assert trained.sql(query) == [("person",), ("DATE",)]


@pytest.mark.parametrize(
    ("model", "gold_type", "expected"),
    [("ranker", "PER", "requires a model with types"), ("typed", None, "no span has one"), ("typed", "DNA", "(DNA)")],
)
def test_typed_evaluation_requires_shared_types(trained, tmp_path, model, gold_type, expected):
    path = write_labels(tmp_path / "gold.jsonl", lambda _: gold_type)
    assert expected in trained.get_error("evaluate", model, "--data", path, "--protocol", "typed")


def test_typed_evaluation_requires_data(cli):
    assert "links have no types" in cli.get_error("evaluate", "default", "--protocol", "typed")


@pytest.mark.parametrize("rename", [{"person": "person", "location": "city", "spare part": "tool"}.get, {}.get])
def test_fine_tuned_model_has_the_types_of_its_labels(trained, tmp_path, rename):
    labels = write_labels(tmp_path / "labels.jsonl", rename)
    trained("train", "span-ranker", "--name", "tuned", "--init", "typed", "--data", labels, "--set", *SCHEDULE)
    assert extract_types(trained, "tuned") == [(surface, rename(name)) for surface, name in EXPECTED]


def test_student_learns_the_types_of_its_teacher(trained, tmp_path):
    labels = write_labels(tmp_path / "labels.jsonl", lambda _: "replaced")
    trained(
        "train", "span-ranker", "--name", "student", "--teacher", "typed", "--data", labels, "--set", *SCHEDULE, *SHAPE
    )
    assert extract_types(trained, "student") == EXPECTED
