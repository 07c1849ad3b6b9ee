"""Locate spaCy's English model. It is not on PyPI, so it is downloaded on first use."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ce_models.errors import ModelError
from ce_models.extras import SPACY, require_training_extra

logger = logging.getLogger(__name__)

NAME = "en_core_web_sm"
RELEASE = "3.8.0"
VARIABLE = "CONCEPTMILL_SPACY_MODEL"
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_DOWNLOAD_TIMEOUT_SECONDS = 600


def locate_spacy_model() -> Path:
    """Return the directory to pass to `spacy.load`, downloading the model if there is no local copy."""
    require_training_extra("Tagging", SPACY)
    if directory := find_local_model():
        return directory
    cache_directory = _get_cache_directory()
    try:
        _download_if_missing(cache_directory)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _create_download_error(str(error)) from error
    return cache_directory


def find_local_model() -> Path | None:
    """Return the model that `VARIABLE` names, else the installed package's, else the cached one, else None."""
    if configured_path := os.environ.get(VARIABLE):
        if directory := _find_pipeline(Path(os.path.expanduser(configured_path))):
            return directory
        raise ModelError(f"{VARIABLE}={configured_path} is not a spaCy model directory: it has no config.cfg.")
    package = find_spec(NAME)
    if package and package.origin and (directory := _find_pipeline(Path(package.origin).parent)):
        return directory
    return _find_pipeline(_get_cache_directory())


def _get_cache_directory() -> Path:
    from platformdirs import user_cache_path  # Training hosts import this module and lack the library.

    return user_cache_path("conceptmill") / f"{NAME}-{RELEASE}"


def _find_pipeline(directory: Path) -> Path | None:
    """Return `directory` if it is a spaCy pipeline, or the pipeline inside it if it is a Python package."""
    configs = [directory / "config.cfg", *directory.glob(f"{NAME}-*/config.cfg")]
    return next((config.parent for config in configs if config.is_file()), None)


def _download_if_missing(cache_directory: Path) -> None:
    from filelock import FileLock  # It imports asyncio, which would slow every start.

    cache_directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cache_directory}.lock"), tempfile.TemporaryDirectory(dir=cache_directory.parent) as scratch:
        if _find_pipeline(cache_directory):
            return
        # A warning, so that workers and library callers, which have no handler for INFO, explain the delay too.
        logger.warning("Downloading spaCy's %s to %s", NAME, cache_directory)
        command = _build_download_command(Path(scratch) / "model")
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_DOWNLOAD_TIMEOUT_SECONDS
        )
        config = next(Path(scratch).rglob(f"{cache_directory.name}/config.cfg"), None)
        if result.returncode or not config:
            last_line = (result.stderr or result.stdout).strip().rpartition("\n")[2]
            raise _create_download_error(f"{Path(command[0]).name} failed: {last_line}")
        # A cache cleaner may have removed the files and left the directory.
        shutil.rmtree(cache_directory, ignore_errors=True)
        config.parent.rename(cache_directory)


def _build_download_command(target_directory: Path) -> list[str]:
    if client := next(filter(None, map(shutil.which, _CONDA_CLIENTS)), None):
        channel = ["--override-channels", "-c", "conda-forge", "--no-deps"]
        return [client, "create", "-y", "-p", str(target_directory), *channel, f"spacy-model-{NAME}={RELEASE}"]
    download = ["spacy", "download", f"{NAME}-{RELEASE}", "--direct"]
    return [sys.executable, "-m", *download, "--no-deps", "--target", str(target_directory)]


def _create_download_error(cause: str) -> ModelError:
    return ModelError(
        f"Cannot download spaCy's {NAME} ({cause}). Install it with `python -m spacy download {NAME}`, "
        f"or set {VARIABLE} to its directory."
    )


if __name__ == "__main__":
    try:
        print(locate_spacy_model())
    except ModelError as error:
        sys.exit(str(error))
