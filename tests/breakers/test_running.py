"""However the runs fall, the results are those of one backfill. Prices are simulated."""

from datetime import date

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from aftercast.breakers import results
from aftercast.breakers.evaluation.latest_status import breaker_statuses
from aftercast.breakers.evaluation.recompute import recompute
from aftercast.breakers.records.saving import remove_breaker
from aftercast.breakers.records.theses import close_thesis, set_thesis
from aftercast.breakers.schemas import BREAKER_EVALUATIONS, HOLDING_METRICS
from aftercast.engine.commit import commit
from aftercast.engine.stages import Update
from tests.breakers.scenes import START, add, advance, alerts, store, walk
from tests.standins.yahoo import Bar

RULES = (
    "rsi < 52",
    "momentumPercentile < 60",
    "trendState in DOWNTREND,WEAKENING,UPTREND",
    "dcfFairValueGapPct > -20",
    "pillarAvgScore < 1",
)
END = "2024-01-26T22:30Z"


def watch_everything(home, *tickers):
    for ticker in tickers:
        set_thesis(home, ticker, pillar="core", fair_value=120, on=START)
        for rule in RULES:
            add(home, ticker, rule, horizon=3)


def assert_same_results(one, other):
    for table in (HOLDING_METRICS, BREAKER_EVALUATIONS):
        stored = one.warehouse.read(table)
        assert len(stored)
        assert_frame_equal(stored, other.warehouse.read(table), check_exact=True)
    fired = [[alert.text for alert in alerts(home, "breaker_triggered")] for home in (one, other)]
    assert fired[0] == fired[1] != []


@pytest.fixture
def yahoo(yahoo):
    split_day = date(2024, 1, 11)
    for seed, symbol in enumerate(("ACME", "BOLT")):
        bars = [
            Bar(day.date(), close, split=4.0 * (symbol == "ACME" and day.date() == split_day))
            for day, close in walk(symbol, seed).items()
        ]
        yahoo.add(symbol, bars)
    return yahoo


def test_day_by_day_equals_a_backfill_over_weekends_a_holiday_a_split_and_an_outage(new_cli, yahoo):
    daily, at_once = (new_cli(now="2024-01-02T12:00Z", offline=False) for _ in range(2))
    for cli in (daily, at_once):
        cli.configure("[feeds]\nattempts = 1\n[partitions]\ndaily_start = 2024-01-24\n")
        watch_everything(cli.open(), "ACME", "BOLT")
    # The 13th is a Saturday, and the 15th a holiday. The feed is down from the 17th to the 24th.
    for day in (10, 11, 12, 13, 15, 16, 17, 24, 25, 26):
        yahoo.as_of, daily.now = date(2024, 1, day), f"2024-01-{day}T22:30Z"
        down = day in (17, 24)
        if down:
            yahoo.fail(503)
        daily("run") if day == 24 else advance(daily.open())
        yahoo.recover()
        if down:
            listed = daily.json("breaker", "list")
            assert {row["status"] for row in listed} == {"UNKNOWN"}
            assert all("503" in row["why"] for row in listed)
            assert daily.json("breaker", "history")[-1]["date"] == "2024-01-16"
    assert len(alerts(daily.open(), "breaker_unknown", "queued")) == 10

    at_once("backfill", "--from", "2024-01-02", "--to", "2024-01-26", now=END)
    assert_same_results(daily.open(), at_once.open(END))


def suspended():
    """For over a year, so that the usual span of history holds too few bars."""
    closes = walk("ACME", 3, first=date(2017, 1, 3))
    return closes.drop(closes["2021-01":"2022-03"].index)


@pytest.fixture
def pair(new_cli):
    """Two offline homes with the same prices and records: a New York and a Tokyo holding."""
    clis = [new_cli(now="2024-01-02T12:00Z") for _ in range(2)]
    for cli in clis:
        store(cli.open(), ACME=suspended(), **{"7777_T": walk("7777.T", 4)})
        watch_everything(cli.open(), "ACME", "7777.T")
    return clis


def test_early_repeated_and_missed_runs_change_nothing(pair):
    stepwise, at_once = pair
    for now in ("01-09T22:30", "01-10T10:00", "01-10T22:30", "01-10T23:30", "01-26T22:30"):
        advance(stepwise.open(f"2024-{now}Z"))
    advance(at_once.open(END))
    assert_same_results(stepwise.open(END), at_once.open(END))


