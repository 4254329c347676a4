"""The configured Graphiti graph. Its libraries are an extra, imported only on connecting."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec

from aftercast.errors import AftercastError
from aftercast.extras import require_extra
from aftercast.home import Home
from aftercast.mirror.ports import Database, Memory

_NEEDED_BY = "The Graphiti mirror"


class GraphitiConnection:
    """A Graphiti graph: its database, or its MCP server."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def database(self) -> AbstractContextManager[Database]:
        require_extra("graphiti", _NEEDED_BY, "graphiti_core")
        backend = str(self._home.settings.graphiti.backend)
        if backend == "kuzu" and not find_spec(backend):
            raise AftercastError(
                "Kuzu is not installed. On macOS and Windows it needs Python 3.13 or older."
            )
        require_extra("graphiti", _NEEDED_BY, backend)
        _silence("graphiti_core", "neo4j")
        with _environment_kept():
            from resources.graphiti.database import open_database

        return open_database(self._home)

    def memory(self) -> AbstractContextManager[Memory]:
        require_extra("graphiti", _NEEDED_BY, "mcp")
        _silence("mcp.client")
        from resources.graphiti.memory import open_memory

        return open_memory(self._home)


def _silence(*names: str) -> None:
    """Mute these loggers, which would log each failure with its query and the user's records."""
    for logger in map(logging.getLogger, names):
        logger.handlers, logger.propagate = [logging.NullHandler()], False


@contextmanager
def _environment_kept() -> Iterator[None]:
    """Undo additions to the environment. On import, graphiti-core loads any `.env` it finds."""
    before = set(os.environ)
    try:
        yield
    finally:
        for name in set(os.environ) - before:
            del os.environ[name]
        os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
