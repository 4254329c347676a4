"""Prices as users see them."""

from collections.abc import Collection
from datetime import date
from difflib import get_close_matches
from typing import Any

import pandas as pd

from aftercast.clock import naive
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.book import load_book
from aftercast.market.instruments import describe, lookup
from aftercast.market.schemas import CRYPTO_BARS, PRICES
from aftercast.market.symbols import normalise
from aftercast.plain import plain_rows

SHOWN_FIELDS = [name for name in PRICES.names if name != "symbol"]


def prices(home: Home, instrument_ids: Collection[int] | None = None) -> pd.DataFrame:
    """Give daily bars as traded, with splits and payouts as they were listed."""
    with home.ledger.read() as conn:
        instruments = describe(conn, instrument_ids)
    bars = load_book(home, instruments, home.now(), keep_halts=True).bars
    shown = bars.assign(
        symbol=bars["instrument_id"].map({i: one.symbol for i, one in instruments.items()}),
        currency=bars["instrument_id"].map({i: one.currency for i, one in instruments.items()}),
        split=bars["listed_split"].replace(1, 0),
        dividend=bars["listed_payout"],
    )
    return PRICES.conform(shown)


def shown_bars(
    home: Home, instrument_id: int, since: date | None, hourly: bool
) -> list[dict[str, Any]]:
    """Give daily bars, or hourly ones if asked for or there are no others.

    Their `date` is a time.
    """
    bars, stamp = prices(home, [instrument_id]), "date"
    if hourly or bars.empty:
        with home.ledger.read() as conn:
            currency = describe(conn, [instrument_id])[instrument_id].currency
        bars = home.warehouse.read(CRYPTO_BARS, where={"instrument_id": [instrument_id]})
        bars, stamp = bars[bars["known_at"] <= naive(home.now())].assign(currency=currency), "time"
    rows = plain_rows(bars[bars[stamp] >= naive(since)] if since else bars)
    return [{name: row.get(name) for name in SHOWN_FIELDS} | {"date": row[stamp]} for row in rows]


def known_instrument(home: Home, symbol: str) -> int:
    spelled = normalise(symbol, home.settings)
    with home.ledger.read() as conn:
        instrument_id = lookup(conn, spelled)
    if instrument_id is None:
        raise InputError(nothing_stored(home, spelled))
    return instrument_id


def nothing_stored(home: Home, symbol: str) -> str:
    with home.ledger.read() as conn:
        others = [one.symbol for one in describe(conn).values() if one.symbol != symbol]
    listings = [other for other in others if other.startswith((f"{symbol}-", f"{symbol}."))]
    nearest = listings or get_close_matches(symbol, others, n=1, cutoff=0.7)
    guess = f" Did you mean {nearest[0]}?" if nearest else ""
    return f"No prices are stored for {symbol}.{guess} `aftercast prices import` adds some."
