"""The description of every architecture and labeller.

To add an architecture, create a package under `ce_models/extractors/` and add an entry to `ARCHITECTURES`. The
command line's choices, option validation, job planning, model loading and the trainer all read that entry.

Entries refer to code by import strings (`"module"` or `"module:attribute"`), so that this module loads neither NumPy
nor PyTorch, and a model imports only its own libraries.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from ce_models.errors import ModelError
from ce_models.extras import PYTORCH, require_training_extra

if TYPE_CHECKING:
    import torch

    from ce_models.documents import AnnotationLevel, Extractor
    from ce_models.training.objective import Objective
    from ce_models.training.preparation import Preparation

type LevelName = Literal["TEXT", "TOKENS", "TAGS", "ENTITIES"]


class DataSource(Enum):
    """A kind of training data."""

    LABELS = auto()
    """Fully labelled documents, from `--data` or `--teacher`."""
    WEAK_LABELS = auto()
    """A wiki's pages as labelled documents, with the spans of a labeller."""
    WIKI_PAGES = auto()
    """A wiki's pages with their links, tags and `dsa` labels, as `fast.pages.TrainingPage`."""


_SOURCE_OPTIONS = {
    DataSource.LABELS: frozenset({"dev", "init", "set"}),
    DataSource.WEAK_LABELS: frozenset({"labeller", "init", "set"}),
    DataSource.WIKI_PAGES: frozenset(),
}


@dataclass(frozen=True, kw_only=True)
class TrainingSpec:
    """How an architecture is trained."""

    preparations: Mapping[DataSource, str]
    """The module that implements `Preparation`, for `LABELS` and for one of the two wiki sources."""
    stage_factory: str
    """The function with the signature of `create_stages`."""
    default_max_minutes: float
    presets: tuple[str, ...] = ("cpu",)
    extra_options: frozenset[str] = frozenset()
    """The options of `conceptmill train` that this architecture supports beyond those of the data source."""
    default_initial_model: str | None = None
    """The model that training on `LABELS` starts from without `--init`."""

    @property
    def wiki_source(self) -> DataSource:
        """The data source without `--data` and `--teacher`."""
        return DataSource.WIKI_PAGES if DataSource.WIKI_PAGES in self.preparations else DataSource.WEAK_LABELS

    def get_supported_options(self, source: DataSource) -> frozenset[str]:
        """Return the names, without dashes, of the conditional options of `conceptmill train` that apply."""
        return _SOURCE_OPTIONS[source] | self.extra_options

    def import_preparation(self, source: DataSource) -> "Preparation":
        return import_module(self.preparations[source])

    def create_stages(self, directory: Path, settings: dict[str, Any], device: "torch.device") -> "Sequence[Objective]":
        """Build the network on `device` from the training `directory`, and return its stages in training order."""
        return resolve_name(self.stage_factory)(directory, settings, device)


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """How one kind of model is loaded, scheduled and trained."""

    name: str
    """The `architecture` in `model.json`."""
    loader: str
    """The function with the signature of `load_extractor`."""
    required_level: LevelName | Callable[[dict[str, Any]], LevelName]
    """The extractor's `required_level`, or a function that derives it from the settings in `model.json`."""
    characters_per_core_second: float
    """A rough inference speed, including any tagging. It determines how many workers a job starts."""
    gpu_speedup: float = 1
    """A conservative factor for one worker, including any tagging, which stays on the CPU."""
    preload_modules: tuple[str, ...] = ()
    """Slow imports that workers start while the input is still being loaded."""
    extra_modules: tuple[str, ...] = ()
    """The libraries that its loader imports from the extra "training". The tagger checks for spaCy itself."""
    needs_span_filter: bool = True
    """False if the extractor never proposes a span that `SpanFilter` would remove."""
    is_labeller: bool = False
    """Whether `conceptmill label` builds it from a wiki."""
    training: TrainingSpec | None = None

    def get_required_level(self, settings: dict[str, Any]) -> "AnnotationLevel":
        """Return the annotation level that a model with `settings` requires, without loading the model."""
        from ce_models.documents import AnnotationLevel

        return AnnotationLevel[self.required_level(settings) if callable(self.required_level) else self.required_level]

    def load_extractor(
        self, directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str
    ) -> "Extractor":
        """Load the model in `directory`. `overrides` holds the options of `MODEL:name=value`."""
        require_training_extra(f"A {self.name} model", *self.extra_modules)
        return resolve_name(self.loader)(directory, settings, overrides, device)


