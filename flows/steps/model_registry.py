"""Register, locate and resolve the models of a workspace by name."""

import re
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from beam_jobs.errors import ConfigurationError
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.io.hashing import hash_file
from ce_models.loading.metadata import ModelMetadata
from ce_models.loading.model_spec import Member, find_model_directory, parse_model_spec, resolve_members
from ce_models.registry import LABELLERS
from flows.context import StepContext
from warehouse.storage.files import write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

_NAME_PATTERN = re.compile(r"\w[\w.-]{0,99}")
_RESERVED_NAMES = ("default", *LABELLERS)


def validate_model_name(name: str) -> None:
    if not _NAME_PATTERN.fullmatch(name) or name.partition("-")[0] in LABELLERS or name == "default":
        raise ConfigurationError(
            f"Invalid model name {name!r}. Use up to 100 letters, digits, '.', '_' and '-', "
            f"and start with none of: {', '.join(_RESERVED_NAMES)}."
        )


def get_model_path(context: StepContext, key: str) -> Path:
    return context.transaction.parts.get_path(PartType.MODELS, key)


def register_model(context: StepContext, name: str, key: str) -> ModelMetadata:
    """Record the model part `key` under `name`, and return its metadata."""
    metadata = ModelMetadata.load(get_model_path(context, key))
    context.transaction.manifest.register_model(
        name,
        key,
        architecture=metadata.architecture,
        settings=metadata.settings,
        origin=metadata.origin,
        scores=metadata.scores,
    )
    return metadata


def register_ensemble(context: StepContext, name: str, members: Sequence[str]) -> None:
    """Store an ensemble under `name`. It contains copies of `members`, so that its directory is self-contained."""

    def write_ensemble(output_directory: Path) -> None:
        for member in members:
            shutil.copytree(locate_model(context, member), output_directory / member)
        ModelMetadata(architecture="ensemble", settings={"members": list(members)}).save(output_directory)

    key = compute_part_key(members, resolve_model(context, "+".join(members)).digest)
    write_if_missing(get_model_path(context, key), write_ensemble)
    register_model(context, name, key)


def locate_model(context: StepContext, name: str) -> Path:
    """Return the directory of the model `name`, which may be registered in the uncommitted transaction."""
    if key := context.transaction.manifest.get_model_key(name):
        return get_model_path(context, key)
    return find_model_directory(name, context.transaction.parts.root)


def resolve_model(context: StepContext, spec: str) -> StoredModel:
    return create_stored_model(resolve_members(spec, partial(locate_model, context)))


def create_stored_model(members: tuple[Member, ...]) -> StoredModel:
    """Return `members` with a digest of their files and options."""
    digest = compute_part_key([(_hash_model_files(member.directory), member.options) for member in members])
    return StoredModel(members, digest)


def get_canonical_name(context: StepContext, spec: str, corpus_name: str | None = None) -> str:
    """Return a form of `spec` that does not depend on the working directory.

    A labeller's name resolves to the labeller of the corpus `corpus_name`, if that has one.
    """
    manifest = context.transaction.manifest
    labellings = manifest.corpora[corpus_name].training.labellings if corpus_name in manifest.corpora else {}
    names_by_directory = {locate_model(context, name): name for name in manifest.models}

    def canonicalize_member(name: str) -> str:
        if name in labellings:
            name = labellings[name].model_name
        directory = locate_model(context, name)
        if name in _RESERVED_NAMES or name in manifest.models:
            return name
        return names_by_directory.get(directory, str(directory))

    return "+".join(
        canonicalize_member(name) + "".join(f":{option}={value}" for option, value in options)
        for name, options in parse_model_spec(spec, partial(locate_model, context))
    )


def _hash_model_files(directory: Path) -> list[tuple[str, str]]:
    paths = sorted(path for path in directory.iterdir() if path.is_file() and path.suffix not in (".md", ".py"))
    return [(path.name, hash_file(path)) for path in paths]
