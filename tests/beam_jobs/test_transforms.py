import re
from pathlib import Path
from unittest.mock import Mock

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

import ce_models
from beam_jobs import transforms
from beam_jobs.transforms import ExtractConcepts
from ce_models import model as model_module

TEXTS = ["The steam turbine blade cracked in Ohio.", "", "🙂 Heat exchangers cool the nuclear power plant."]


def test_transform_matches_extract_and_loads_model_once(monkeypatch):
    model = ce_models.load()
    assemble_model = Mock(wraps=model_module.assemble_model)
    monkeypatch.setattr(model_module, "assemble_model", assemble_model)
    monkeypatch.setattr(model_module, "_cached_models", {})
    monkeypatch.setattr(transforms, "_BATCH_CHARACTERS", 250)
    with beam.Pipeline("FnApiRunner") as pipeline:
        documents = pipeline | beam.Create(enumerate(TEXTS))
        for nested in (False, True):
            actual = documents | f"{nested=}" >> ExtractConcepts(nested=nested)
            expected = list(enumerate(model.extract(TEXTS, nested=nested)))
            assert_that(actual, equal_to(expected), label=f"check {nested=}")
    assemble_model.assert_called_once()


def test_documented_pipeline_prints_concepts(capsys):
    page = (Path(__file__).parents[2] / "docs" / "exploring.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert re.match(r"a \[.*turbine", capsys.readouterr().out)


def test_unknown_model_fails_at_construction():
    with pytest.raises(ce_models.ModelError, match="no model 'typo'"):
        ExtractConcepts("typo")


def test_transform_rejects_elements_that_are_not_pairs():
    with pytest.raises(Exception, match=r"takes \(id, text\) pairs"), beam.Pipeline("FnApiRunner") as pipeline:
        _ = pipeline | beam.Create(["ab"]) | ExtractConcepts()
