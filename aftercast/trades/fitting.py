"""Choosing among listings by currency, and by whether the fills' prices fit their days' ranges."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import NamedTuple

import pandas as pd

from aftercast.home import Home
from aftercast.market.basis import as_traded, listed_splits, tidy
from aftercast.market.book import load_book
from aftercast.market.instruments import lookup
from aftercast.market.markets import MINOR_UNITS, market_of
from aftercast.market.series import PriceSeries
from aftercast.trades.resolving import Print, Unresolved

# Another venue, a trade outside the session or an exchange rate moves a price about this far.
_SLACK = 0.03
# The share of the fills that must fit. A stray one may be a typing error.
_ENOUGH = 2 / 3


class Ranges(NamedTuple):
    """A listing's low and high on each day, as traded."""

    currency: str
    days: Mapping[date, tuple[float, float]]


# Gives a symbol's ranges, or None if its source has none.
RangeSource = Callable[[str], Ranges | None]


def stored_ranges(home: Home, symbol: str) -> Ranges | None:
    with home.ledger.read() as conn:
        instrument_id = lookup(conn, symbol)
    if instrument_id is None:
        return None
    book = load_book(home, [instrument_id], home.now())
    return _ranges(book.instruments[instrument_id].currency, book.bars)


def fetched_ranges(series: PriceSeries) -> Ranges | None:
    splits = listed_splits(series.columns)
    bars = as_traded(tidy(series.columns, "date"), splits, splits if series.restated else {})
    return _ranges(series.currency or market_of(series.symbol).currency, pd.DataFrame(bars))


def _ranges(currency: str, bars: pd.DataFrame) -> Ranges | None:
    spans = zip(bars["low"], bars["high"], strict=True)
    return (
        Ranges(currency, dict(zip(bars["date"].dt.date, spans, strict=True))) if len(bars) else None
    )


def best_fit(name: Unresolved, symbols: Iterable[str], source: RangeSource) -> str | None:
    """Choose the first listing that fits: on the fills' exchange, in their currency, or any.

    Fills without prices prove nothing, and fit only if one listing alone is in their currency.
    """
    listed = {symbol: ranges for symbol in symbols if (ranges := source(symbol))}
    in_currency = [
        symbol
        for symbol, ranges in listed.items()
        if not name.currency or _unit(ranges.currency)[0] == _unit(name.currency)[0]
    ]
    priced = [each for each in name.prints if each.price]
    if not priced:
        return in_currency[0] if len(in_currency) == 1 else None
    for symbol in sorted(
        listed, key=lambda s: (s not in in_currency, market_of(s).name != name.exchange)
    ):
        fitting = sum(_fits(each, listed[symbol], source) for each in priced)
        if fitting >= _ENOUGH * len(priced):
            return symbol
    return None


def _fits(fill: Print, ranges: Ranges, source: RangeSource) -> bool:
    if fill.day not in ranges.days:
        return False
    paid, paid_unit = _unit(fill.currency or ranges.currency)
    quoted, quoted_unit = _unit(ranges.currency)
    rate = 1.0 if paid == quoted else _rate(paid, quoted, fill.day, source)
    low, high = ranges.days[fill.day]
    price = (fill.price or 0) * paid_unit * (rate or 0) / quoted_unit
    return low * (1 - _SLACK) <= price <= high * (1 + _SLACK)


def _rate(paid: str, quoted: str, day: date, source: RangeSource) -> float | None:
    """Give the middle of a day's exchange rates, whichever way round the pair is listed."""
    for pair, power in ((f"{paid}{quoted}=X", 1), (f"{quoted}{paid}=X", -1)):
        if (ranges := source(pair)) and day in ranges.days:
            return float((sum(ranges.days[day]) / 2) ** power)
    return None


def _unit(currency: str) -> tuple[str, float]:
    return (MINOR_UNITS[currency], 0.01) if currency in MINOR_UNITS else (currency, 1.0)
