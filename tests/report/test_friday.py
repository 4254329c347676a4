from datetime import date, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from aftercast.engine.commit import commit
from aftercast.engine.stages import Update
from aftercast.report.friday import KIND
from aftercast.report.week import review_week
from aftercast.report.week_text import digest_text
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.store.tables.outbox import digest_progress, outbox
from aftercast.weeks import week_ending
from tests.conftest import FEW_PARTITIONS
from tests.made_up import store


@pytest.fixture
def trader(cli):
    """Logged two skips on Monday 8 January 2024. They expire that Thursday and the next."""
    cli.now = "2024-01-08T23:00Z"
    cli.configure("[alerts]\nseconds_between_messages = 0")
    store(cli.open(), "UP", steps={"2024-01-10": 112})
    store(cli.open(), "DOWN", steps={"2024-01-10": 112})
    cli("skip", "add", "UP", "--price", 100, "--reason", "chased price", "--window", 3)
    cli("skip", "add", "DOWN", "--price", 100, "--reason", "x", "--window", 10, "--side", "short")
    return cli


def digests(cli, now):
    cli("run", now=now)
    return {row["key"][-5:]: row["text"] for row in cli.json("alerts") if row["kind"] == KIND}


def test_it_reaches_telegram_once_after_fridays_close(trader, telegram):
    assert digests(trader, "2024-01-12T21:00Z") == {}
    for now in ("2024-01-12T22:30Z", "2024-01-13T22:30Z"):
        assert list(digests(trader, now)) == ["01-12"]
    (sent,) = (text for text in telegram.messages if "YOUR WEEK" in text)
    assert sent.splitlines()[:7] == [
        "📅 YOUR WEEK IN SKIPS — 2024-01-12",
        "New skips: 2",
        "Windows ended: 1, of which 1 scored",
        "Missed: 1. Biggest: UP +12.0% (chased price)",
        "",
        "So far, with 1 skip scored:",
        "For every reason it is too early to tell.",
    ]


def test_downtime_loses_no_week_and_neither_quiet_weeks_nor_history_get_one(trader):
    trader("skip", "add", "NOPE", "--price", 9, "--reason", "typo", "--window", 9)
    found = digests(trader, "2024-02-06T09:00Z")
    assert list(found) == ["01-12", "01-19"]
    assert "Dodged: 1. Biggest: DOWN short −12.0%" in found["01-19"]
    assert "Could not score: 1 due" in found["01-19"]
    assert all(text.endswith("Sent late, on 2024-02-06.") for text in found.values())

    trader.now = "2024-02-06T10:00Z"
    trader(
        "skip", "add", "UP", "--price", 112, "--reason", "r", "--date", "2024-01-22", "--window", 2
    )
    assert digests(trader, "2024-02-09T22:30Z") == found


def test_a_doubtful_skip_is_counted_apart_and_is_no_miss(trader):
    trader("run", now="2024-01-11T23:00Z")
    home = trader.open("2024-01-11T23:00Z")
    rows = home.warehouse.read(COUNTERFACTUALS)
    rows.loc[:, "price_doubtful"] = True
    commit(home, COUNTERFACTUALS, Update(rows))
    week = week_ending(date(2024, 1, 12), ZoneInfo("UTC"))
    lines = digest_text(review_week(home, week, digest=True)).splitlines()
    assert lines[2] == "Windows ended: 1, of which 0 scored"
    assert lines[3].startswith("Left out: 1 skip with a doubtful price.")
    assert lines[4] == ""


def test_any_grader_brings_a_digest_but_an_upgrade_brings_no_old_one(cli):
    cli.configure(FEW_PARTITIONS + "[report]\nrefresh = false")
    cli.now = "2024-01-08T12:00Z"
    cli(
        "breaker",
        "add",
        "UP",
        "--id",
        "churn",
        "--metric",
        "ndr",
        "--operator",
        "<",
        "--threshold",
        9,
    )
    review = ("breaker", "review", "UP", "churn", "--status")
    cli(*review, "WATCHING", now="2024-01-10T12:00Z")
    assert list(digests(cli, "2024-01-12T23:00Z")) == ["01-12"]

    # As an earlier release leaves a home: it had no digest for a week without skips.
    with cli.open().ledger.write() as conn:
        conn.execute(digest_progress.delete())
        conn.execute(outbox.delete())
    cli(*review, "TRIGGERED", now="2024-01-16T12:00Z")
    found = digests(cli, "2024-01-19T23:00Z")
    assert list(found) == ["01-19"]
    assert found["01-19"].splitlines()[:3] == [
        "📅 YOUR WEEK IN BREAKERS — 2024-01-19",
        "Changed status: 1 of 1",
        "Triggered: UP churn",
    ]


def test_a_week_that_could_not_be_checked_is_not_passed_over_as_quiet(cli):
    cli.configure(FEW_PARTITIONS + "[report]\nrefresh = false")
    rsi = ("--metric", "rsi", "--operator", "<", "--threshold", 30)
    cli("breaker", "add", "NOPE", "--id", "low", *rsi, now="2024-01-08T12:00Z")
    unchanged = digests(cli, "2024-01-19T23:00Z")["01-19"]
    assert "Changed status: 0 of 1\n⚠️ No reading for NOPE low" in unchanged


def test_a_backfill_sends_no_digest_of_days_it_has_not_graded(trader):
    trader.now = "2024-01-22T09:00Z"
    trader("backfill", "--from", "2024-01-08", "--to", "2024-01-14")
    assert [row["key"] for row in trader.json("alerts") if row["kind"] == KIND] == [
        f"{KIND}:2024-01-12"
    ]


@pytest.mark.parametrize(
    "name", ["UTC", "America/Los_Angeles", "Europe/Berlin", "Pacific/Auckland"]
)
def test_weeks_end_on_the_users_friday_and_leave_no_day_out(name):
    zone = ZoneInfo(name)
    weeks = [week_ending(date(2024, 1, 5) + timedelta(weeks=n), zone) for n in range(53)]
    assert all(week.ends_at.astimezone(zone).date() == week.friday for week in weeks)
    assert {(later.first - earlier.last).days for earlier, later in pairwise(weeks)} == {1}
