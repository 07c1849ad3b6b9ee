"""The training directory. It holds everything that the trainer reads, so it can be copied to another host.

training.json              the `TrainingConfig`
training/*.arrow           examples in the architecture's schema, with their token count in the column `length`
validation/*.arrow
initial/                   the model to start from, if any
checkpoint-N.safetensors   one for each stage that has started
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import pyarrow as pa

from ce_models.errors import ModelError
from ce_models.loading.overrides import PositiveInt

TRAINING, VALIDATION, INITIAL_MODEL = "training", "validation", "initial"
CONFIG_FILE = "training.json"


@dataclass(frozen=True, kw_only=True)
class TrainerConfig:
    """The settings of the training loop. The field names are stored, and are `--set` names."""

    epochs: PositiveInt = 1
    """The time budget can end training earlier."""
    steps: int = 0
    """If nonzero, it replaces `epochs`."""
    batch_tokens: PositiveInt = 1024
    batch_size: int = 0
    """In examples. If nonzero, it replaces `batch_tokens`."""
    decay: Literal["linear", "halving"] = "linear"
    max_gradient_norm: float = 0.0
    """Zero disables gradient clipping."""
    validations: PositiveInt = 10
    """The number of evenly spaced validations in a stage."""
    patience: PositiveInt = 4
    """A stage stops early after this many validations without improvement."""
    seed: int = 626


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """The contents of `training.json`. The field names are also part of a trained model's key."""

    architecture: str
    schedule: TrainerConfig
    settings: dict[str, Any] = field(default_factory=dict)
    """Passed to the architecture's `create_stages`."""
    origin: dict[str, Any] = field(default_factory=dict)
    """The provenance of the examples, which is copied into `model.json`."""

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Self:
        if not (directory / CONFIG_FILE).is_file():
            raise ModelError(f"{directory} is not a training directory: {CONFIG_FILE} is missing.")
        fields = json.loads((directory / CONFIG_FILE).read_bytes())
        return cls(**fields | {"schedule": TrainerConfig(**fields["schedule"])})


def write_examples(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    table = pa.Table.from_batches(batches, schema).combine_chunks()
    with pa.ipc.new_file(path, schema) as writer:
        writer.write_table(table)


def read_examples(split_directory: Path) -> list[pa.RecordBatch]:
    """Memory-map the examples in `split_directory`."""
    readers = [pa.ipc.open_file(pa.memory_map(str(path))) for path in sorted(split_directory.glob("*.arrow"))]
    return [reader.get_batch(index) for reader in readers for index in range(reader.num_record_batches)]
