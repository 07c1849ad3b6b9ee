"""The manifest's entry for one corpus: its documents, input options, annotations and review."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.references import Recovery, reference_parts
from warehouse.storage.serialization import serialize_as
from warehouse.storage.training_artifacts import TrainingArtifacts

TRAINING_KEY = "learning"
"""The key in `Corpus.crashing_documents` that tagging and labelling share."""
CRASH_REASON = "it killed its worker three times, perhaps for lack of memory"


@dataclass
class Repeats:
    """The boilerplate and duplicate documents of an annotation. Most parts are None if no passage is repeated."""

    state_key: str | None = field(default=None, metadata=serialize_as("state"))
    """A hash of the inputs and of the parts, so that it no longer matches if `repair` removes a part."""
    passages_part: str | None = field(default=None, metadata=reference_parts("passages", PartType.PASSAGES))
    repeated_mentions_part: str | None = field(
        default=None, metadata=reference_parts("repeated_mentions", PartType.REPEATED_MENTIONS)
    )
    """`passages_part` and `repeated_mentions_part` are read only by the next incremental update."""
    boilerplate_part: str | None = field(default=None, metadata=reference_parts("boilerplate", PartType.BOILERPLATE))
    duplicates_part: str | None = field(default=None, metadata=reference_parts("duplicates", PartType.DUPLICATES))
    discounts_part: str | None = field(default=None, metadata=reference_parts("discounts", PartType.DISCOUNTS))


class StoredTable(NamedTuple):
    """A table of rows with the column `key`: a base part, and the part with the changes since then, if any."""

    part_type: PartType
    base_part: str | None
    delta_part: str | None = None

    def get_delta_key(self, state_key: str) -> str:
        return compute_part_key("delta", self.base_part, state_key)

    def has_state(self, state_key: str) -> bool:
        """Return whether the table was written for `state_key`, and `repair` has removed neither of its parts."""
        return self.delta_part == self.get_delta_key(state_key) if self.delta_part else self.base_part == state_key


@dataclass
class Annotation:
    """One model with one set of options, applied to a corpus."""

    model: str = field(metadata=serialize_as("model"))
    nested: bool = field(default=False, metadata=serialize_as("nested"))
    vocabulary: str | None = field(default=None, metadata=serialize_as("vocabulary"))
    stop_list: str | None = field(default=None, metadata=serialize_as("stop_list"))
    """`vocabulary` and `stop_list` are paths of the user's files."""
    all_languages: bool = field(default=False, metadata=serialize_as("all_languages"))
    document_parts: list[str] = field(default_factory=list, metadata=reference_parts("documents", PartType.DOCUMENTS))
    """The annotated parts. Each has a mention part, whose key `get_mention_part_key` computes."""
    concepts_part: str | None = field(default=None, metadata=reference_parts("concepts", PartType.CONCEPTS))
    concepts_delta_part: str | None = field(
        default=None, metadata=reference_parts("concepts_delta", PartType.CONCEPTS, is_cache=True)
    )
    """Read both with `Views.scan_concepts`."""
    forms_part: str | None = field(default=None, metadata=reference_parts("forms", PartType.FORMS, is_cache=True))
    forms_delta_part: str | None = field(
        default=None, metadata=reference_parts("forms_delta", PartType.FORMS, is_cache=True)
    )
    aliases_part: str | None = field(default=None, metadata=reference_parts("aliases", PartType.ALIASES, is_cache=True))
    containers_part: str | None = field(
        default=None, metadata=reference_parts("containers", PartType.CONTAINERS, is_cache=True)
    )
    containers_delta_part: str | None = field(
        default=None, metadata=reference_parts("containers_delta", PartType.CONTAINERS, is_cache=True)
    )
    """The forms, aliases and containers are the stages from which the concepts of a large corpus are updated."""
    repeats: Repeats = field(default_factory=Repeats, metadata=serialize_as("repeats"))

    @property
    def concepts_key(self) -> str | None:
        """Identifies the content of the concepts table."""
        return self.concepts_delta_part or self.concepts_part

    @property
    def concepts(self) -> StoredTable:
        return StoredTable(PartType.CONCEPTS, self.concepts_part, self.concepts_delta_part)

    @property
    def forms(self) -> StoredTable:
        return StoredTable(PartType.FORMS, self.forms_part, self.forms_delta_part)

    @property
    def containers(self) -> StoredTable:
        return StoredTable(PartType.CONTAINERS, self.containers_part, self.containers_delta_part)

    def set_concepts(
        self,
        concepts: StoredTable,
        forms: StoredTable | None = None,
        containers: StoredTable | None = None,
        aliases_part: str | None = None,
    ) -> None:
        self.concepts_part, self.concepts_delta_part = concepts[1:]
        self.forms_part, self.forms_delta_part = forms[1:] if forms else (None, None)
        self.containers_part, self.containers_delta_part = containers[1:] if containers else (None, None)
        self.aliases_part = aliases_part

    def with_derived_parts(self, source: Annotation | None) -> Annotation:
        """Return a copy with the derived parts of `source`, or with none."""
        source = source or Annotation(self.model)
        copy = replace(self, repeats=source.repeats)
        copy.set_concepts(source.concepts, source.forms, source.containers, source.aliases_part)
        return copy


@dataclass
class Review:
    """A user's decisions on the terms of a corpus, and their outcomes for the current annotation's concepts."""

    decisions_part: str | None = field(default=None, metadata=reference_parts("decisions", PartType.DECISIONS))
    outcomes_part: str | None = field(default=None, metadata=reference_parts("outcomes", PartType.REVIEW_OUTCOMES))


@dataclass
class SourceCache:
    """See `warehouse/derive/input_sources.py`."""

    state_key: str | None = field(default=None, metadata=serialize_as("state"))
    sources: list[str] = field(default_factory=list, metadata=serialize_as("sources"))


