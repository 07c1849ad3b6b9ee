"""Access to the workspace that the release d4eac28 wrote. See tests/data/format_v1/README.md."""

import shutil
from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).parent / "data" / "format_v1"
INPUT_DIRECTORY = FIXTURE_DIRECTORY / "inputs"
ORIGINAL_WORKSPACE = "/srv/conceptmill-example/workspace"


def copy_workspace(destination, symlinks=True):
    return shutil.copytree(FIXTURE_DIRECTORY / "workspace", destination, symlinks=symlinks)


def read_files(directory):
    """Return the content of every file under `directory`, by relative path."""
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}
