"""Access to the SQL files in `warehouse/sql`."""

from functools import cache
from pathlib import Path


@cache
def read_sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")
