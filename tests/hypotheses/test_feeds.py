"""The CoinGecko and Binance clients, and the fetching around them, against stand-ins."""

import time
from datetime import timedelta

import pandas as pd
import pytest

from aftercast.clock import parse_time
from aftercast.hypotheses import results
from aftercast.hypotheses.records import Choice, get_hypothesis
from aftercast.market.schemas import CRYPTO_BARS
from aftercast.market.series import FeedDown, NoSuchData
from resources.feeds import coingecko as coingecko_client
from resources.feeds.binance import BinanceFeed
from resources.feeds.coingecko import CoinGeckoFeed
from resources.http import HttpClient, Patience
from tests.hypotheses.homes import TEXT, add, at, check, closes, import_closes
from tests.standins.crypto import Binance, CoinGecko
from tests.standins.server import GARBAGE, Response

NOW = "2024-10-01T12:30Z"
ETH, NEAR = closes(1, "2023-01-01"), closes(2, "2023-01-01")
LISTED = [
    ("pepe-on-base", "PEPE", "Based Pepe", None),
    ("pepe-two", "PEPE", "Pepe Two", 900),
    ("pepe", "PEPE", "Pepe", 30),
    ("pepecoin", "PEPECOIN", "PepeCoin", 5),
]
DAY = timedelta(days=1)


@pytest.fixture
def gecko(monkeypatch):
    prices = {"ethereum": ETH, "near": NEAR, "pepe": NEAR, "pepe-two": NEAR * 3}
    with CoinGecko(prices, NOW, LISTED) as server:
        monkeypatch.setenv("AFTERCAST_COINGECKO_URL", server.url)
        for key in (coingecko_client.DEMO_KEY, coingecko_client.PRO_KEY):
            monkeypatch.delenv(key, raising=False)
        yield server


@pytest.fixture
def binance(monkeypatch):
    with Binance({"ETHUSDT": ETH, "NEARUSDT": NEAR}, NOW) as server:
        monkeypatch.setenv("AFTERCAST_BINANCE_URL", server.url)
        yield server


@pytest.fixture
def online(open_home, gecko, binance):
    return open_home(NOW, offline=False)


@pytest.fixture(params=["coingecko", "binance"])
def service(request, online, gecko, binance):
    """A stand-in, and a function that asks it for a coin's last three days."""
    server, client = (
        (gecko, CoinGeckoFeed) if request.param == "coingecko" else (binance, BinanceFeed)
    )
    feed, now = client.of(online), online.now()
    yield (
        server,
        lambda coin="NEAR": feed.prices(f"{coin}-USD", f"x:{coin.lower()}", now - 3 * DAY, now),
    )
    feed.close()


def test_a_429_is_waited_out(service):
    server, ask = service
    server.fail(Response.of("Throttled", 429, {"Retry-After": "1"}), times=1)
    started = time.monotonic()
    assert len(ask()) == 72
    assert time.monotonic() - started >= 1
    assert len(server.requests) == 2


def test_an_unknown_coin_is_not_an_outage(service):
    with pytest.raises(NoSuchData, match=r"(?i)nope"):
        service[1]("NOPE")


@pytest.mark.parametrize(
    "fault",
    [
        GARBAGE,
        429,
        503,
        Response.of("<html>No coin here</html>", 404),
        Response.of({"prices": None}),
        Response.of({"status": {"error_code": 429}}),
        Response.of({"prices": [[1727700000, 5.0]]}),
        Response.of({"prices": [["soon", 5.0]]}),
        Response.of([[1727700000000000, "1", "1", "1", "1", "1"]]),
        Response.of([[1, 2]]),
    ],
)
def test_a_bad_reply_is_an_outage_and_not_an_empty_history(service, fault):
    server, ask = service
    server.fail(fault)
    with pytest.raises(FeedDown):
        ask()


def test_binance_pages_and_leaves_out_the_unfinished_hour(online, binance):
    binance.most_rows = 300
    bars = BinanceFeed.of(online).prices("ETH-USD", "", online.now() - 40 * DAY, online.now())
    expected = ETH["2024-08-22 13:00":"2024-10-01 12:00"]
    assert bars["known_at"].tolist() == expected.index.tolist()
    assert bars["close"].tolist() == expected.tolist()
    assert binance.count() == 4


