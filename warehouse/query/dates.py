"""Find and parse the metadata column that dates the documents. `sql/dates/parse.sql` has the formats."""

import re
from datetime import date
from typing import NamedTuple

from warehouse.errors import WorkspaceError
from warehouse.query.corpus_query import CorpusQuery, create_corpus_query

_COLUMN_NAME_PATTERNS = (
    r"^(date|dt)$",
    r"publi|^pub|issued|posted|(?<![a-z])sent(?![a-z])",
    r"creat|opened|^date_?time$|^time_?stamp$",
    r"(?<!candi)(?<!vali)date|time|^day$|^ts$|^when$|modif|last_?mod",
    r"^(month|week|quarter)$",
    r"year",
)
"""In order of preference. A column that matches none is a candidate too, unless it holds plain numbers."""
_NON_DATE_NAME = re.compile(r"(?<![a-z])(id|count|number|no|code|score|size|ms|seconds)$")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MIN_TIMESTAMP_DIGITS = 8


class DocumentDates(NamedTuple):
    table: str
    """A temporary table with `version`, `date` (NULL if missing or unreadable) and `is_ambiguous`."""
    column: str
    first_date: date
    last_date: date
    has_only_years: bool
    dated_count: int
    undated_count: int
    unreadable_example: str | None
    ambiguous_example: str | None
    """A value whose day and month could be exchanged. `table` then has the month-first reading."""


def load_document_dates(query: CorpusQuery, column: str | None = None, order: str | None = None) -> DocumentDates:
    """Parse `column`, or the detected column. `order` is "day-first", "month-first", or None to infer it.

    Raise `WorkspaceError` if there is no such column, or if it has no date.
    """
    column = _find_column(query, column) if column is not None else _detect_column(query)
    dates = query.call_template("dates/parse", date_column=column, date_order=order)
    table = query.materialize("document_dates", dates)
    [summary] = query.connection.execute(f"""
        SELECT
            min(date), max(date), bool_and(dayofyear(date) = 1), count(date), count(*) - count(date),
            min(written) FILTER (date IS NULL), min(written) FILTER (is_ambiguous AND date IS NOT NULL)
        FROM {table}""").fetchall()
    result = DocumentDates(table, column, *summary)
    if not result.dated_count:
        example = f", such as {result.unreadable_example[:80]!r}," if result.unreadable_example else ""
        raise WorkspaceError(f"The values of the column {column!r}{example} are not dates. Specify --date-column.")
    return result


def _find_column(query: CorpusQuery, name: str) -> str:
    select = f"SELECT DISTINCT unnest(json_keys(metadata)) FROM {query.relations['documents']} ORDER BY 1"
    columns = [str(column) for (column,) in query.connection.execute(select).fetchall()]
    matches = [name] if name in columns else [column for column in columns if column.lower() == name.strip().lower()]
    if not matches:
        raise WorkspaceError(f"The corpus {query.corpus_name!r} has no column {name!r}. {_describe_columns(columns)}")
    return matches[0]


def _detect_column(query: CorpusQuery) -> str:
    sample = create_corpus_query(query.connection, query.views, query.corpus_name)
    sample.relations["written_dates"] = sample.call_template("dates/sample")
    parsed = query.connection.execute(f"""
        SELECT
            name, count(date) / count(*) >= 0.5 AS has_dates,
            max(length(regexp_extract(written, '^(\\d+)(\\.\\d+)?$', 1))) AS digit_count
        FROM {sample.call_template("dates/parse", date_order=None)}
        GROUP BY name
        ORDER BY count(date) DESC, name""").fetchall()
    candidates = [
        str(name)
        for name, has_dates, digit_count in parsed
        if has_dates and (not digit_count or is_numeric_date_column(name, digit_count))
    ]
    if not candidates:
        advice = _describe_columns(sorted(name for name, _, _ in parsed))
        raise WorkspaceError(f"The corpus {query.corpus_name!r} has no column with dates. {advice}")
    return min(candidates, key=_rank_column_name)


def is_numeric_date_column(column: str, digit_count: int) -> bool:
    """Return whether `column`, whose numbers have up to `digit_count` integer digits, is named like a date."""
    name = _normalize_column_name(column)
    is_duration = digit_count < _MIN_TIMESTAMP_DIGITS and name.endswith("time") and "date" not in name
    return _rank_column_name(column) < len(_COLUMN_NAME_PATTERNS) and not (is_duration or _NON_DATE_NAME.search(name))


def _normalize_column_name(column: str) -> str:
    return _WORD_BOUNDARY.sub("_", column).lower()


def _rank_column_name(column: str) -> int:
    name = _normalize_column_name(column)
    matches = (rank for rank, pattern in enumerate(_COLUMN_NAME_PATTERNS) if re.search(pattern, name))
    return next(matches, len(_COLUMN_NAME_PATTERNS))


def _describe_columns(columns: list[str]) -> str:
    if not columns:
        return "Its documents have no metadata."
    return f"Specify one with --date-column: {', '.join(map(repr, columns[:30]))}."
