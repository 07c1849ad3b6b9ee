"""The methods that change a manifest."""

from datetime import UTC, datetime

import pytest

from warehouse.errors import WorkspaceError
from warehouse.storage.corpus import Annotation, Corpus
from warehouse.storage.manifest import Manifest
from warehouse.storage.training_artifacts import TrainingArtifacts


def test_set_current_annotation_covers_all_parts_and_keeps_stored_concepts():
    corpus = Corpus(document_parts=["p1"])
    corpus.set_current_annotation("a", Annotation("first"))
    corpus.current_annotation.concepts_part = "concepts"
    corpus.set_current_annotation("b", Annotation("second"))
    corpus.document_parts.append("p2")
    corpus.set_current_annotation("a", Annotation("renamed"))
    assert corpus.current_annotation_key == "a"
    assert corpus.current_annotation == Annotation("renamed", document_parts=["p1", "p2"], concepts_part="concepts")
    assert corpus.annotations["b"].document_parts == ["p1"]


def test_record_annotation_keeps_the_current_annotation():
    corpus = Corpus(document_parts=["p1"])
    corpus.record_annotation("a", Annotation("first"))
    corpus.record_annotation("b", Annotation("second", concepts_part="stale"))
    assert corpus.current_annotation_key == "a"
    assert corpus.annotations["b"] == Annotation("second", document_parts=["p1"])


def test_record_crashing_documents_counts_only_new_versions():
    corpus = Corpus()
    assert [corpus.record_crashing_documents("a", versions) for versions in ([], [3, 1], [1, 2])] == [0, 2, 1]
    assert corpus.crashing_documents == {"a": [1, 2, 3]}


def test_pruned_load_satisfies_an_unpruned_one_but_not_conversely():
    corpus = Corpus()
    corpus.record_load("input", is_pruned=False)
    assert (corpus.is_loaded("input", prune=False), corpus.is_loaded("input", prune=True)) == (True, False)
    corpus.record_load("input", is_pruned=True)
    assert (corpus.is_loaded("input", prune=False), corpus.is_loaded("other", prune=False)) == (True, False)


def test_set_tagger_discards_only_the_parts_of_another_tagger():
    training = TrainingArtifacts(tagged_parts=["p1"])
    training.set_tagger(None)
    assert training.tagged_parts == ["p1"]
    training.set_tagger("other")
    assert training.tagged_parts == []


def test_promote_model_points_the_name_at_the_candidate():
    manifest = Manifest()
    for name, key in (("wiki", "old"), ("wiki.candidate", "new")):
        manifest.register_model(name, key, architecture="fast", settings={}, origin={}, scores={})
    manifest.promote_model("wiki.candidate", "wiki")
    assert manifest.model_keys == {"wiki": "new", "wiki.candidate": "new"}


def test_record_run_numbers_runs():
    manifest, started_at = Manifest(), datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)
    for settings in ({}, {"flow_run": "f1"}):
        manifest.record_run(command="gc", settings=settings, started_at=started_at, seconds=1, status="ok", result={})
    assert [(run["run_id"], run["started_at"]) for run in manifest.runs] == [(n, "2020-01-02 03:04:05") for n in (1, 2)]


def test_get_wiki_corpus_suggests_an_existing_wiki():
    with pytest.raises(WorkspaceError, match=r"no wiki corpus 'notes'\. Use --corpus pages"):
        Manifest(corpora={"notes": Corpus(), "pages": Corpus(wiki="example")}).get_wiki_corpus("notes")
