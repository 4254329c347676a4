"""Serving this machine alone. Neither the report nor Dagster's UI has a login."""

import os
import re
import socket

from aftercast.errors import AftercastError

HOST = "127.0.0.1"
FOREIGN_HOST = f"Aftercast answers only to localhost and {HOST}. From elsewhere, use `ssh -L`.\n"
# Any port, since `ssh -L` may forward another one.
_OWN_NAME = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)


def is_own_host(header: str | None) -> bool:
    """Tell whether a `Host` header names this machine.

    A web page can make its own name resolve to loopback, and would then be allowed to read us.
    """
    return bool(_OWN_NAME.fullmatch(header or ""))


def listen(port: int, option: str) -> socket.socket:
    """Take a port on loopback. 0 takes a free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise AftercastError(
            f"Port {port} cannot be used: {cause}. Try another {option}."
        ) from None
