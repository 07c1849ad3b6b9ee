"""Date parsing, and the significance test of trends."""

import itertools
import math
import random
from datetime import date

import duckdb
import pytest

from warehouse.query.dates import is_numeric_date_column
from warehouse.sql_files import read_sql

SPELLINGS = [
    *("2024-03-25", "2024-03-25T23:00:00-08:00", "2024/3/25", "2024.03.25 10:00", "20240325", "20240325T101010Z"),
    *("25/03/2024", "3/25/24 10:00 PM", "25.3.2024", "25-MAR-2024 15:01:01.79", "25MAR2024", "25th of March, 2024"),
    *("March 25, 2024", "Mar 25th 2024 at 3pm", "Mon, 25 Mar 2024 10:00:00 +0000 (UTC)", "10:00 Mar 25 2024"),
    *("Mon Mar 25 10:00:00 GMT 2024", "1711360800", "1711360800123", "45376", "2024-W13"),
    *("25/Mar/2024:10:00:00 +0000", "25MAR2024:10:00:00", "2024:03:25 10:00:00", "20240325T100000+0100"),
    *("20240325_100000", "March 25, 2024 at 3:15 p.m. ET", "25.03.2024 10.30", "the 25th of March, 2024"),
]


def parse_dates(values, order=None):
    select = read_sql("dates/parse").format(written_dates="(SELECT unnest($1) AS written)")
    with duckdb.connect() as connection:
        rows = connection.execute(select.replace("date_order", "$2::VARCHAR"), [values, order]).fetchall()
    return {written: "ambiguous" if is_ambiguous else parsed for written, parsed, is_ambiguous in rows}


def test_spellings_of_one_day_agree():
    assert parse_dates(SPELLINGS) == dict.fromkeys(SPELLINGS, date(2024, 3, 25))


def test_longer_periods_give_their_first_day():
    values = ["2024", "2024.0", "2024-01", "01/2024", "January 2024", "Jan-24", "202401", "2024-Q1", "Q1 2024"]
    assert parse_dates(values) == dict.fromkeys(values, date(2024, 1, 1))


def test_other_values_are_not_dates():
    values = [
        "n/a",
        "12",
        "2024-13-45",
        "31/02/2024",
        "9999-12-31",
        "9" * 19,
        "x" * 1000,
        None,
        "Mar 25",
        "May 5 10:00",
    ]
    assert parse_dates(values) == dict.fromkeys(values)


@pytest.mark.parametrize(
    ("values", "order", "expected"),
    [
        (["03/04/2024", "25/04/2024"], None, date(2024, 4, 3)),
        (["03/04/2024", "04/25/2024"], None, date(2024, 3, 4)),
        (["03.04.2024"], None, date(2024, 4, 3)),
        (["03/03/2024"], None, date(2024, 3, 3)),
        (["03/04/2024"], "day-first", date(2024, 4, 3)),
        (["03/04/2024"], None, "ambiguous"),
        (["03/04/2024", "25/04/2024", "04/25/2024"], None, "ambiguous"),
    ],
)
def test_order_of_day_and_month_is_inferred_from_the_column(values, order, expected):
    assert parse_dates(values, order)[values[0]] == expected


def test_numbers_are_dates_only_under_the_name_of_a_date():
    dates = [("year", 4), ("PublicationYear", 4), ("Date", 5), ("sentAt", 10), ("time", 10), ("created_utc", 10)]
    others = [("sentence", 4), ("candidate", 5), ("publisherId", 5), ("update_count", 4), ("response_time", 4)]
    assert [column for column in dates + others if is_numeric_date_column(*column)] == dates


