"""The declarations of part types, their columns, and the manifest fields that reference them."""

import json
import re
from dataclasses import dataclass, field, fields, is_dataclass, replace

import duckdb
import pyarrow.parquet as pq
import pytest

import warehouse
from tests.format_v1 import FIXTURE_DIRECTORY, copy_workspace, read_files
from warehouse import schemas
from warehouse.catalog.connections import load_published_views
from warehouse.storage import corpus as corpus_module
from warehouse.storage import manifest as manifest_module
from warehouse.storage import training_artifacts
from warehouse.storage.corpus import Corpus
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_types import PartType
from warehouse.storage.references import reference_parts

MANIFEST_FIELDS = {
    f"{cls.__name__}.{spec.name}": spec
    for module in (manifest_module, corpus_module, training_artifacts)
    for cls in vars(module).values()
    if is_dataclass(cls)
    for spec in fields(cls)
}
STRING_FIELDS_WITHOUT_PARTS = {
    *("Annotation.model", "Annotation.vocabulary", "Annotation.stop_list"),
    *("Labelling.model_key", "Labelling.model_name"),
    *("TrainingArtifacts.tagger", "TrainingArtifacts.references", "TrainingArtifacts.text_sample_key"),
    *("Corpus.wiki", "Corpus.last_load_key", "Corpus.encoding", "Corpus.id_scope"),
    *("Repeats.state_key", "SourceCache.state_key", "SourceCache.sources"),
    *("Manifest.root", "ColumnCheck.columns_hash", "ColumnCheck.outdated_keys"),
}
MENTIONS = "SELECT doc_id, start_char, end_char, surface FROM mentions WHERE corpus = 'notes' ORDER BY ALL"


def test_every_string_field_is_declared_as_part_reference_or_listed_here():
    """`gc` deletes a part whose field is not declared with `reference_parts`."""
    string_types = (str, str | None, list[str], dict[str, str], dict[str, str | None], dict[str, list[str]])
    undeclared_fields = {
        name for name, spec in MANIFEST_FIELDS.items() if spec.type in string_types and "part_type" not in spec.metadata
    }
    assert undeclared_fields == STRING_FIELDS_WITHOUT_PARTS


def test_every_part_type_is_referenced_by_the_manifest():
    references = [spec for spec in MANIFEST_FIELDS.values() if "part_type" in spec.metadata]
    assert all(spec.type in (str | None, list[str]) for spec in references)
    assert {spec.metadata["part_type"] for spec in references} | {PartType.MENTIONS, PartType.MODELS} == set(PartType)


def test_list_parts_includes_a_newly_declared_field():
    @dataclass
    class ExtendedCorpus(Corpus):
        extra_part: str | None = field(default=None, metadata=reference_parts("extra", PartType.CONCEPTS))

    assert Manifest(corpora={"c": ExtendedCorpus(extra_part="abc")}).list_parts() == [(PartType.CONCEPTS, "abc")]


def test_list_parts_matches_the_files_of_a_stored_workspace():
    workspace = FIXTURE_DIRECTORY / "workspace"
    stored_parts = {(path.parent.name, path.stem) for path in workspace.glob("parts/*/*") if path.stem != "empty"}
    assert set(Manifest.load(workspace).list_parts()) == stored_parts


def test_gc_keeps_every_part_whose_key_occurs_in_the_manifest(cli, workspace):
    copy_workspace(workspace)
    cli("gc")
    stored = json.loads((workspace / "manifest.json").read_bytes())
    for corpus in stored["corpora"].values():
        del corpus["last_load"], corpus["sources"]
    keys = set(re.findall(r'"([0-9a-f]{24})"(?!:)', json.dumps([stored["corpora"], stored["articles"]])))
    assert len(keys) > 10
    assert keys <= {path.stem for path in workspace.glob("parts/*/*")}


def test_format_1_parts_have_the_required_columns():
    """A new column belongs in `added_columns`, because stored parts lack it."""
    for path in (FIXTURE_DIRECTORY / "workspace").glob("parts/*/empty.parquet"):
        assert pq.read_schema(path).equals(schemas.build_schema(PartType(path.parent.name).spec.columns)), path


@pytest.mark.parametrize("with_filename", [False, True])
def test_scan_of_no_parts_has_the_columns_of_a_stored_part(workspace, with_filename):
    views = load_published_views(copy_workspace(workspace))
    for part_type in (part_type for part_type in PartType if part_type.spec.columns):
        path = views.parts.get_path(part_type, "stored")
        path.parent.mkdir(exist_ok=True)
        schemas.write_table(schemas.get_schema(part_type).empty_table(), path)
        expected, actual = (
            duckdb.sql(f"FROM {views.scan_parts(part_type, keys, with_filename=with_filename)}")
            for keys in (["stored"], [])
        )
        assert dict(zip(actual.columns, actual.types, strict=True)) == dict(
            zip(expected.columns, expected.types, strict=True)
        )
    assert warehouse.connect(workspace).sql(MENTIONS).fetchall()


@pytest.fixture
def added_column(monkeypatch):
    spec = PartType.MENTIONS.spec
    monkeypatch.setattr(PartType.MENTIONS, "spec", replace(spec, added_columns={**spec.added_columns, "x": "string"}))
    monkeypatch.setattr(schemas, "MENTIONS", schemas.get_schema(PartType.MENTIONS))


def read_added_column(workspace):
    views = load_published_views(workspace)
    corpus = views.manifest.get_corpus("notes")
    mentions = views.scan_mentions(corpus, corpus.current_annotation_key)
    return duckdb.sql(f"SELECT doc_id, start_char, x FROM {mentions} ORDER BY ALL").fetchall()


def test_added_column_is_null_in_stored_parts_without_any_write(workspace, added_column):
    files_before = read_files(copy_workspace(workspace))
    assert {value for *_, value in read_added_column(workspace)} == {None}
    assert len(warehouse.connect(workspace).sql(MENTIONS).fetchall()) == 49
    assert read_files(workspace) == files_before


def test_parts_with_and_without_an_added_column_are_compacted_and_exported(cli, workspace, added_column):
    copy_workspace(workspace)
    cli.annotate({"extra": "The boiler failed."}, corpus="notes")
    corpus = Manifest.load(workspace).get_corpus("notes")
    path = workspace / "parts" / "mentions" / f"{corpus.list_mention_parts(corpus.current_annotation_key)[-1]}.parquet"
    table = pq.read_table(path)
    pq.write_table(table.drop_columns("x").append_column("x", [["new"] * len(table)]), path)
    (workspace / "digests.json").unlink()
    expected_values, expected_mentions = read_added_column(workspace), cli.sql(MENTIONS)
    assert {value for *_, value in expected_values} == {None, "new"}

    def read_exported_spans():
        documents = map(json.loads, cli("export", "notes").stdout.splitlines())
        return sorted((document["id"], *span) for document in documents for span in document["spans"])

    assert read_exported_spans() == [mention[:3] for mention in expected_mentions]
    assert cli.get_rows("context", expected_mentions[0][3], "--corpus", "notes")
    cli("gc")
    assert len(Manifest.load(workspace).get_corpus("notes").document_parts) == 1
    assert read_added_column(workspace) == expected_values
    assert read_exported_spans() == [mention[:3] for mention in expected_mentions]
