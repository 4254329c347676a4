"""Serving the report on loopback, read-only.

Pages are made by a process that starts with the first request and ends when none has come for a
while, so an idle `up` holds neither pandas nor any results.
"""

import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from aftercast.home import Home
from pipelines.loopback import FOREIGN_HOST, HOST, is_own_host

_IDLE_SECONDS = 600
_FAILED = b"The report could not be made. `aftercast report` shows why.\n"
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serving_report(home: Home, listener: socket.socket) -> Iterator[str]:
    """Serve on a listening socket, and give the address."""
    with closing(_Renderer(home)) as renderer, _Server(listener, renderer) as server:
        threading.Thread(target=server.serve_forever, args=(2,), daemon=True).start()
        try:
            yield f"http://{HOST}:{listener.getsockname()[1]}"
        finally:
            server.shutdown()


class _Renderer:
    """Passes each URL to the process that makes pages, one at a time."""

    def __init__(self, home: Home) -> None:
        self._opening = home.path, home.pinned, home.offline
        self._process: subprocess.Popen[bytes] | None = None
        self._turn, self._timer = threading.Lock(), threading.Timer(0, self._rest)

    def answer(self, url: str) -> tuple[HTTPStatus, bytes] | None:
        with self._turn:
            self._timer.cancel()
            if self._process is None or self._process.poll() is not None:
                # -P: Python would look for modules in the working folder.
                command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
                self._process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, start_new_session=True
                )
                assert self._process.stdin
                self._process.stdin.write(pickle.dumps(self._opening))
            process = self._process
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps(url))
                process.stdin.flush()
                reply: tuple[HTTPStatus, bytes] = pickle.load(process.stdout)
            except (OSError, ValueError, EOFError, pickle.UnpicklingError):
                self.close()
                return None
            self._timer = threading.Timer(_IDLE_SECONDS, self._rest)
            self._timer.daemon = True
            self._timer.start()
            return reply

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _rest(self) -> None:
        with self._turn:
            self.close()


class _Server(ThreadingHTTPServer):
    def __init__(self, listener: socket.socket, renderer: _Renderer) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.renderer = listener, renderer


class _Handler(BaseHTTPRequestHandler):
    """Answers GET and HEAD. The base class refuses every other method."""

    server: _Server
    timeout = 60

    def do_GET(self) -> None:
        if not is_own_host(self.headers["Host"]):
            self._send(HTTPStatus.FORBIDDEN, FOREIGN_HOST.encode(), "text/plain")
        elif reply := self.server.renderer.answer(self.path):
            self._send(*reply, "text/html")
        else:
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, _FAILED, "text/plain")

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: an address can hold a reason or an account's name."""

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        about = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        self.send_response(status)
        for name, value in (about | _HEADERS).items():
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)


def _make_pages() -> None:
    """Answer the URLs on standard input, until `up` closes it or dies."""
    from aftercast.report.site import Site

    with suppress(EOFError, BrokenPipeError):
        site = Site(partial(Home.open, *pickle.load(sys.stdin.buffer)))
        while True:
            sys.stdout.buffer.write(pickle.dumps(site.answer(pickle.load(sys.stdin.buffer))))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _make_pages()
