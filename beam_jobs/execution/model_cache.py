"""Refer to a stored model in a job, and load it once per worker process, since Beam sets up each shard separately."""

from typing import TYPE_CHECKING, Any, NamedTuple

from beam_jobs.execution.gpu_slots import Placement, assign_device, current_placement
from ce_models.loading.linker_metadata import find_linker
from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata
from ce_models.loading.model_spec import Member
from ce_models.registry import Architecture, get_architecture

if TYPE_CHECKING:
    from ce_models import Model

_PACKAGE_DIRECTORY = BUNDLED_DIRECTORY.parent


class StoredModel(NamedTuple):
    """A picklable reference to a model. Its properties read only `model.json`, not the weights."""

    members: tuple[Member, ...]
    digest: str
    """Changes when the files or options of a member change."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Make directories inside `ce_models` relative, because a worker may have the package at another path."""
        members = [
            member._replace(directory=member.directory.relative_to(_PACKAGE_DIRECTORY))
            if _PACKAGE_DIRECTORY in member.directory.parents
            else member
            for member in self.members
        ]
        return _restore_stored_model, (members, self.digest)

    @property
    def needs_tags(self) -> bool:
        from ce_models.documents import AnnotationLevel

        return any(
            get_architecture(metadata.architecture).get_required_level(metadata.settings) >= AnnotationLevel.TAGS
            for metadata in self._load_metadata()
        )

    @property
    def language(self) -> str:
        """The language of the first member."""
        return self._load_metadata()[0].language

    @property
    def linker_key(self) -> str | None:
        """Changes with the linker, which `digest` does not cover. None if linking is off."""
        linker = find_linker(self.members)
        return linker and linker.metadata.key

    @property
    def preload_modules(self) -> list[str]:
        """The slow imports that workers can start before the first shard."""
        modules = [module for architecture in self._get_architectures() for module in architecture.preload_modules]
        return ["spacy", *modules] if self.needs_tags else modules

    @property
    def gpu_speedup(self) -> float:
        return max(architecture.gpu_speedup for architecture in self._get_architectures())

    def estimate_core_seconds(self, characters: float) -> float:
        return sum(characters / architecture.characters_per_core_second for architecture in self._get_architectures())

    def _load_metadata(self) -> list[ModelMetadata]:
        return [ModelMetadata.load(member.directory) for member in self.members]

    def _get_architectures(self) -> list[Architecture]:
        return [get_architecture(metadata.architecture) for metadata in self._load_metadata()]


def _restore_stored_model(members: list[Member], digest: str) -> StoredModel:
    return StoredModel(tuple(Member(_PACKAGE_DIRECTORY / directory, options) for directory, options in members), digest)


def get_cached_model(model: StoredModel) -> Model:
    """Return `model` on the device assigned to this worker."""
    from ce_models.model import load_cached_model

    device = assign_device(current_placement.get(Placement()))
    # A worker runs one job at a time, and the previous job's model would hold GPU memory.
    return load_cached_model(model.members, model.digest, device, cache_size=1)
