"""The types that all readers pass to the ingest job."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from beam_jobs.io.formats import Format


class Link(NamedTuple):
    start_char: int
    end_char: int
    target: str


# Not frozen, which would double the cost of reading one-line documents.
@dataclass(slots=True)
class Record:
    """One document before rendering. The `text` of a wiki page is still wikitext."""

    source: str
    line: int | None
    doc_id: str
    title: str | None
    text: str
    metadata: str = "{}"
    """A JSON object of the other columns."""
    redirect: str | None = None
    """The title that a wiki page redirects to."""
    revised: str = ""
    """A sort key, such as an ISO 8601 timestamp. Of two records with the same id, the later revision is kept."""
    hashed_metadata: str | None = None
    """Replaces `metadata` in the content hash, so that a moved file keeps its version."""
    content: bytes = field(default=b"", repr=False, kw_only=True)
    """A PDF or Word file. Its `text` is a hash of these bytes."""
    markup: Format | None = None
    """For a table's row, the format from which `text` must be rendered. `Format.DUMP` is wikitext."""


@dataclass(frozen=True, slots=True)
class Reject:
    """A row or file that cannot be read.

    A later load recognizes a reject without `doc_id` by the hash of `row` and `reason`. Rewording a reason therefore
    makes the stored rejects look new, and a new reject without an id suspends pruning.
    """

    source: str
    line: int | None
    doc_id: str | None
    reason: str
    row: bytes = field(default=b"", compare=False, repr=False)
    """The first bytes of the rejected row."""


class RenderedText(NamedTuple):
    text: str
    links: Sequence[Link] = ()


class RenderedFile(NamedTuple):
    """A file whose title and metadata are known only after rendering."""

    text: str
    title: str | None
    fields: Mapping[str, object]
    links: Sequence[Link] = ()


type Rendering = RenderedText | RenderedFile


class UnreadableRecordError(Exception):
    """One record cannot be rendered. The message becomes its `reason` in the `rejects` view."""


class Shard(Protocol):
    """A small, picklable description of the input that one worker reads."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the output of `read_records` or `render_text` could change."""

    @property
    def size(self) -> int:
        """The approximate size of the shard's text, in bytes."""

    def read_records(self) -> Iterator[Record | Reject]:
        """Yield the records and rejects in file order. Raises `InputError` if a whole file is unusable."""

    def render_text(self, record: Record) -> Rendering:
        """Return the text to store. Markup is rendered here, because only new and changed records need it."""
