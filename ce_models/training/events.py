"""The events that the trainer reports, and their JSON Lines encoding. `str(event)` is the line for a person."""

import json
from dataclasses import asdict, dataclass
from typing import Self

from ce_models import errors

_LINE_PREFIX = '{"trainer_event":'


@dataclass(frozen=True)
class ResumeEvent:
    """A stage was restored from its checkpoint."""

    step: int

    def __str__(self) -> str:
        return f"training: resuming at step {self.step}"


@dataclass(frozen=True, kw_only=True)
class ProgressEvent:
    """The state of the current stage after `step` optimizer steps."""

    device: str
    step: int
    planned_steps: int
    loss: float
    remaining_seconds: float
    best_metrics: dict[str, float]
    """Empty before the first validation."""

    @property
    def completed_fraction(self) -> float:
        return self.step / self.planned_steps

    def __str__(self) -> str:
        metric = "f1" if "f1" in self.best_metrics else "loss"
        validation = f", best validation {metric} {self.best_metrics[metric]:.4f}" if self.best_metrics else ""
        return (
            f"training on {self.device}: step {self.step}/{self.planned_steps}, loss {self.loss:.4f}{validation}, "
            f"{self.remaining_seconds / 60:.1f} min left"
        )


@dataclass(frozen=True)
class ErrorEvent:
    """The trainer is exiting because of a `ModelError`."""

    error_type: str
    """The name of a class in `ce_models.errors`."""
    arguments: list[str]

    @classmethod
    def from_exception(cls, error: errors.ModelError) -> Self:
        return cls(type(error).__name__, list(map(str, error.args)))

    def to_exception(self) -> errors.ModelError:
        return getattr(errors, self.error_type, errors.ModelError)(*self.arguments)

    def __str__(self) -> str:
        return f"Error: {self.to_exception()}"


type TrainerEvent = ResumeEvent | ProgressEvent | ErrorEvent
_EVENT_CLASSES = {event_class.__name__: event_class for event_class in (ResumeEvent, ProgressEvent, ErrorEvent)}


def encode_event(event: TrainerEvent) -> str:
    """Return `event` as one line of JSON, without a newline."""
    return json.dumps({"trainer_event": type(event).__name__, **asdict(event)})


def parse_event(line: str) -> TrainerEvent | None:
    """Return the event in `line`, or None for any other output, such as a library's warning."""
    # If stderr is merged into stdout, a progress bar's unterminated line can precede the event.
    _, prefix, remainder = line.partition(_LINE_PREFIX)
    try:
        fields = json.loads(prefix + remainder)
    except ValueError:
        return None
    return _EVENT_CLASSES[fields.pop("trainer_event")](**fields)
