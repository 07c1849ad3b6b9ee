import pickle

import pytest

from beam_jobs.execution import model_cache
from beam_jobs.execution.model_cache import StoredModel
from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata
from ce_models.loading.model_spec import Member


def test_unpickling_relocates_only_bundled_model(tmp_path, monkeypatch):
    custom = Member(tmp_path / "custom", (("beam", "4"),))
    pickled = pickle.dumps(StoredModel((Member(BUNDLED_DIRECTORY), custom), "digest"))
    monkeypatch.setattr(model_cache, "_PACKAGE_DIRECTORY", tmp_path / "worker")
    assert pickle.loads(pickled) == StoredModel((Member(tmp_path / "worker" / "bundled"), custom), "digest")


@pytest.mark.parametrize("uses_tags", [False, True])
def test_ensemble_needs_tags_if_any_member_does(uses_tags, tmp_path):
    ModelMetadata(architecture="span-ranker", settings={"shape": {"tags": uses_tags}}).save(tmp_path)
    model = StoredModel((Member(BUNDLED_DIRECTORY), Member(tmp_path)), "digest")
    assert model.needs_tags == ("spacy" in model.preload_modules) == uses_tags
