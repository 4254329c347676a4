"""A small graph of partitioned assets, run on a home's instance. As a script, it runs once."""

import os
import signal
import sys
import warnings
from datetime import date, timedelta

import dagster as dg
import sqlalchemy as sa
from dagster._core.storage.partition_status_cache import get_and_update_asset_status_cache_value

from aftercast.home import Home
from pipelines.instance import open_instance

warnings.filterwarnings("ignore", category=dg.BetaWarning)

START = date(2015, 1, 1)
DAYS = dg.DailyPartitionsDefinition(start_date=str(START), end_date="2024-01-01")
RANGES = {"partitions_def": DAYS, "backfill_policy": dg.BackfillPolicy.single_run()}
CHART = "x" * 200_000


@dg.asset(check_specs=[dg.AssetCheckSpec("schema", asset="bars")], **RANGES)
def bars(context):
    context.add_asset_metadata({"chart": CHART}, partition_key=context.partition_key_range.end)
    checked = dg.AssetCheckResult(passed=True)
    return dg.MaterializeResult(metadata={"rows": 7}, check_results=[checked])


@dg.asset(deps=[bars], **RANGES)
def grades(context):
    if context.run.tags["fails"] == "True":
        raise dg.Failure("No prices.")
    return dg.MaterializeResult()


JOB = dg.Definitions([bars, grades], jobs=[dg.define_asset_job("all")]).resolve_job_def("all")


def days(first, last):
    return [str(START + timedelta(days=number)) for number in range(first, last + 1)]


def run(instance, first, last, fails=False):
    start, *_, end = days(first, first) + days(last, last)
    tags = {
        "dagster/asset_partition_range_start": start,
        "dagster/asset_partition_range_end": end,
        "fails": str(fails),
    }
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    result = JOB.execute_in_process(quiet, instance, tags=tags, raise_on_error=False)
    assert result.success != fails
    return result.run_id


def colours(instance, asset):
    """The green and the red partitions as the UI finds them, with nothing cached."""
    instance.event_log_storage.wipe_asset_cached_status(asset.key)
    status = get_and_update_asset_status_cache_value(instance, asset.key, DAYS)
    green = status.deserialize_materialized_partition_subsets(DAYS)
    red = status.deserialize_failed_partition_subsets(DAYS)
    return sorted(green.get_partition_keys()), sorted(red.get_partition_keys())


def _die_inside_the_second_batch():
    batches = []

    @sa.event.listens_for(sa.Engine, "after_cursor_execute")
    def _(conn, cursor, statement, *rest):
        batches.extend([statement] if "INTO asset_event_tags" in statement else [])
        if len(batches) == 2:
            os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    folder, first, last, *dies = sys.argv[1:]
    if dies:
        _die_inside_the_second_batch()
    print("ready", flush=True)
    sys.stdin.read()
    with open_instance(Home.open(folder)) as opened:
        run(opened, int(first), int(last))
