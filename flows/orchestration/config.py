"""Read `conceptmill.toml`, which declares the schedules of `serve`.

The keys of `[corpora.NAME]` and `[models.NAME]` are derived from the fields of `AnnotateSettings` and `RunSettings`.
This module checks their types and resolves their paths; the settings classes check everything else.
"""

import dataclasses
import os
import re
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, get_origin
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from beam_jobs.errors import ConfigurationError
from beam_jobs.execution.options import DEFAULT_WORKERS_PER_GPU, ExecutionOptions
from beam_jobs.io.text import decode_text
from flows.orchestration.cron import validate_cron
from flows.settings import AUTO, MODEL, NO_FILE, PATH, AnnotateSettings, RunSettings, rename_settings, validate_device
from warehouse.storage.urls import describe_stored_credential, is_url, strip_credentials

_SECONDS_BY_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")
_KEYS_BY_FIELD = {"changes": "set"}
"""The settings fields whose key, like their command-line option, has another name."""


def _parse_duration(text: object) -> timedelta:
    if not (match := _DURATION.fullmatch(str(text).strip().lower())) or not float(match[1]):
        raise ValueError(f'invalid interval {text!r}: expected a duration such as "90s", "15m", "6h", "1d" or "2w"')
    return timedelta(seconds=float(match[1]) * _SECONDS_BY_UNIT[match[2][0]])


def _validate_timezone(name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise ValueError(f'unknown time zone {name!r}: expected a name such as "Europe/Paris"')
    return name


def _resolve_path(path: str, info: ValidationInfo) -> str:
    config_directory: Any = info.context
    if strip_credentials(path) != path:
        # Prefect stores the parameters of a deployment in the workspace.
        raise ValueError(describe_stored_credential(path))
    return path if path == NO_FILE or is_url(path) else str(config_directory / os.path.expanduser(path))


def _resolve_model_spec(spec: str, info: ValidationInfo) -> str:
    """Resolve the members of `spec` that are directories, which are those with a slash before any option."""
    if "/" in spec and Path(_resolve_path(spec, info)).is_dir():
        return _resolve_path(spec, info)
    members = (member.strip() for member in spec.split("+"))
    return "+".join(_resolve_path(member, info) if "/" in member.partition(":")[0] else member for member in members)


def _convert_to_tuple(value: object) -> object:
    """Convert a TOML array, or a single string, to a tuple."""
    return tuple(value) if isinstance(value, list) else (value,) if isinstance(value, str) else value


Duration = Annotated[timedelta, BeforeValidator(_parse_duration)]
ResolvedPath = Annotated[str, Field(min_length=1), AfterValidator(_resolve_path)]
ResolvedModelSpec = Annotated[str, AfterValidator(_resolve_model_spec)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("expected a table, under a heading in square brackets")
        table = {key.lower().replace("-", "_"): value for key, value in table.items()}
        if unknown_keys := [key for key in table if key not in cls.model_fields]:
            raise ValueError(f"Unknown setting {unknown_keys[0]!r}. Valid settings: {', '.join(cls.model_fields)}")
        return table


class ScheduleTable(_Table):
    """A schedule. With neither `cron` nor `interval`, runs are only started manually."""

    cron: Annotated[str, AfterValidator(validate_cron)] | None = None
    timezone: Annotated[str, AfterValidator(_validate_timezone)] = "UTC"
    interval: Duration | None = None

    @model_validator(mode="after")
    def _reject_two_schedules(self) -> Self:
        if self.cron and self.interval:
            raise ValueError("specify cron or interval, not both")
        return self


class StepTable(ScheduleTable):
    """A schedule together with the fields of `settings_class`."""

    settings_class: ClassVar[Any]

    def create_settings(self, corpus: str) -> Any:
        keys_by_field = _get_keys_by_field(self.settings_class)
        try:
            return self.settings_class(
                corpus=corpus, **{name: getattr(self, key) for name, key in keys_by_field.items()}
            )
        except ConfigurationError as error:
            raise ConfigurationError(rename_settings(str(error), keys_by_field)) from None


def _get_keys_by_field(settings_class: Any) -> dict[str, str]:
    """Return the TOML key of each field, except `corpus`, which is the name of the table."""
    names = (field.name for field in dataclasses.fields(settings_class) if field.name != "corpus")
    return {name: _KEYS_BY_FIELD.get(name, name) for name in names}


def _create_table_class(settings_class: Any) -> Any:
    definitions: dict[str, Any] = {}
    for name, key in _get_keys_by_field(settings_class).items():
        field = settings_class.__dataclass_fields__[name]
        item_type: Any = (
            ResolvedPath if field.metadata == PATH else ResolvedModelSpec if field.metadata == MODEL else str
        )
        if get_origin(field.type) is tuple:
            value_type: Any = Annotated[tuple[item_type, ...], BeforeValidator(_convert_to_tuple)]
        else:
            value_type = item_type if field.metadata else field.type
        definitions[key] = (value_type, ... if field.default is dataclasses.MISSING else field.default)
    table_class = create_model(f"{settings_class.__name__}Table", __base__=StepTable, **definitions)
    table_class.settings_class = settings_class
    return table_class


CorpusTable: Any = _create_table_class(AnnotateSettings)
ModelTable: Any = _create_table_class(RunSettings)


class Config(_Table):
    workspace: ResolvedPath | None = None
    workers: int | None = Field(None, ge=1)
    cluster: str | None = None
    beam_options: list[str] = []
    device: str = AUTO
    workers_per_gpu: int = Field(DEFAULT_WORKERS_PER_GPU, ge=1)
    contact: str | None = Field(None, pattern=r"^[^\x00]*$")
    retry_after: list[Duration] = Field([timedelta(minutes=minutes) for minutes in (1, 5, 25)], max_length=50)
    corpora: dict[str, CorpusTable] = {}
    models: dict[str, ModelTable] = {}
    gc: ScheduleTable | None = None

    @property
    def execution_options(self) -> ExecutionOptions:
        return ExecutionOptions(
            worker_count=self.workers,
            cluster=self.cluster,
            beam_options=tuple(self.beam_options),
            device=self.device,
            workers_per_gpu=self.workers_per_gpu,
        )

    @model_validator(mode="after")
    def _validate_settings(self) -> Self:
        location = "device"
        try:
            validate_device(self.device)
            for section, tables in (("corpora", self.corpora), ("models", self.models)):
                for name, table in tables.items():
                    location = f"{section}.{name}"
                    table.create_settings(name)
        except ConfigurationError as error:
            raise ValueError(f"{location}: {error}") from None
        return self


def read_config(path: Path) -> Config:
    """Read and validate the file at `path`, or raise `ConfigurationError` with one line per error."""
    try:
        config = Config.model_validate(tomllib.loads(decode_text(path.read_bytes())), context=path.resolve().parent)
    except OSError as error:
        advice = "`conceptmill serve --example` prints an example file."
        raise ConfigurationError(f"{path}: {error.strerror}. {advice}") from None
    except ValidationError as error:
        lines = (
            (str(path), ".".join(map(str, details["loc"])), details["msg"].removeprefix("Value error, "))
            for details in error.errors()
        )
        raise ConfigurationError("\n".join(": ".join(filter(None, line)) for line in lines)) from None
    except (ValueError, RecursionError) as error:
        raise ConfigurationError(f"{path} is not valid TOML: {error}") from None
    if not config.corpora and not config.models:
        raise ConfigurationError(f"{path} has no [corpora.NAME] and no [models.NAME], so there is nothing to run.")
    return config
