"""The paths and keys of parts. A part is immutable, and its key is a hash of everything that determines its content."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from warehouse.storage.part_types import PartType

EMPTY_PART_KEY = "empty"

type PartId = tuple[PartType, str]
"""The type and key of a part."""

_encode_json = json.JSONEncoder(sort_keys=True).encode


@dataclass(frozen=True)
class PartStore:
    root: Path
    """The absolute path of the workspace."""

    @property
    def directory(self) -> Path:
        return self.root / "parts"

    @property
    def scratch_directory(self) -> Path:
        """Holds the intermediate files from which an interrupted command resumes."""
        return self.root / "scratch"

    def get_path(self, part_type: PartType, key: str) -> Path:
        return self.directory / part_type / f"{key}{part_type.spec.suffix}"

    def get_empty_path(self, part_type: PartType) -> Path:
        """Return the path of the part without rows, which the catalogs of release 0.1.0 read for an empty view."""
        return self.get_path(part_type, EMPTY_PART_KEY)


def compute_part_key(*inputs: object) -> str:
    """Hash `inputs`, which must be serializable as JSON."""
    return xxh3_128_hexdigest(_encode_json(inputs).encode())[:24]


def quarantine_path(root: Path, path: Path) -> Path:
    """Move `path` into the `damaged` directory of the workspace `root`, which `gc` ignores, and return its new path."""
    destination = root / "damaged" / f"{path.parent.name}-{uuid.uuid4().hex[:8]}-{path.name}"
    destination.parent.mkdir(exist_ok=True)
    return path.rename(destination)
