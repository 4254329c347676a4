"""Daily bars, company profiles and symbol searches from Yahoo, through yfinance."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import pandas as pd
from curl_cffi.requests.exceptions import Timeout
from yfinance.data import YfData
from yfinance.scrapers.history import PriceHistory

from aftercast.clock import as_utc
from aftercast.home import Home
from aftercast.market.markets import MINOR_UNITS, currency_code
from aftercast.market.series import FeedDown, NoSuchData, PriceSeries
from aftercast.tickers import yahoo_spelling
from resources.feeds.yahoo_session import forget_reply, last_reply, open_session
from resources.http import Outage, Patience, Reply

T = TypeVar("T")

_CHART_URL = "https://query2.finance.yahoo.com/v8/finance/chart/"
_PROFILE_URL = "https://query2.finance.yahoo.com/v10/finance/quoteSummary/"
_SEARCH_URL = "https://query2.finance.yahoo.com/v1/finance/search"
_KNOWN_GOOD = ("SPY", "AAPL")
_PRICES = ["open", "high", "low", "close", "volume"]
# The furthest that an exchange's midnight comes before UTC's.
_EARLIEST_ZONE = timedelta(hours=14)


@dataclass(frozen=True)
class Profile:
    """In Yahoo's own words ("Technology", "United States"), as of today. Funds have neither."""

    sector: str | None
    country: str | None


@dataclass(frozen=True)
class _Failure:
    problem: str
    missing: bool = False
    limited: bool = False
    stalled: bool = False
    wait: float = 0.0


class YahooFeed:
    name = "yahoo"

    def __init__(self, url: str | None, cache_folder: Path, patience: Patience) -> None:
        self._patience = patience
        self._session = open_session(url, patience.timeout, cache_folder)
        self._witness_lock = threading.Lock()
        self._last_good: str | None = None
        self._outage = Outage()
        self._limited_until = 0.0

    @classmethod
    def of(cls, home: Home) -> Self:
        return cls(home.service_url(cls.name), home.path / "cache" / "yahoo", Patience.of(home))

    def history(self, symbol: str, start: date) -> PriceSeries:
        series = self._ask(symbol, lambda: self._history(symbol, start))
        self._last_good = symbol
        return series

    def profile(self, symbol: str) -> Profile:
        """Fetch a company's sector and country. Raises `NoSuchData` or `FeedDown`."""
        return self._ask(symbol, lambda: self._profile(symbol))

    def search(self, isin: str) -> list[str]:
        """List the symbols that Yahoo has for an ISIN, which may be none. Raises `FeedDown`."""
        try:
            return self._ask(isin, lambda: self._search(isin))
        except NoSuchData:
            return []

    def _ask(self, symbol: str, question: Callable[[], T]) -> T:
        for attempt in range(1, self._patience.attempts + 1):
            self._outage.raise_if_on()
            time.sleep(max(0.0, self._limited_until - time.monotonic()))
            forget_reply()
            try:
                return question()
            except Exception as error:  # yfinance lets anything through, KeyError included
                failure = _judge(error, last_reply())
            pause = max(failure.wait, self._patience.pause_after(attempt))
            last = attempt == self._patience.attempts or pause > self._patience.longest_wait
            if last or failure.missing or failure.stalled:
                break
            if failure.limited:
                # The limit is on this machine's address, so every thread sits it out.
                self._limited_until = max(self._limited_until, time.monotonic() + pause)
            else:
                time.sleep(pause)
        if failure.limited or not self._others_answer(symbol):
            self._outage.begin(failure.problem, failure.wait)
        elif failure.missing:
            raise NoSuchData(f"Yahoo has no data for {symbol}. It may be misspelt or delisted.")
        raise FeedDown(failure.problem)

    def _others_answer(self, symbol: str) -> bool:
        """Tell whether a known symbol answers now. A broken Yahoo can call every symbol unknown."""
        witnesses = [name for name in (self._last_good, *_KNOWN_GOOD) if name and name != symbol]
        with self._witness_lock:
            self._outage.raise_if_on()
            for witness in list(dict.fromkeys(witnesses))[:2]:
                try:
                    self._get(_CHART_URL + quote(witness), range="1d", interval="1d")
                    return _chart(last_reply()) is not None
                except Exception as error:
                    if not _judge(error, last_reply()).missing:
                        break
        return False

    def _get(self, url: str, **params: str) -> Any:
        return YfData(session=self._session).get_raw_json(url, params=params)

    def _history(self, symbol: str, start: date) -> PriceSeries:
        # Ticker.history() would first look up the exchange's zone: a second request, whose
        # error replies are cached and replayed. Only `start` needs it, so start early instead.
        source = PriceHistory(YfData(session=self._session), symbol, "UTC", self._session)
        try:
            frame = source.history(
                start=as_utc(start) - _EARLIEST_ZONE, auto_adjust=False, actions=False
            )
        except Exception:
            if not _is_empty_window(_chart(last_reply())):
                raise
            frame = None
        chart = _chart(last_reply())
        if chart is None:
            raise ValueError("no chart in the reply")
        stated = chart["meta"].get("currency")
        currency = currency_code(stated) if stated else None
        bars = _bars(frame, chart, currency)
        bars = bars[bars["date"] >= pd.Timestamp(start)].reset_index(drop=True)
        return PriceSeries(symbol, bars, currency=currency, source=self.name, origin="Yahoo")

    def _search(self, isin: str) -> list[str]:
        found = self._get(_SEARCH_URL, q=isin, quotesCount="8", newsCount="0")
        return [yahoo_spelling(hit["symbol"]) for hit in found["quotes"][:8] if "symbol" in hit]

    def _profile(self, symbol: str) -> Profile:
        summary = self._get(_PROFILE_URL + quote(symbol), modules="assetProfile")
        found = summary["quoteSummary"]["result"][0].get("assetProfile") or {}
        return Profile(found.get("sector") or None, found.get("country") or None)


