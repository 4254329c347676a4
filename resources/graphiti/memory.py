"""Graphiti's MCP server, of which only `add_memory` is used."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, SessionNotFoundError
from mcp.client.oauth import BearerAuth
from mcp.types import CallToolResult, TextContent

from aftercast.home import Home
from aftercast.mirror.ports import GraphDown, NoAnswer, RecordRefused
from resources.graphiti.errors import cause_of

TOKEN_NAME = "GRAPHITI_TOKEN"
TOOL = "add_memory"


@contextmanager
def open_memory(home: Home) -> Iterator["MemoryServer"]:
    settings, token = home.settings.graphiti, home.secret(TOKEN_NAME)
    with start_blocking_portal() as portal:
        session = ExitStack()
        try:
            yield MemoryServer(portal, session, str(settings.url), token, settings.timeout_seconds)
        finally:
            # Whatever was handed over stands, however the goodbye goes.
            with suppress(Exception):
                session.close()


class MemoryServer:
    def __init__(
        self,
        portal: BlockingPortal,
        session: ExitStack,
        url: str,
        token: str | None,
        timeout: float,
    ) -> None:
        self._portal, self._token = portal, token
        self._place = f"Graphiti's MCP server at {url.partition('?')[0]}"
        try:
            client = Client(
                url,
                read_timeout_seconds=timeout,
                keep_open_on_network_error=True,
                validate_tool_results=False,
                auth=BearerAuth(token) if token else None,
            )
            self._client = session.enter_context(portal.wrap_async_context_manager(client))
            tools = portal.call(self._client.list_tools).tools
        except Exception as error:
            raise GraphDown(self._trouble(error)) from None
        if all(tool.name != TOOL for tool in tools):
            raise GraphDown(f"{self._place} has no `{TOOL}` tool. Check `graphiti.url`.")

    def add(self, episode: dict[str, str]) -> None:
        try:
            result = self._portal.call(self._client.call_tool, TOOL, episode)
        except Exception as error:
            raise (GraphDown if _never_arrived(error) else NoAnswer)(self._trouble(error)) from None
        if refusal := _refusal(result):
            raise RecordRefused(cause_of(refusal, self._token))

    def _trouble(self, error: Exception) -> str:
        return f"{self._place} cannot be used: {cause_of(error, self._token)}"


def _never_arrived(error: Exception) -> bool:
    cause = error.__cause__
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
        # A GET is the client going back for the answer to a call that did arrive.
        return cause.request.method == "POST"
    return isinstance(error, SessionNotFoundError)


def _refusal(result: CallToolResult) -> str | None:
    """Find the error in a result, if any. The server reports its own in an `error` field."""
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    if result.is_error:
        return text or "It gave no reason."
    reply: Any = result.structured_content
    if reply is None:
        with suppress(ValueError):
            reply = json.loads(text)
    if isinstance(reply, dict):
        reply = reply.get("result", reply)
    return str(reply["error"]) if isinstance(reply, dict) and reply.get("error") else None
