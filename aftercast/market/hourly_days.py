"""Coins' daily bars made of their hourly prices, for the days that have no daily bar."""

from collections.abc import Collection
from datetime import date, datetime

import pandas as pd

from aftercast.clock import naive
from aftercast.home import Home
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS

# Where several sources have a day: an import, then an exchange's bars, then samples.
_RANKS = {"file": 0, "binance": 1}
_STALE = pd.Timedelta(hours=2)
_DAY = pd.Timedelta(days=1)


def with_hourly_days(
    home: Home, bars: pd.DataFrame, coins: Collection[int], first: date | None, now: datetime
) -> pd.DataFrame:
    """Add to rows of `price_bars` the days of these coins that only hourly prices cover."""
    hourly = home.warehouse.read(CRYPTO_BARS, first, where={"instrument_id": coins})
    if hourly.empty:
        return bars
    both = pd.concat([bars, days_of(hourly[hourly["known_at"] <= naive(now)])])
    key = list(PRICE_BARS.key)
    return both.drop_duplicates(key).sort_values(key, ignore_index=True)


def days_of(hourly: pd.DataFrame) -> pd.DataFrame:
    """Make a bar of each UTC day whose close is known, from one source for that day.

    The close is known once the series has reached midnight with a price under two hours old.
    """
    series = ["instrument_id", "source"]
    hourly = hourly.assign(
        date=(hourly["known_at"] - pd.Timedelta(microseconds=1)).dt.floor("D"),
        reaches=hourly.groupby(series)["known_at"].transform("max"),
    )
    hourly["open"] = hourly["open"].where(hourly["time"] == hourly["date"])
    days = hourly.groupby([*series, "date"], as_index=False).agg(
        open=("open", "first"),
        high=("high", "max"),
        low=("low", "min"),
        close=("close", "last"),
        known_at=("known_at", "last"),
        reaches=("reaches", "last"),
    )
    midnight = days["date"] + _DAY
    days = days[(days["reaches"] >= midnight) & (midnight - days["known_at"] < _STALE)]
    days = days.iloc[days["source"].map(_RANKS).fillna(len(_RANKS)).argsort(kind="stable")]
    days = days.drop_duplicates(list(PRICE_BARS.key))
    return PRICE_BARS.conform(days.assign(dividend=0.0, source=days["source"] + ", hourly"))
