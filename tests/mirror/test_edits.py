"""The mirror after skips are edited, on a real embedded graph."""

from tests.mirror.test_database import CHIPS, EDGES, UP, read


def test_a_renamed_skip_leaves_no_node_or_edge_behind(cli, mirror):
    cli.mirror_to("kuzu:graph.kuzu")
    mirror()
    cli("skip", "edit", "CHIPA", "--cluster", "")
    cli("skip", "edit", "DOWN", "--date", "2024-03-28")
    again = ("--date", "2024-02-01", "--price", 100, "--reason", "late", "--side", "short")
    cli("skip", "add", "UP", *again)
    mirror()
    nodes, edges = read(cli)
    assert edges == [
        ("Counterfactual CHIPA skipped 2024-02-01", "SkippedSetup CHIPA 2024-02-01"),
        ("Counterfactual CHIPB skipped 2024-02-01", CHIPS),
        *EDGES[3:],
    ]
    assert [name for name in nodes if "DOWN" in name] == ["SkippedSetup DOWN 2024-03-28"]
    assert nodes[UP].attributes["side"] == '{"UP-2024-02-01": "long", "UP-2024-02-01-2": "short"}'
