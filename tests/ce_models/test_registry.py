import subprocess
import sys
from dataclasses import dataclass
from pkgutil import resolve_name

import pytest

import ce_models
from ce_models import registry
from ce_models.documents import AnnotationLevel, Spans
from ce_models.loading.metadata import ModelMetadata
from ce_models.registry import ARCHITECTURES, TRAINABLE_ARCHITECTURES, Architecture, DataSource, get_training_spec
from ce_models.training.preparation import PreparationRequest


@dataclass
class PrefixExtractor:
    length: int
    required_level: AnnotationLevel = AnnotationLevel.TEXT

    def find_spans(self, documents, *, nested=False):
        return Spans.from_rows((index, 0, self.length, 1) for index in range(len(documents)))


def test_one_entry_makes_architecture_loadable(tmp_path, monkeypatch):
    def load_extractor(directory, settings, overrides, device):
        return PrefixExtractor(int((settings | overrides)["length"]))

    monkeypatch.setattr(registry, "load_prefix_extractor", load_extractor, raising=False)
    loader = "ce_models.registry:load_prefix_extractor"
    architecture = Architecture(name="prefix", loader=loader, required_level="TEXT", characters_per_core_second=1)
    monkeypatch.setitem(ARCHITECTURES, "prefix", architecture)
    ModelMetadata(architecture="prefix", settings={"length": 4}).save(tmp_path)
    for model, expected in ((tmp_path, "Gear"), (f"{tmp_path}:length=9", "Gear pump")):
        ((mention,),) = ce_models.load(model).extract(["Gear pump housing"])
        assert mention.surface == expected


def test_unknown_architecture_error_lists_supported_ones(tmp_path):
    ModelMetadata(architecture="crf", settings={}).save(tmp_path)
    with pytest.raises(ce_models.ModelError, match=r"^Unknown architecture 'crf'.*span-ranker"):
        ce_models.load(tmp_path)


def test_labeller_is_not_trainable():
    with pytest.raises(ce_models.ModelError, match="Cannot train the architecture 'dsa'"):
        get_training_spec("dsa")


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_import_strings_resolve(name):
    architecture = ARCHITECTURES[name]
    assert callable(resolve_name(architecture.loader))
    assert all(map(resolve_name, architecture.preload_modules))
    assert not architecture.training or callable(resolve_name(architecture.training.stage_factory))


@pytest.mark.parametrize("name", TRAINABLE_ARCHITECTURES)
def test_every_preset_has_config_for_each_data_source(name):
    spec = get_training_spec(name)
    assert set(spec.preparations) == {DataSource.LABELS, spec.wiki_source}
    for source in spec.preparations:
        for preset in spec.presets:
            request = PreparationRequest(preset=preset, has_weak_labels=source is not DataSource.LABELS)
            assert spec.import_preparation(source).create_config(request).architecture == name


def test_registry_and_events_import_no_numeric_library():
    script = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'torch', 'pyarrow', 'pydantic']))\n"
    subprocess.run([sys.executable, "-c", script + "import ce_models.registry, ce_models.training.events"], check=True)
