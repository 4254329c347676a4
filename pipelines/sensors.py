"""The sensors. Only catching up and upkeep launch runs; the rest is not worth a process."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any

import dagster as dg

from aftercast import daemon
from aftercast.engine.stages import Cadence
from aftercast.home import Home
from aftercast.wording import counted
from assets.stage import cause_of
from pipelines import planner
from pipelines.activity import is_running, write_off_dead_runs
from pipelines.backoff import Tries, next_try
from pipelines.jobs import run_request
from pipelines.operations.delivery import deliver_on_tick
from pipelines.operations.inbox import import_inbox
from pipelines.operations.trouble import alert_on_dead_feeds, alert_on_failed_run
from pipelines.schedules import left_to_schedules
from pipelines.upkeep import ui_upkeep
from resources.store import Store
from resources.telegram.resource import TelegramResource

# Failures and dead feeds are looked for this many times less often than new work.
_SELDOM = 6


def build_sensors(home: Home, jobs: Mapping[Cadence, Any]) -> list[dg.SensorDefinition]:
    chat, status = home.settings.chat, dg.DefaultSensorStatus

    def every(checks: int) -> dict[str, Any]:
        return {
            "minimum_interval_seconds": checks * home.settings.schedule.check_seconds,
            "default_status": status.RUNNING,
        }

    return [
        dg.sensor(jobs=list(jobs.values()), description=catch_up.__doc__, **every(1))(catch_up),
        dg.sensor(jobs=list(jobs.values()), description=ui_upkeep.__doc__, **every(1))(ui_upkeep),
        dg.sensor(description=inbox.__doc__, **every(1))(inbox),
        dg.sensor(description=deliver_alerts.__doc__, **every(1))(deliver_alerts),
        dg.sensor(description=feed_down.__doc__, **every(_SELDOM))(feed_down),
        dg.run_failure_sensor(description=run_failed.__doc__, **every(_SELDOM))(run_failed),
        dg.sensor(
            description=telegram_commands.__doc__,
            minimum_interval_seconds=chat.poll_seconds,
            default_status=status.RUNNING if chat.commands else status.STOPPED,
        )(telegram_commands),
    ]


def catch_up(context: dg.SensorEvaluationContext, store: Store) -> dg.SensorResult:
    """Runs whatever is owed: missed days, new or backdated records, and retries."""
    cursor = json.loads(context.cursor or "{}")
    # Whoever restarts Aftercast has probably fixed something, so the back-off starts afresh.
    start = os.environ.get(daemon.START_VARIABLE, "")
    earlier = cursor["tries"] if cursor.get("start") == start else {}
    tries, requests = {}, []
    held: list[str] = []
    with _ticking(store) as home:
        write_off_dead_runs(home, context.instance)
        # Asked before planning, since a run that ends in between would leave a stale plan.
        busy = [cadence for cadence in Cadence if is_running(home, context.instance, cadence)]
        for plan in planner.outstanding(home, left_to_schedules(home)):
            name, due = plan.cadence.name, False
            tried = Tries(*earlier[name]) if name in earlier else None
            if plan.cadence not in busy:
                due, tried = next_try(plan, tried, time.time(), home.settings.schedule)
            if tried:
                tries[name] = astuple(tried)
            if due:
                requests.append(run_request(plan, context.repository_def))
            else:
                held += plan.reasons
    idle = f"Later: {', '.join(dict.fromkeys(held))}." if held else "Nothing is outstanding."
    return dg.SensorResult(
        requests,
        skip_reason=None if requests else idle,
        cursor=json.dumps({"start": start, "tries": tries}),
    )


def inbox(store: Store) -> dg.SkipReason:
    """Imports the files of skips in the home's inbox folder."""
    with _ticking(store) as home:
        return dg.SkipReason(" ".join(import_inbox(home)) or "No file is ready.")


def deliver_alerts(store: Store, telegram: TelegramResource) -> dg.SkipReason:
    """Sends queued alerts to Telegram."""
    with _ticking(store) as home:
        done = deliver_on_tick(home, telegram.connect)
    counts = f"{done.sent} sent, {done.failed} failed, {done.queued} queued."
    return dg.SkipReason(f"{counts} {done.problem or ''}".strip())


def feed_down(store: Store) -> dg.SkipReason:
    """Raises one alert when a price feed stays down."""
    with _ticking(store) as home:
        return dg.SkipReason(f"{counted(len(alert_on_dead_feeds(home)), 'new outage')}.")


def run_failed(context: dg.RunFailureSensorContext, store: Store) -> None:
    """Raises an alert when a run fails, at most once a day for the same asset."""
    steps = context.get_step_failure_events()
    causes = {step.step_key: cause_of(step) for step in steps}
    whole_run = {context.dagster_run.job_name: context.failure_event.message or ""}
    with store.open() as home:
        for what, cause in (causes or whole_run).items():
            alert_on_failed_run(home, str(what), cause)


def telegram_commands(
    context: dg.SensorEvaluationContext, store: Store, telegram: TelegramResource
) -> dg.SkipReason:
    """Answers commands sent to the Telegram bot, if `chat.commands` is on."""
    # Every run builds this sensor, and none of them needs the chat's modules.
    from pipelines.chat.polling import poll

    with store.open() as home:
        return dg.SkipReason(poll(home, telegram.connect, context.log))


@contextmanager
def _ticking(store: Store) -> Iterator[Home]:
    # First, so that settings which do not load are not taken for a daemon that has hung.
    daemon.beat(Path(store.home), os.environ.get(daemon.URL_VARIABLE))
    with store.open() as home:
        yield home
