"""The settings of each step, shared by the command line and `conceptmill.toml`.

Each class validates itself on construction, using only the standard library so that commands start fast. Field names
are stored in `runs.settings`. Error messages put them in backticks, and `rename_settings` replaces them with the
names that the user typed.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from beam_jobs.errors import ConfigurationError
from beam_jobs.io.encoding_names import normalize_encoding
from ce_models.errors import ModelError
from ce_models.nn.device_names import check_device_name
from ce_models.registry import LABELLERS, PRESETS, TRAINABLE_ARCHITECTURES, DataSource, get_training_spec
from warehouse.storage.urls import describe_stored_credential, strip_credentials

AUTO = "auto"
"""As the value of an input option, restores detection."""
NO_FILE = "none"
"""As the value of a path option, clears the path that the corpus has stored."""
DEFAULT_WIKI_CORPUS = "wikipedia"
DEFAULT_LABELLER = "dsa"
DEFAULT_MINUTES = 45.0
UNLIMITED_MINUTES = 100_000.0
ID_SCOPES = (AUTO, "file", "corpus")
EVALUATION_SPLITS = ("test", "development")
PROTOCOLS = ("sparse", "exact", "terms", "typed", "linking", "keyphrases")
SCORE_COLUMNS = ("model", "data", "protocol", "precision", "recall", "f1", "mentions_per_100_words")

PATH = {"refers_to": "path"}
MODEL = {"refers_to": "model"}
"""Field metadata for values that `conceptmill.toml` resolves against its own directory."""

_MINUTES_LIMIT = 1_000_000


@dataclass(frozen=True, kw_only=True)
class WikiSettings:
    corpus: str = DEFAULT_WIKI_CORPUS

    def __post_init__(self) -> None:
        _validate_corpus_name(self.corpus)


@dataclass(frozen=True, kw_only=True)
class IngestSettings(WikiSettings):
    dumps: tuple[str, ...] = field(metadata=PATH)
    limit: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_condition(self.dumps, "`dumps` must name at least one dump.")
        _check_condition(self.limit is None or self.limit >= 1, f"`limit` must be at least 1, got {self.limit}.")


@dataclass(frozen=True, kw_only=True)
class TagSettings(WikiSettings):
    max_minutes: float | None = None
    """None keeps the budget of the previous run."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _validate_minutes(self.max_minutes)


@dataclass(frozen=True, kw_only=True)
class NgramSettings(WikiSettings):
    references: tuple[str, ...] = ()
    """If empty, the corpus keeps its stored references."""


@dataclass(frozen=True, kw_only=True)
class LabelSettings(WikiSettings):
    labeller: str = DEFAULT_LABELLER
    confidence: float | None = None
    spotlight_url: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _validate_choice("labeller", self.labeller, LABELLERS)
        _check_condition(
            0 <= (self.confidence or 0) <= 1, f"`confidence` must be between 0 and 1, got {self.confidence}."
        )
        _check_condition(
            self.labeller != "dsa" or (self.confidence is None and self.spotlight_url is None),
            "The dsa labeller supports neither `confidence` nor `spotlight_url`. Specify another `labeller`.",
        )


@dataclass(frozen=True, kw_only=True)
class LinkSettings(WikiSettings):
    anchors: tuple[str, ...] = field(default=(), metadata=PATH)
    """Tables of link counts that supplement the wiki's links."""
    max_entities: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        message = f"`max_entities` must be at least 1, got {self.max_entities}."
        _check_condition(self.max_entities is None or self.max_entities >= 1, message)


