import re
from pathlib import Path
from unittest.mock import Mock

import pytest

from ce_models import model as model_module
from ce_models.model import load_cached_model

DOCUMENTATION = Path(__file__).parents[2] / "docs" / "concepts.md"


@pytest.fixture
def load_revision(monkeypatch):
    """Return a function that loads a distinct mock model through an initially empty cache."""
    monkeypatch.setattr(model_module, "assemble_model", lambda *_: Mock())
    monkeypatch.setattr(model_module, "_cached_models", {})
    return lambda revision, device="cpu": load_cached_model((), revision, device, cache_size=2)


def test_cache_key_includes_revision_and_device(load_revision):
    model = load_revision("a")
    assert load_revision("a") is model
    assert load_revision("a", "cuda") is not model
    assert load_revision("b") is not model


def test_cache_evicts_least_recently_used_model(load_revision):
    first, second = load_revision("a"), load_revision("b")
    load_revision("a")
    load_revision("c")
    assert load_revision("a") is first
    assert load_revision("b") is not second


def test_documented_examples_run(capsys):
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", DOCUMENTATION.read_text(encoding="utf-8"), re.DOTALL):
        example_namespace = {}
        exec(example, example_namespace)
        namespace |= example_namespace
    output = capsys.readouterr().out
    assert "4 23 steam turbine blade steam turbine blade 0." in output
    assert "EQ-104" in namespace["identifiers"]
    assert "gear pumps gear pump 0." in output
