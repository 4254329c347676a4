"""Keeping web pages away from Dagster's UI, whose GraphQL launches runs and has no login."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pipelines.loopback import FOREIGN_HOST, is_own_host


def refusing_foreigners(app: ASGIApp) -> ASGIApp:
    """Answer 403 to a request or a websocket whose `Host` or `Origin` is not this machine."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(FOREIGN_HOST, 403)(scope, receive, send)

    return guarded


def _is_own(headers: Headers) -> bool:
    # Any page may post to 127.0.0.1, or open a websocket there. Its browser then sends its origin.
    origins = [origin.partition("://")[2] for origin in headers.getlist("origin")]
    return all(map(is_own_host, [headers.get("host"), *origins]))
