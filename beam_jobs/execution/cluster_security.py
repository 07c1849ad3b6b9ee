"""Mutual TLS for the local cluster, with a key that exists only for one run."""

import ssl
from contextlib import suppress
from typing import Any

from distributed import Security


class _IsolatedSocket(ssl.SSLSocket):
    """Keeps the failure of one connection from closing another.

    After a broken pipe, CPython 3.14 leaves the error in OpenSSL's queue for the thread. The next read that would
    block, on any socket, then raises it again. Dask serves all of a process's connections from one thread.
    """

    def read(self, *arguments: Any) -> Any:
        try:
            return super().read(*arguments)
        except ConnectionError:
            _clear_error_queue()
            raise

    def send(self, *arguments: Any) -> int:
        try:
            return super().send(*arguments)
        except ConnectionError:
            _clear_error_queue()
            raise


def _clear_error_queue() -> None:
    # The `ssl` module does not expose ERR_clear_error, but calls it when it rejects a cipher list.
    with suppress(ssl.SSLError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("none")


class ClusterSecurity(Security):
    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _isolate_sockets(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _isolate_sockets(super().get_listen_args(role))

    def get_client_settings(self) -> dict[str, str]:
        """Return Dask configuration for Beam's client, which accepts no `Security` object."""
        client = self.get_tls_config_for_role("client")
        return {
            "distributed.comm.tls.ca-file": client["ca_file"],
            "distributed.comm.tls.client.cert": client["cert"],
            "distributed.comm.tls.client.key": client["key"],
        }


def _isolate_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    arguments["ssl_context"].sslsocket_class = _IsolatedSocket
    return arguments