@dataclass(frozen=True, kw_only=True)
class TrainSettings(WikiSettings):
    architecture: str
    name: str
    labeller: str = DEFAULT_LABELLER
    data: tuple[str, ...] = ()
    dev: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    """Unlabelled text that supplements the wiki's pages."""
    labels: tuple[str, ...] = ()
    """Labelled files that supplement the wiki's pages, whereas `data` replaces them."""
    anchors: tuple[str, ...] = ()
    init: str | None = None
    teacher: str | None = None
    encoder: str | None = None
    vectors: str | None = None
    preset: str = "cpu"
    changes: tuple[str, ...] = ()
    """Overrides of the preset, each as `name=value`."""
    max_minutes: float | None = None
    device: str = AUTO
    work_pool: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _validate_choice("architecture", self.architecture, TRAINABLE_ARCHITECTURES)
        _validate_choice("labeller", self.labeller, LABELLERS)
        _validate_overrides(self.changes)
        _validate_minutes(self.max_minutes)
        validate_device(self.device)
        presets = get_training_spec(self.architecture).presets
        _check_condition(
            self.preset in presets,
            f"{self.architecture} has no preset {self.preset!r}. Valid values for `preset`: {', '.join(presets)}.",
        )
        self._validate_supported_options()
        for name in ("text", "labels", "anchors"):
            if getattr(self, name):
                is_supported = get_training_spec(self.architecture).wiki_source is DataSource.WIKI_PAGES
                _check_condition(is_supported, f"The {self.architecture} architecture does not support `{name}`.")
                _check_condition(not self.has_custom_labels, f"`{name}` cannot be combined with `data` or `teacher`.")
        _check_condition(
            not (self.init and (self.encoder or self.vectors)),
            "`init` cannot be combined with `encoder` or `vectors`: the initial model keeps its own.",
        )

    @property
    def has_custom_labels(self) -> bool:
        return bool(self.data or self.teacher)

    @property
    def data_source(self) -> DataSource:
        return DataSource.LABELS if self.has_custom_labels else get_training_spec(self.architecture).wiki_source

    @property
    def overrides(self) -> dict[str, str]:
        pairs = (change.split("=", 1) for change in self.changes)
        return {name.strip().replace("-", "_"): value for name, value in pairs}

    def _validate_supported_options(self) -> None:
        spec = get_training_spec(self.architecture)
        for name in ("encoder", "vectors", "dev", "labeller", "init", "changes"):
            option = "set" if name == "changes" else name
            value = getattr(self, name)
            is_default = value == DEFAULT_LABELLER if name == "labeller" else not value
            if is_default or option in spec.get_supported_options(self.data_source):
                continue
            if option in spec.get_supported_options(DataSource.LABELS):
                raise ConfigurationError(f"For {self.architecture}, `{name}` requires `data` or `teacher`.")
            if option in spec.get_supported_options(spec.wiki_source):
                raise ConfigurationError(f"`{name}` cannot be combined with `data` or `teacher`.")
            raise ConfigurationError(f"The {self.architecture} architecture does not support `{name}`.")


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(WikiSettings):
    model: str
    split: str = "test"
    data: tuple[str, ...] = ()
    protocol: str = "sparse"
    nested: bool | None = None
    term_list: str | None = None
    redirects: str | None = None
    errors: str | None = None
    device: str = AUTO

    def __post_init__(self) -> None:
        super().__post_init__()
        _validate_choice("split", self.split, EVALUATION_SPLITS)
        _validate_choice("protocol", self.protocol, PROTOCOLS)
        validate_device(self.device)
        _check_condition(not self.redirects or self.protocol == "linking", "`redirects` requires `protocol` linking.")
        _check_condition(bool(self.data) or self.protocol != "keyphrases", "`protocol` keyphrases requires `data`.")
        _check_condition(not self.term_list or self.protocol == "terms", "`term_list` requires `protocol` terms.")
        _check_condition(
            bool(self.data) or self.protocol != "typed", "`protocol` typed requires `data`: links have no types."
        )


