"""Declaration and traversal of the manifest fields that hold part keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, get_args

from warehouse.storage.part_store import PartId
from warehouse.storage.part_types import PartType
from warehouse.storage.serialization import serialize_as


class Recovery(Enum):
    """How a corrupt part is recreated once `repair` has removed the references to it."""

    RECOMPUTE = auto()
    """The next step that needs the part computes it again."""
    RELOAD = auto()
    """The user must load the corpus's input again."""
    IMPOSSIBLE = auto()
    """`repair` refuses, since the corpus would be wrong without the part."""


def reference_parts(
    stored_name: str, part_type: PartType, recovery: Recovery = Recovery.RECOMPUTE, *, is_cache: bool = False
) -> dict[str, Any]:
    """Return the `metadata` of a dataclass field that holds an optional key of `part_type`, or a list of keys."""
    return {**serialize_as(stored_name, is_cache=is_cache), "part_type": part_type, "recovery": recovery}


@dataclass(frozen=True)
class PartReference:
    """The field `field_name` of the dataclass instance `owner`."""

    owner: object
    field_name: str
    part_type: PartType
    recovery: Recovery

    def list_keys(self) -> list[str]:
        value = getattr(self.owner, self.field_name)
        return value if isinstance(value, list) else [value] if value else []

    def update_keys(self, transform: Callable[[list[str]], list[str]]) -> None:
        """Replace the field's keys with `transform(keys)`."""
        keys = transform(self.list_keys())
        is_list = isinstance(getattr(self.owner, self.field_name), list)
        setattr(self.owner, self.field_name, keys if is_list else next(iter(keys), None))


def iter_references(instance: object) -> Iterator[PartReference]:
    """Yield the fields declared with `reference_parts` in the dataclass `instance`, and in those nested in it."""
    for owner in _iter_nested_dataclasses(instance):
        for name, part_type, recovery in _list_reference_fields(owner.__class__):
            yield PartReference(owner, name, part_type, recovery)


def list_referenced_parts(instance: object) -> list[PartId]:
    """Return the parts of `iter_references(instance)`. Every writing command calls this for all corpora."""
    parts = []
    for owner in _iter_nested_dataclasses(instance):
        for name, part_type, _ in _list_reference_fields(owner.__class__):
            if value := getattr(owner, name):
                parts += [(part_type, key) for key in value] if isinstance(value, list) else [(part_type, value)]
    return parts


def _iter_nested_dataclasses(instance: Any) -> Iterator[Any]:
    yield instance
    for name in _list_dataclass_fields(instance.__class__):
        value = getattr(instance, name)
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]:
            if item is not None:
                yield from _iter_nested_dataclasses(item)


@cache
def _list_reference_fields(dataclass_type: Any) -> list[tuple[str, PartType, Recovery]]:
    specs = (spec for spec in fields(dataclass_type) if "part_type" in spec.metadata)
    return [(spec.name, spec.metadata["part_type"], spec.metadata["recovery"]) for spec in specs]


@cache
def _list_dataclass_fields(dataclass_type: Any) -> list[str]:
    """Return the names of the fields that hold a dataclass instance, or a list or dict of them."""
    return [spec.name for spec in fields(dataclass_type) if any(map(is_dataclass, (spec.type, *get_args(spec.type))))]