def test_coingeckos_irregular_stamps_are_kept_and_never_read_early(online, gecko):
    add(online, since="2024-09-01")
    check(online)
    stamps = online.warehouse.read(CRYPTO_BARS)["known_at"]
    assert (stamps != stamps.dt.floor("h")).all()
    events = results.events(online)
    # The sample minutes after a check was not known at the check, so the hour before's is used.
    earlier = NEAR[events["triggered_at"] - pd.Timedelta(hours=1)]
    assert len(events) > 5
    assert events["entry_price"].tolist() == earlier.tolist()


@pytest.mark.parametrize(("plan_days", "days"), [(10_000, 800), (730, 730), (365, 365)])
def test_a_pro_key_reaches_as_far_back_as_its_plan(online, gecko, monkeypatch, plan_days, days):
    now, gecko.pro_days = online.now(), plan_days
    gecko.prices["near"] = closes(2, "2022-01-01")
    monkeypatch.setenv(coingecko_client.PRO_KEY, "a-key-for-tests")
    monkeypatch.setattr(coingecko_client, "real_now", lambda: now)
    start, feed = now - 800 * DAY, CoinGeckoFeed.of(online)
    pages = [(start + n * 80 * DAY, start + (n + 1) * 80 * DAY) for n in range(6)]
    times = pd.concat([feed.prices("NEAR-USD", "x:near", *page) for page in pages])["time"]
    assert (now.replace(tzinfo=None) - times.min()) / DAY == pytest.approx(days, abs=0.1)


def test_coingecko_is_paged_to_stay_hourly_and_asked_for_no_more_than_a_year(online, gecko):
    add(online, since="2023-02-01")
    bars = check(online)[0]
    spans = [(int(r.query["from"]), int(r.query["to"])) for r in gecko.requests]
    assert all(86400 < end - start <= 90 * 86400 for start, end in spans)
    assert len(spans) == 10
    assert (len(bars.rows), bars.waiting) == (2 * (365 * 24 - 1), None)
    assert "only 365 days" in results.status(online)["caveat"][0]


def test_a_pro_key_fetches_what_was_out_of_reach(online, gecko, monkeypatch):
    add(online, since="2023-02-01")
    check(online)
    monkeypatch.setenv(coingecko_client.PRO_KEY, "pro-secret")
    check(online)
    assert gecko.requests[-1].headers["x-cg-pro-api-key"] == "pro-secret"
    assert results.status(online)["caveat"].isna().all()
    assert results.events(online)["triggered_at"].min() < pd.Timestamp("2023-02-10")


def test_the_reach_follows_the_real_date_under_a_pinned_clock(online, gecko, monkeypatch):
    monkeypatch.setattr(coingecko_client, "real_now", lambda: parse_time(NOW))
    past = at(online, "2023-11-15T00:00Z")
    add(past, since="2023-06-01")
    assert check(past)[0].waiting is None
    assert "begin on 2023-10-02" in results.status(past)["caveat"][0]


def test_a_refused_key_says_where_keys_go_without_showing_it(online, gecko, monkeypatch):
    monkeypatch.setenv(coingecko_client.DEMO_KEY, "CG-secret")
    gecko.fail(Response.of({"status": {"error_code": 10010, "error_message": "CG-secret"}}, 400))
    add(online)
    waiting = check(online)[0].waiting
    assert gecko.requests[0].headers["x-cg-demo-api-key"] == "CG-secret"
    assert coingecko_client.PRO_KEY in waiting
    assert "CG-secret" not in waiting


@pytest.mark.parametrize(
    ("keys", "host", "pause"),
    [
        ({}, "//api.", 12),
        ({"demo_key": "k1"}, "//api.", 2),
        ({"pro_key": "k2"}, "//pro-api.", 0.24),
    ],
)
def test_each_plan_has_its_host_and_pace(monkeypatch, keys, host, pause):
    made = []

    def note(service, url, **options):
        made.append((url, options["interval"]))

    monkeypatch.setattr(coingecko_client, HttpClient.__name__, note)
    CoinGeckoFeed(None, Patience(), parse_time(NOW), **keys)
    assert host in made[0][0]
    assert made[0][1] == pause


def test_shared_coins_are_fetched_once_and_a_later_check_asks_only_for_what_is_new(online, binance):
    for text in (
        TEXT,
        "if NEAR falls 2% in 6h, ETH falls in 6h",
        "if ETH moves 1% in 6h, it rises in 1d",
    ):
        add(online, text, "2024-09-10", feed="binance")
    check(online)
    assert sorted(r.query["symbol"] for r in binance.requests) == ["ETHUSDT", "NEARUSDT"]
    check(online)
    assert binance.count() == 2
    binance.now = "2024-10-01T18:05Z"
    assert len(check(at(online, binance.now))[0].rows) == 12
    assert binance.count() == 4


