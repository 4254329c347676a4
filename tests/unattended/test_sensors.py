"""The real sensors and schedules on a real instance, ticked by hand so that days can pass."""

import time
from datetime import UTC, datetime
from types import SimpleNamespace

import dagster as dg
import pytest

from aftercast import daemon
from aftercast.errors import AftercastError
from aftercast.registry import STAGES
from pipelines import activity, sensors
from pipelines.build import build_defs
from pipelines.instance import open_instance
from resources.store import Store
from resources.telegram.resource import TelegramResource
from tests.standins.yahoo import CHART
from tests.unattended.scene import list_stocks, messages, skip

RANGE = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")


class Daemon:
    """What Dagster's daemon does with the definitions, at the time that `cli.now` says."""

    def __init__(self, cli, instance):
        self.cli, self.instance = cli, instance
        self.seconds = 0
        self._cursors = {}
        self._repository = build_defs(cli.open()).get_repository_def()

    def tick(self, name):
        context = dg.build_sensor_context(cursor=self._cursors.get(name), **self._context())
        with context:
            result = self._repository.get_sensor_def(name).evaluate_tick(context)
        self._cursors[name] = result.cursor or self._cursors.get(name)
        return result

    def evening(self):
        context = dg.build_schedule_context(
            scheduled_execution_time=datetime.now(UTC), **self._context()
        )
        with context:
            return self._repository.get_schedule_def("evening_schedule").evaluate_tick(context)

    def launch(self, request):
        job = build_defs(self.cli.open()).resolve_job_def(request.job_name)
        return job.execute_in_process(
            instance=self.instance,
            asset_selection=request.asset_selection,
            tags=request.tags,
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            raise_on_error=False,
        )

    def catch_up(self):
        """Ticks the sensor, launches what it asks for, and returns each run's range."""
        requests = self.tick("catch_up").run_requests
        assert all(self.launch(request).success for request in requests)
        self.tick("deliver_alerts")
        return [tuple(request.tags[tag] for tag in RANGE) for request in requests]

    def minutes_with_a_request(self, minutes):
        """Ticks once a minute. Nothing is launched, as if no run settled anything."""
        asked = []
        for minute in range(minutes):
            asked += [minute] * len(self.tick("catch_up").run_requests)
            self.seconds += 60
        return asked

    def _context(self):
        return {
            "instance": self.instance,
            "repository_def": self._repository,
            "resources": {"store": Store.of(self.cli.open()), "telegram": TelegramResource()},
        }


@pytest.fixture
def up(online, telegram, monkeypatch):
    with open_instance(online.open()) as instance:
        ticking = Daemon(online, instance)
        monkeypatch.setattr(sensors, "time", SimpleNamespace(time=lambda: ticking.seconds))
        yield ticking


def test_everything_is_on_by_default_and_every_result_has_a_freshness_policy(home):
    repository = build_defs(home).get_repository_def()
    on = {s.name for s in repository.sensor_defs if s.default_status.value == "RUNNING"}
    assert on >= {"catch_up", "inbox", "deliver_alerts", "feed_down", "run_failed"}
    assert {
        s.name: (s.cron_schedule, s.execution_timezone, s.default_status.value)
        for s in repository.schedule_defs
    } == {
        "evening_schedule": ("30 22 * * *", "UTC", "RUNNING"),
        "six_hourly_schedule": ("10 0,6,12,18 * * *", "UTC", "RUNNING"),
    }
    graph = repository.asset_graph
    assert all(graph.get(key).freshness_policy for key in graph.materializable_asset_keys)


def test_two_weeks_of_downtime_are_one_run_and_lose_no_alert(up, online, yahoo, telegram):
    winners = [f"WIN{letter}" for letter in "ABCDEFGHIJKL"]
    list_stocks(yahoo, dict.fromkeys(winners, 140))
    for window, ticker in enumerate(winners, 2):
        skip(online, ticker, "2024-03-04", window)
    assert up.catch_up() == [("2024-03-04", "2024-03-04")]
    assert (up.catch_up(), telegram.messages) == ([], [])

    online.now = "2024-03-18T23:00Z"
    assert up.catch_up() == [("2024-03-05", "2024-03-18")]
    assert up.catch_up() == []
    [message] = telegram.messages
    assert message.startswith("📬 CATCH-UP")
    assert [message.count(f"extreme winner: {ticker},") for ticker in winners] == [1] * 12
    assert "Scored: 12 skipped setups" in message
    assert {alert["state"] for alert in online.json("alerts")} == {"sent"}


@pytest.mark.parametrize("by", ["sensor", "backfill"])
def test_old_history_is_muted_and_sends_one_digest(up, online, telegram, by):
    online.now = "2024-04-10T23:00Z"
    skip(online, "ACME")
    skip(online, "BOLT")
    if by == "sensor":
        assert up.catch_up() == [("2024-03-08", "2024-04-10")]
    else:
        online("backfill", "--from", "2024-01-01", "--to", "2024-03-31")
    [digest] = telegram.messages
    assert "Scored: 2 skipped setups" in digest
    assert "Alerts fired: 0\nMuted as history: 2" in digest
    states = [alert["state"] for alert in online.json("alerts", "--kind", "counterfactual")]
    assert states == ["muted", "muted"]