@dataclass
class Corpus:
    wiki: str | None = field(default=None, metadata=serialize_as("wiki"))
    document_parts: list[str] = field(
        default_factory=list, metadata=reference_parts("documents", PartType.DOCUMENTS, Recovery.RELOAD)
    )
    retired_part: str | None = field(
        default=None, metadata=reference_parts("retired", PartType.VERSIONS, Recovery.IMPOSSIBLE)
    )
    """The versions in `document_parts` that have been replaced or removed."""
    rejects_part: str | None = field(
        default=None, metadata=reference_parts("rejects", PartType.REJECTS, Recovery.RELOAD)
    )
    last_load_key: str | None = field(default=None, metadata=serialize_as("last_load"))
    """A hash of the last input, which identifies an unchanged rerun."""
    columns: dict[str, Any] = field(default_factory=dict, metadata=serialize_as("columns"))
    encoding: str | None = field(default=None, metadata=serialize_as("encoding"))
    id_scope: str | None = field(default=None, metadata=serialize_as("id_scope"))
    files_part: str | None = field(default=None, metadata=reference_parts("files", PartType.LISTINGS, Recovery.RELOAD))
    """The input files whose ids do not follow from their path alone."""
    locations_part: str | None = field(
        default=None, metadata=reference_parts("locations", PartType.LISTINGS, Recovery.RELOAD)
    )
    """The versions that were last read from another file than the `source` stored with them."""
    cached_listing_parts: list[str] = field(
        default_factory=list, metadata=reference_parts("cached_listings", PartType.LISTINGS)
    )
    """The records of the remote objects that were read, without their text."""
    source_cache: SourceCache = field(default_factory=SourceCache, metadata=serialize_as("sources", is_cache=True))
    readers_version: int = field(default=0, metadata=serialize_as("readers_version"))
    unverified_part: str | None = field(default=None, metadata=reference_parts("unverified", PartType.LISTINGS))
    """The versions whose prose was rendered before `readers_version`, and not compared since."""
    harmless_rejects_part: str | None = field(
        default=None, metadata=reference_parts("harmless_rejects", PartType.VERSIONS, Recovery.RELOAD)
    )
    """The rejects without an id in the last input that contained every stored document. They do not block pruning."""
    annotations: dict[str, Annotation] = field(default_factory=dict, metadata=serialize_as("annotations"))
    """By annotation key. The current annotation is stored last; only this class depends on that."""
    review: Review = field(default_factory=Review, metadata=serialize_as("review"))
    training: TrainingArtifacts = field(default_factory=TrainingArtifacts, metadata=serialize_as("learning"))
    crashing_documents: dict[str, list[int]] = field(default_factory=dict, metadata=serialize_as("fatal"))
    """The versions of the documents that crashed their worker, by annotation key or `TRAINING_KEY`."""

    @property
    def current_annotation_key(self) -> str | None:
        return next(reversed(self.annotations), None)

    @property
    def current_annotation(self) -> Annotation | None:
        key = self.current_annotation_key
        return None if key is None else self.annotations[key]

    def set_current_annotation(self, key: str, annotation: Annotation) -> None:
        """Record that `annotation` covers every document part, and make it the current one."""
        previous = self.annotations.pop(key, None)
        self.annotations[key] = replace(
            annotation.with_derived_parts(previous), document_parts=list(self.document_parts)
        )

    def record_annotation(self, key: str, annotation: Annotation) -> None:
        """Record that `annotation` covers every document part. It becomes current only if there is no other."""
        if key not in self.annotations:
            self.annotations = {key: annotation.with_derived_parts(None), **self.annotations}
        self.annotations[key].document_parts = list(self.document_parts)

    def drop_earlier_annotations(self) -> None:
        if key := self.current_annotation_key:
            self.annotations = {key: self.annotations[key]}

    def find_latest_annotation_key(self, model: str, nested: bool | None = None) -> str | None:
        """Return the key of the most recently used annotation by `model`. `nested=None` matches both modes."""
        for key, annotation in reversed(self.annotations.items()):
            if annotation.model == model and nested in (None, annotation.nested):
                return key
        return None

    def set_input_options(self, columns: Mapping[str, Any], encoding: str | None, id_scope: str | None) -> None:
        """Store the options that later loads use by default. None means detection."""
        self.columns, self.encoding, self.id_scope = dict(columns), encoding, id_scope

    def set_wiki(self, name: str | None) -> None:
        self.wiki = name

    def record_load(self, input_key: str | None, *, is_pruned: bool = False) -> None:
        """Record the input that was loaded last. `input_key=None` makes the next load read any input."""
        self.last_load_key = input_key and compute_part_key(input_key, is_pruned)

    def is_loaded(self, input_key: str, *, prune: bool) -> bool:
        """Return whether loading `input_key` again, with or without `prune`, would change nothing."""
        return self.last_load_key in (compute_part_key(input_key, prune), compute_part_key(input_key, True))

    def list_mention_parts(self, annotation_key: str) -> list[str]:
        return [get_mention_part_key(part, annotation_key) for part in self.annotations[annotation_key].document_parts]

    def record_crashing_documents(self, key: str, versions: Iterable[int]) -> int:
        """Add `versions` under `key`, an annotation key or `TRAINING_KEY`, and return how many of them are new."""
        known_versions = set(self.crashing_documents.get(key, ()))
        if new_versions := set(versions) - known_versions:
            self.crashing_documents[key] = sorted(known_versions | new_versions)
        return len(new_versions)


@lru_cache(maxsize=100_000)
def get_mention_part_key(document_part: str, annotation_key: str) -> str:
    return compute_part_key(document_part, annotation_key)