def test_a_gap_voids_what_it_touches_and_is_not_asked_for_again(online, binance):
    binance.prices["NEARUSDT"] = NEAR.drop(NEAR["2024-09-15":"2024-09-18"].index)
    add(online, "if ETH moves 0.1% in 6h, NEAR rises in 48h", "2024-09-10", feed="binance")
    check(online)
    asked = binance.count()
    events = results.events(online).set_index("triggered_at")
    assert set(events["result"]["2024-09-13 06:00":"2024-09-14"]) == {"void"}
    assert events["2024-09-15 06:00":"2024-09-18"].empty
    assert "no price at 15 of" in results.status(online)["caveat"][0]
    check(online)
    assert binance.count() == asked


def test_an_outage_gives_no_result_and_loses_no_event(open_home, online, binance):
    steady = open_home(NOW, name="steady")
    import_closes(steady, ETH=ETH, NEAR=NEAR)
    add(steady, since="2024-05-01")
    add(online, since="2024-05-01", feed="binance")

    binance.fail(503, match=lambda request: int(request.query["startTime"]) < 1719800000000)
    assert "503" in check(online)[0].waiting
    backtest = results.status(online).iloc[0]
    assert results.events(online, phase="backtest").empty
    assert "503" in backtest["caveat"]
    assert pd.isna(backtest["checked_through"])

    binance.recover()
    check(online)
    binance.now = later = "2024-12-01T00:10Z"
    binance.fail(GARBAGE)
    stalled = check(at(online, later))[2]
    assert "something other than data" in stalled.warnings[0]
    assert "⚠️" in stalled.alerts[-1].text
    assert "void" not in set(results.events(at(online, later))["result"])

    binance.recover()
    check(at(online, later))
    check(at(steady, later))
    pd.testing.assert_frame_equal(*(results.events(at(home, later)) for home in (online, steady)))


def test_checks_every_six_hours_store_what_one_fetch_does(open_home, online, gecko):
    once = open_home(NOW, offline=False, name="once")
    for home in (online, once):
        add(home, since="2024-09-20")
    for gecko.now in pd.date_range("2024-10-01 18:00", periods=3, freq="6h"):
        bars = check(at(online, gecko.now))[0]
        assert bars.wake_at == parse_time(str(gecko.now)) + timedelta(minutes=70)
    check(at(once, gecko.now))
    pd.testing.assert_frame_equal(*(home.warehouse.read(CRYPTO_BARS) for home in (online, once)))


def test_a_shared_symbol_is_resolved_in_sight_kept_by_id_and_can_be_overridden(online, gecko):
    text = TEXT.replace("NEAR", "PEPE")
    add(online, text, "2024-09-01")
    check(online)
    chosen = get_hypothesis(online, 1).sources["PEPE-USD"]
    assert chosen.source == "coingecko:pepe"
    assert "largest of 3" in chosen.account
    assert "Pepe Two (id pepe-two)" in chosen.account

    gecko.listed = [("pepe-two", "PEPE", "Pepe Two", 1)]
    add(online, text, "2024-09-01", sources={"PEPE-USD": Choice("coingecko:pepe-two", "")})
    check(online)
    first, second = (results.events(online, number)["entry_price"] for number in (1, 2))
    assert get_hypothesis(online, 1).sources["PEPE-USD"] == chosen
    assert second.tolist() == pytest.approx((3 * first).tolist())


def test_a_coin_that_nobody_lists_is_said_so_and_holds_up_no_other(online):
    add(online, TEXT.replace("NEAR", "NOPE-USD"), "2024-09-01")
    add(online, TEXT, "2024-09-01")
    assert check(online)[0].waiting is None
    assert "no coin with the symbol NOPE" in results.status(online, 1)["caveat"][0]
    assert len(results.events(online, 2)) > 5


def test_one_series_keeps_one_source(online, gecko):
    import_closes(online, ETH=ETH[:"2024-09-20"] * 2, NEAR=NEAR * 2)
    add(online, since="2024-09-01")
    check(online)
    sources = {symbol: c.source for symbol, c in get_hypothesis(online, 1).sources.items()}
    assert sources == {"ETH-USD": "coingecko:ethereum", "NEAR-USD": "file"}
    assert gecko.count("near") == 0


def test_offline_asks_nothing(open_home, gecko):
    home = open_home(NOW)
    add(home, TEXT.replace("NEAR", "PEPE"), feed="coingecko")
    assert check(home)[0].waiting is None
    assert gecko.requests == []
