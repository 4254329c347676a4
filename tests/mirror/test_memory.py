"""The `add_memory` route, against a stand-in for Graphiti's MCP server."""

import json

import pytest

pytest.importorskip("mcp", reason="the graphiti extra is not installed")

from resources.graphiti.memory import MemoryServer
from tests.standins.graphiti import GraphitiStandIn

SCORED = {"CHIPA-2024-02-01", "CHIPB-2024-02-01", "UP-2024-02-01", "DOWN-2024-02-02"}


@pytest.fixture
def server(cli):
    stand_in = GraphitiStandIn()
    stand_in.start()
    cli.mirror_to(stand_in.url)
    yield stand_in
    stand_in.stop()


def test_final_results_are_handed_over_once(cli, server, states, monkeypatch):
    monkeypatch.setenv("GRAPHITI_TOKEN", "token-for-tests")
    assert "Handed 4 skips to Graphiti's MCP server" in cli("run").stdout

    printed = cli("counterfactuals", "--episodes").stdout.splitlines()
    assert server.episodes == [json.loads(line) for line in printed]
    assert states() == dict.fromkeys(SCORED, "handed_over")
    assert server.authorizations == {b"Bearer token-for-tests"}

    cli("skip", "rescore", "DOWN", "--reason", "checking", "--yes")
    cli.mirror_to(server.url.rstrip("/"))
    cli("run", now="2024-04-25T23:00Z")
    assert server.names[4:] == ["Counterfactual UP skipped 2024-03-25"]


def test_what_certainly_did_not_arrive_is_sent_again(mirror, server, states):
    server.stop()
    assert "cannot be used" in mirror()
    assert states() == dict.fromkeys(SCORED, "waiting")

    server.start()
    server.errors, server.tool_errors = {"CHIPA"}, {"UP"}
    assert "refused 2 skips" in mirror()
    assert states()["CHIPA-2024-02-01"] == states()["UP-2024-02-01"] == "failed"

    server.errors = server.tool_errors = set()
    mirror()
    assert len(server.names) == len(set(server.names)) == 4


def test_a_server_that_stops_between_two_episodes_loses_none(mirror, server, states, monkeypatch):
    add = MemoryServer.add

    def add_then_stop(self, episode):
        add(self, episode)
        server.stop()

    with monkeypatch.context() as patch:
        patch.setattr(MemoryServer, "add", add_then_stop)
        mirror()
    assert sorted(states().values()) == ["handed_over", "waiting", "waiting", "waiting"]

    server.start()
    mirror()
    assert len(server.names) == len(set(server.names)) == 4


def test_an_episode_that_got_no_answer_is_never_sent_again(cli, mirror, server, states):
    cli.mirror_to(server.url, "timeout_seconds = 10")
    server.stalls = {"CHIPB"}
    assert "Graphiti may not have CHIPB-2024-02-01" in mirror()

    server.stalls = set()
    mirror()
    assert len(server.names) == len(set(server.names)) == 4
    assert states() == dict.fromkeys(SCORED, "handed_over") | {"CHIPB-2024-02-01": "unconfirmed"}


def test_nor_is_one_that_a_crash_cut_short(mirror, server, states, monkeypatch):
    add = MemoryServer.add

    def add_then_crash(self, episode):
        add(self, episode)
        raise RuntimeError("crash")

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="crash"):
        patch.setattr(MemoryServer, "add", add_then_crash)
        mirror()
    assert "Graphiti may not have CHIPA-2024-02-01" in mirror()
    assert mirror() == ""
    assert len(server.names) == len(set(server.names)) == 4
