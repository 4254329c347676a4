from datetime import date, datetime

import pytest

from aftercast.market.series import FeedDown, NoSuchData
from resources.feeds.tiingo import TiingoFeed
from resources.http import Patience
from tests.standins.server import DROP, GARBAGE, Response
from tests.standins.tiingo import KEY, OVER_ALLOWANCE, TiingoStandIn
from tests.standins.yahoo import Bar

MONDAY, TUESDAY = date(2024, 3, 4), date(2024, 3, 5)


@pytest.fixture
def tiingo():
    with TiingoStandIn() as stand_in:
        stand_in.add("BRK-B", [Bar(MONDAY, 50.0, dividend=0.5), Bar(TUESDAY, 51.0, split=2.0)])
        yield stand_in


def connect(tiingo, key=KEY):
    return TiingoFeed(key, tiingo.url, Patience(30, 2, 0.0))


def test_bars_are_as_traded(tiingo):
    series = connect(tiingo).history("BRK-B", MONDAY)
    assert (series.restated, series.source, series.currency) == (False, "tiingo", "USD")
    assert series.bars["date"].dt.date.tolist() == [MONDAY, TUESDAY]
    assert series.bars[["close", "dividend", "split"]].values.tolist() == [[100, 1, 1], [51, 0, 2]]
    assert connect(tiingo).history("BRK-B", date(2024, 3, 6)).bars.empty


@pytest.mark.parametrize(
    ("symbol", "requests"), [("NOPE", 1), ("REL.L", 0), ("EURUSD=X", 0), ("BTC-USD", 0)]
)
def test_what_it_does_not_cover(tiingo, symbol, requests):
    with pytest.raises(NoSuchData):
        connect(tiingo).history(symbol, MONDAY)
    assert tiingo.count() == requests


@pytest.mark.parametrize(
    "fault", [429, 500, 404, DROP, GARBAGE, OVER_ALLOWANCE, Response.of([{"date": None}])]
)
def test_outages(tiingo, fault):
    tiingo.fail(fault)
    with pytest.raises(FeedDown, match="Tiingo"):
        connect(tiingo).history("BRK-B", MONDAY)


@pytest.mark.parametrize(("now", "bars"), [("2024-03-06T00:59Z", 1), ("2024-03-06T01:00Z", 2)])
def test_a_bar_is_held_back_while_tiingo_may_still_correct_it(tiingo, monkeypatch, now, bars):
    monkeypatch.setattr("resources.feeds.tiingo.real_now", lambda: datetime.fromisoformat(now))
    assert len(connect(tiingo).history("BRK-B", MONDAY).bars) == bars


def test_one_failing_symbol_is_no_outage_but_three_in_a_row_are(tiingo):
    feed = connect(tiingo)
    tiingo.fail(400, match="/BAD/")
    for _ in range(3):
        with pytest.raises(FeedDown):
            feed.history("BAD", MONDAY)
        assert len(feed.history("BRK-B", MONDAY).bars) == 2
    tiingo.requests.clear()
    for symbol in ("BAD", "BAD", "BAD", "BRK-B"):
        with pytest.raises(FeedDown):
            feed.history(symbol, MONDAY)
    assert tiingo.count() == 3


def test_a_wrong_key_names_the_fix_and_is_not_tried_again(tiingo):
    feed = connect(tiingo, "wrong-key")
    for _ in range(2):
        with pytest.raises(FeedDown, match="Check TIINGO_API_KEY"):
            feed.history("BRK-B", MONDAY)
    assert tiingo.count() == 1
