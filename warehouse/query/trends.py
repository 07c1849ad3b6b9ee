"""The concepts that rise and fall in each period. `sql/views/trends.sql` has the test."""

from typing import NamedTuple

from warehouse.errors import WorkspaceError
from warehouse.query.corpus_query import CorpusQuery
from warehouse.query.dates import DocumentDates
from warehouse.query.terms import check_types


class Trend(NamedTuple):
    period: str
    direction: str
    rank: int
    concept: str
    type: str | None
    document_count: int
    share: float
    baseline_share: float
    p_value: float
    score: float
    concept_key: str


def choose_period(dates: DocumentDates) -> str:
    """Return "month", unless the dates are only years, or all lie in one month."""
    if dates.has_only_years:
        return "year"
    if dates.first_date.replace(day=1) < dates.last_date.replace(day=1):
        return "month"
    return "week" if (dates.last_date - dates.first_date).days >= 14 else "day"


def find_trends(
    query: CorpusQuery, dates: DocumentDates, period: str, top: int | None, concept_type: str | None = None
) -> list[Trend]:
    """Return the `top` rising and the `top` falling concepts of each period. `dates` must come from `query`."""
    if dates.ambiguous_example and period != "year":
        raise WorkspaceError(
            f"Day and month are ambiguous in the column {dates.column!r}, as in {dates.ambiguous_example!r}. "
            "Specify --date-order day-first or --date-order month-first."
        )
    select_count = f"SELECT count(DISTINCT date_trunc('{period}', date)) FROM {dates.table}"
    if query.connection.execute(select_count).fetchall() == [(1,)]:
        raise WorkspaceError(
            f"All dates in the column {dates.column!r} lie in one {period} ({dates.first_date} to {dates.last_date}), "
            "and a trend needs at least two periods."
        )
    if concept_type is not None:
        check_types(query.connection, query.relations["concepts"], query.corpus_name, [concept_type])
    trends = query.call_template("views/trends", period=period, concept_type=concept_type)
    condition = "true" if top is None else f"rank <= {top:d}"
    select = f"SELECT {', '.join(Trend._fields)} FROM {trends} WHERE {condition} ORDER BY period, direction DESC, rank"
    return list(map(Trend._make, query.connection.execute(select).fetchall()))