ARCHITECTURES = {
    architecture.name: architecture
    for architecture in (
        Architecture(
            name="fast",
            loader="ce_models.extractors.fast.extractor:load_extractor",
            required_level="TEXT",
            characters_per_core_second=800_000,
            preload_modules=("ce_models.extractors.fast.extractor",),
            needs_span_filter=False,
            training=TrainingSpec(
                preparations={
                    DataSource.LABELS: "ce_models.extractors.fast.preparation",
                    DataSource.WIKI_PAGES: "ce_models.extractors.fast.wiki_preparation",
                },
                stage_factory="ce_models.extractors.fast.objective:create_stages",
                default_max_minutes=30.0,
                default_initial_model="default",
            ),
        ),
        Architecture(
            name="pointer-generator",
            loader="ce_models.extractors.pointer_generator.extractor:load_extractor",
            required_level="TAGS",
            characters_per_core_second=15_000,
            gpu_speedup=2,
            extra_modules=(PYTORCH,),
            training=TrainingSpec(
                preparations={
                    DataSource.LABELS: "ce_models.extractors.pointer_generator.preparation",
                    DataSource.WEAK_LABELS: "ce_models.extractors.pointer_generator.preparation",
                },
                stage_factory="ce_models.extractors.pointer_generator.objective:create_stages",
                default_max_minutes=45.0,
                presets=("cpu", "paper"),
            ),
        ),
        Architecture(
            name="span-ranker",
            loader="ce_models.extractors.span_ranker.extractor:load_extractor",
            required_level=lambda settings: "TAGS" if settings.get("shape", {}).get("tags") else "TOKENS",
            characters_per_core_second=15_000,
            gpu_speedup=4,
            extra_modules=(PYTORCH,),
            training=TrainingSpec(
                preparations={
                    DataSource.LABELS: "ce_models.extractors.span_ranker.preparation",
                    DataSource.WEAK_LABELS: "ce_models.extractors.span_ranker.preparation",
                },
                stage_factory="ce_models.extractors.span_ranker.objective:create_stages",
                default_max_minutes=60.0,
                presets=("cpu", "paper"),
                extra_options=frozenset({"encoder", "vectors"}),
            ),
        ),
        Architecture(
            name="dsa",
            loader="ce_models.extractors.dsa.labeller:load_extractor",
            required_level="ENTITIES",
            characters_per_core_second=50_000,
            is_labeller=True,
        ),
        Architecture(
            name="dictionary",
            loader="ce_models.extractors.dictionary:load_extractor",
            required_level="TEXT",
            characters_per_core_second=800_000,
            is_labeller=True,
        ),
        Architecture(
            name="spotlight",
            loader="ce_models.extractors.spotlight.client:load_extractor",
            required_level="TEXT",
            characters_per_core_second=15_000,
            is_labeller=True,
        ),
    )
}
LABELLERS = tuple(name for name, architecture in ARCHITECTURES.items() if architecture.is_labeller)
_TRAINING_SPECS = {name: architecture.training for name, architecture in ARCHITECTURES.items() if architecture.training}
TRAINABLE_ARCHITECTURES = tuple(_TRAINING_SPECS)
PRESETS = tuple(dict.fromkeys(preset for spec in _TRAINING_SPECS.values() for preset in spec.presets))


def get_architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise ModelError(
            f"Unknown architecture {name!r}. This release of Conceptmill supports: {', '.join(ARCHITECTURES)}."
        )
    return ARCHITECTURES[name]


def get_training_spec(name: str) -> TrainingSpec:
    if name not in _TRAINING_SPECS:
        raise ModelError(f"Cannot train the architecture {name!r}. Trainable: {', '.join(TRAINABLE_ARCHITECTURES)}.")
    return _TRAINING_SPECS[name]
