"""The schedules. Each asks the planner what is owed, so a tick after downtime covers it all."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import dagster as dg

from aftercast.engine.stages import Cadence
from aftercast.home import Home
from pipelines import planner
from pipelines.activity import is_running
from pipelines.jobs import DESCRIPTIONS, JOB_NAMES, run_request
from resources.store import Store

# A check time is judged only once a price at or after it has been published.
_MINUTES_PAST_CHECK = 10
_HEAD_START = timedelta(minutes=5)


def left_to_schedules(home: Home) -> dict[Cadence, timedelta]:
    """Give the time for which the catch-up sensor leaves newly due work to the schedules."""
    if home.pinned:
        return {}
    return {
        Cadence.DAILY: home.settings.schedule.evening_delay + _HEAD_START,
        Cadence.SIX_HOURLY: timedelta(minutes=_MINUTES_PAST_CHECK) + _HEAD_START,
    }


def build_schedules(home: Home, jobs: Mapping[Cadence, Any]) -> list[dg.ScheduleDefinition]:
    evening = home.settings.schedule.evening
    crons = {
        Cadence.DAILY: f"{evening.minute} {evening.hour} * * *",
        Cadence.SIX_HOURLY: f"{_MINUTES_PAST_CHECK} 0,6,12,18 * * *",
    }
    return [_schedule(cadence, job, crons[cadence]) for cadence, job in jobs.items()]


def _schedule(cadence: Cadence, job: Any, cron: str) -> dg.ScheduleDefinition:
    @dg.schedule(
        name=f"{JOB_NAMES[cadence]}_schedule",
        description=DESCRIPTIONS[cadence],
        job=job,
        cron_schedule=cron,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def tick(context: dg.ScheduleEvaluationContext, store: Store) -> dg.RunRequest | dg.SkipReason:
        with store.open() as home:
            if is_running(home, context.instance, cadence):
                return dg.SkipReason("A run is under way. The catch-up sensor follows it up.")
            plans = [plan for plan in planner.outstanding(home) if plan.cadence is cadence]
        if not plans:
            return dg.SkipReason("Nothing is outstanding.")
        return run_request(plans[0], context.repository_def)

    return tick
