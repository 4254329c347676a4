"""Days after an exchange's published calendar, in a year that no release of it will soon list."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from aftercast.breakers.evaluation.latest_status import breaker_statuses
from aftercast.clock import parse_time
from aftercast.market import holidays
from aftercast.market.book import load_book
from aftercast.market.calendars import last_closed_day, next_close, trading_days
from aftercast.market.instruments import lookup
from aftercast.market.markets import market_of
from aftercast.windows.benchmark import benchmark_closes
from tests.breakers import scenes
from tests.made_up import bars, store

CHINA, INDIA = "600000.SS", "SIM.NS"
# Made-up closures, around the lunar new year of 8 February 2035 and the national day.
HOLIDAYS = [("2035-02-07", "2035-02-14"), ("2035-10-01", "2035-10-08")]
LATER = "2035-12-20T00:00Z"


def stock(home, symbol=CHINA, last="2035-11-30", gaps=HOLIDAYS, **shape):
    store(home, symbol, first="2035-01-02", last=last, gaps=gaps, **shape)


@pytest.fixture
def home(cli):
    return cli.open(LATER)


@pytest.mark.parametrize("day", ["2035-01-29", "2035-09-24"])
def test_a_long_holiday_is_no_hole(home, graded, day):
    stock(home, steps={"2035-02-15": 112, "2035-03-15": 100, "2035-10-09": 112})
    result = graded(CHINA, day, now=LATER)
    assert (result["status"], result["end_move_pct"]) == ("scored", 12)


def test_a_window_that_ends_in_the_holiday_waits_for_the_next_bar(home, graded):
    stock(home)
    assert graded(CHINA, "2035-01-14", now="2035-02-14T23:00Z")["status"] == "pending"
    assert graded(CHINA, "2035-01-14", now="2035-02-15T23:00Z")["status"] == "scored"


def test_a_benchmark_stands_at_its_last_close_before_the_holiday(home):
    stock(home, "000001.SS", steps={"2035-02-06": 104, "2035-02-15": 120})
    with home.ledger.read() as conn:
        index = lookup(conn, "000001.SS")
    span = {"date": pd.Timestamp("2035-01-14"), "expiry": pd.Timestamp("2035-02-14")}
    held, now = pd.DataFrame([{"instrument_id": index, **span}]), parse_time("2035-02-15T23:00Z")
    closes = benchmark_closes(held, load_book(home, [index], now), now, grace_days=7)
    assert closes.to_numpy().tolist() == [[100, 104]]


@pytest.mark.parametrize("symbol", [CHINA, INDIA, "SIM.SI"])
def test_a_hole_and_a_stale_file_are_still_caught(home, graded, symbol):
    stock(home, symbol, last="2035-06-27", gaps=[("2035-03-12", "2035-03-16")])
    assert graded(symbol, "2035-03-01", now=LATER)["status"] == "incomplete"
    assert graded(symbol, "2035-05-29", now=LATER)["status"] == "incomplete"
    # It expires on a Sunday, and Friday's bar is all that it needs.
    assert graded(symbol, "2035-05-25", now="2035-06-24T23:00Z")["status"] == "scored"


@pytest.mark.parametrize(
    ("day", "known"), [("2035-02-13", True), ("2035-03-18", True), ("2035-03-21", False)]
)
def test_the_close_of_a_day_without_a_bar(home, graded, day, known):
    stock(home, gaps=[*HOLIDAYS, ("2035-03-21", "2035-03-21")])
    result = graded(CHINA, day, price=None, price_basis="close", now=LATER)
    assert result["status"] == ("scored" if known else "no_data")


def test_the_usual_week_and_hours_go_on():
    china, now = market_of(CHINA), parse_time("2035-03-06T08:00Z")
    assert last_closed_day(china, now) == date(2035, 3, 6)
    assert next_close(china, now) == parse_time("2035-03-07T07:00Z")
    week = trading_days(market_of("2222.SR"), date(2035, 3, 4), date(2035, 3, 10))
    assert list(pd.DatetimeIndex(week).day_name().str[:2]) == ["Su", "Mo", "Tu", "We", "Th"]


def test_a_breaker_is_quiet_over_the_holiday_and_not_over_a_hole(cli):
    home = cli.open(LATER)
    closes = bars(CHINA, "2034-11-01", "2035-03-09", gaps=HOLIDAYS).set_index("date")["close"]
    scenes.store(home, **{"600000_SS": closes + np.arange(len(closes))})
    scenes.add(home, CHINA, "rsi < 10", since=date(2035, 1, 29))
    during = cli.open("2035-02-14T23:00Z")
    scenes.advance(during)
    assert [standing.status for standing in breaker_statuses(during)] == ["OK"]
    later = cli.open("2035-03-20T23:00Z")
    scenes.advance(later)
    (alert,) = scenes.alerts(later, "breaker_unknown")
    assert "As of 2035-03-16" in alert.text


@pytest.mark.parametrize("symbol", [CHINA, "SIM.JK", "2222.SR"])
def test_the_expected_holidays_would_have_left_no_hole_in_the_published_years(symbol):
    market = market_of(symbol)
    traded = trading_days(market, date(2024, 4, 1), date(2026, 12, 31))
    week = "Sun Mon Tue Wed Thu" if symbol.endswith("SR") else "Mon Tue Wed Thu Fri"
    gaps = (traded[:-1] + 1, traded[1:], week)
    assert np.busday_count(*gaps).max() >= 5
    assert np.busday_count(*gaps, holidays.possible_holidays(market.calendar)).max() < 4
    assert not np.isin(holidays.certain_holidays(market.calendar), traded).any()
