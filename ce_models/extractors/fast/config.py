"""The sizes and hyperparameters of the `fast` network. The field names are stored, and are `--set` names."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from ce_models.loading.overrides import UnitFloat


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    word_count: int
    embedding_width: int = 32
    width: int = 96
    depth: int = 4
    span_width: int = 48
    types: Sequence[str] = ()
    """The mention types. Each has one output after those of `Head`."""

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Read the `settings` of `model.json`, where every architecture lists its types at the top level."""
        return cls(**settings["shape"], types=settings.get("types", ()))

    def to_settings(self) -> dict[str, Any]:
        shape = asdict(self)
        return {"types": list(shape.pop("types")), "shape": shape}


@dataclass(frozen=True, kw_only=True)
class InferenceOptions:
    precision: Literal["int8", "float32"] = "int8"
    """The arithmetic of the costly layers, on every device."""


@dataclass(frozen=True, kw_only=True)
class OptimizerConfig:
    """The defaults are for fine-tuning an initial model."""

    learning_rate: float = 2e-3
    word_dropout: UnitFloat = 0.2
