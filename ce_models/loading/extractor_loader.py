"""Load the extractor of a model directory through the registry."""

from safetensors import SafetensorError

from ce_models.documents import Extractor
from ce_models.errors import ModelError
from ce_models.loading.linker_metadata import is_link_option
from ce_models.loading.metadata import ModelMetadata
from ce_models.loading.model_spec import Member
from ce_models.registry import get_architecture
from ce_models.spans.filters import FilteredExtractor


def load_extractor(member: Member, device: str) -> Extractor:
    metadata = ModelMetadata.load(member.directory)
    overrides = {name: value for name, value in member.options if not is_link_option(name)}
    try:
        architecture = get_architecture(metadata.architecture)
        extractor = architecture.load_extractor(member.directory, metadata.settings, overrides, device)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"The model in {member.directory} is corrupt or incomplete: {error}") from error
    return FilteredExtractor(extractor) if architecture.needs_span_filter else extractor
