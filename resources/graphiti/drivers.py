"""graphiti-core's driver for each back end.

Build them outside an event loop: inside one, each starts work of its own in the background.
"""

import warnings
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from graphiti_core.driver.driver import GraphDriver, GraphProvider
from graphiti_core.driver.neo4j_driver import Neo4jDriver

from aftercast.home import Home
from aftercast.settings.graphiti import GraphitiSettings


class _Neo4jWithoutVectors(Neo4jDriver):
    """A driver that leaves out the embedding of each save, since Neo4j refuses a null one."""

    async def execute_query(self, cypher_query_: Any, **kwargs: Any) -> Any:
        lines = (line for line in cypher_query_.splitlines() if "CALL db.create.set" not in line)
        query: Any = "\n".join(lines)
        return await super().execute_query(query, **kwargs)


def make_driver(home: Home, password: str | None) -> GraphDriver:
    settings = home.settings.graphiti
    url = settings.url or ""
    if settings.backend == "kuzu":
        return _kuzu(home.path / Path(url.removeprefix("kuzu:").removeprefix("//")).expanduser())
    if settings.backend == "falkordb":
        return _falkordb(url, settings, password)
    return _Neo4jWithoutVectors(
        url, settings.user or "neo4j", password, settings.database or "neo4j"
    )


async def check(driver: Any) -> None:
    """Raise unless the database answers."""
    if driver.provider is GraphProvider.NEO4J:
        # A query would spend half a minute on retries, and then not say why.
        await driver.client.verify_connectivity()
    await driver.execute_query("RETURN 1")


async def close(driver: Any) -> None:
    await driver.close()
    if driver.provider is GraphProvider.KUZU:
        # Its driver leaves this to the garbage collector, and the file locked until then.
        driver.client.close()
        driver.db.close()


def _kuzu(file: Path) -> GraphDriver:
    from graphiti_core.driver.kuzu_driver import KuzuDriver

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return KuzuDriver(str(file))


def _falkordb(url: str, settings: GraphitiSettings, password: str | None) -> GraphDriver:
    from falkordb.asyncio import FalkorDB
    from graphiti_core.driver.falkordb_driver import FalkorDriver

    parts = urlsplit(url)
    connect: Any = FalkorDB
    client = connect(
        host=parts.hostname,
        port=parts.port or 6379,
        username=settings.user,
        password=password,
        ssl=parts.scheme in ("falkors", "rediss"),
        ssl_check_hostname=True,
        socket_timeout=settings.timeout_seconds,
        socket_connect_timeout=settings.timeout_seconds,
    )
    # On FalkorDB, Graphiti keeps each group in a graph of that name.
    return FalkorDriver(falkor_db=client, database=settings.database or settings.group_id)
