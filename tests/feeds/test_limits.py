"""Evenings under a rate limit: who is asked first, when asking stops, and what `status` says."""

from contextlib import closing
from datetime import date, timedelta

import pytest

from aftercast.engine.commit import commit
from aftercast.market.coverage import Need
from aftercast.market.instruments import resolve
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.series import FeedPaused
from aftercast.registry import price_needs
from aftercast.report import health
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skip
from aftercast.store import health as stored_health
from resources.feeds.binance import BinanceFeed
from resources.feeds.coingecko import CoinGeckoFeed
from resources.feeds.daily_fetch import fetch_missing, fetch_update
from resources.feeds.sec import SecFeed
from resources.feeds.tiingo import TiingoFeed
from resources.rate_limit import RateLimit
from tests.standins.server import Response, StandIn
from tests.standins.yahoo import CHART

FIRST = date(2024, 3, 1)
DAYS = [day for n in range(-20, 60) if (day := FIRST + timedelta(n)).weekday() < 5]
EVENINGS = [f"{day}T23:00Z" for day in DAYS if day > FIRST]
STOCKS = [f"S{letter}" for letter in "ABCDEFG"]


@pytest.fixture
def evening(cli, yahoo):
    """Fetches as that evening's run does, and returns the symbols that were answered, in order."""
    cli.offline = False
    cli.configure("[feeds]\nparallel_requests = 1\nattempts = 1")
    for symbol in ("SPY", *STOCKS):
        yahoo.add(symbol, dict.fromkeys(DAYS, 100.0))

    def evening(now, allowed, retry_after=None):
        cli.now, yahoo.as_of = now, date.fromisoformat(now[:10])
        yahoo.limit(allowed, retry_after)
        yahoo.requests.clear()
        with closing(cli.open()) as home:
            commit(home, PRICE_BARS, fetch_update(home, price_needs(home, home.now()), home.now()))
        assert yahoo.count(CHART) <= allowed + 1
        return [symbol for symbol, _ in yahoo.asked()][:allowed]

    return evening


def skip(cli, *symbols, window=50, day=FIRST):
    with closing(cli.open(f"{day}T23:00Z")) as home:
        for symbol in symbols:
            add_skip(home, SkipDraft(symbol, "x", 100, day, window))


def feed_line(cli):
    return next(line for line in cli("status").stdout.splitlines() if line.startswith("Feed"))


def test_the_benchmark_goes_first_and_the_others_take_turns(cli, evening):
    skip(cli, *STOCKS)
    answered = [evening(now, allowed=3) for now in EVENINGS[:7]]
    assert {symbols[0] for symbols in answered} == {"SPY"}
    turns = [symbol for symbols in answered for symbol in symbols[1:]]
    # Two of seven are answered each evening, so each is within any four evenings.
    assert all({*turns[first : first + 8]} == {*STOCKS} for first in range(0, 7, 2))


def test_an_unknown_symbol_does_not_keep_the_others_from_their_turn(cli, evening, yahoo):
    yahoo.delist("SA")
    skip(cli, *STOCKS[:4])
    assert {symbol for now in EVENINGS[:3] for symbol in evening(now, allowed=3)} >= {*STOCKS[:4]}


def test_a_window_that_has_ended_goes_before_what_has_waited_longer(cli, evening):
    skip(cli, *STOCKS)
    skip(cli, "SA", window=1, day=date(2024, 3, 4))
    assert evening("2024-03-04T23:00Z", allowed=2) == ["SPY", "SA"]
    assert evening("2024-03-05T23:00Z", allowed=3) == ["SPY", "SA", "SB"]


def test_new_windows_do_not_keep_a_symbol_waiting_for_ever(cli, evening):
    skip(cli, "SB")
    answered = []
    for now in EVENINGS[:6]:
        skip(cli, "SA", window=1, day=date.fromisoformat(now[:10]) - timedelta(1))
        answered += evening(now, allowed=2)[1:]
    assert answered == ["SA"] * 5 + ["SB"]


