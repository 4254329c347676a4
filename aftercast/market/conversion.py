"""Turning amounts from one currency into another, at a day's closing rate."""

from collections.abc import Collection, Iterable
from datetime import date, datetime

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Floats
from aftercast.home import Home
from aftercast.market.book import load_book
from aftercast.market.calendars import as_days
from aftercast.market.currencies import Route, routes
from aftercast.market.instruments import Directory
from aftercast.market.markets import MINOR_UNITS
from aftercast.market.rates import EVIDENCE, closing_rates

# An older rate than this is not the day's.
OLDEST_RATE = np.timedelta64(7, "D")

# A currency, and the one that it is to be turned into.
Pair = tuple[str, str]


def routes_between(currency: str, to: str) -> list[Route]:
    return routes(currency, MINOR_UNITS.get(to, to))


def symbols_to_fetch(pairs: Iterable[Pair]) -> set[str]:
    return {symbol for pair in pairs for symbol, _ in routes_between(*pair)[0]}


class ExchangeRates:
    """Closing rates by symbol, each a series by date."""

    def __init__(self, closes: "dict[str, pd.Series[float]]") -> None:
        self._closes = closes

    def on(self, currency: str, to: str, days: Days) -> Floats:
        """Give what one unit of `currency` was worth in `to` on each day, or NaN if unknown."""
        rate = np.full(len(days), np.nan)
        for route in routes_between(currency, to):
            if all(symbol in self._closes for symbol, _ in route):
                legs = [self._close(symbol, days) ** power for symbol, power in route]
                rate = np.where(np.isnan(rate), np.prod(legs, axis=0), rate)
        rate *= 100.0 ** ((to in MINOR_UNITS) - (currency in MINOR_UNITS))
        return rate

    def of_rows(self, currency: "pd.Series[str]", to: "pd.Series[str] | str", days: Days) -> Floats:
        """Do as `on` does, for rows that each have their own currencies."""
        pairs = pd.DataFrame({"currency": currency, "to": to})
        rate = np.ones(len(pairs))
        differing = np.flatnonzero(pairs["currency"] != pairs["to"])
        for members in pairs.iloc[differing].groupby(["currency", "to"]).indices.values():
            rows = differing[members]
            one, other = pairs.iloc[rows[0]]
            rate[rows] = self.on(one, other, days[rows])
        return rate

    def _close(self, symbol: str, days: Days) -> Floats:
        closes = self._closes[symbol]
        known = as_days(closes.index)
        last = np.searchsorted(known, days, side="right") - 1
        is_recent = (last >= 0) & (days - known[last] <= OLDEST_RATE)
        return np.where(is_recent, closes.to_numpy()[last], np.nan)


def load_rates(home: Home, pairs: Collection[Pair], first: date, now: datetime) -> ExchangeRates:
    """Load whichever stored rates could convert these pairs. A suspect close counts as unknown."""
    symbols = {symbol for pair in pairs for route in routes_between(*pair) for symbol, _ in route}
    if not symbols:
        return ExchangeRates({})
    with home.ledger.read() as conn:
        directory = Directory(conn)
    names = {known: symbol for symbol in symbols if (known := directory.lookup(symbol))}
    closes = {}
    for _, bars in load_book(home, names, now, first - 2 * EVIDENCE).bars.groupby("instrument_id"):
        close = closing_rates(bars)["close"].mask(bars["suspect_step"] | bars["suspect_bar"])
        closes[names[bars["instrument_id"].iloc[0]]] = close.set_axis(pd.Index(bars["date"]))
    return ExchangeRates(closes)
