"""Resolve a model spec to model directories. `a+b:beam=4+dictionary` is an ensemble of three, one with an option."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ce_models.errors import ModelError
from ce_models.loading.metadata import BUNDLED_DIRECTORY, METADATA_FILE, ModelMetadata
from ce_models.registry import LABELLERS

_OPTION = re.compile(r":(\w+)=")
SPOTLIGHT_DIRECTORY = BUNDLED_DIRECTORY.parent / "extractors" / "spotlight"
"""A model without a server URL, which is usable only with the option `url`."""

OptionPairs = tuple[tuple[str, str], ...]
DirectoryResolver = Callable[[str], Path]
"""Takes a model name and returns its directory, or raises `ModelError`."""


class Member(NamedTuple):
    """One model of a spec, with its `name=value` overrides."""

    directory: Path
    options: OptionPairs = ()


def parse_model_spec(spec: str, find_directory: DirectoryResolver) -> list[tuple[str, OptionPairs]]:
    """Return each model name in `spec` with its options.

    A directory name may contain "+" or ":", so `spec` is split only if `find_directory` rejects it as a whole.
    """
    try:
        find_directory(spec)
    except ModelError:
        split_members = [_OPTION.split(member.strip()) for member in spec.split("+")]
        return [(name, tuple(zip(fields[::2], fields[1::2], strict=True))) for name, *fields in split_members]
    return [(spec, ())]


def resolve_members(spec: str, find_directory: DirectoryResolver) -> tuple[Member, ...]:
    """Return the models that `spec` names. A stored ensemble is expanded to its subdirectories."""
    members = []
    for name, options in parse_model_spec(spec, find_directory):
        directory = find_directory(name)
        metadata = ModelMetadata.load(directory)
        subdirectories = metadata.settings["members"] if metadata.architecture == "ensemble" else ["."]
        members += [Member(directory / subdirectory, options) for subdirectory in subdirectories]
    return tuple(members)


def find_members(spec: str | os.PathLike[str], workspace: str | os.PathLike[str] | None = None) -> tuple[Member, ...]:
    """Resolve `spec` with `find_model_directory`."""
    return resolve_members(os.fspath(spec), partial(find_model_directory, workspace=workspace))


def find_model_directory(name: str, workspace: str | os.PathLike[str] | None = None) -> Path:
    """Return the directory of the bundled model, of the model `name` in `workspace`, or at the path `name`.

    This package depends on one property of the workspace layout: `models/NAME` is a model directory.
    """
    if name == "default":
        return BUNDLED_DIRECTORY
    workspace = workspace or os.environ.get("CONCEPTMILL_WORKSPACE") or "workspace"
    models_directory = Path(os.path.expanduser(workspace), "models")
    model_names = sorted(path.name for path in models_directory.glob("*"))
    if name in model_names:
        return (models_directory / name).resolve()
    if name and Path(name).is_dir():
        return Path(name).resolve()
    if name == "spotlight":
        return SPOTLIGHT_DIRECTORY
    if name in LABELLERS:
        raise ModelError(
            f"The workspace has no model {name!r} yet. "
            f"Create it from an ingested wiki with `conceptmill label --labeller {name}`."
        )
    raise ModelError(
        f"Found no model {name!r}. Specify a model directory or one of: {', '.join(['default', *model_names])}."
    )


def load_scores(spec: str, workspace: str | os.PathLike[str] | None = None) -> dict[str, Any]:
    """Return the stored scores of the model `spec`. They are empty for an ensemble and for a model with options."""
    first, *others = find_members(spec, workspace)
    return {} if others or first.options else ModelMetadata.load(first.directory).scores


def get_revision(members: Iterable[Member]) -> str:
    """Return a cache key that changes when one of `members` is saved again, without reading the weights."""
    return " ".join(str((member.directory / METADATA_FILE).stat().st_mtime_ns) for member in members)
