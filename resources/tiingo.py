"""Daily bars for US listings from Tiingo, the second source for when Yahoo is down."""

import re
import time
from datetime import date
from typing import Any, Self

import pandas as pd

from aftercast.home import Home
from aftercast.market.series import FeedDown, NoSuchData, PriceSeries
from resources.http import HttpClient, Patience

KEY_NAME = "TIINGO_API_KEY"
_URL = "https://api.tiingo.com"
# No exchange suffix, index, currency pair or coin: those would name something else there.
_US_LISTING = re.compile(r"[A-Z]+(-[A-Z]{1,2})?")
_FIELDS = {
    "open": "open",
    "high": "high",
    "low": "low",
    "close": "close",
    "adjClose": "adj_close",
    "volume": "volume",
    "divCash": "dividend",
    "splitFactor": "split",
}
# The free plan allows few requests an hour, so none is spent on a service that just failed.
_REST_SECONDS = 120.0


class TiingoFeed:
    name = "tiingo"

    def __init__(self, key: str, url: str | None, patience: Patience) -> None:
        self._http = HttpClient(
            "Tiingo",
            url or _URL,
            headers={"Authorization": f"Token {key}"},
            secrets=[key],
            patience=patience,
        )
        self._down_until = 0.0
        self._down_because = ""

    @classmethod
    def of(cls, home: Home) -> Self | None:
        """The feed, if a key is set."""
        key = home.secret(KEY_NAME)
        return cls(key.strip(), home.service_url(cls.name), Patience.of(home)) if key else None

    def history(self, symbol: str, start: date) -> PriceSeries:
        if not _US_LISTING.fullmatch(symbol):
            raise NoSuchData(f"Tiingo covers only US listings, not {symbol}.")
        if time.monotonic() < self._down_until:
            raise FeedDown(self._down_because)
        try:
            rows = self._rows(symbol, start)
        except FeedDown as down:
            self._down_because, self._down_until = str(down), time.monotonic() + _REST_SECONDS
            raise
        try:
            bars = _bars(rows)
        except (LookupError, TypeError, ValueError):
            raise FeedDown("Tiingo sent something other than prices.") from None
        return PriceSeries(
            symbol, bars, currency="USD", source=self.name, restated=False, origin="Tiingo"
        )

    def _rows(self, symbol: str, start: date) -> list[Any]:
        reply = self._http.get(f"tiingo/daily/{symbol}/prices", {"startDate": start.isoformat()})
        if reply.status == 404 and "not found" in reply.text.lower():
            raise NoSuchData(f"Tiingo has no data for {symbol}.")
        if reply.status in (401, 403):
            raise FeedDown(f"Tiingo refused the key (HTTP {reply.status}). Check {KEY_NAME}.")
        if reply.status != 200:
            raise FeedDown(f"Tiingo answered with an error (HTTP {reply.status}).")
        # A used-up allowance comes as a sentence, with status 200.
        if not reply.body.lstrip().startswith(b"["):
            raise FeedDown("Tiingo sent a message instead of prices. Its allowance may be used up.")
        return list(reply.json())


def _bars(rows: list[Any]) -> pd.DataFrame:
    bars = pd.DataFrame(
        {name: [row[field] for row in rows] for field, name in _FIELDS.items()}, dtype="float64"
    )
    # The date is a label that only looks like a UTC time.
    days = pd.to_datetime([row["date"][:10] for row in rows], format="%Y-%m-%d")
    bars.insert(0, "date", days.as_unit("us"))
    return bars.sort_values("date", ignore_index=True)
