"""Daily bars for US listings from Tiingo, the second source for when Yahoo is down."""

import re
from datetime import date, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

import pandas as pd

from aftercast.clock import real_now
from aftercast.home import Home
from aftercast.market.series import FeedDown, NoSuchData, PriceSeries
from resources.http import HttpClient, Outage, Patience
from resources.rate_limit import RateLimit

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
# A day's bars are corrected until 20:00 in New York, and a result made from one is final.
_ZONE, _SETTLED_AFTER = ZoneInfo("America/New_York"), timedelta(hours=20)
# The free plan allows 50 requests an hour, so few are spent on a service that keeps failing.
_FAILURES_IN_AN_OUTAGE = 3


class _Refused(FeedDown):
    """It would answer the same for any symbol."""


class TiingoFeed:
    name = "tiingo"

    def __init__(
        self, key: str, url: str | None, patience: Patience, limit: RateLimit | None = None
    ) -> None:
        self._http = HttpClient(
            "Tiingo",
            url or _URL,
            headers={"Authorization": f"Token {key}"},
            secrets=[key],
            patience=patience,
            limit=limit,
        )
        self._outage = Outage()
        self._failures_in_a_row = 0

    @classmethod
    def of(cls, home: Home) -> Self | None:
        """Make the client, if a key is set."""
        key = home.secret(KEY_NAME)
        url, limit = home.service_url(cls.name), RateLimit(home, cls.name)
        return cls(key, url, Patience.of(home), limit) if key else None

    def history(self, symbol: str, start: date) -> PriceSeries:
        if not _US_LISTING.fullmatch(symbol):
            raise NoSuchData(f"Tiingo covers only US listings, not {symbol}.")
        self._outage.raise_if_on()
        try:
            bars = _settled(_bars(self._rows(symbol, start)))
        except FeedDown as down:
            self._failures_in_a_row += 1
            if isinstance(down, _Refused) or self._failures_in_a_row >= _FAILURES_IN_AN_OUTAGE:
                self._outage.begin(str(down))
            raise
        self._failures_in_a_row = 0
        return PriceSeries(
            symbol, bars, currency="USD", source=self.name, restated=False, origin="Tiingo"
        )

    def _rows(self, symbol: str, start: date) -> list[Any]:
        reply = self._http.get(f"tiingo/daily/{symbol}/prices", {"startDate": start.isoformat()})
        if reply.status == 404 and "not found" in reply.text.lower():
            raise NoSuchData(f"Tiingo has no data for {symbol}.")
        if reply.status in (401, 403):
            raise _Refused(f"Tiingo refused the key (HTTP {reply.status}). Check {KEY_NAME}.")
        if reply.status != 200:
            raise FeedDown(f"Tiingo answered with an error (HTTP {reply.status}).")
        # A used-up allowance comes as a sentence, with status 200.
        if not reply.body.lstrip().startswith(b"["):
            raise _Refused("Tiingo sent a message instead of prices. Its allowance may be used up.")
        return list(reply.json())


def _bars(rows: list[Any]) -> pd.DataFrame:
    try:
        columns = {name: [row[field] for row in rows] for field, name in _FIELDS.items()}
        bars = pd.DataFrame(columns, dtype="float64")
        # The date is a label that only looks like a UTC time.
        days = pd.to_datetime([row["date"][:10] for row in rows], format="%Y-%m-%d")
    except (LookupError, TypeError, ValueError, OverflowError):
        raise FeedDown("Tiingo sent something other than prices.") from None
    bars.insert(0, "date", days.as_unit("us"))
    return bars.sort_values("date", ignore_index=True)


def _settled(bars: pd.DataFrame) -> pd.DataFrame:
    last_day = (real_now().astimezone(_ZONE) - _SETTLED_AFTER).date()
    return bars[bars["date"] <= pd.Timestamp(last_day)]
