"""What Dagster shows of a restored home."""

import shutil

import dagster as dg

from aftercast.registry import STAGES
from tests.assets.shown import instance_of, page
from tests.conftest import Cli
from tests.integrity.world import LATE

TABLES = [stage.name for stage in STAGES if stage.table.columns]


def green(cli):
    with instance_of(cli) as instance:
        done = {key: instance.get_materialized_partitions(key) for key in instance.get_asset_keys()}
    # Under the story's earlier clock, partitions began earlier.
    return {key.to_user_string(): {day for day in done[key] if day >= "2025-02-24"} for key in done}


def test_the_partitions_are_as_in_the_old_home_and_no_stale_one_stays(original, tmp_path):
    original("backup", tmp_path / "backup.zip")
    new = Cli(tmp_path / "new", LATE)
    # The history of a ledger that was lost, and that had gone further than the backup.
    shutil.copytree(original.home / "dagster", new.home / "dagster")
    with instance_of(new) as instance:
        instance.report_runless_asset_event(
            dg.AssetMaterialization("due_skips", partition="2025-03-08")
        )
    assert not new("restore", tmp_path / "backup.zip").stderr

    before = green(original)
    assert green(new) == before
    assert [name for name in TABLES if not before.get(name)] == ["graphiti_mirror"]
    for day in before["counterfactuals"]:
        assert page(new, "counterfactuals", day) == page(original, "counterfactuals", day)
    for name in ("dagster/row_count", "latest rows"):
        assert page(new, "counterfactuals")[name] == page(original, "counterfactuals")[name]
    assert page(new, "skips") == page(original, "skips")
