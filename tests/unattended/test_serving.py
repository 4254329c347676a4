"""How `up` watches Dagster, with a small script in its place so that it can die on cue."""

import socket
import sys
import threading

import pytest

from aftercast.errors import AftercastError
from pipelines import serving
from pipelines.serving import Server

# Answers the one query that `up` makes, as Dagster does once it has loaded, and ends.
BRIEFLY = """
import http.server, json, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        entry = {"locationOrLoadError": {"__typename": "RepositoryLocation"}}
        self.send_response(200)
        self.end_headers()
        answer = {"data": {"workspaceOrError": {"locationEntries": [entry]}}}
        self.wfile.write(json.dumps(answer).encode())
port = int(sys.argv[sys.argv.index("--port") + 1])
http.server.HTTPServer(("127.0.0.1", port), Handler).handle_request()
"""


@pytest.fixture
def server(home):
    return Server(home, 0, threading.Event())


def test_a_port_in_use_is_refused_with_the_fix(server):
    with socket.create_server((serving.HOST, 0)) as taken:
        server.port = taken.getsockname()[1]
        with pytest.raises(AftercastError, match="Try another --port"):
            server.serve(print, print)


def test_a_first_start_that_fails_is_an_error_that_names_the_log(server, monkeypatch):
    monkeypatch.setattr(serving, "_DAGSTER", [sys.executable, "-c", "raise SystemExit('No.')"])
    with pytest.raises(AftercastError, match=r"stopped while starting.*up\.log"):
        server.serve(print, print)
    assert serving.log_file(server.home).read_text() == "No.\n"


def test_a_dagster_that_dies_later_is_started_again(server, monkeypatch):
    monkeypatch.setattr(serving, "_DAGSTER", [sys.executable, "-c", BRIEFLY])
    heard = []

    def ready(url):
        heard.append(url)
        if heard.count(url) == 2:
            server.stop.set()

    server.serve(ready, heard.append)
    assert heard[0] == heard[2] == server.url
    assert heard[1].startswith("Dagster stopped. Starting it again")
