import shutil
from dataclasses import replace

import pytest

from beam_jobs.jobs import ingest
from beam_jobs.shards.labelled import LabelledShard
from ce_models.documents import Document, LabelledDocument
from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata
from flows.steps.languages import identify_training_language
from warehouse.storage.manifest import MANIFEST_FILE, Manifest

FRENCH = "La pompe à engrenages déplace l'huile entre deux roues dentées, et demande un filtre propre."
TEXTS = {"english": "The gear pump moves oil to the heat exchanger.", "french": FRENCH, "name": "Xylotrek"}
ANNOTATED_IDS = "SELECT DISTINCT doc_id FROM mentions WHERE doc_id <> 'name' ORDER BY ALL"


def test_other_language_is_stored_without_mentions_unless_requested(cli):
    result = cli.annotate(TEXTS)
    assert "1 document has no mentions, because the model's language is en (1 fr)" in result.stderr
    assert dict(cli.sql("SELECT doc_id, language FROM documents")) == {"english": "en", "french": "fr", "name": None}
    assert cli.sql(ANNOTATED_IDS) == [("english",)]

    assert "no mentions" not in cli("annotate", "--corpus", "c", "--all-languages").stderr
    assert cli.sql(ANNOTATED_IDS) == [("english",), ("french",)]
    assert "nothing new to annotate" in cli("annotate", "--corpus", "c").stderr


def test_corpus_in_another_language_has_no_concepts(cli):
    cli.annotate({"french": FRENCH})
    assert cli.sql("SELECT count(*) FROM concepts") == [(0,)]


def test_learning_from_a_wiki_in_another_language_stops(cli, tmp_path):
    page = f"<page><title>Pompe</title><ns>0</ns><id>1</id><revision><text>{FRENCH}</text></revision></page>"
    (tmp_path / "wiki.xml").write_text(f"<mediawiki>{page}</mediawiki>", encoding="utf-8")
    cli("ingest", tmp_path / "wiki.xml")
    assert "is not in English (pages by language: 1 fr)" in cli.get_error("train", "fast", "--name", "pompes")


def test_documents_of_an_earlier_release_get_a_language_when_their_input_is_read(cli):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ingest, "identify_languages", lambda texts: [None for _ in texts])
        cli.annotate(TEXTS)
        cli.annotate({"other": FRENCH + " Merci."}, name="other.jsonl")
    manifest = Manifest.load(cli.workspace)
    manifest.corpora["c"].readers_version = 1
    (cli.workspace / MANIFEST_FILE).write_text(manifest.to_json())

    cli.annotate(TEXTS)
    languages = dict(cli.sql("SELECT doc_id, language FROM documents"))
    assert languages == {"english": "en", "french": "fr", "name": None, "other": None}
    assert cli.sql(ANNOTATED_IDS) == [("english",), ("other",)]
    assert cli.sql("SELECT sum(mention_count)::INT FROM concepts") == cli.sql("SELECT count(*) FROM mentions")


def test_model_directory_determines_the_annotated_language(cli, tmp_path):
    directory = shutil.copytree(BUNDLED_DIRECTORY, tmp_path / "model")
    shards = [LabelledShard(lambda: [LabelledDocument("1", Document(FRENCH), [])], len(FRENCH), 1)]
    replace(ModelMetadata.load(directory), language=identify_training_language(shards)).save(directory)
    cli.annotate(TEXTS, "--model", directory)
    assert cli.sql(ANNOTATED_IDS) == [("french",)]
