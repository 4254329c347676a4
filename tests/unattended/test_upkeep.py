"""The sensor that keeps a healthy home green."""

import dagster as dg
import pytest

from assets.metadata import WHY_EMPTY
from pipelines import upkeep
from pipelines.build import build_defs
from tests.assets.shown import instance_of, page
from tests.made_up import store
from tests.unattended.scene import skip

SETTINGS = """
[partitions]
daily_start = 2024-04-20
six_hourly_start = 2024-04-27
[report]
refresh = false
"""


@pytest.fixture
def tick(cli):
    """Ticks the sensor and carries out its runs, as the daemon would. Gives the runs' ranges."""
    cli.configure(SETTINGS)
    cli.now, state = "2024-04-29T23:00Z", {"cursor": None}

    def once():
        defs = build_defs(cli.open())
        repository, ranges = defs.get_repository_def(), []
        with instance_of(cli) as instance:
            context = dg.build_sensor_context(
                instance, state["cursor"], definitions=defs, resources=defs.resources
            )
            result = repository.get_sensor_def("ui_upkeep").evaluate_tick(context)
            state["cursor"] = result.cursor
            for request in result.run_requests:
                defs.resolve_job_def(request.job_name).execute_in_process(
                    instance=instance, asset_selection=request.asset_selection, tags=request.tags
                )
                ranges.append([day for tag, day in request.tags.items() if "range" in tag])
        return ranges

    return once


def missing(cli):
    specs = build_defs(cli.open()).resolve_all_asset_specs()
    with instance_of(cli) as instance:
        return sum(
            key not in done
            for spec in specs
            if spec.partitions_def
            for done in [instance.get_materialized_partitions(spec.key)]
            for key in spec.partitions_def.get_partition_keys()
        )


def test_an_empty_home_turns_green_over_several_ticks_without_a_run(cli, tick, monkeypatch):
    monkeypatch.setattr(upkeep, "MOST_A_TICK", 100)
    assert (tick(), missing(cli)) == ([], 12 * 10 + 3 * 12 - 100)
    assert (tick(), missing(cli)) == ([], 0)
    assert page(cli, "positions", "2024-04-22")[WHY_EMPTY] == upkeep.NO_RECORDS
    assert page(cli, "skips")["skips"] == 0


def test_early_days_and_a_new_day_are_filled_in_and_the_overview_stays(cli, tick):
    store(cli.open())
    skip(cli, "ACME", "2024-04-17")
    # What is owed is left to the catch-up sensor.
    assert tick() == []
    assert page(cli, "skips")["skips"] == 1
    cli("run")
    assert (tick(), missing(cli)) == ([["2024-04-29", "2024-04-29"]], 0)
    assert page(cli, "counterfactuals", "2024-04-22")[WHY_EMPTY] == upkeep.BEFORE_RECORDS
    assert page(cli, "counterfactuals")["all rows"] == "1 scored"
    assert tick() == []

    cli.now = "2024-04-30T00:01Z"
    assert (tick(), missing(cli)) == ([["2024-04-30", "2024-04-30"]], 0)
