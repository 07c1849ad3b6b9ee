"""Conversion between dataclasses and JSON values, under stored names that are independent of attribute names.

pydantic does the same, but importing it would slow down every read-only command. Each type is inspected once, because
every command decodes the entries of all corpora.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, cast, get_args, get_origin

_STORED_NAME = "stored_name"
_IS_CACHE = "is_cache"

type _Decoder = Callable[[Any], Any]


class _DecodingError(ValueError):
    """The message is a path to the invalid value, to which each enclosing decoder prepends, and then the problem."""


def serialize_as(stored_name: str, *, is_cache: bool = False) -> dict[str, Any]:
    """Return the `metadata` of a dataclass field that is stored under `stored_name`.

    With `is_cache`, the value can be recomputed, so the field takes its default if it is not stored.
    """
    return {_STORED_NAME: stored_name, _IS_CACHE: is_cache}


def encode_dataclass(instance: Any) -> dict[str, Any]:
    """Map stored names to attribute values. Pass it as `default` to `json.dumps`, which recurses."""
    dataclass_type: type = type(instance)
    return {stored_name: getattr(instance, name) for stored_name, name in _map_stored_names(dataclass_type).items()}


def decode_value(expected_type: Any, value: Any, location: str) -> Any:
    """Convert a JSON `value` to `expected_type`, or raise a `ValueError` that names its `location`."""
    try:
        return _build_decoder(expected_type)(value)
    except _DecodingError as error:
        raise ValueError(f"{location}{error}") from None


@cache
def _map_stored_names(dataclass_type: Any) -> dict[str, str]:
    return {spec.metadata[_STORED_NAME]: spec.name for spec in fields(dataclass_type)}


@cache
def _build_decoder(expected_type: Any) -> _Decoder:
    if expected_type is Any:
        return lambda value: value
    arguments = get_args(expected_type)
    if get_origin(expected_type) is UnionType:
        (required_type,) = set(arguments) - {NoneType}
        decode_required = _build_decoder(required_type)
        return lambda value: None if value is None else decode_required(value)

    json_type = dict if is_dataclass(expected_type) else get_origin(expected_type) or expected_type
    accepted_types: Any = (int, float) if json_type is float else json_type
    decode_content: _Decoder | None = None
    if is_dataclass(expected_type):
        decode_content = _build_dataclass_decoder(expected_type)
    elif json_type in (list, dict):
        decode_content = _build_container_decoder(json_type, _build_decoder(arguments[-1]))

    def decode_checked(value: Any) -> Any:
        if not isinstance(value, accepted_types):
            raise _DecodingError(f" has type {type(value).__name__}, expected {json_type.__name__}")
        return decode_content(value) if decode_content else value

    return decode_checked


def _build_container_decoder(json_type: Any, decode_item: _Decoder) -> _Decoder:
    def decode_container(value: Any) -> Any:
        items = value.copy()
        try:
            for key in range(len(items)) if json_type is list else value:
                items[key] = decode_item(value[key])
        except _DecodingError as error:
            raise _DecodingError(f"[{key}]{error}" if json_type is list else f".{key}{error}") from None
        return items

    return decode_container


def _build_dataclass_decoder(dataclass_type: Any) -> _Decoder:
    specs = {spec.metadata[_STORED_NAME]: spec for spec in fields(dataclass_type)}
    decoders = {
        stored_name: (spec.name, _build_decoder(cast("Any", spec.type)), _get_scalar_types(spec.type))
        for stored_name, spec in specs.items()
    }
    cache_names = {stored_name for stored_name, spec in specs.items() if spec.metadata[_IS_CACHE]}

    def decode_dataclass(value: dict[str, Any]) -> Any:
        # Defaults are not applied: a missing field would silently discard the data that it refers to.
        if value.keys() != specs.keys() and (mismatched_names := (specs.keys() ^ value.keys()) - cache_names):
            raise _DecodingError(f" has missing or unknown fields: {', '.join(sorted(mismatched_names))}")
        attributes = {}
        try:
            for stored_name, item in value.items():
                name, decode_item, scalar_types = decoders[stored_name]
                attributes[name] = item if type(item) in scalar_types else decode_item(item)
        except _DecodingError as error:
            raise _DecodingError(f".{stored_name}{error}") from None
        return dataclass_type(**attributes)

    return decode_dataclass


def _get_scalar_types(expected_type: Any) -> set[type]:
    """Return the types of the values that are valid for `expected_type` without conversion."""
    alternatives = get_args(expected_type) if get_origin(expected_type) is UnionType else (expected_type,)
    return {str, int, float, bool, NoneType}.intersection(alternatives)
