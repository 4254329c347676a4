"""A final result's excess move, split into the calendar days of its window."""

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats, Ints
from aftercast.evidence.portfolio import DailyGains, runs
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days

# A benchmark whose move has been revised by more points than this is no longer the one used.
REVISION_LIMIT_PCT = 1.0
_DAYS_AT_ONCE = 500_000


def window_lengths(dates: "pd.Series[pd.Timestamp]", expiries: "pd.Series[pd.Timestamp]") -> Ints:
    return (as_days(expiries) - as_days(dates)).astype(np.int64)


def daily_gains(final: pd.DataFrame, stocks: PriceBook, benchmarks: PriceBook) -> Floats:
    """Return each day's change in (stock − benchmark), each in percent of its start.

    The days of each window follow those of the one before, and add up to its `excess_move_pct`.
    They are the stock's gains, whatever the side. The stock's first step runs from `start_price`.
    A series stands still on a day without a bar, so the two may keep different holidays.

    `final` has `instrument_id` in `stocks`, and `benchmark_id` in `benchmarks` (-1 for none). Where
    the benchmark's bars no longer give the move that the result used, that move falls on the last
    day. The stock is then unhedged on the others, which tends to widen an interval.
    """
    days = window_lengths(final["date"], final["expiry"])
    date, last = as_days(final["date"]), days.cumsum() - 1
    own, each_day = np.repeat(np.arange(len(final)), days), runs(date.astype(np.int64) + 1, days)
    excess = final["excess_move_pct"].to_numpy()

    ids = final["instrument_id"].to_numpy()
    rows = stocks.last_row(ids[own], each_day)
    start = final["start_price"].to_numpy() * stocks.factor_at(ids, date)
    has_traded = rows > stocks.last_row(ids, date)[own]
    stock = np.where(has_traded, stocks.adjusted("close", rows) / start[own] - 1, 0) * 100

    ids = final["benchmark_id"].to_numpy()
    start = benchmarks.adjusted("close", benchmarks.last_row(ids, date))
    closes = benchmarks.adjusted("close", benchmarks.last_row(ids[own], each_day))
    benchmark = (closes / start[own] - 1) * 100
    as_used = np.abs(stock[last] - benchmark[last] - excess) <= REVISION_LIMIT_PCT

    ahead = stock - np.where(as_used[own], benchmark, 0)
    ahead[last] = excess
    gains: Floats = np.diff(ahead, prepend=0)
    gains[last - days + 1] = ahead[last - days + 1]
    return gains


def gains_in_parts(windows: pd.DataFrame, counts: Flags, sign: Ints, book: PriceBook) -> DailyGains:
    """Work out the daily gains, times `sign`, of the windows that count. One book has all bars."""
    days = window_lengths(windows["date"], windows["expiry"])
    stored = days * counts
    position, values = stored.cumsum() - stored, np.empty(stored.sum(), np.float32)
    wanted = np.flatnonzero(counts)
    for rows in np.array_split(wanted, len(values) // _DAYS_AT_ONCE + 1) if len(wanted) else ():
        gains = daily_gains(windows.iloc[rows], book, book) * sign[rows].repeat(days[rows])
        values[position[rows[0]] :][: len(gains)] = gains
    return DailyGains(as_days(windows["date"]), days, position, values)
