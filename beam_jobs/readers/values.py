"""Converts parsed values to their stored form: ids to strings, titles to their normal form, and metadata to JSON."""

import math
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import orjson

NULL_STRINGS = frozenset({"NULL", "null", "Null", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "\\N"})
"""What databases, R, pandas and spreadsheets write for a missing value."""

_JSON_OPTIONS = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS


def format_id(value: object) -> str | None:
    """Return `value` as an id. 7, 7.0 and "7" all give "7"; null, NaN and a blank string give None."""
    if isinstance(value, str):
        return value.strip() or None
    if type(value) is int:
        return str(value)
    if value is None or value != value:
        return None
    if isinstance(value, dict) and value.keys() == {"$oid"}:  # MongoDB's export format
        return format_id(value["$oid"])
    if isinstance(value, dict | list | bool):
        raise ValueError("the id is neither a string nor a number")
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    return _format_scalar(value)


def serialize_metadata(values: Mapping[Any, object]) -> str:
    """Return `values` as JSON with sorted keys, or raise `ValueError`."""
    try:
        return orjson.dumps(values, _format_scalar, _JSON_OPTIONS).decode()
    except orjson.JSONEncodeError:
        pass
    try:
        return orjson.dumps(_convert_large_integers(values), _format_scalar, _JSON_OPTIONS).decode()
    except (orjson.JSONEncodeError, RecursionError) as error:
        raise ValueError(f"the other columns cannot be stored as JSON ({error})") from None


def _format_scalar(value: object) -> str:
    if isinstance(value, bytes):
        try:
            text = value.decode()
        except UnicodeDecodeError:
            return value.hex()
        return text if text.isprintable() else value.hex()
    return str(value)


def _convert_large_integers(value: object) -> object:
    """Replace integers of 64 bits or more, which orjson may refuse, with strings."""
    if isinstance(value, dict):
        return {key: _convert_large_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_convert_large_integers(item) for item in value]
    return str(value) if isinstance(value, int) and abs(value) >= 1 << 63 else value


def normalize_title(title: str) -> str:
    """Return `title` in MediaWiki's form, except for its first letter, whose case depends on the wiki."""
    return " ".join(unicodedata.normalize("NFC", title).replace("_", " ").split())
