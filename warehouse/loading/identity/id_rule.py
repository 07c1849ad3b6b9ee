"""How the readers form the document ids of one file."""

from typing import NamedTuple


class IdRule(NamedTuple):
    origin: str | None = None
    """The path that derived ids are hashed from, where it differs from the file's current path."""
    prefix: str = ""
    """Precedes each value of the id column. Files with the same prefix update one another's rows."""
    uses_id_column: bool = True
    counts_copies: bool = False
    """Whether identical rows with an empty id are numbered across shards, which costs an extra pass."""
