"""Commands without the extra "training". `make check-wheel` runs a real base install."""

import sys

import pytest

from ce_models.loading.metadata import ModelMetadata

INSTALL_LINE = 'pip install ".[training]"'


@pytest.fixture(autouse=True)
def hide_extra(monkeypatch):
    for module in ("torch", "spacy"):
        monkeypatch.setitem(sys.modules, module, None)


def test_annotate_requires_no_extra(cli):
    cli.annotate({"a": "The heat exchanger failed."})
    assert cli.sql("SELECT surface FROM mentions") == [("heat exchanger",)]


def test_commands_print_the_install_line(cli, tmp_path, example_dump):
    ModelMetadata(architecture="span-ranker", settings={}).save(tmp_path)
    (tmp_path / "labels.spacy").write_bytes(b"labels")
    cli("ingest", example_dump, "--limit", 2)
    for arguments in (
        ["run", example_dump],
        ["tag"],
        ["link", "--name", "new"],
        ["train", "fast", "--name", "new"],
        ["extract", "A pump.", "--model", tmp_path],
        ["extract", "A pump.", "--device", "cuda"],
        ["annotate", "--corpus", "wikipedia", "--model", tmp_path],
        ["annotate", "--corpus", "wikipedia", "--device", "cuda"],
        ["evaluate", "default", "--data", tmp_path / "labels.spacy"],
    ):
        assert INSTALL_LINE in cli.get_error(*arguments), arguments
