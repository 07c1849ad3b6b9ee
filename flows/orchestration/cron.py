"""Validate cron expressions with the parser that Prefect's scheduler uses."""

import re
import runpy
from functools import cache
from importlib.metadata import distribution
from typing import Any


def validate_cron(expression: str) -> str:
    """Return `expression` with normalized whitespace, or raise `ValueError`."""
    fields = expression.split()
    try:
        if len(fields) != 5:
            raise ValueError(f"expected 5 fields, found {len(fields)}")
        if any(re.fullmatch(r"[rh]([(/].*)?", field, re.IGNORECASE) for field in fields):
            raise ValueError("Prefect does not support random or hashed fields")
        # Computing a date also rejects an expression that never fires, such as February 30.
        _load_croniter()(" ".join(fields)).get_next()
    except ValueError as error:
        raise ValueError(f'invalid cron expression {expression!r} (example: "0 3 * * mon"): {error}') from None
    return " ".join(fields)


@cache
def _load_croniter() -> Any:
    # Loaded by path: importing `prefect` would fix its settings before the configuration has named the workspace.
    return runpy.run_path(str(distribution("prefect").locate_file("prefect/_vendor/croniter/croniter.py")))["croniter"]
