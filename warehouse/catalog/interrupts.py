"""Interrupt running DuckDB queries, during which Python cannot run its signal handlers."""

from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_connections: WeakValueDictionary[int, DuckDBPyConnection] = WeakValueDictionary()


def register_connection(connection: DuckDBPyConnection) -> None:
    _connections[id(connection)] = connection


def interrupt_queries() -> None:
    """Interrupt the query of every registered connection. Any thread may call this."""
    for reference in _connections.valuerefs():
        if (connection := reference()) is not None:
            from duckdb import ConnectionException

            with suppress(ConnectionException):  # The connection is closed.
                connection.interrupt()
