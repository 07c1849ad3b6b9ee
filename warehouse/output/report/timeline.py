"""The report's time axis: the number of documents in each period, in total and for each concept."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.query.corpus_query import CorpusQuery
from warehouse.query.dates import DocumentDates
from warehouse.sql_files import read_sql

_MAX_PERIODS = 40


class _PeriodUnit(NamedTuple):
    name: str
    day_count: float
    label_format: str


_DAY_FORMAT = "{0.day} {0:%b %Y}"
_UNITS = (
    _PeriodUnit("day", 1, _DAY_FORMAT),
    _PeriodUnit("week", 7, _DAY_FORMAT),
    _PeriodUnit("month", 30.4, "{0:%b %Y}"),
    _PeriodUnit("quarter", 91.3, "Q{quarter} {0.year}"),
    _PeriodUnit("year", 365.25, "{0.year}"),
    _PeriodUnit("decade", 3652.5, "{0.year}s"),
    _PeriodUnit("century", 36525, "{0.year}"),
)


class Timeline(NamedTuple):
    unit: str
    first_label: str
    last_label: str
    """`first_label` and `last_label` are the earliest and latest date, and `labels` the periods."""
    labels: list[str]
    document_counts: list[int]
    counts_by_concept: Mapping[int, list[int]]
    """By `concept_index`."""


def fetch_timeline(query: CorpusQuery, dates: DocumentDates) -> Timeline | None:
    """Count the documents of `report_concepts` by period. Return None unless there are two distinct dates."""
    connection = query.connection
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE report_dates AS
        SELECT version, date FROM {dates.table} SEMI JOIN {query.relations["counted_documents"]} USING (version)
        WHERE date NOTNULL""")
    ((first_date, last_date),) = connection.execute(read_sql("report/date_range")).fetchall()
    if first_date == last_date:
        return None
    precision = _find_precision(connection)
    unit = next(
        unit
        for unit in _UNITS[_UNITS.index(precision) :]
        if (last_date - first_date).days < _MAX_PERIODS * unit.day_count
    )
    parameters = {"unit": unit.name, "first_date": first_date, "last_date": last_date}
    periods = [period for (period,) in connection.execute(read_sql("report/periods"), parameters).fetchall()]
    counts: defaultdict[int, list[int]] = defaultdict(lambda: [0] * len(periods))
    select = query.relations.bind_template("report/series")
    for concept_index, period, count in connection.execute(select, parameters).fetchall():
        counts[-1 if concept_index is None else concept_index][periods.index(period)] = count
    first_label, last_label = (_format_label(day, precision) for day in (first_date, last_date))
    labels = [_format_label(period, unit) for period in periods]
    return Timeline(unit.name, first_label, last_label, labels, counts.pop(-1), counts)


def _find_precision(connection: DuckDBPyConnection) -> _PeriodUnit:
    """Return the longest of year, quarter, month and day whose first days are the only dates."""
    select = "SELECT bool_and(date = date_trunc(?, date)) FROM report_dates"
    candidates = (unit for unit in reversed(_UNITS) if unit.name in ("year", "quarter", "month", "day"))
    return next(unit for unit in candidates if connection.execute(select, [unit.name]).fetchall()[0][0])


def _format_label(day: date, unit: _PeriodUnit) -> str:
    return unit.label_format.format(day, quarter=(day.month + 2) // 3)
