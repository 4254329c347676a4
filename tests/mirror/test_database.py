"""The mirror on a real embedded graph, written and read through graphiti-core."""

import asyncio
import json
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

pytest.importorskip("graphiti_core", reason="the graphiti extra is not installed")
pytest.importorskip("kuzu", reason="Kuzu has no wheel for this platform")

from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode

from resources.graphiti import drivers as graphiti_drivers

UP, UP_RESULT = "SkippedSetup UP 2024-02-01", "Counterfactual UP skipped 2024-02-01"
CHIPS = "SkippedSetup 2024-02-01 chips"
EDGES = [
    ("Counterfactual CHIPA skipped 2024-02-01", CHIPS),
    ("Counterfactual CHIPB skipped 2024-02-01", CHIPS),
    ("Counterfactual DOWN skipped 2024-02-02", "SkippedSetup DOWN 2024-02-02"),
    ("Counterfactual GONE skipped 2024-02-02", "SkippedSetup GONE 2024-02-02"),
    (UP_RESULT, UP),
]


@pytest.fixture
def cli(cli):
    cli.mirror_to("kuzu:graph.kuzu")
    return cli


@contextmanager
def opened(cli):
    home = cli.open()
    driver = graphiti_drivers.make_driver(home, None)
    try:
        yield driver
    finally:
        asyncio.run(graphiti_drivers.close(driver))


def query(cli, cypher):
    with opened(cli) as driver:
        return asyncio.run(driver.execute_query(cypher))[0]


def read(cli, group="auto_trader"):
    """The nodes by name, and the edges as pairs of names."""
    with opened(cli) as driver:
        nodes = asyncio.run(EntityNode.get_by_group_ids(driver, [group]))
        edges = asyncio.run(EntityEdge.get_by_group_ids(driver, [group]))
    names = {node.uuid: node.name for node in nodes}
    assert len(set(names.values())) == len(nodes), "a name is doubled"
    pairs = sorted((names[edge.source_node_uuid], names[edge.target_node_uuid]) for edge in edges)
    return {node.name: node for node in nodes}, pairs


def test_skips_and_results_become_linked_nodes_and_a_rerun_adds_nothing(cli, mirror, states):
    assert "Mirrored 6 skips to Graphiti." in cli("run").stdout
    nodes, edges = read(cli)

    assert edges == EDGES
    assert len(nodes) == 10
    assert set(nodes["SkippedSetup UP 2024-03-25"].labels) == {"Entity", "SkippedSetup"}
    assert set(nodes[UP_RESULT].labels) == {"Entity", "Counterfactual"}
    (printed,) = (row for row in cli.json("counterfactuals") if row["skip_id"] == "UP-2024-02-01")
    assert nodes[UP_RESULT].attributes == {k: v for k, v in printed.items() if v is not None}
    assert (printed["skip_ref"], printed["end_move_pct"]) == (UP, 25)
    skip = nodes[UP].attributes
    assert (skip["reason"], skip["own_name_embedding"]) == ("chased 'price' $x", "mine")
    assert json.loads(skip["levels"]) == {"stop": 95}
    assert nodes[CHIPS].attributes["tickers"] == ["CHIPA", "CHIPB"]
    assert json.loads(nodes[CHIPS].attributes["price_at_skip"]) == {"CHIPA": 100, "CHIPB": 100.5}
    assert nodes["Counterfactual GONE skipped 2024-02-02"].attributes["data_available"] is False
    assert set(states().values()) == {"verified"}

    assert mirror() == ""
    # The same file under another spelling: the ledger has no marks for it, so all is rewritten.
    cli.mirror_to(f"kuzu:{cli.home / 'graph.kuzu'}")
    assert "Mirrored 6 skips" in mirror()
    again, edges = read(cli)
    assert edges == EDGES
    assert {node.uuid for node in again.values()} == {node.uuid for node in nodes.values()}

    assert "Mirrored 1 skip " in cli("run", now="2024-04-25T23:00Z").stdout
    assert ("Counterfactual UP skipped 2024-03-25", "SkippedSetup UP 2024-03-25") in read(cli)[1]


