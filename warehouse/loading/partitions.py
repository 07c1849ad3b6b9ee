"""Hive partitions: directories named `column=value`."""

import re
from functools import lru_cache
from urllib.parse import unquote

_PARTITION_NAME = re.compile(r"([^\W\d][\w%. -]*)=(.*)")
_NULL_VALUE = "__HIVE_DEFAULT_PARTITION__"


def parse_partition_values(source: str) -> dict[str, str | None]:
    """Return the partition columns in the directories of the file `source`. Do not modify the result."""
    return _parse_directory(source.rpartition("/")[0]) if "=" in source else {}


def strip_partitions(directory: str) -> str:
    """Return `directory` without its trailing partition directories."""
    while _PARTITION_NAME.fullmatch((split := directory.rpartition("/"))[2]):
        directory = split[0]
    return directory


def are_in_same_table(first_source: str, second_source: str) -> bool:
    """Return whether two files are in partitions of one directory."""
    first, second = first_source.rpartition("/")[0], second_source.rpartition("/")[0]
    return first != strip_partitions(first) == strip_partitions(second) != second


def is_in_later_partition(source: str, other_source: str) -> bool:
    """Return whether `source` follows `other_source` in a table that is partitioned by a date or a number."""
    if not are_in_same_table(source, other_source):
        return False
    pairs = zip(parse_partition_values(source).values(), parse_partition_values(other_source).values(), strict=False)
    value, other_value = next(((first or "", second or "") for first, second in pairs if first != second), ("", ""))
    if not (value[:1].isdecimal() and other_value[:1].isdecimal()):
        return False
    return [*map(int, re.findall(r"\d+", value))] > [*map(int, re.findall(r"\d+", other_value))]


@lru_cache(maxsize=1024)
def _parse_directory(directory: str) -> dict[str, str | None]:
    matches = filter(None, map(_PARTITION_NAME.fullmatch, directory.split("/")))
    return {unquote(match[1]): None if match[2] in (_NULL_VALUE, "") else unquote(match[2]) for match in matches}
