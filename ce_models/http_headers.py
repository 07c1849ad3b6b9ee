"""Header parsing that httpx lacks, for the Spotlight and download clients. It imports only the standard library."""

import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def parse_retry_after(headers: Mapping[str, str]) -> float:
    """Return the delay in seconds that `Retry-After` gives as seconds or a date, or 0 if it is absent or invalid."""
    value = headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    try:
        return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(value)) else 0
    except (ValueError, OverflowError):
        return 0
