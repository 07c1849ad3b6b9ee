"""The manifest's entry for the training data of a wiki."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.references import reference_parts
from warehouse.storage.serialization import serialize_as


@dataclass
class Labelling:
    """A weak labeller, and its labels of the training and validation pages."""

    model_key: str = field(metadata=serialize_as("model"))
    model_name: str = field(metadata=serialize_as("name"))
    """The entry of `Manifest.models` that references the part `model_key`."""
    parts: list[str] = field(default_factory=list, metadata=reference_parts("parts", PartType.LABELS))


@dataclass
class TrainingArtifacts:
    """The data derived for training from a wiki's pages, and from the text that supplements them."""

    tagging_budget: int | None = field(default=None, metadata=serialize_as("tagging_budget"))
    """The number of characters to tag."""
    tagger: str | None = field(default=None, metadata=serialize_as("tagger"))
    """The fingerprint of the tagger that wrote `tagged_parts`. None is the tagger of formats 1 and 2."""
    tagged_parts: list[str] = field(default_factory=list, metadata=reference_parts("tagged", PartType.TAGGED))
    references: dict[str, str] = field(default_factory=dict, metadata=serialize_as("references"))
    """The content hash of each reference table, by path."""
    reference_count_parts: list[str] = field(
        default_factory=list, metadata=reference_parts("reference_counts", PartType.NGRAM_COUNTS)
    )
    ngram_count_parts: list[str] = field(
        default_factory=list, metadata=reference_parts("ngram_counts", PartType.NGRAM_COUNTS)
    )
    ngrams_part: str | None = field(default=None, metadata=reference_parts("ngrams", PartType.NGRAMS))
    unit: float = field(default=0, metadata=serialize_as("unit"))
    reference_unit: float = field(default=0, metadata=serialize_as("reference_unit"))
    """`unit` and `reference_unit` scale the angles in the `ngrams` view."""
    labellings: dict[str, Labelling] = field(default_factory=dict, metadata=serialize_as("labellings"))
    """By labeller: dsa, dictionary or spotlight."""
    text_sample_key: str | None = field(default=None, metadata=serialize_as("text_sample_key"))
    """A hash of the sample's inputs and of `text_sample_parts`, so that it no longer matches if a part is removed."""
    text_sample_parts: list[str] = field(
        default_factory=list, metadata=reference_parts("text_samples", PartType.TEXT_SAMPLES)
    )
    linker_part: str | None = field(default=None, metadata=reference_parts("linker", PartType.MODELS))
    unlinked_model_part: str | None = field(default=None, metadata=reference_parts("unlinked_model", PartType.MODELS))
    """The model of `run` holds copies of these two parts. They are kept, so that either can change alone."""

    def record_linker(self, key: str) -> None:
        self.linker_part = key

    def record_unlinked_model(self, key: str) -> None:
        self.unlinked_model_part = key

    def set_tagging_budget(self, character_count: int) -> None:
        self.tagging_budget = character_count

    def set_tagger(self, fingerprint: str | None) -> None:
        """Record `fingerprint`, and discard the tagged parts of any other tagger."""
        if fingerprint != self.tagger:
            self.tagger, self.tagged_parts = fingerprint, []

    def record_tagged_parts(self, keys: Iterable[str]) -> None:
        self.tagged_parts += keys

    def record_text_sample(self, input_key: str, parts: Iterable[str]) -> None:
        self.text_sample_parts = list(parts)
        self.text_sample_key = compute_part_key(input_key, self.text_sample_parts)

    def has_text_sample(self, input_key: str) -> bool:
        return self.text_sample_key == compute_part_key(input_key, self.text_sample_parts)

    def drop_text_sample(self) -> None:
        self.text_sample_key, self.text_sample_parts = None, []

    def set_references(self, hash_by_path: Mapping[str, str]) -> None:
        self.references = dict(hash_by_path)

    def record_reference_counts(self, keys: Iterable[str]) -> None:
        self.reference_count_parts = list(keys)

    def record_ngrams(self, key: str, count_parts: Iterable[str], *, unit: float, reference_unit: float) -> None:
        self.ngrams_part, self.ngram_count_parts = key, list(count_parts)
        self.set_units(unit, reference_unit)

    def set_units(self, unit: float, reference_unit: float) -> None:
        self.unit, self.reference_unit = unit, reference_unit

    def record_labelling(self, labeller: str, *, model_key: str, model_name: str, parts: Iterable[str]) -> None:
        self.labellings[labeller] = Labelling(model_key, model_name, list(parts))
