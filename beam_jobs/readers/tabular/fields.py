"""Access to the nested fields of a row, by dotted paths such as `ticket.body`."""

from collections.abc import Iterator, Mapping
from typing import Any

from beam_jobs.readers.tabular.columns import find_column

_MAX_DEPTH = 16


def iter_field_paths(value: object, prefix: str = "", depth: int = 0) -> Iterator[str]:
    """Yield the path of each field in `value`. The objects in a list have the path of the list."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, dict):
        for name, item in value.items():
            yield f"{prefix}{name}"
            yield from iter_field_paths(item, f"{prefix}{name}.", depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from iter_field_paths(item, prefix, depth + 1)


def get_field(values: Mapping[str, Any], path: str) -> Any:
    """Return the value at `path`, or None. Below a list, that is a list with the value of each element."""
    return _find_field(values, path, remove=False)


def pop_field(values: dict[str, Any], path: str) -> Any:
    """Like `get_field`, and remove the value, with the objects that this leaves empty."""
    return _find_field(values, path, remove=True)


def _find_field(container: Any, path: str, *, remove: bool) -> Any:
    if isinstance(container, list):
        return [_find_field(item, path, remove=remove) for item in container]
    if not isinstance(container, dict):
        return None
    # A key may contain dots itself, and the rows of one JSON file may spell it differently.
    name, _, remainder = path.partition(".")
    if path in container or not isinstance(container.get(name), dict | list):
        name, remainder = path, ""
    while (key := name if name in container else find_column([*map(str, container)], [name])) is None:
        name, separator, last_name = name.rpartition(".")
        if not separator:
            return None
        remainder = f"{last_name}.{remainder}".rstrip(".")
    value = _find_field(container.get(key), remainder, remove=remove) if remainder else container.get(key)
    if remove and (not remainder or container.get(key) == {}):
        container.pop(key, None)
    return value
