"""Prices as users see them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from aftercast.clock import naive
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.book import load_book
from aftercast.market.instruments import describe, lookup
from aftercast.market.schemas import CRYPTO_BARS, PRICES
from aftercast.market.symbols import normalise


def prices(home: Home, instrument_ids: Collection[int] | None = None) -> pd.DataFrame:
    """Daily bars as traded, with splits and payouts as they were listed."""
    with home.ledger.read() as conn:
        instruments = describe(conn, instrument_ids)
    book = load_book(home, instruments, home.now())
    bars, paid = book.bars, book.adjustments[book.adjustments["kind"] == "distribution"]
    rows = book.last_row(paid["instrument_id"], paid["date"])
    split, dividend = bars["split"].to_numpy().copy(), bars["dividend"].to_numpy().copy()
    split[rows] /= paid["ratio"].to_numpy()
    before = bars["close"].to_numpy()[rows - 1] / split[rows]
    dividend[rows] = np.round(before * (1 - 1 / paid["ratio"].to_numpy()), 10)
    shown = bars.assign(
        symbol=bars["instrument_id"].map({i: one.symbol for i, one in instruments.items()}),
        currency=bars["instrument_id"].map({i: one.currency for i, one in instruments.items()}),
        split=np.where(split == 1, 0, split),
        dividend=dividend,
    )
    return PRICES.conform(shown)


def hourly_prices(home: Home, instrument_id: int) -> pd.DataFrame:
    bars = home.warehouse.read(CRYPTO_BARS, where={"instrument_id": [instrument_id]})
    known = bars[bars["known_at"] <= naive(home.now())]
    return known[["time", "open", "high", "low", "close", "volume", "source"]]


def known_instrument(home: Home, symbol: str) -> int:
    spelled = normalise(symbol, home.settings)
    with home.ledger.read() as conn:
        instrument_id = lookup(conn, spelled)
    if instrument_id is None:
        raise InputError(f"Nothing is stored for {spelled}. Add it with `aftercast prices import`.")
    return instrument_id