@pytest.fixture(scope="module")
def news(new_cli):
    """February has three times the documents of January, so the raw count of every concept rises."""
    cli, rows = new_cli(), []
    for month, size in ((1, 30), (2, 90)):
        for index in range(size):
            subject = "relief valve" if index % 2 else "gear pump" if month == 1 else "steam turbine"
            text = f"The {subject} of unit {month}{index} failed.\n\nNet profit {month}{index},000 vs 900"
            rows.append(
                {"text": text, "Created": f"2024-0{month}-15", "us": f"0{month}/05/2024", "price": 2000 + index}
            )
    rows += [{"text": "A heat exchanger and a cooling tower exploded.", "Created": "2024-02-16"}] * 40
    rows.append({"text": "A boiler.", "Created": "unknown"})
    cli.annotate([row | {"id": f"story{index}"} for index, row in enumerate(rows)])
    return cli


def test_only_significant_changes_of_share_are_listed(news):
    rows = news.get_rows("trends", "c")
    assert [(row["period"], row["direction"], row["concept"], row["document_count"]) for row in rows] == [
        ("2024-02", "rising", "steam turbine", 45),
        ("2024-02", "falling", "gear pump", 0),
    ]
    cells = ((45, 91 * 45), (46, 91 * 76), (30, 30 * 76))
    g2 = 2 * sum(observed * math.log(observed * 121 / product) for observed, product in cells)
    assert rows[0]["p_value"] == pytest.approx(math.erfc(math.sqrt(g2 / 2)), rel=0.1)
    assert news.sql("SELECT concept FROM trends('c', date_column := 'Created') ORDER BY direction DESC") == [
        (row["concept"],) for row in rows
    ]


def test_detected_column_and_unreadable_dates_are_reported(news):
    notes = news("trends", "c", "--type", "Term", "--in", "2024").stderr
    assert "Column 'Created': 160 documents from 2024-01-15 to 2024-02-16, by month" in notes
    assert "unreadable date, such as 'unknown': 1" in notes


def test_ambiguous_dates_require_an_order(news):
    assert "Day and month are ambiguous in the column 'us'" in news.get_error("trends", "c", "--date-column", "US")
    assert "ambiguous" in news.get_error("sql", "FROM trends('c', date_column := 'us')")
    rows = news.get_rows("trends", "c", "--date-column", "us", "--date-order", "day-first")
    assert rows[0]["period"] == "2024-05-02"


def test_unusable_options_name_the_cause(news):
    assert "Specify one with --date-column: 'Created'" in news.get_error("trends", "c", "--date-column", "day")
    assert "lie in one quarter" in news.get_error("trends", "c", "--period", "quarter")
    assert "no concept of type persn" in news.get_error("trends", "c", "--type", "persn")
    assert "got dayfirst" in news.get_error("sql", "FROM trends('c', date_column := 'us', date_order := 'dayfirst')")
    assert "got months" in news.get_error("sql", "FROM trends('c', date_column := 'Created', period := 'months')")


def test_year_outside_the_dates_is_reported(news):
    assert "No document is in '1999'. The dates range from 2024-01-15" in news("trends", "c", "--in", "1999").stderr


def test_month_of_a_period_needs_no_leading_zero(news):
    assert {row["period"] for row in news.get_rows("trends", "c", "--in", "2024-2")} == {"2024-02"}


def test_baseline_is_the_six_previous_periods(cli):
    generator = random.Random(0)
    subjects = ["relief valve", "gear pump", "steam turbine"]
    counts = {(subject, day): generator.choice([0, 0, 1, 16]) for subject in subjects for day in range(1, 15)}
    rows = []
    for day, index in itertools.product(range(1, 15), range(20)):
        phrases = ["boiler", *(subject for subject in subjects if index < counts[subject, day])]
        text = " ".join(f"The {phrase} is in row {day}x{index}." for phrase in phrases)
        rows.append({"id": f"{day}-{index}", "text": text, "date": f"2024-01-{day:02}"})
    cli.annotate(rows)
    trends = cli.sql("SELECT concept, period, document_count, baseline_share FROM trends('c', period := 'day')")
    assert len(trends) > 10
    for concept, period, document_count, baseline_share in trends:
        day = int(period[-2:])
        baseline = [counts[concept, earlier] for earlier in range(max(day - 6, 1), day)]
        assert document_count == counts[concept, day]
        assert baseline_share == pytest.approx(sum(baseline) / len(baseline) / 20, abs=1e-4)
