from datetime import date

import numpy as np
import pytest

from aftercast.clock import parse_time
from aftercast.market.book import load_book
from aftercast.market.calendars import counts_at, last_closed_day
from aftercast.market.events import Event, splits_of
from aftercast.market.markets import US, market_of
from tests.made_up import bars, store


@pytest.mark.parametrize(
    ("symbol", "day", "moment"),
    [
        ("AAPL", "2024-01-10", "2024-01-10T21:00"),
        ("AAPL", "2024-07-10", "2024-07-10T20:00"),
        ("AAPL", "2024-11-29", "2024-11-29T18:00"),
        ("4063.T", "2024-01-10", "2024-01-10T06:00"),
        ("4063.T", "1990-01-10", "1990-01-10T22:00"),
        ("EURUSD=X", "2024-01-10", "2024-01-10T22:00"),
        ("BTC-USD", "2024-01-10", "2024-01-11T00:00"),
    ],
)
def test_a_bar_counts_from_its_exchanges_close(symbol, day, moment):
    assert counts_at(market_of(symbol), [date.fromisoformat(day)])[0] == np.datetime64(moment)


def test_the_last_closed_day_passes_over_holidays():
    assert last_closed_day(US, parse_time("2024-04-01T19:59Z")) == date(2024, 3, 28)


def test_the_clock_decides_which_bars_are_in_the_book(home):
    store(home)
    before, after = (
        load_book(home, [1], parse_time(f"2024-02-01T{t}Z")) for t in ("20:59", "21:00")
    )
    assert [str(book.days[-1]) for book in (before, after)] == ["2024-01-31", "2024-02-01"]


def test_a_dividend_is_a_distribution_only_over_five_percent(home):
    frame = bars(steps={"2024-03-01": 94})
    frame["dividend"] = np.select(
        [frame["date"] == d for d in ("2024-02-01", "2024-03-01")], [5, 6]
    )
    store(home, frame=frame)
    book = load_book(home, [1], home.now())
    assert book.bars["dividend"].sum() == 5
    assert book.adjusted("close")[:-1] == pytest.approx(100)


def test_a_split_that_two_sources_date_differently_counts_once():
    said = Event(date(2020, 8, 28), "split", 4, "user")
    listed = Event(date(2020, 8, 31), "split", 4, "yahoo")
    assert splits_of([said, listed]) == splits_of([listed, said]) == {date(2020, 8, 31): 4}


def test_prices_are_shown_as_they_traded(cli, market):
    cli("prices", "import", market / "daily/AAPL.csv")
    shown = {bar["date"]: bar for bar in cli.json("prices", "show", "aapl")}
    assert shown["2020-08-28"]["close"] == pytest.approx(499.23)
    assert (shown["2020-08-28"]["split"], shown["2020-08-31"]["split"]) == (0, 4)
    assert shown["2020-08-07"]["dividend"] == pytest.approx(0.82)
