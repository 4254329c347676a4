"""What needs no extra: the episodes, the settings, and a home without a graph."""

import json
import sys

import pytest

from pipelines.build import build_defs


def test_episodes_are_the_final_results_as_add_memory_takes_them(cli):
    result = cli("counterfactuals", "--episodes")
    episodes = [json.loads(line) for line in result.stdout.splitlines()]

    assert len(episodes) == 4
    assert "1 no_data" in result.stderr
    assert "1 open" in result.stderr
    body = json.loads(episodes[2].pop("episode_body"))
    assert episodes[2] == {
        "name": "Counterfactual UP skipped 2024-02-01",
        "source": "json",
        "source_description": "Aftercast: what a skipped setup did afterwards",
        "group_id": "auto_trader",
        "reference_time": "2024-03-02T22:00:00Z",
    }
    assert body["skip_ref"] == "SkippedSetup UP 2024-02-01"
    assert (body["end_move_pct"], body["excess_move_pct"]) == (25, 23)
    assert body["summary"].endswith("moved +25.0% by 2024-03-02: missed extreme winner.")

    unscored = json.loads(cli("counterfactuals", "--episodes", "--status", "no_data").stdout)
    assert json.loads(unscored["episode_body"])["data_available"] is False
    assert len(cli("counterfactuals", "--episodes", "--reason", "WEAK").stdout.splitlines()) == 1
    cli("counterfactuals", "--episodes", "--status", "open", code=2)


def test_the_asset_exists_only_where_a_graph_is_named(cli):
    def assets():
        return {spec.key.path[-1] for spec in build_defs(cli.open()).resolve_all_asset_specs()}

    without = assets()
    cli.mirror_to("kuzu:graph.kuzu")
    assert assets() - without == {"graphiti_mirror"}


def test_without_the_extra_scoring_goes_on_and_the_extra_is_named(
    cli, unscored, mirror, monkeypatch
):
    for module in ("graphiti_core", "mcp"):
        monkeypatch.setitem(sys.modules, module, None)
    cli.mirror_to("kuzu:graph.kuzu")
    result = cli("run")
    assert "Scored 4 skips." in result.stdout
    assert "aftercast[graphiti]" in result.stderr

    cli.mirror_to("http://127.0.0.1:9/mcp/")
    assert "aftercast[graphiti]" in mirror()


@pytest.mark.parametrize(
    ("url", "more", "said"),
    [
        ("localhost:7687", "", "write it like bolt://"),
        ("bolt://me:hunter2@localhost", "", "GRAPHITI_PASSWORD"),
        ("bolt:localhost", "", "needs a host"),
        ("kuzu:graph.kuzu", "group_id = 'my group'", "graphiti.group_id"),
    ],
)
def test_bad_settings_are_refused_with_the_fix(cli, url, more, said):
    cli.mirror_to(url, more)
    result = cli("skip", "list", code=1)
    assert said in result.stderr
    assert "hunter2" not in result.output
