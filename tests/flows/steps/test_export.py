import json

import pytest

from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from ce_models.documents import AnnotationLevel
from ce_models.spans.overlap import select_leftmost_longest


def test_export_contains_current_documents_with_their_mentions(cli, tmp_path):
    cli.annotate({"a": "An old text about Peru.", "b": "and of the"})
    text = '🙂 The "steam turbine"\nruns in Zürich.'
    cli.annotate({"a": text})
    cli("export", "c", "--out", tmp_path / "out.jsonl")

    exported = (tmp_path / "out.jsonl").read_text(encoding="utf-8")
    assert exported == cli("export", "c").stdout
    spans = [list(span) for span in cli.sql("SELECT start_char, end_char FROM mentions ORDER BY ALL")]
    types, entities = map(list, zip(*cli.sql("SELECT type, entity FROM mentions ORDER BY start_char"), strict=True))
    assert spans
    assert sorted(map(json.loads, exported.splitlines()), key=lambda row: row["id"]) == [
        {"id": "a", "text": text, "spans": spans, "span_types": types, "span_entities": entities},
        {"id": "b", "text": "and of the", "spans": [], "span_types": [], "span_entities": []},
    ]
    [scores] = cli.get_rows("evaluate", "default", "--data", tmp_path / "out.jsonl", "--protocol", "exact")
    assert scores["f1"] == 1


def test_unannotated_corpus_is_refused_without_touching_the_output(cli, example_dump, tmp_path):
    cli("ingest", example_dump, "--limit", 3)
    (tmp_path / "out.jsonl").write_text("earlier")
    assert "not annotated" in cli.get_error("export", "wikipedia", "--out", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def read_export(path):
    return list(read_labelled_documents(find_labelled_inputs([str(path)])))


def list_surfaces(documents, select_spans=list):
    """Return each document's span texts without whitespace, which tokens do not preserve."""
    return [
        ["".join(labelled.document.text[start:end].split()) for start, end in select_spans(labelled.spans)]
        for labelled in documents
    ]


def test_conll_export_has_flat_mentions_and_does_not_change_the_workspace(cli, tmp_path):
    texts = {"b": "The #1 steam turbine blade * broke in St. Louis.\n\nIt's a heat exchanger.", "a": "Peru"}
    cli.annotate(texts, "--nested")
    before = {path: path.stat().st_mtime_ns for path in cli.workspace.rglob("*")}
    cli("export", "c", "-o", tmp_path / "out.jsonl.gz")
    cli("export", "c", "--format", "conll", "-o", tmp_path / "out.conll")

    nested, flat = read_export(tmp_path / "out.jsonl.gz"), read_export(tmp_path / "out.conll")
    assert list_surfaces(flat) == list_surfaces(nested, select_leftmost_longest) != list_surfaces(nested)
    assert [labelled.document.level for labelled in flat] == [AnnotationLevel.TAGS, AnnotationLevel.TAGS]
    assert cli("export", "c", "--format", "conll").stdout == (tmp_path / "out.conll").read_text()
    assert {path: path.stat().st_mtime_ns for path in cli.workspace.rglob("*")} == before
    assert "not a wiki" in cli.get_error("export", "c", "--split", "test")
    assert "no dsa labels" in cli.get_error("export", "c", "--labels", "dsa")
    assert "prefix" in cli.get_error("export", "c", "--format", "source-target")
    assert "cannot be written" in cli.get_error("export", "c", "-o", tmp_path / "none" / "out")


@pytest.mark.parametrize("format_name", ["jsonl", "conll", "source-target"])
def test_failed_export_keeps_existing_output_files(cli, tmp_path, monkeypatch, format_name):
    cli.annotate({"a": "A steam turbine."})
    directory = tmp_path / "exports"
    directory.mkdir()
    expected_contents = dict.fromkeys((directory / "out", directory / "out.src", directory / "out.tgt"), "earlier")
    for path, content in expected_contents.items():
        path.write_text(content)

    def raise_disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("orjson.Fragment", raise_disk_full)
    monkeypatch.setattr("shutil.copyfileobj", raise_disk_full)
    assert "No space" in cli.get_error("export", "c", "--format", format_name, "-o", directory / "out")
    assert {path: path.read_text() for path in directory.iterdir()} == expected_contents


def test_weak_labels_are_exported_by_split_with_stored_tags(cli, example_dump, tmp_path, monkeypatch):
    cli("ingest", example_dump, "--limit", 25)
    cli("label")
    assert "--labels dsa" in cli.get_error("export", "wikipedia")
    assert "No test page" in cli.get_error("export", "wikipedia", "--labels", "dsa", "--split", "test")

    monkeypatch.setattr("ce_models.tagging.spacy_tagger._load_pipeline", None)
    monkeypatch.setattr("flows.steps.export._SHARD_CHARACTERS", 3000)
    for format_name in ("jsonl", "conll", "source-target"):
        cli(
            "export",
            "wikipedia",
            "--labels",
            "dsa",
            "--split",
            "training",
            "--format",
            format_name,
            "-o",
            tmp_path / format_name,
        )
    pages = read_export(tmp_path / "jsonl")
    assert sorted((page.doc_id, *span) for page in pages for span in page.spans) == cli.sql(
        "SELECT doc_id, start_char, end_char FROM weak_labels JOIN documents USING (doc_id) "
        "WHERE split = 'training' ORDER BY ALL"
    )
    assert list_surfaces(read_export(tmp_path / "conll")) == list_surfaces(pages)

    sources, targets = ((tmp_path / f"source-target.{side}").read_text().splitlines() for side in ("src", "tgt"))
    for source, target in zip(sources, targets, strict=True):
        assert all(concept in " ".join(source.split()[::2]) for concept in target.split(" * "))
    assert sum(len(target.split(" * ")) for target in targets if target) >= sum(len(page.spans) for page in pages)
