"""Local copies of the URLs among a step's labels, references and other auxiliary inputs."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from beam_jobs.io.remote.copies import localize_input
from flows.context import StepContext
from warehouse.storage.urls import is_url, strip_credentials

_PATH_FIELDS = ("data", "dev", "text", "labels", "references", "anchors", "vectors", "term_list", "redirects")


def describe_paths(paths: Iterable[str]) -> str:
    """Return the absolute paths, and the URLs without credentials, as one name that can be stored."""
    return ", ".join(strip_credentials(path) if is_url(path) else str(Path(path).resolve()) for path in paths)


def localize_path(context: StepContext, path: str) -> str:
    """Return a local `path` unchanged, and for a URL a copy in the workspace, which a cluster's workers can read."""
    return localize_input(path, context.transaction.parts.scratch_directory)


def localize_settings[Settings](context: StepContext, settings: Settings) -> Settings:
    """Apply `localize_path` to the paths in the dataclass `settings`. Corpora and dumps are read in place instead."""
    changes: dict[str, Any] = {}
    for name in _PATH_FIELDS:
        if value := getattr(settings, name, None):
            is_single = isinstance(value, str)
            paths = tuple(localize_path(context, path) for path in ([value] if is_single else value))
            changes[name] = paths[0] if is_single else paths
    return replace(settings, **changes)  # type: ignore[type-var]
