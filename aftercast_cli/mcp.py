"""`mcp`: Aftercast as tools for an AI agent."""

import typer

from aftercast.extras import require_extra
from aftercast_cli.common import open_home


def mcp(ctx: typer.Context) -> None:
    """Serve this home to an MCP client, over stdin and stdout. Needs the `mcp` extra."""
    require_extra("mcp", "`aftercast mcp`", "mcp")
    from aftercast_cli.mcp_server.server import AftercastServer

    AftercastServer(open_home(ctx)).run("stdio")