def test_status_counts_what_went_unanswered_until_it_is_answered(cli, evening, yahoo):
    skip(cli, *STOCKS)
    evening(EVENINGS[0], allowed=3)
    assert "5 of 8 symbols went unanswered" in feed_line(cli)
    with closing(cli.open()) as home:
        notices = [notice.detail for notice in health.gather(home).notices]
        assert "5 of 8 symbols went unanswered." in notices
        with home.ledger.write() as conn:
            one = Need(resolve(conn, "SG"), FIRST, home.now().date())
        yahoo.recover()
        fetch_missing(home, [one])
    [feed] = cli.json("status")["feeds"]
    assert (feed["symbols"], feed["unanswered"], feed["down_since"]) == (8, 4, None)
    evening(EVENINGS[0], allowed=8)
    assert "yahoo: answered" in feed_line(cli)


def test_retry_after_holds_for_later_runs_until_either_clock_passes_it(cli, evening, monkeypatch):
    skip(cli, *STOCKS)
    evening("2024-03-04T22:00Z", allowed=2, retry_after=3600)
    assert "pause until 2024-03-04 23:00" in feed_line(cli)
    assert evening("2024-03-04T22:59Z", allowed=2) == []
    assert evening("2024-03-04T23:00Z", allowed=2, retry_after=3600) == ["SB", "SC"]
    later = stored_health.real_now() + timedelta(hours=1)
    monkeypatch.setattr(stored_health, "real_now", lambda: later)
    assert evening("2024-03-04T23:00Z", allowed=2) == ["SD", "SE"]


@pytest.mark.parametrize(
    ("feed", "ask"),
    [
        (TiingoFeed, lambda feed, now: feed.history("ACME", FIRST)),
        (SecFeed, lambda feed, now: feed.company(1)),
        (CoinGeckoFeed, lambda feed, now: feed.coins_called("BTC")),
        (BinanceFeed, lambda feed, now: feed.prices("BTC-USD", "", now - timedelta(1), now)),
    ],
)
def test_every_feeds_pause_is_remembered(cli, monkeypatch, feed, ask):
    cli.offline = False
    cli.configure('[feeds]\nsec_contact = "Jo jo@example.com"')
    monkeypatch.setenv("TIINGO_API_KEY", "a-key-for-tests")
    with StandIn() as service:
        monkeypatch.setenv(f"AFTERCAST_{feed.name.upper()}_URL", service.url)
        service.fail(Response.of("", 429, {"Retry-After": "600"}))
        for minute, requests in ((0, 1), (9, 1), (10, 2)):
            home = cli.open(f"2024-03-04T22:{minute:02}Z")
            with closing(home), pytest.raises(FeedPaused, match="pause until"):
                ask(feed.of(home), home.now())
            assert service.count() == requests


def test_a_symbol_that_alone_is_refused_does_not_keep_the_others_waiting(cli, evening, yahoo):
    skip(cli, *STOCKS[:3])
    refusal = cli.home / "refusal.txt"
    refusal.write_text("Too Many Requests")
    yahoo.replay("SA", refusal, 429)
    assert {symbol for now in EVENINGS[:3] for symbol in evening(now, allowed=9)} >= {"SB", "SC"}


def test_a_pause_asked_of_a_replay_holds_on_the_real_clock_too(cli):
    with closing(cli.open("2024-03-04T22:00Z")) as home:
        RateLimit(home, "yahoo").met("Limited.", 3600)
    with closing(cli.open()) as home, pytest.raises(FeedPaused, match="pause until") as raised:
        RateLimit(home, "yahoo").raise_if_on()
    assert "2024" not in str(raised.value)


def test_a_shorter_pause_does_not_cut_a_longer_one_short(cli):
    with closing(cli.open("2024-03-04T22:00Z")) as home:
        limit = RateLimit(home, "yahoo")
        for retry_after in (None, 3600, 5):
            limit.met("Limited.", retry_after)
    home = cli.open("2024-03-04T22:30Z")
    with closing(home), pytest.raises(FeedPaused, match="until 2024-03-04 23:00"):
        RateLimit(home, "yahoo").raise_if_on()
