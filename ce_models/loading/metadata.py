"""Read and write `model.json`, the file that describes the weights and lookup tables of a model directory."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ce_models.errors import ModelError
from ce_models.languages import ENGLISH
from ce_models.loading.migrations import FORMAT_VERSION, migrate_metadata

METADATA_FILE = "model.json"
BUNDLED_DIRECTORY = Path(__file__).parents[1] / "bundled"


@dataclass(frozen=True, kw_only=True)
class ModelMetadata:
    architecture: str
    settings: dict[str, Any]
    origin: dict[str, Any] = field(default_factory=dict)
    """The provenance: training data and training statistics."""
    scores: dict[str, Any] = field(default_factory=dict)
    language: str = ENGLISH
    """The ISO 639 code of the training text."""

    def save(self, directory: Path) -> None:
        # These names are the storage format: changing one requires a migration.
        stored = {
            "architecture": self.architecture,
            "settings": self.settings,
            "origin": self.origin,
            "scores": self.scores,
            "language": self.language,
            "format_version": FORMAT_VERSION,
        }
        (directory / METADATA_FILE).write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Self:
        try:
            stored = json.loads((directory / METADATA_FILE).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"The model in {directory} needs a newer release of Conceptmill: its format version is "
                    f"{stored['format_version']}, and this release reads up to {FORMAT_VERSION}."
                )
            stored = migrate_metadata(stored)
            return cls(
                architecture=stored["architecture"],
                settings=dict(stored["settings"]),
                origin=dict(stored.get("origin", {})),
                scores=dict(stored.get("scores", {})),
                language=str(stored.get("language", ENGLISH)),
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"{directory} is not a model directory: its {METADATA_FILE} cannot be read ({error})."
            ) from None
