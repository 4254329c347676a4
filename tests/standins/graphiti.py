"""Graphiti's MCP server, on the real SDK: `add_memory` only queues, and never deduplicates."""

import socket
import threading
import time

import anyio
import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError


class GraphitiStandIn:
    """Keeps its address, so it can be stopped and started. Faults are by part of a name."""

    def __init__(self):
        self.episodes = []
        self.authorizations = set()
        # An ordinary result with an `error` field, a tool error, and a call that is never answered.
        self.errors, self.tool_errors, self.stalls = set(), set(), set()
        self._port = 0
        self._server = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}/mcp/"

    @property
    def names(self):
        return [episode["name"] for episode in self.episodes]

    def start(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        config = uvicorn.Config(self._app(), log_config=None, timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while self._thread.is_alive() and not self._server.started:
            time.sleep(0.01)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def _app(self):
        server = MCPServer("Graphiti stand-in", log_level=None)

        @server.tool()
        async def add_memory(
            name: str,
            episode_body: str,
            group_id: str | None = None,
            source: str = "text",
            source_description: str = "",
            uuid: str | None = None,
            reference_time: str | None = None,
        ) -> dict[str, str]:
            if any(part in name for part in self.errors):
                return {"error": "Services not initialized"}
            if any(part in name for part in self.tool_errors):
                raise ToolError("The queue is full")
            episode = {
                "name": name,
                "episode_body": episode_body,
                "source": source,
                "source_description": source_description,
                "group_id": group_id,
                "reference_time": reference_time,
            }
            self.episodes.append(episode | ({"uuid": uuid} if uuid else {}))
            while any(part in name for part in self.stalls):
                await anyio.sleep(0.05)
            return {"message": f"Episode '{name}' queued for processing in group '{group_id}'"}

        app = server.streamable_http_app()

        async def watched(scope, receive, send):
            if scope["type"] == "http":
                self.authorizations.add(dict(scope["headers"]).get(b"authorization"))
            await app(scope, receive, send)

        return watched
