"""The real yfinance, over its real transport, against the stand-in."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pandas as pd
import pytest
from yfinance.cache import get_cookie_cache

from aftercast.market.series import FeedDown, FeedPaused, NoSuchData
from resources.feeds.yahoo import Profile, YahooFeed
from resources.feeds.yahoo_chart import chart_bars
from resources.http import Patience
from tests.standins.server import DROP, ENORMOUS, GARBAGE, STALL, TRICKLE, Response
from tests.standins.yahoo import CHART, Bar

MONDAY, TUESDAY, WEDNESDAY = (date(2024, 3, day) for day in (4, 5, 6))
CHART_ERROR = {"chart": {"result": None, "error": {"code": "Internal", "description": "Oops"}}}
NO_CURRENCY = {"exchangeTimezoneName": "UTC", "currency": "n/a?"}
BAD_CRUMB = {"finance": {"result": None, "error": {"code": "Unauthorized", "description": "Crumb"}}}


@pytest.fixture
def yahoo(yahoo):
    for symbol in ("SPY", "ACME"):
        yahoo.add(symbol, {MONDAY: 10.0, TUESDAY: 11.0})
    return yahoo


@pytest.fixture
def connect(yahoo, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "yahoo-cache"
    return lambda timeout=30: YahooFeed(yahoo.url, cache, Patience(timeout, 2, 0.0, 5))


@pytest.fixture
def feed(connect):
    return connect()


def test_a_recorded_reply_keeps_its_split_and_dividend_and_is_not_adjusted(yahoo, feed, market):
    yahoo.replay("AAPL", market / "replies/yahoo_chart_AAPL_split_dividend.json")
    series = feed.history("AAPL", date(2020, 8, 31))
    bars = series.bars.set_index("date")
    assert (len(bars), series.currency, series.source, series.restated) == (
        49,
        "USD",
        "yahoo",
        True,
    )
    assert bars.loc["2020-08-31", ["close", "split"]].tolist() == pytest.approx([129.04, 4])
    assert bars.loc["2020-11-06", "dividend"] == pytest.approx(0.205)
    assert (bars["split"] != 1).sum() == (bars["dividend"] != 0).sum() == 1


@pytest.mark.parametrize(
    ("symbol", "reply", "currency", "last_day"),
    [
        ("OCDO.L", "yahoo_chart_OCDO.L_pence.json", "GBp", "2020-01-02"),
        ("WSU.DE", "yahoo_chart_WSU.DE.json", "EUR", "2023-08-08"),
        ("MSFT", "yahoo_chart_MSFT_dividends.json", "USD", "2025-10-29"),
    ],
)
def test_recorded_replies(yahoo, feed, market, symbol, reply, currency, last_day):
    yahoo.replay(symbol, market / "replies" / reply)
    series = feed.history(symbol, date(2020, 1, 1))
    assert (series.currency, series.bars["date"].iloc[-1]) == (currency, pd.Timestamp(last_day))


@pytest.mark.parametrize("symbol", ["ACME", "BHP.AX", "7203.T", "GBPUSD=X", "BTC-USD", "^GSPC"])
def test_bars_are_dated_by_their_exchange_from_the_start_asked_for(yahoo, feed, symbol):
    yahoo.add(symbol, {date(2023, 7, day): float(day) for day in (3, 4, 5)})
    bars = feed.history(symbol, date(2023, 7, 4)).bars
    # A currency's finished day shows its open as its close, so the rising rate ends at the high.
    assert bars["date"].dt.day.tolist() == bars["high"].tolist() == [4, 5]
    assert bars["date"].dtype == "datetime64[us]"
    assert yahoo.count(CHART) == 1


def test_a_split_on_a_day_without_a_bar_keeps_its_own_date(yahoo, feed):
    yahoo.add("HALT", [Bar(MONDAY, 5.0), Bar(TUESDAY, None, split=2.0), Bar(WEDNESDAY, 5.1)])
    bars = feed.history("HALT", MONDAY).bars
    assert bars["split"].tolist() == [1, 2, 1]
    assert bars["close"].isna().tolist() == [False, True, False]


def test_a_day_that_has_no_midnight_is_one_row(yahoo, feed):
    yahoo.add("COMI.CA", [Bar(MONDAY, 69.0), Bar(date(2024, 4, 26), 70.0, dividend=1.0)])
    bars = feed.history("COMI.CA", MONDAY).bars
    assert bars[["date", "close", "dividend"]].values.tolist()[1:] == [
        [pd.Timestamp("2024-04-26"), 70, 1]
    ]


@pytest.mark.parametrize(("paid_in", "pence"), [("", 2), ("GBp", 2), ("GBP", 200), ("JPY", 0)])
def test_a_dividend_is_in_the_unit_of_the_prices_or_left_out(yahoo, feed, paid_in, pence):
    yahoo.add("REL.L", [Bar(MONDAY, 3400.0, dividend=2.0, dividend_currency=paid_in)])
    assert feed.history("REL.L", MONDAY).bars["dividend"].tolist() == [pence]


def test_a_known_symbol_without_bars_is_an_empty_series(yahoo, feed):
    yahoo.add("NULL", [Bar(MONDAY, None), Bar(TUESDAY, None)])
    assert feed.history("NULL", MONDAY).bars.empty
    series = feed.history("ACME", WEDNESDAY)
    assert series.bars.empty
    assert series.currency == "USD"


def test_a_delisted_symbol_is_no_such_data(yahoo, feed, market):
    yahoo.replay("SIX", market / "replies/yahoo_chart_delisted_404.json", 404)
    with pytest.raises(NoSuchData, match="SIX"):
        feed.history("SIX", MONDAY)
    assert len(feed.history("ACME", MONDAY).bars) == 2


def test_a_yahoo_that_knows_no_symbol_at_all_is_down(yahoo, feed):
    assert len(feed.history("ACME", MONDAY).bars) == 2
    yahoo.delist("SPY")
    yahoo.delist("ACME")
    with pytest.raises(FeedDown):
        feed.history("ACME", MONDAY)


@pytest.mark.parametrize(
    "fault",
    [
        429,
        503,
        404,
        DROP,
        GARBAGE,
        ENORMOUS,
        Response.of(CHART_ERROR, 500),
        Response.of(CHART_ERROR, 200),
        Response.of(BAD_CRUMB, 401),
        Response.of("<html>Will be right back</html>"),
        Response.of({"chart": {"result": [{"meta": {}}], "error": None}}),
        Response.of([]),
        Response.of({"chart": {"result": [{"meta": NO_CURRENCY}], "error": None}}),
    ],
)
def test_an_outage_is_never_no_such_data_and_is_not_remembered(yahoo, connect, fault):
    yahoo.fail(fault, match=CHART)
    with pytest.raises(FeedDown, match="Yahoo"):
        connect().history("ACME", MONDAY)
    yahoo.recover()
    assert connect().history("ACME", MONDAY).bars["close"].tolist() == [10, 11]


@pytest.mark.parametrize("fault", [STALL, TRICKLE])
def test_a_stall_ends(yahoo, connect, fault):
    yahoo.fail(fault)
    with pytest.raises(FeedDown, match="in time"):
        connect(timeout=0.3).history("ACME", MONDAY)


@pytest.mark.parametrize("fault", [503, DROP])
def test_a_passing_fault_is_retried(yahoo, feed, fault):
    # yfinance itself asks twice on an error status.
    yahoo.fail(fault, times=1 if fault == DROP else 2, match=CHART)
    assert len(feed.history("ACME", MONDAY).bars) == 2


@pytest.mark.parametrize(("match", "requests"), [(CHART, 3), ("", 2)])
def test_the_first_429_for_prices_ends_the_asking(yahoo, feed, match, requests):
    yahoo.fail(429, match=match)
    for symbol in ("ACME", "SPY"):
        with pytest.raises(FeedPaused, match="429"):
            feed.history(symbol, MONDAY)
    assert (yahoo.count(CHART), yahoo.count()) == (1, requests)


def test_prices_are_fetched_although_the_crumb_is_limited(yahoo, feed):
    yahoo.fail(429, match="getcrumb")
    assert [len(feed.history(symbol, MONDAY).bars) for symbol in ("ACME", "SPY")] == [2, 2]
    assert yahoo.count("getcrumb") == 1


def test_a_cookie_is_cached_and_one_without_a3_is_not_in_the_way(yahoo, tmp_path):
    def in_a_new_process(name):
        # Connections are kept by their cache folder, while yfinance keeps to its first cache.
        yahoo.requests.clear()
        feed = YahooFeed(yahoo.named_url, tmp_path / name, Patience(30, 1))
        assert feed.profile("ACME").sector == "Energy"
        return [request.path for request in yahoo.requests].count("/")

    yahoo.profiles["ACME"], yahoo.cookie = ("Energy", None), "A1S"
    try:
        assert in_a_new_process("first") == 1
        [paths] = get_cookie_cache().lookup("curlCffi")["cookie"].values()
        assert list(paths["/"]) == ["A1S"]
        yahoo.cookie = "A3"
        assert [in_a_new_process("second"), in_a_new_process("third")] == [1, 0]
    finally:
        get_cookie_cache().store("curlCffi", None)


def test_a_day_that_is_stamped_early_or_sent_twice_is_one_bar_of_that_day():
    times = ["03-03 23:00", "03-05 10:00", "03-05 11:00", "03-06 10:00", "03-06 15:31"]
    stamps = [int(pd.Timestamp(f"2024-{t}", tz="America/Sao_Paulo").timestamp()) for t in times]
    quote = {name: [1, 2, 3, 4, 5] for name in ("open", "high", "low", "close", "volume")}
    meta = {"exchangeTimezoneName": "America/Sao_Paulo"}
    bars = chart_bars({"meta": meta, "timestamp": stamps, "indicators": {"quote": [quote]}}, None)
    assert bars["date"].astype("datetime64[D]").tolist() == [MONDAY, TUESDAY, WEDNESDAY]
    assert bars["close"].tolist() == [1, 2, 5]


@pytest.mark.parametrize("last_trade", ["22:00:00", "22:00:07"])
def test_a_last_trade_late_in_the_evening_is_that_days_close(last_trade):
    times = ["03-07 08:00", "03-08 08:00", f"03-08 {last_trade}"]
    stamps = [int(pd.Timestamp(f"2024-{t}", tz="Europe/Berlin").timestamp()) for t in times]
    quote = {name: [1, 2, 3] for name in ("open", "high", "low", "close", "volume")}
    meta = {"exchangeTimezoneName": "Europe/Berlin", "regularMarketTime": stamps[-1]}
    bars = chart_bars({"meta": meta, "timestamp": stamps, "indicators": {"quote": [quote]}}, None)
    assert bars["date"].astype("datetime64[D]").tolist() == [date(2024, 3, 7), date(2024, 3, 8)]
    assert bars["close"].tolist() == [1, 3]


def test_once_yahoo_is_down_the_rest_of_a_batch_asks_nothing(yahoo, feed):
    yahoo.fail(503)
    with pytest.raises(FeedDown):
        feed.history("ACME", MONDAY)
    asked = yahoo.count()
    with pytest.raises(FeedDown, match="503"):
        feed.history("SPY", MONDAY)
    assert yahoo.count() == asked


def test_threads_each_get_their_own_answer(yahoo, feed):
    def outcome(number):
        try:
            return feed.history(f"S{number}", MONDAY).bars["close"].item()
        except (NoSuchData, FeedDown) as error:
            return type(error)

    for number in range(3, 15):
        yahoo.add(f"S{number}", {MONDAY: float(number)})
    yahoo.fail(500, match="/S2")
    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(outcome, range(15)))
    assert outcomes == [NoSuchData, NoSuchData, FeedDown, *range(3, 15)]


def test_profiles(yahoo, feed):
    yahoo.profiles = {"ACME": ("Technology", "Japan"), "SPY": (None, None)}
    assert feed.profile("ACME") == Profile("Technology", "Japan")
    assert feed.profile("SPY") == Profile(None, None)
    with pytest.raises(NoSuchData):
        feed.profile("NOPE")
    yahoo.fail(500)
    with pytest.raises(FeedDown):
        feed.profile("ACME")
