"""Daily bars, company profiles and symbol searches from Yahoo, through yfinance."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import numpy as np
from curl_cffi.requests.exceptions import Timeout

from aftercast.clock import as_utc, real_now
from aftercast.home import Home
from aftercast.market.columns import rows_of
from aftercast.market.markets import currency_code
from aftercast.market.series import FeedDown, NoSuchData, PriceSeries
from aftercast.tickers import yahoo_spelling
from resources.feeds.yahoo_chart import chart_bars
from resources.feeds.yahoo_session import connect, forget_reply, last_reply
from resources.http import Outage, Patience, Reply
from resources.rate_limit import RateLimit

T = TypeVar("T")

_CHART_URL = "https://query2.finance.yahoo.com/v8/finance/chart/"
_PROFILE_URL = "https://query2.finance.yahoo.com/v10/finance/quoteSummary/"
_SEARCH_URL = "https://query2.finance.yahoo.com/v1/finance/search"
_KNOWN_GOOD = ("SPY", "AAPL")
# So many symbols may be missing, with no known one answering, before the asking stops.
_MOST_UNWITNESSED = 3
_DAILY = {"interval": "1d", "includePrePost": "false", "events": "div,splits,capitalGains"}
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
    stalled: bool = False


class YahooFeed:
    name = "yahoo"

    def __init__(
        self,
        url: str | None,
        cache_folder: Path,
        patience: Patience,
        limit: RateLimit | None = None,
    ) -> None:
        self._patience = patience
        self._connection = connect(url, patience.timeout, cache_folder)
        self._witness_lock = threading.Lock()
        self._last_good: str | None = None
        self._outage, self._unwitnessed = Outage(), 0
        self._limit = limit or RateLimit()

    @classmethod
    def of(cls, home: Home) -> Self:
        url, cache = home.service_url(cls.name), home.path / "cache" / "yahoo"
        return cls(url, cache, Patience.of(home), RateLimit(home, cls.name))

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
            self._raise_if_paused()
            forget_reply()
            try:
                return question()
            except Exception as error:  # yfinance lets anything through, KeyError included
                failure = self._failure(error)
            if attempt == self._patience.attempts or failure.missing or failure.stalled:
                break
            time.sleep(self._patience.pause_after(attempt))
        if not self._others_answer(symbol):
            self._unwitnessed += 1
            # The benchmarks are asked first, and their absence must not stop the others.
            if not failure.missing or self._unwitnessed > _MOST_UNWITNESSED:
                self._outage.begin(failure.problem)
        elif failure.missing:
            raise NoSuchData(f"Yahoo has no data for {symbol}. It may be misspelt or delisted.")
        raise FeedDown(failure.problem)

    def _raise_if_paused(self) -> None:
        self._limit.raise_if_on()
        self._outage.raise_if_on()

    def _failure(self, error: Exception) -> _Failure:
        """Judge a request that failed. A rate limit is on this machine, and stops every thread."""
        reply = last_reply()
        if reply and reply.status == 429:
            problem = "Yahoo is limiting requests (HTTP 429)."
            raise self._limit.met(problem, reply.retry_after) from None
        return _judge(error, reply)

    def _others_answer(self, symbol: str) -> bool:
        """Tell whether a known symbol answers now. A broken Yahoo can call every symbol unknown."""
        witnesses = [name for name in (self._last_good, *_KNOWN_GOOD) if name and name != symbol]
        with self._witness_lock:
            self._raise_if_paused()
            for witness in list(dict.fromkeys(witnesses))[:2]:
                try:
                    self._get(_CHART_URL + quote(witness), range="1d", interval="1d")
                    return _chart(last_reply()) is not None
                except Exception as error:
                    if not self._failure(error).missing:
                        break
        return False

    def _get(self, url: str, **params: str) -> Any:
        return self._connection.get_raw_json(url, params=params)

    def _history(self, symbol: str, start: date) -> PriceSeries:
        # Looking the exchange's zone up would be a second request, so start early instead.
        first, last = (int(t.timestamp()) for t in (as_utc(start) - _EARLIEST_ZONE, real_now()))
        span = {"period1": str(first), "period2": str(last)}
        self._connection.get(_CHART_URL + symbol, params=span | _DAILY)
        chart = _chart(last_reply())
        if chart is None:
            raise ValueError("no chart in the reply")
        stated = chart["meta"].get("currency")
        currency = currency_code(stated) if stated else None
        bars = chart_bars(chart, currency)
        bars = rows_of(bars, bars["date"] >= np.datetime64(start))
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
        content = reply.json()["chart"]
        chart: dict[str, Any] = content["result"][0]
        return chart if chart["meta"]["exchangeTimezoneName"] and not content.get("error") else None
    except (FeedDown, LookupError, TypeError, AttributeError):
        return None


def _judge(error: Exception, reply: Reply | None) -> _Failure:
    if isinstance(error, Timeout):
        return _Failure("Yahoo did not answer in time.", stalled=True)
    if reply is None:
        return _Failure("Yahoo could not be reached, or broke off its reply.")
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
