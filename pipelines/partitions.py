"""The partitions of each cadence, in UTC, and the tags that ask one run for a range of them."""

from datetime import datetime

import dagster as dg

from aftercast.clock import real_now
from aftercast.engine.progress import first_partition
from aftercast.engine.stages import Cadence
from aftercast.home import Home
from pipelines.planner import Plan

_SCHEDULES = {Cadence.DAILY: "0 0 * * *", Cadence.SIX_HOURLY: "0 0,6,12,18 * * *"}
_KEY_FORMATS = {Cadence.DAILY: "%Y-%m-%d", Cadence.SIX_HOURLY: "%Y-%m-%d-%H:%M"}


def partitions_of(home: Home, cadence: Cadence) -> dg.TimeWindowPartitionsDefinition:
    # Dagster ends partitions by the real clock, which a pinned one may be ahead of.
    ahead = cadence.partition_of(home.now()) - cadence.partition_of(real_now())
    return dg.TimeWindowPartitionsDefinition(
        start=first_partition(home, cadence),
        # Under a clock pinned to the past, later days have not come.
        end=cadence.partition_of(home.pinned) + cadence.step if home.pinned else None,
        timezone="UTC",
        cron_schedule=_SCHEDULES[cadence],
        fmt=_KEY_FORMATS[cadence],
        # The partition in progress exists too: new records are graded in it.
        end_offset=1 + max(ahead // cadence.step, 0),
    )


def partition_key(cadence: Cadence, start: datetime) -> str:
    return start.strftime(_KEY_FORMATS[cadence])


def partition_starts(home: Home, cadence: Cadence) -> dict[str, datetime]:
    """Give the start of each partition so far, by its key."""
    first = first_partition(home, cadence)
    starts = (first + n * cadence.step for n in range((home.now() - first) // cadence.step + 1))
    return {partition_key(cadence, start): start for start in starts}


def range_tags(plan: Plan) -> dict[str, str]:
    return {
        "dagster/asset_partition_range_start": partition_key(plan.cadence, plan.start),
        "dagster/asset_partition_range_end": partition_key(plan.cadence, plan.end),
    }
