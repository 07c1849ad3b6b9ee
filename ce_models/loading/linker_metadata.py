"""Find the linker of a model, and read its description, without importing NumPy."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from ce_models.errors import ModelError
from ce_models.loading.metadata import BUNDLED_DIRECTORY
from ce_models.loading.model_spec import Member
from ce_models.loading.overrides import UnitFloat, apply_overrides

LINKER_DIRECTORY = "linker"
"""The subdirectory of a model that holds its linker."""
FORMAT_VERSION = 1

_METADATA_FILE = "linker.json"


@dataclass(frozen=True)
class LinkOptions:
    """The options of `MODEL:name=value` that every architecture accepts."""

    link: bool = True
    link_threshold: UnitFloat = 0.3
    """The minimum probability of a link."""


@dataclass(frozen=True, kw_only=True)
class LinkerMetadata:
    key: str
    """A hash of everything that the linker was learned from. It saves hashing gigabytes of tables."""
    origin: dict[str, Any]
    format_version: int = FORMAT_VERSION

    def save(self, directory: Path) -> None:
        (directory / _METADATA_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Self:
        try:
            stored = json.loads((directory / _METADATA_FILE).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise ModelError(f"The linker in {directory} needs a newer release of Conceptmill.")
            return cls(**stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"The linker in {directory} is corrupt or incomplete: {error}") from None


class LinkerSpec(NamedTuple):
    directory: Path
    metadata: LinkerMetadata
    threshold: float


def find_linker(members: Sequence[Member]) -> LinkerSpec | None:
    """Return the linker of the first of `members` that has one, or else the bundled one. None if linking is off."""
    overrides = {name: value for member in members for name, value in member.options if is_link_option(name)}
    (options,) = apply_overrides([LinkOptions()], overrides)
    directories = [path / LINKER_DIRECTORY for path in (*(member.directory for member in members), BUNDLED_DIRECTORY)]
    directory = next(filter(Path.is_dir, directories), None)
    if not options.link or directory is None:
        return None
    return LinkerSpec(directory, LinkerMetadata.load(directory), options.link_threshold)


def is_link_option(name: str) -> bool:
    return name in LinkOptions.__dataclass_fields__