@dataclass(frozen=True, kw_only=True)
class RunSettings(IngestSettings, LinkSettings):
    max_minutes: float | None = None
    """None means `DEFAULT_MINUTES`, or no limit for the `paper` preset."""
    references: tuple[str, ...] = field(default=(), metadata=PATH)
    text: tuple[str, ...] = field(default=(), metadata=PATH)
    labels: tuple[str, ...] = field(default=(), metadata=PATH)
    preset: str = "cpu"
    spotlight_url: str | None = None
    changes: tuple[str, ...] = ()
    device: str = AUTO
    work_pool: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("dumps", "references", "text", "labels", "anchors"):
            # Prefect stores the parameters of a flow in the workspace.
            for path in getattr(self, name):
                _check_condition(strip_credentials(path) == path, f"`{name}`: {describe_stored_credential(path)}")
        _validate_choice("preset", self.preset, PRESETS)
        _validate_overrides(self.changes)
        _validate_minutes(self.max_minutes)
        validate_device(self.device)
        for name in ("changes", "spotlight_url"):
            _check_condition(self.preset == "paper" or not getattr(self, name), f"`{name}` requires `preset` paper.")
        for name in ("text", "labels"):
            message = f"`{name}` cannot be combined with `preset` paper."
            _check_condition(self.preset != "paper" or not getattr(self, name), message)


@dataclass(frozen=True, kw_only=True)
class AnnotateSettings:
    """A field that is None, or an empty `text_column`, keeps the value that the corpus has stored."""

    corpus: str
    paths: tuple[str, ...] = field(default=(), metadata=PATH)
    exclude: tuple[str, ...] = ()
    text_column: tuple[str, ...] = ()
    id_column: str | None = None
    version_column: str | None = None
    id_scope: str | None = None
    encoding: str | None = None
    prune: bool = False
    force_prune: bool = False
    """Implies `prune`, and lets it remove more than half of the corpus."""
    model: str | None = field(default=None, metadata=MODEL)
    nested: bool | None = None
    vocabulary: str | None = field(default=None, metadata=PATH)
    stop_list: str | None = field(default=None, metadata=PATH)
    all_languages: bool | None = None
    device: str = AUTO

    def __post_init__(self) -> None:
        _validate_corpus_name(self.corpus)
        _check_condition(all(map(str.strip, self.exclude)), "`exclude` must not be blank.")
        _check_condition(self.paths or not self.exclude, "`exclude` requires `paths`.")
        _check_condition(all(self.text_column), "`text_column` must not be empty.")
        _check_condition(
            AUTO not in self.text_column or len(self.text_column) == 1,
            f"`text_column` {AUTO} cannot be combined with other columns.",
        )
        if self.id_scope is not None:
            _validate_choice("id_scope", self.id_scope, ID_SCOPES)
        object.__setattr__(self, "encoding", parse_encoding(self.encoding))
        validate_device(self.device)
        for name in ("prune", "force_prune"):
            message = f"`{name}` requires `paths`, because it keeps only the documents of the input."
            _check_condition(self.paths or not getattr(self, name), message)


def rename_settings(message: str, names: Mapping[str, str]) -> str:
    """Replace each backticked field name in `message` with its entry in `names`."""
    return re.sub(r"`(\w+)`", lambda match: names.get(match[1], match[0]), message)


def parse_encoding(name: str | None) -> str | None:
    """Return the canonical name of an encoding. None and `AUTO` are returned unchanged."""
    try:
        return name if name is None or name == AUTO else normalize_encoding(name)
    except ValueError as error:
        raise ConfigurationError(f"Invalid `encoding`: {error}") from None


def validate_device(name: str) -> None:
    try:
        check_device_name(name)
    except ModelError as error:
        raise ConfigurationError(str(error)) from None


def _check_condition(condition: object, message: str) -> None:
    if not condition:
        raise ConfigurationError(message)


def _validate_corpus_name(name: str) -> None:
    _check_condition(name.strip(), "`corpus` must not be blank.")


def _validate_choice(name: str, value: str, choices: Collection[str]) -> None:
    _check_condition(value in choices, f"Invalid `{name}` {value!r}. Valid values: {', '.join(choices)}.")


def _validate_minutes(minutes: float | None) -> None:
    message = f"`max_minutes` must be a positive number below {_MINUTES_LIMIT:,}, got {minutes}."
    _check_condition(minutes is None or 0 < minutes < _MINUTES_LIMIT, message)


def _validate_overrides(overrides: Collection[str]) -> None:
    for override in overrides:
        _check_condition("=" in override, f"`changes` expects NAME=VALUE, got {override!r}.")
