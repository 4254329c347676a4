"""A batch of symbols over both feeds, without Dagster: concurrency, fallback and feeds' health."""

import threading
from datetime import date

import pytest

from aftercast.market.coverage import Need, read_coverage
from aftercast.market.instruments import describe
from resources.feeds.daily_fetch import fetch_missing
from tests.standins.tiingo import KEY, TiingoStandIn
from tests.standins.yahoo import CHART, Bar, YahooStandIn

DAY = date(2024, 3, 1)
BARS = [Bar(DAY, 100.0)]


class CrowdedYahoo(YahooStandIn):
    """Answers for prices only to `crowd` requests at once, and counts the most that it held."""

    def __init__(self, crowd):
        super().__init__()
        self.most_at_once, self._now = 0, 0
        self._crowd = threading.Barrier(crowd, timeout=60)

    def answer(self, request):
        if request.path.startswith(CHART):
            self._count(+1)
            self._crowd.wait()
            self._count(-1)
        return super().answer(request)

    def _count(self, change):
        with self._lock:
            self._now += change
            self.most_at_once = max(self.most_at_once, self._now)


@pytest.fixture
def fetch(cli):
    """Fetches these symbols, and returns the state that each is left in."""
    cli.offline, cli.now = False, "2024-03-01T23:00Z"
    cli.configure("[feeds]\nattempts = 1\ntimeout_seconds = 120\nparallel_requests = 3")

    def fetch(*symbols):
        for symbol in symbols:
            cli("skip", "add", symbol, "--price", 100, "--reason", "x", "--date", DAY)
        home = cli.open()
        with home.ledger.read() as conn:
            ids = {each.symbol: each.id for each in describe(conn).values()}
        fetch_missing(home, [Need(ids[symbol], DAY, DAY) for symbol in symbols])
        with home.ledger.read() as conn:
            return [read_coverage(conn)[ids[symbol]].state for symbol in symbols]

    return fetch


@pytest.fixture
def tiingo(monkeypatch):
    with TiingoStandIn() as stand_in:
        monkeypatch.setenv("AFTERCAST_TIINGO_URL", stand_in.url)
        monkeypatch.setenv("TIINGO_API_KEY", KEY)
        yield stand_in


@pytest.fixture
def yahoo(yahoo):
    yahoo.add("ACME", BARS)
    return yahoo


def outages(cli):
    return {feed["feed"]: bool(feed["down_since"]) for feed in cli.json("status")["feeds"]}


def test_symbols_are_fetched_as_many_at_once_as_settings_allow(fetch, monkeypatch):
    symbols = [f"S{letter}" for letter in "ABCDEFGHI"]
    with CrowdedYahoo(3) as yahoo:
        monkeypatch.setenv("AFTERCAST_YAHOO_URL", yahoo.url)
        for symbol in symbols:
            yahoo.add(symbol, BARS)
        assert fetch(*symbols) == ["ok"] * 9
    assert (yahoo.most_at_once, yahoo.count(CHART)) == (3, 9)


def test_a_fallback_without_bars_is_not_taken_for_no_such_data(fetch, yahoo, tiingo):
    tiingo.add("ACME", [])
    tiingo.add("BOLT", BARS)
    yahoo.fail(503)
    assert fetch("ACME", "BOLT", "NOPE", "REL.L") == ["down", "ok", "down", "down"]


def test_a_fallbacks_outage_is_seen_and_ends_when_it_is_no_longer_needed(cli, fetch, yahoo, tiingo):
    yahoo.fail(503)
    tiingo.fail(503)
    fetch("ACME", "REL.L")
    assert outages(cli) == {"yahoo": True, "tiingo": True}
    yahoo.recover()
    assert fetch("ACME") == ["ok"]
    assert outages(cli) == {"yahoo": False}
