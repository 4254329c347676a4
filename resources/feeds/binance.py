"""Hourly candles from Binance's public market-data host: no key, and history back to 2017."""

from datetime import datetime, timedelta
from typing import Any, Self

import pandas as pd

from aftercast.home import Home
from aftercast.hypotheses.records import BINANCE
from aftercast.market.coins import split_pair
from aftercast.market.series import FeedDown, NoSuchData
from resources.feeds.hourly import bars_from
from resources.http import HttpClient, Patience, is_loopback
from resources.rate_limit import RateLimit

_URL = "https://data-api.binance.vision"
_ROWS_PER_REQUEST = 1000
_UNKNOWN_SYMBOL = -1121
_HOUR = timedelta(hours=1)
_HOUR_MS = 3_600_000


def market_name(symbol: str) -> str:
    """Spell a pair as Binance does. It lists almost no dollar pairs, so the dollar is Tether."""
    base, quote = split_pair(symbol)
    return base + ("USDT" if quote == "USD" else quote)


class BinanceFeed:
    name = BINANCE
    page = _ROWS_PER_REQUEST * _HOUR
    reach: datetime | None = None

    def __init__(self, url: str | None, patience: Patience, limit: RateLimit | None = None) -> None:
        url = (url or _URL).removesuffix("/api/v3")
        # A tenth of what Binance allows.
        interval = 0.0 if is_loopback(url) else 0.2
        self._http = HttpClient("Binance", url, patience=patience, interval=interval, limit=limit)

    @classmethod
    def of(cls, home: Home) -> Self:
        """Make the client from the home's settings."""
        return cls(home.service_url(cls.name), Patience.of(home), RateLimit(home, cls.name))

    def close(self) -> None:
        self._http.close()

    def prices(self, symbol: str, source: str, start: datetime, end: datetime) -> pd.DataFrame:
        # Candles are asked for by their open, an hour before their close is known.
        first, last = (int(moment.timestamp() * 1000) - _HOUR_MS for moment in (start, end))
        first = (first // _HOUR_MS + 1) * _HOUR_MS
        rows: list[list[Any]] = []
        while first <= last and (page := self._candles(symbol, first, last)):
            rows += page
            following = max(row[0] for row in page) + _HOUR_MS
            if following <= first:
                raise FeedDown("Binance sent candles for another time than was asked for.")
            first = following
        return bars_from("Binance", rows, _HOUR, start, end)

    def _candles(self, symbol: str, first: int, last: int) -> list[list[Any]]:
        market = market_name(symbol)
        query = {"symbol": market, "interval": "1h", "limit": _ROWS_PER_REQUEST}
        reply = self._http.get("api/v3/klines", {**query, "startTime": first, "endTime": last})
        if reply.status == 451:
            raise FeedDown("Binance does not serve this country (HTTP 451).")
        content = reply.json()
        if isinstance(content, dict) and content.get("code") == _UNKNOWN_SYMBOL:
            raise NoSuchData(f"Binance has no market {market}.")
        if reply.status != 200:
            raise FeedDown(f"Binance answered with an error (HTTP {reply.status}).")
        if not isinstance(content, list) or not all(
            isinstance(row, list) and len(row) >= 6 and isinstance(row[0], int) for row in content
        ):
            raise FeedDown("Binance sent something other than prices.")
        return [row[:6] for row in content]
