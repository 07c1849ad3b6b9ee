"""The interface through which an architecture turns training data into a training directory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from ce_models.documents import LabelledDocument
from ce_models.loading.metadata import ModelMetadata
from ce_models.training.dataset import TrainingConfig

ShardReader = Callable[[], list[LabelledDocument]]
Splits = Mapping[str, Sequence[Callable[[], list[Any]]]]
"""A picklable reader for each shard of `TRAINING` and `VALIDATION`. The `DataSource` determines the record type."""
JobRunner = Callable[[str, Mapping[Path, Callable[[Path], None]]], None]
"""Takes a job name and a picklable writer for each path, and atomically writes the paths that do not exist yet."""


@dataclass(frozen=True, kw_only=True)
class PreparationRequest:
    preset: str = "cpu"
    overrides: Mapping[str, str] = field(default_factory=dict)
    """The values of `--set`, by name."""
    has_weak_labels: bool = False
    """Weak labels are plentiful, and their development data is only sparsely labelled."""
    initial: ModelMetadata | None = None
    """The model to start from. The caller copies it to `INITIAL_MODEL` before `prepare_dataset`."""
    encoder: str | None = None
    vectors: Path | None = None
    training_characters: int = 0
    """The size of the training split, for `DataSource.WIKI_PAGES`."""

    @property
    def protocol(self) -> str:
        return "sparse" if self.has_weak_labels else "exact"


class Preparation(Protocol):
    """Implemented by a module, which the architecture's `TrainingSpec` names."""

    def create_config(self, request: PreparationRequest) -> TrainingConfig:
        """Apply `request.overrides` to the preset, raising `ModelError` for invalid ones."""

    def prepare_dataset(
        self, request: PreparationRequest, config: TrainingConfig, splits: Splits, directory: Path, run_job: JobRunner
    ) -> None:
        """Write to `directory` everything that the trainer reads, except `config` and the initial model."""


def create_example_writers(
    splits: Splits, directory: Path, write_shard: Callable[[str, Any, Path], None]
) -> dict[Path, Callable[[Path], None]]:
    """Return a writer for each shard's example file, which calls `write_shard(split, read_shard, output_path)`."""
    return {
        directory / split / f"{index:06}.arrow": partial(write_shard, split, read_shard)
        for split, readers in splits.items()
        for index, read_shard in enumerate(readers)
    }