def test_the_users_own_nodes_are_linked_to_and_never_changed(cli, mirror):
    theirs = {"group_id": "auto_trader", "created_at": datetime(2024, 2, 2, tzinfo=UTC)}
    down = "SkippedSetup DOWN 2024-02-02"
    existing = [
        EntityNode(uuid="theirs", name=UP, summary="in their words", **theirs),
        EntityNode(name=CHIPS, **theirs | {"group_id": "another_group"}),
        EpisodicNode(
            uuid="episode",
            name=down,
            source=EpisodeType.json,
            source_description="",
            content="{}",
            valid_at=theirs["created_at"],
            **theirs,
        ),
    ]
    with opened(cli) as driver:
        for node in existing:
            asyncio.run(node.save(driver))
    mirror()

    nodes, edges = read(cli)
    assert (nodes[UP].uuid, nodes[UP].summary) == ("theirs", "in their words")
    assert edges == [edge for edge in EDGES if edge[1] != down]
    assert down not in nodes
    mentions = query(cli, "MATCH (e:Episodic)-[:MENTIONS]->(n) RETURN e.uuid AS e, n.name AS n")
    assert mentions == [{"e": "episode", "n": "Counterfactual DOWN skipped 2024-02-02"}]

    for skip in ("UP-2024-02-01", "GONE-2024-02-02", "CHIPB-2024-02-01"):
        cli("skip", "void", skip, "--yes")
    mirror()
    nodes, edges = read(cli)
    assert nodes[UP].uuid == "theirs"
    assert edges == EDGES[:1]
    assert not [name for name in nodes if "GONE" in name or "CHIPB" in name or name == UP_RESULT]
    assert nodes[CHIPS].attributes["tickers"] == ["CHIPA"]


def test_an_outage_holds_up_nothing_and_the_next_run_makes_it_good(cli, unscored, mirror, states):
    hold = "import kuzu, sys; db = kuzu.Database(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, cli.home / "graph.kuzu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        result = cli("run")
    assert "Scored 4 skips." in result.stdout
    assert "kuzu:graph.kuzu cannot be used" in result.stderr
    assert set(states().values()) == {"waiting"}

    cli("run")
    assert read(cli)[1] == EDGES
    assert set(states().values()) == {"verified"}

    (cli.home / "graph.kuzu").unlink()
    mirror()
    assert read(cli)[1] == EDGES


def test_an_edge_that_cannot_be_read_back_fails_only_its_own_skip(cli, mirror, states, monkeypatch):
    save = EntityEdge.save

    async def lose_one(edge, driver):
        return None if edge.fact.startswith("DOWN") else await save(edge, driver)

    with monkeypatch.context() as patch:
        patch.setattr(EntityEdge, "save", lose_one)
        assert "Graphiti refused 1 skip" in mirror()
    assert {skip for skip, state in states().items() if state != "verified"} == {"DOWN-2024-02-02"}

    assert "Mirrored 1 skip " in mirror()
    assert read(cli)[1] == EDGES


def test_a_backlog_is_spread_over_runs_under_the_chosen_group(cli, mirror):
    cli.mirror_to("kuzu:graph.kuzu", "seconds_per_run = 0\ngroup_id = 'desk-7'")
    assert "4 skips left for the next run" in mirror()
    assert "3 skips left for the next run" in mirror()
    assert read(cli, "desk-7")[1] == [*EDGES[:2], EDGES[-1]]


@pytest.mark.parametrize("scheme", ["bolt", "falkor"])
def test_a_server_that_hangs_up_is_an_outage(cli, mirror, states, scheme, monkeypatch):
    from tests.standins.server import StandIn

    monkeypatch.setenv("GRAPHITI_PASSWORD", "hunter2-for-tests")
    with StandIn() as not_a_graph:
        cli.mirror_to(not_a_graph.url.replace("http", scheme), "timeout_seconds = 1")
        said = mirror()
    assert "cannot be used" in said
    assert "hunter2" not in said
    assert set(states().values()) == {"waiting"}


def test_neo4j_is_not_asked_to_store_a_missing_embedding(cli):
    sent = []

    class Recorder:
        async def execute_query(self, cypher, **_):
            sent.append(" ".join(cypher.split()))

    cli.mirror_to("bolt://127.0.0.1:9")
    driver = graphiti_drivers.make_driver(cli.open(), None)
    asyncio.run(driver.client.close())
    driver.client = Recorder()
    shared = {"name": "n", "group_id": "g", "created_at": datetime.now(UTC)}
    edge = EntityEdge(source_node_uuid="a", target_node_uuid="b", fact="f", **shared)
    for item in (EntityNode(**shared), edge):
        asyncio.run(item.save(driver))

    assert sent[0].endswith("SET n = $entity_data RETURN n.uuid AS uuid")
    assert sent[1].endswith("SET e = $edge_data RETURN e.uuid AS uuid")