def test_the_schedule_grades_the_evening_and_the_sensor_a_backdated_skip(up, online, telegram):
    online.now = "2024-03-07T23:00Z"
    skip(online, "ACME")
    up.catch_up()
    online.now = "2024-03-08T22:30Z"
    [request] = up.evening().run_requests
    assert up.launch(request).success
    assert up.evening().skip_message == "Nothing is outstanding."
    assert up.catch_up() == []
    assert len(messages(telegram, "ALERT", "ACME")) == 1

    skip(online, "BOLT", "2024-01-05", 63)
    # This one expired before the first partition.
    skip(online, "BOLT", "2024-01-10")
    assert up.catch_up() == [("2024-02-26", "2024-03-08")]
    assert [row["status"] for row in online.json("counterfactuals")] == ["scored"] * 3
    assert len(messages(telegram, "ALERT", "BOLT, skipped 2024-01-05")) == 1


def test_on_the_real_clock_the_sensor_leaves_the_evening_to_the_schedule(up, online, monkeypatch):
    skip(online, "ACME")
    up.catch_up()
    online.now, asked = None, []
    for at in ("21:50", "22:34", "22:36"):
        moment = datetime.fromisoformat(f"2024-03-05T{at}Z")
        monkeypatch.setattr("aftercast.home.real_now", lambda moment=moment: moment)
        asked.append(len(up.catch_up()))
    # The first run is for New York's close, an hour before.
    assert asked == [1, 0, 1]


def test_an_outage_is_retried_ever_more_slowly_told_once_and_made_good(up, online, yahoo, telegram):
    online.now = "2024-03-08T23:00Z"
    skip(online, "ACME")
    yahoo.fail(503)
    up.catch_up()
    asked = yahoo.count(CHART)
    assert up.minutes_with_a_request(31) == [2, 6, 14, 30]
    assert "results that are waiting" in up.tick("catch_up").skip_message
    assert yahoo.count(CHART) == asked

    def outage_alerts():
        for name in ("feed_down", "feed_down", "deliver_alerts"):
            up.tick(name)
        return messages(telegram, "FEED DOWN — yahoo", "HTTP 503")

    assert outage_alerts() == []
    online.now = "2024-03-09T23:00Z"
    up.catch_up()
    assert len(outage_alerts()) == 1

    yahoo.recover()
    assert up.catch_up() == []
    up.seconds += 120
    assert len(up.catch_up()) == 1
    assert (len(messages(telegram, "ALERT", "ACME")), len(outage_alerts())) == (1, 1)
    assert up.minutes_with_a_request(3) == []


def test_a_new_record_or_a_restart_ends_the_back_off(up, online, monkeypatch):
    skip(online, "ACME")
    assert up.minutes_with_a_request(8) == [0, 2, 6]
    skip(online, "BOLT")
    assert up.minutes_with_a_request(2) == [0]
    up.seconds -= 60
    monkeypatch.setenv(daemon.START_VARIABLE, "another")
    assert up.minutes_with_a_request(1) == [0]


@pytest.fixture
def broken(monkeypatch):
    def fail(*_):
        raise AftercastError("The disk is on fire.")

    monkeypatch.setattr("resources.feeds.resource.fetch_update", fail)


def test_a_run_that_keeps_failing_is_told_once(up, online, telegram, broken):
    skip(online, "ACME")
    repository = build_defs(online.open()).get_repository_def()
    for _ in range(2):
        [request] = up.tick("catch_up").run_requests
        result = up.launch(request)
        context = dg.build_run_status_sensor_context(
            "run_failed",
            result.get_run_failure_event(),
            up.instance,
            result.dagster_run,
            resources={"store": Store.of(online.open())},
        )
        repository.get_sensor_def("run_failed")(context.for_run_failure())
        up.tick("deliver_alerts")
        up.seconds += 3600
    [told] = telegram.messages
    assert told.startswith("⚠️ RUN FAILED — price_bars\nThe disk is on fire.")


def test_a_run_from_cron_that_keeps_failing_is_told_once_too(online, telegram, broken):
    skip(online, "ACME")
    for _ in range(2):
        online("run", code=1)
    assert len(messages(telegram, "RUN FAILED — price_bars")) == 1
    assert "price_bars, 2024-03-04 23:00 UTC: The disk is on fire." in online("status").stdout
    assert "price_bars failed: The disk is on fire." in online("doctor", code=1).stdout


def test_nothing_is_launched_beside_a_live_run_and_a_dead_one_blocks_nothing(
    up, online, monkeypatch
):
    skip(online, "ACME")
    with online.open().lock(STAGES[0].name):
        assert (up.tick("catch_up").run_requests, up.evening().run_requests) == ([], [])
    killed = up.instance.add_run(dg.DagsterRun("evening", status=dg.DagsterRunStatus.NOT_STARTED))
    start = time.time()
    monkeypatch.setattr(activity, "time", SimpleNamespace(time=lambda: start + up.seconds))
    assert up.minutes_with_a_request(1) == []
    up.seconds += 3600
    assert up.minutes_with_a_request(1) == [0]
    assert up.instance.get_run_by_id(killed.run_id).status is dg.DagsterRunStatus.CANCELED
