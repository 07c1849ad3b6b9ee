"""The entries of a term list, and the spellings of their statuses."""

import re
from typing import NamedTuple

ACCEPTED, REJECTED, UNREVIEWED = "accepted", "rejected", "unreviewed"

_SPELLINGS = {
    ACCEPTED: "accepted accept approved approve keep yes y true ok 1 preferred admitted",
    REJECTED: "rejected reject no n false 0 deprecated superseded obsolete forbidden notrecommended",
    UNREVIEWED: "unreviewed pending undecided",
}
_STATUS_BY_SPELLING = {spelling: status for status, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# TBX writes "deprecatedTerm-admn-sts".
_IGNORED_PARTS = re.compile(r"term(?:-?admn-?sts)?$|[\s_]+|\.$")


class TermEntry(NamedTuple):
    term: str
    identifier: str | None = None
    status: str | None = None
    """One of the three statuses, the text of an unknown one, or None if the file has no statuses."""
    line: int | None = None
    is_variant: bool = False
    """Whether `terms` exported it as a variant of another entry, which is the one that was reviewed."""
    concept_key: str | None = None
    """The column of `terms` that distinguishes concepts with the same name."""


def parse_status(text: str) -> str:
    """Return the status that `text` spells, or else `text`. A blank is unreviewed."""
    return _STATUS_BY_SPELLING.get(_IGNORED_PARTS.sub("", text.casefold()) or UNREVIEWED, text)