def _chart(reply: Reply | None) -> dict[str, Any] | None:
    """Find the chart in a reply, if the reply is a real answer about a known symbol."""
    if reply is None or reply.status != 200:
        return None
    try:
        chart: dict[str, Any] = reply.json()["chart"]["result"][0]
        return chart if chart["meta"]["exchangeTimezoneName"] else None
    except (FeedDown, LookupError, TypeError):
        return None


def _is_empty_window(chart: dict[str, Any] | None) -> bool:
    return chart is not None and not chart.get("timestamp")


def _bars(frame: pd.DataFrame | None, chart: dict[str, Any], currency: str | None) -> pd.DataFrame:
    """Date bars by the exchange's own day. An event without a bar gets a row with no close."""
    bars = pd.DataFrame(columns=_PRICES, index=pd.DatetimeIndex([]))
    if frame is not None and not frame.empty:
        # yfinance fills a missing adjusted close with the plain one.
        adjusted = ["adj_close"] if "adjclose" in chart["indicators"] else []
        bars = frame.rename(columns=lambda name: name.lower().replace(" ", "_"))
        # Where clocks go forward at midnight, that day's stamp is one o'clock.
        bars = bars[_PRICES + adjusted].set_axis(_days(frame.index))
        bars = bars[bars["close"].fillna(0) != 0].groupby(level=0).last()
    # yfinance would move such an event to the bar before, which then looks already split.
    zone, events = chart["meta"]["exchangeTimezoneName"], chart.get("events") or {}
    dividends = _by_day(events.get("dividends"), zone, lambda event: _paid(event, currency))
    splits = _by_day(events.get("splits"), zone, lambda e: e["numerator"] / e["denominator"])
    days = bars.index.union(dividends.index).union(splits.index)
    bars = bars.reindex(days).assign(
        dividend=dividends.groupby(level=0).sum().reindex(days, fill_value=0.0),
        split=splits.groupby(level=0).prod().reindex(days, fill_value=1.0),
    )
    bars.index = pd.DatetimeIndex(days, name="date").as_unit("us")
    return bars.astype("float64").reset_index()


def _paid(dividend: dict[str, Any], currency: str | None) -> float:
    """Give a dividend in the prices' unit, or 0 if it is in another currency."""
    amount, paid_in = float(dividend["amount"]), dividend.get("currency")
    if not (paid_in and currency) or paid_in == currency:
        return amount
    return amount * 100 if MINOR_UNITS.get(currency) == paid_in else 0.0


def _by_day(
    events: dict[str, Any] | None, zone: str, value: Callable[[Any], float]
) -> "pd.Series[float]":
    listed = list((events or {}).values())
    stamps = pd.to_datetime([event["date"] for event in listed], unit="s", utc=True)
    days = _days(stamps.tz_convert(zone))
    return pd.Series([value(event) for event in listed], index=days, dtype="float64")


def _days(local_times: "pd.Index[Any]") -> pd.DatetimeIndex:
    return pd.DatetimeIndex(local_times).tz_localize(None).normalize()


def _judge(error: Exception, reply: Reply | None) -> _Failure:
    if isinstance(error, Timeout):
        return _Failure("Yahoo did not answer in time.", stalled=True)
    if reply is None:
        return _Failure("Yahoo could not be reached, or broke off its reply.")
    if reply.status == 429:
        wait = reply.retry_after or 0.0
        return _Failure("Yahoo is limiting requests (HTTP 429).", limited=True, wait=wait)
    if reply.status < 500 and _says_missing(reply):
        return _Failure("Yahoo finds no data even for well-known symbols.", missing=True)
    if reply.status >= 400:
        return _Failure(f"Yahoo answered with an error (HTTP {reply.status}).")
    return _Failure("Yahoo sent something other than prices.")


def _says_missing(reply: Reply) -> bool:
    try:
        (content,) = reply.json().values()
        said = f"{content['error'].get('code')} {content['error'].get('description')}".lower()
    except (FeedDown, LookupError, TypeError, ValueError, AttributeError):
        return False
    return any(words in said for words in ("not found", "no data found", "data doesn't exist"))
