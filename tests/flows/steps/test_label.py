"""The names of labellers, and the invalidation of everything that is derived from a wiki's pages."""

import json
import shutil

import pytest

from beam_jobs.errors import InputError
from ce_models import spacy_model
from ce_models.registry import LABELLERS
from flows.steps.labeller_builders import LABELLER_BUILDERS
from tests.conftest import Cli
from warehouse.storage.manifest import Manifest

TAGGER_DEPENDENTS = {"tagged", "ngram counts", "ngrams", "dsa model", "dsa labels", "evaluations"}


@pytest.fixture(scope="module")
def labelled_workspace(new_cli, example_dump):
    cli = new_cli()
    cli("ingest", example_dump, "--limit", 5)
    run_steps(cli)
    return cli.workspace


@pytest.fixture
def labelled_cli(labelled_workspace, workspace):
    shutil.copytree(labelled_workspace, workspace, symlinks=True)
    return Cli(workspace)


def run_steps(cli):
    for labeller in ("dsa", "dictionary"):
        cli("label", "--labeller", labeller)
    cli("evaluate", "default")


def read_keys(cli):
    manifest = Manifest.load(cli.workspace)
    artifacts = manifest.get_corpus("wikipedia").training
    keys = {
        "tagged": artifacts.tagged_parts,
        "ngram counts": artifacts.ngram_count_parts,
        "ngrams": artifacts.ngrams_part,
        "evaluations": list(manifest.evaluations),
    }
    for labeller, labelling in artifacts.labellings.items():
        keys |= {f"{labeller} model": labelling.model_key, f"{labeller} labels": labelling.parts}
    return keys


def find_recomputed_results(cli):
    previous_keys = read_keys(cli)
    run_steps(cli)
    return {name for name, key in read_keys(cli).items() if key != previous_keys[name]}


def test_every_labeller_has_builder():
    assert set(LABELLER_BUILDERS) == set(LABELLERS)


def test_wiki_without_training_pages_gives_empty_dictionary(cli, example_dump, monkeypatch):
    monkeypatch.setattr("beam_jobs.jobs.ingest.assign_split", lambda _: "development")
    cli("ingest", example_dump, "--limit", 1, "--workers", 1)
    assert {row["recall"] for row in cli.get_rows("label", "--labeller", "dictionary")} == {0}
    assert cli.get_rows("extract", "A steam engine has a boiler.", "--model", "dictionary") == []


def test_labellers_of_different_wikis_have_distinct_names(cli, example_dump):
    for corpus, limit in (("wikipedia", 2), ("other", 3)):
        cli("ingest", example_dump, "--corpus", corpus, "--limit", limit)
        cli("label", "--corpus", corpus)
    renamed_key = Manifest.load(cli.workspace).get_model_key("dsa-other")
    cli("rename", "other", "renamed")
    cli("ingest", example_dump, "--corpus", "other", "--limit", 4)
    cli("label", "--corpus", "other")

    corpora = ("wikipedia", "renamed", "other")
    names = [cli.get_rows("evaluate", "dsa", "--corpus", corpus)[0]["model"] for corpus in corpora]
    assert names == ["dsa", "dsa-other", "dsa-other-2"]
    assert Manifest.load(cli.workspace).get_model_key("dsa-other") == renamed_key


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("ce_models.tagging.spacy_tagger", TAGGER_DEPENDENTS),
        ("ce_models.extractors.dsa", {"ngram counts", "ngrams", "dsa model", "dsa labels"}),
        ("warehouse.derive.distinctiveness", {"ngrams", "dsa model", "dsa labels"}),
        ("ce_models.extractors.dictionary", {"dictionary model", "dictionary labels"}),
        ("beam_jobs.jobs.annotate", {"evaluations"}),
    ],
)
def test_raising_version_invalidates_only_dependent_results(labelled_cli, monkeypatch, module, expected):
    sentence_count = labelled_cli.sql("SELECT count(*) FROM sentences")
    monkeypatch.setattr(f"{module}.VERSION", 1000)
    assert find_recomputed_results(labelled_cli) == expected
    assert find_recomputed_results(labelled_cli) == set()
    assert labelled_cli.sql("SELECT count(*) FROM sentences") == sentence_count


def test_only_different_spacy_model_invalidates_tags(labelled_cli, monkeypatch, tmp_path):
    model_directory = shutil.copytree(spacy_model.locate_spacy_model(), tmp_path / "spacy")
    monkeypatch.setenv(spacy_model.VARIABLE, str(model_directory))
    assert find_recomputed_results(labelled_cli) == set()

    metadata = json.loads((model_directory / "meta.json").read_text())
    (model_directory / "meta.json").write_text(json.dumps(metadata | {"name": "pipeline"}))
    assert find_recomputed_results(labelled_cli) == TAGGER_DEPENDENTS

    # A retrained model keeps its name and version.
    with (model_directory / "config.cfg").open("a") as config_file:
        config_file.write("\n")
    assert find_recomputed_results(labelled_cli) == TAGGER_DEPENDENTS


@pytest.mark.parametrize(
    ("architecture", "module"),
    [("fast", "ce_models.extractors.fast.wiki_preparation"), ("span-ranker", "flows.steps.train")],
)
def test_raising_version_changes_model_key(labelled_cli, monkeypatch, architecture, module):
    directories = []

    def record_directory(directory, *_):
        directories.append(directory)
        raise InputError("The trainer is disabled.")

    monkeypatch.setattr("flows.steps.train.run_trainer_process", record_directory)
    for version in (1000, 1000, 1001):
        monkeypatch.setattr(f"{module}.VERSION", version)
        labelled_cli.get_error("train", architecture, "--name", "x")
    assert directories[0] == directories[1] != directories[2]
