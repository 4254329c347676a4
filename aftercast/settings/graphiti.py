"""The `[graphiti]` section."""

from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from aftercast.settings.base import Section

Backend = Literal["neo4j", "falkordb", "kuzu", "mcp"]

_BACKENDS: dict[str, Backend] = {
    **{name + tls: "neo4j" for name in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")},
    **dict.fromkeys(("falkor", "falkors", "redis", "rediss"), "falkordb"),
    **dict.fromkeys(("http", "https"), "mcp"),
    "kuzu": "kuzu",
}


class GraphitiSettings(Section):
    url: str | None = Field(
        None,
        description="Turns the mirror on: `bolt://` or `neo4j://` for Neo4j, `falkor://` for "
        "FalkorDB, `kuzu:FILE` for an embedded graph, or `http(s)://` for Graphiti's MCP server.",
    )
    group_id: str = Field(
        "auto_trader",
        pattern=r"^[A-Za-z0-9_-]+$",
        description="The Graphiti group to write under: letters, digits, `-` and `_`.",
    )
    user: str | None = Field(
        None, description="The database user (Neo4j: `neo4j`). GRAPHITI_PASSWORD is its password."
    )
    database: str | None = Field(
        None, description="Neo4j's database (default `neo4j`) or FalkorDB's graph (the group id)."
    )
    timeout_seconds: float = Field(
        20, gt=0, le=600, description="How long one request to the graph may take."
    )
    seconds_per_run: float = Field(
        120, ge=0, description="How long a run spends on a backlog. The next run goes on with it."
    )

    @field_validator("url")
    @classmethod
    def _usable(cls, url: str | None) -> str | None:
        if not url:
            return None
        scheme, _, rest = url.partition(":")
        if scheme not in _BACKENDS or not rest.strip("/"):
            raise ValueError(
                "write it like bolt://localhost:7687, falkor://localhost:6379, kuzu:graph.kuzu "
                "or http://localhost:8000/mcp/"
            )
        if scheme != "kuzu":
            parts = urlsplit(url)
            if "@" in parts.netloc:
                raise ValueError("leave the login out: set `user`, and GRAPHITI_PASSWORD in .env")
            if not parts.hostname or parts.port == 0:
                raise ValueError(f"it needs a host, like {scheme}://localhost")
        return url

    @property
    def backend(self) -> Backend | None:
        return _BACKENDS[self.url.partition(":")[0]] if self.url else None
