"""Converts the values of a version column to strings that sort from the oldest to the newest."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Context, Decimal
from email.utils import parsedate_to_datetime

import orjson

from beam_jobs.readers.tabular.fields import get_field
from beam_jobs.readers.values import NULL_STRINGS

_NUMBER = re.compile(r"[-+]?\d{1,39}(?:\.\d*)?(?:[eE][-+]?\d{1,2})?")
_RELEASE = re.compile(r"(?:[^\W\d]{1,10}[-_ ]?)?(\d{1,39})((?:\.\d{1,20}){0,8})")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?)(:.*?)(?: ?UTC)?)?")
_DAY_FIRST = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})\b(.*)")
_TWELVE_HOUR_TIME = re.compile(r",? (?:at )?(1[0-2]|0?[1-9])(:\d\d(?::\d\d(?:\.\d+)?)?)\s?([AP])M\b", re.IGNORECASE)
_SPACE_BEFORE_OFFSET = re.compile(r" (?=[-+]\d\d|Z$)")
_MONTH_NAME_FORMATS = (
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%Y %H:%M:%S", "%a %b %d %H:%M:%S %z %Y"),
    "%d/%b/%y %H:%M",  # Jira
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Adding the offset makes every supported number positive, and equally long.
_OFFSET = Decimal(2 * 10**40)
_DECIMAL_CONTEXT = Context(prec=60)


def format_revision(value: object) -> str:
    """Return the sort key of a number, a timestamp or a release such as v1.10.2. Null sorts first.

    Raises `ValueError` for any other `value`, because text order would silently select the wrong row.
    """
    if type(value) is int and abs(value) < 10**40:
        return f"{value + 2 * 10**40}.000000000"
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)) in ("$date", "$numberLong"):  # MongoDB
        return format_revision(*value.values())
    if value is None or (text := str(value).strip()) in NULL_STRINGS or not text:
        return ""
    if _NUMBER.fullmatch(text) and abs(number := Decimal(text)) < 10**40:
        return _format_number(number)
    if moment := _parse_timestamp(text):
        microseconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)
        return _format_number(Decimal(microseconds).scaleb(-6))
    if match := _RELEASE.fullmatch(text):
        return _format_number(Decimal(match[1])) + "".join(part.zfill(20) for part in match[2].split(".")[1:])
    raise ValueError(
        f"the version {text[:60]!r} is not a number or an unambiguous timestamp. Write dates as 2024-01-31 13:00:00"
    )


def read_stored_revision(metadata: str, column: str) -> str:
    """Return the sort key of `column` in a stored document's `metadata`, or that of null if it has no valid one."""
    try:
        return format_revision(get_field(orjson.loads(metadata), column))
    except ValueError:
        return ""


def _format_number(number: Decimal) -> str:
    return f"{_DECIMAL_CONTEXT.add(number, _OFFSET):.9f}"


def _format_24_hour_time(time: re.Match[str]) -> str:
    return f" {int(time[1]) % 12 + 12 * (time[3] in 'Pp'):02}{time[2]}"


def _parse_timestamp(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _TWELVE_HOUR_TIME.sub(_format_24_hour_time, text)
    if match := _DAY_FIRST.fullmatch(text):
        text = f"{match[3]}-{match[2]}-{match[1]}{match[4]}"
    if match := _YEAR_FIRST.fullmatch(text):
        time = f" {match[4]:0>2}{_SPACE_BEFORE_OFFSET.sub('', match[5])}" if match[4] else ""
        with suppress(ValueError):
            return datetime.fromisoformat(f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}{time}")
    # The parser of e-mail dates would take AM and PM for time zones.
    if not re.search(r"[AP]M\b", text, re.IGNORECASE):
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text)
    for date_format in _MONTH_NAME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, date_format)
    return None
