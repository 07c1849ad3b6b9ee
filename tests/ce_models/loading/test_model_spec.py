import pytest

from ce_models.errors import ModelError
from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata
from ce_models.loading.model_spec import Member, find_members, load_scores


def save_model(directory, architecture="fast", **settings):
    directory.mkdir(parents=True)
    ModelMetadata(architecture=architecture, settings=settings, scores={"f1": 0.5}).save(directory)
    return directory


def test_spec_is_split_into_members_with_options(tmp_path):
    directory = save_model(tmp_path / "models" / "a")
    expected = (Member(directory, (("beam", "4"), ("url", "http://127.0.0.1:1"))), Member(BUNDLED_DIRECTORY))
    assert find_members("a:beam=4:url=http://127.0.0.1:1 + default", tmp_path) == expected


def test_directory_name_may_contain_separators(tmp_path):
    directory = save_model(tmp_path / "a+b:c=d")
    assert find_members(directory) == (Member(directory),)


def test_stored_ensemble_expands_to_subdirectories(tmp_path):
    directory = save_model(tmp_path / "both", "ensemble", members=["a", "b"])
    assert find_members(directory) == (Member(directory / "a"), Member(directory / "b"))


def test_workspace_defaults_to_environment_variable(tmp_path, monkeypatch):
    directory = save_model(tmp_path / "models" / "a")
    monkeypatch.setenv("CONCEPTMILL_WORKSPACE", str(tmp_path))
    assert find_members("a") == (Member(directory),)
    with pytest.raises(ModelError, match=r"no model 'typo'.*default, a"):
        find_members("typo")


@pytest.mark.parametrize(("spec", "expected"), [("a", {"f1": 0.5}), ("a:beam=4", {}), ("a+default", {})])
def test_scores_apply_only_to_unmodified_model(spec, expected, tmp_path):
    save_model(tmp_path / "models" / "a")
    assert load_scores(spec, tmp_path) == expected
