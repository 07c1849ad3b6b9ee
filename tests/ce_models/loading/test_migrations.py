"""Serialization and migration of `model.json`."""

import json

import pytest

from ce_models.errors import ModelError
from ce_models.loading import migrations
from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata

STORED = {"architecture": "dictionary", "settings": {"old_name": 1}, "format_version": 1}


def test_save_reproduces_bundled_file(tmp_path):
    ModelMetadata.load(BUNDLED_DIRECTORY).save(tmp_path)
    assert (tmp_path / "model.json").read_bytes() == (BUNDLED_DIRECTORY / "model.json").read_bytes()


def test_every_older_format_has_a_migration():
    assert sorted(migrations.MIGRATIONS) == list(range(1, migrations.FORMAT_VERSION))


def test_migrations_run_in_order_without_rewriting_file(tmp_path, monkeypatch):
    steps = {
        1: lambda stored: stored | {"settings": {"new_name": stored["settings"]["old_name"]}},
        2: lambda stored: stored | {"settings": {"options": stored["settings"]}},
    }
    monkeypatch.setattr(migrations, "MIGRATIONS", steps)
    monkeypatch.setattr(migrations, "FORMAT_VERSION", 3)
    (tmp_path / "model.json").write_text(json.dumps(STORED))
    assert ModelMetadata.load(tmp_path).settings == {"options": {"new_name": 1}}
    assert (tmp_path / "model.json").read_text() == json.dumps(STORED)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"format_version": 99}, "needs a newer release of Conceptmill: its format version is 99"),
        ({"format_version": 0}, "cannot be read"),
        ({"format_version": "1"}, "cannot be read"),
        ({"settings": None}, "cannot be read"),
    ],
)
def test_load_rejects_newer_or_invalid_file(tmp_path, overrides, message):
    (tmp_path / "model.json").write_text(json.dumps(STORED | overrides))
    with pytest.raises(ModelError, match=message):
        ModelMetadata.load(tmp_path)