def test_backdated_records_and_revised_prices_reach_back(pair):
    stepwise, at_once = (cli.open("2024-03-28T22:30Z") for cli in pair)
    advance(stepwise)
    revised = suspended()
    revised["2024-01-30"] *= 1.1
    for home in (stepwise, at_once):
        set_thesis(home, "7777.T", score=-6, on=date(2024, 1, 22))
        set_thesis(home, "ACME", fair_value=10, on=date(2024, 2, 1))
        add(home, "ACME", "rsi < 45", date(2024, 2, 15))
        store(home, replace=True, ACME=revised)
        assert all(each.revision for each in recompute(home))  # Outdated is not wrong.
        advance(home)
    for table in (HOLDING_METRICS, BREAKER_EVALUATIONS):
        assert_frame_equal(
            *(h.warehouse.read(table) for h in (stepwise, at_once)), check_exact=True
        )


def test_a_backfill_of_a_window_counts_streaks_from_the_start(pair):
    window, whole = (cli.open("2024-03-28T22:30Z") for cli in pair)
    advance(window, date(2024, 2, 5), date(2024, 2, 9))
    advance(whole)
    expected = results.history(whole).query("'2024-02-05' <= date <= '2024-02-09'")
    assert expected["streak"].max() > 5
    assert_frame_equal(results.history(window), expected.reset_index(drop=True))


def test_a_pillar_waits_until_all_its_exchanges_have_closed(pair):
    def pillar_of_tokyo(now):
        home = pair[0].open(now)
        update, _ = advance(home)
        return results.history(home, "7777.T", "pillarAvgScore").iloc[-1], update.wake_at

    row, wake_at = pillar_of_tokyo("2024-01-10T10:00Z")
    assert (row["date"].day, row["status"], wake_at.hour) == (10, "UNKNOWN", 21)
    assert row["why"] == "it waits for ACME's exchange to close"
    row, wake_at = pillar_of_tokyo("2024-01-10T21:00Z")
    assert (row["date"].day, pd.notna(row["value"]), wake_at) == (10, True, None)


def test_a_change_starts_afresh_and_a_removal_or_sale_keeps_the_history(cli):
    store(cli.open(), ACME=walk("ACME", 1))
    add(cli.open(END), "ACME", "rsi < 99", id="always")
    add(cli.open(END), "ACME", "rsi < 100", id="removed")
    add(cli.open(END), "ACME", "rsi < 98", date(2024, 1, 9), id="always")
    remove_breaker(cli.open("2024-01-04T23:00Z"), "ACME", "removed")
    home = cli.open(END)
    advance(home)
    close_thesis(home, "ACME", date(2024, 1, 11))
    advance(home)
    streaks = results.history(home).groupby("breaker_id")["streak"].apply(list).to_dict()
    assert streaks == {"always": [1, 2, 3, 4, 5, 1, 2, 3], "removed": [1, 2, 3]}
    assert breaker_statuses(home) == []

    set_thesis(home, "ACME", reopen=True, on=date(2024, 1, 25))
    advance(home)
    assert results.history(home, "ACME", "always")["streak"].tolist()[-3:] == [3, 1, 2]


def test_an_old_ok_is_not_shown_as_ok(cli):
    home = cli.open(END)
    store(home, ACME=walk("ACME", 1))
    add(home, "ACME", "rsi < 1")
    advance(home)
    assert breaker_statuses(cli.open("2024-01-29T22:00Z"))[0].status == "OK"
    (later,) = breaker_statuses(cli.open("2024-03-01T12:00Z"))
    assert (later.status, later.remarks) == (
        "UNKNOWN",
        ["not evaluated since 2024-01-26: run `aftercast run`"],
    )


def test_recomputing_finds_a_result_that_was_altered(cli):
    home = cli.open(END)
    store(home, ACME=walk("ACME", 1))
    add(home, "ACME", "rsi < 50")
    advance(home)
    altered = home.warehouse.read(BREAKER_EVALUATIONS).iloc[[3]].assign(streak=99)
    commit(home, BREAKER_EVALUATIONS, Update(altered))
    (difference,) = recompute(home)
    assert (difference.subject, difference.revision) == ("ACME 2024-01-05", False)
