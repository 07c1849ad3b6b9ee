"""Apply `name=value` overrides to frozen dataclasses. This runs on training hosts, which have no pydantic."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from ce_models.errors import ModelError

# The metadata are the inclusive minimum and maximum. A plain `int` or `float` field has a minimum of 0.
PositiveInt = Annotated[int, 1, math.inf]
UnitFloat = Annotated[float, 0, 1]

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def apply_overrides(configs: Sequence[Any], overrides: Mapping[str, str]) -> list[Any]:
    """Return copies of the dataclass instances `configs`, with each override applied to the field of its name."""
    type_hints = [get_type_hints(type(config), include_extras=True) for config in configs]
    valid_names = [name for hints in type_hints for name in hints]
    if unknown_names := [name for name in overrides if name not in valid_names]:
        raise ModelError(f"Unknown setting {unknown_names[0]!r}. Valid settings: {', '.join(valid_names) or 'none'}.")
    return [
        replace(
            config, **{name: _parse_value(name, text, hints[name]) for name, text in overrides.items() if name in hints}
        )
        for config, hints in zip(configs, type_hints, strict=True)
    ]


def _parse_value(name: str, text: str, hint: Any) -> Any:
    if hint is str:
        return text
    if hint is bool or get_origin(hint) is Literal:
        choices = _BOOLEANS if hint is bool else {choice: choice for choice in get_args(hint)}
        if text.lower() not in choices:
            raise ModelError(f"Invalid value {text!r} for {name}: expected one of {', '.join(choices)}.")
        return choices[text.lower()]
    number_type, minimum, maximum = get_args(hint) or (hint, 0, math.inf)
    try:
        if minimum <= (value := number_type(text)) <= maximum and math.isfinite(value):
            return value
    except (ValueError, OverflowError):
        pass
    expected = "an integer" if number_type is int else "a number"
    bounds = f"from {minimum} to {maximum}" if maximum < math.inf else f"of at least {minimum}"
    raise ModelError(f"Invalid value {text!r} for {name}: expected {expected} {bounds}.")
