"""Selects the columns that contain a document's text, id, title and version."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from beam_jobs.errors import InputError

ID_NAMES = ("id", "docid", "documentid", "docno", "identifier", "uid", "uuid", "guid")
NO_COLUMN = "none"
"""The value of --id-column and --version-column that disables the column."""
ARTICLE_VERSION_COLUMN = "version.identifier"
"""The revision number in a row of Wikimedia Enterprise."""

_FALLBACK_TEXT_NAMES = frozenset(
    {"content", "contents", "body", "fulltext", "rawtext", "plaintext", "bodytext", "doctext", "documenttext"}
    | {"articletext", "reviewtext", "pagecontent", "document", "article", "abstract", "passage", "paragraph"}
    | {"sentence", "message", "review", "comment", "description", "transcript"}
)
_TITLE_NAMES = ("title", "headline")
_ARTICLE_COLUMNS = ("article_body", "article_body.wikitext", "article_body.html", "sections", "article_sections")
_SEPARATORS = re.compile(r"[\W_]+")
_MAX_LISTED_COLUMNS = 40


class NoTextError(InputError):
    """A table has no column that could be the text, or is no table at all."""


@dataclass(frozen=True, slots=True)
class Columns:
    """The values of --text-column, --id-column and --version-column. The `repr` is hashed into shard fingerprints."""

    text: tuple[str, ...] = ()
    id: str | None = None
    version: str | None = None

    def __post_init__(self) -> None:
        # The manifest has a list, or a string from release 0.1.0.
        object.__setattr__(self, "text", (self.text,) if isinstance(self.text, str) else tuple(self.text or ()))

    @property
    def has_nested_field(self) -> bool:
        return any("." in name for name in (*self.text, self.id or "", self.version or ""))


@dataclass(frozen=True, slots=True)
class ColumnLayout:
    """The selected columns of one file, in that file's spelling."""

    text: tuple[str, ...]
    id: str | None
    title: str | None
    version: str | None = None
    is_article: bool = False
    """Whether the rows are articles of Wikimedia Enterprise."""


@lru_cache(maxsize=4096)
def normalize_column_name(name: str) -> str:
    """Map "Doc ID", "doc_id" and "docId" to the same string."""
    return _SEPARATORS.sub("", name.casefold()) or name.strip()


def find_column(names: Collection[str], candidates: Iterable[str]) -> str | None:
    """Return the entry of `names` that matches the earliest of `candidates`, preferring an exact match."""
    for candidate in candidates:
        if candidate in names:
            return candidate
        normalized_candidate = normalize_column_name(candidate)
        for name in names:
            if normalize_column_name(name) == normalized_candidate:
                return name
    return None


def find_text_columns(names: Collection[str], columns: Columns) -> list[str]:
    """Return the entries of `names` that match the named text columns, or else that could be the text column."""
    if columns.text:
        return list(dict.fromkeys(filter(None, (find_column(names, [name]) for name in columns.text))))
    if (text_column := find_column(names, ["text"])) is not None:
        return [text_column]
    return [name for name in names if normalize_column_name(name) in _FALLBACK_TEXT_NAMES]


def choose_layout(
    source: str, names: Collection[str], columns: Columns, partitions: Iterable[str] = ()
) -> ColumnLayout:
    """Select columns from `names`. Raises `InputError` if that is ambiguous, or one of `columns` is absent.

    `partitions` are the columns in the file's path, of which one may be the version column.
    """

    def find_named_column(name: str, option: str, candidates: Collection[str] = names) -> str:
        if (column := find_column(candidates, [name])) is None:
            raise InputError(_describe_columns(source, f"no column {name!r}", candidates, option))
        return column

    article_column = _find_article_column(names, columns)
    text_columns = [article_column] if article_column else find_text_columns(names, columns)
    cause = f"no column {columns.text[0]!r}" if columns.text else "cannot infer the text column"
    if not text_columns:
        raise NoTextError(_describe_columns(source, cause, names, "--text-column"))
    if not columns.text and len(set(map(normalize_column_name, text_columns))) > 1:
        raise InputError(_describe_columns(source, cause, names, "--text-column"))
    for name in columns.text:
        find_named_column(name, "--text-column")

    id_column = find_column(names, ID_NAMES if columns.id is None else [columns.id])
    if columns.id not in (None, NO_COLUMN):
        id_column = find_named_column(str(columns.id), "--id-column")
    version_column = ARTICLE_VERSION_COLUMN if article_column else None
    if columns.version:
        version_column = find_named_column(columns.version, "--version-column", [*names, *partitions])
    title_column = "name" if article_column else find_column(names, _TITLE_NAMES)
    text = tuple(text_columns if columns.text else text_columns[:1])
    return ColumnLayout(text, id_column, title_column, version_column, is_article=article_column is not None)


def _find_article_column(names: Collection[str], columns: Columns) -> str | None:
    """Return the column with the article, if `names` are those of Wikimedia Enterprise and `columns` name no other."""
    has_article_fields = "article_body" in names or ("is_part_of" in names and "in_language" in names)
    if not (has_article_fields and "name" in names and "identifier" in names) or len(columns.text) > 1:
        return None
    column = find_column(names, columns.text or _ARTICLE_COLUMNS)
    is_plain_text = "article_body" in names and find_column(names, ["text"]) and not columns.text
    return column if column in _ARTICLE_COLUMNS and not is_plain_text else None


def _describe_columns(source: str, cause: str, names: Collection[str], option: str) -> str:
    listed_names = ", ".join(repr(name[:60]) for name in list(names)[:_MAX_LISTED_COLUMNS])
    if len(names) > _MAX_LISTED_COLUMNS:
        listed_names += f" and {len(names) - _MAX_LISTED_COLUMNS} more"
    return f"{source}: {cause}. The columns are {listed_names}. Specify one with {option}."
