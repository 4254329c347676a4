"""A final result's excess move, split into the calendar days of its window."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from aftercast.arrays import Flags, Floats, Ints
from aftercast.evidence.portfolio import DailyGains, runs
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days

# A benchmark whose move has been revised by more points than this is no longer the one used.
REVISION_LIMIT_PCT = 1.0
# So few that they stay in the processor's cache.
_WINDOWS_AT_ONCE = 500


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


def gains_over(
    horizon: int, windows: pd.DataFrame, counts: Flags, sign: Ints, book: PriceBook
) -> DailyGains:
    """Do as `daily_gains` does, times `sign`, for those that count of windows of one length."""
    values = np.empty((0, horizon), np.float32)
    if counts.any():
        values = _gains_by_line(horizon, windows[counts], sign[counts], book)
    days, position = np.full(len(windows), horizon), (counts.cumsum() - counts) * horizon
    return DailyGains(as_days(windows["date"]), days, position, values.ravel())


def _gains_by_line(
    horizon: int, windows: pd.DataFrame, sign: Ints, book: PriceBook
) -> NDArray[np.float32]:
    """Cut each window's gains out of its stock's steps and its benchmark's, with no search."""
    date, excess = as_days(windows["date"]), windows["excess_move_pct"].to_numpy()
    ids, benchmark_ids = (windows[name].to_numpy() for name in ("instrument_id", "benchmark_id"))
    start = windows["start_price"].to_numpy() * book.factor_at(ids, date)
    rows, last_rows = book.last_row(ids, date), book.last_row(ids, date + horizon)
    has_traded = last_rows > rows
    stock = np.where(has_traded, book.adjusted("close", last_rows) / start - 1, 0) * 100
    index_start, index_end = (
        book.adjusted("close", book.last_row(benchmark_ids, on)) for on in (date, date + horizon)
    )
    index = (index_end / index_start - 1) * 100
    as_used = np.abs(stock - index - excess) <= REVISION_LIMIT_PCT

    owners, steps = _steps(book, date.min(), date.max() + horizon, horizon)
    stocks, benchmarks = owners.searchsorted([ids, benchmark_ids]).clip(max=len(owners) - 1)
    column = (date - date.min()).astype(np.intp)
    weights = np.array([has_traded / start, np.where(as_used, 1 / index_start, 0)]) * sign * 100
    of_stock, of_index = weights.astype(np.float32)[:, :, None]
    gains = np.empty((len(windows), horizon), np.float32)
    for first in range(0, len(windows), _WINDOWS_AT_ONCE):
        at = slice(first, first + _WINDOWS_AT_ONCE)
        np.multiply(steps[stocks[at], column[at]], of_stock[at], out=gains[at])
        gains[at] -= steps[benchmarks[at], column[at]] * of_index[at]

    # The first step runs from the start price, and the last makes the days add up.
    first_bar = np.where(rows >= 0, rows + 1, book.ids.searchsorted(ids))[has_traded]
    first_day = (book.days[first_bar] - date[has_traded]).astype(np.intp) - 1
    lead = (np.nan_to_num(book.adjusted("close", rows)) / start - 1) * 100 * sign
    gains[has_traded, first_day] += lead[has_traded]
    gains[:, -1] += (excess - stock + np.where(as_used, index, 0)) * sign
    return gains


def _steps(
    book: PriceBook, first: np.datetime64, last: np.datetime64, horizon: int
) -> tuple[Ints, NDArray[np.float32]]:
    """List the instruments, and their changes of close in the `horizon` days after each day.

    The days begin with `first`.
    """
    owners, day_zero, changes = book.daily_changes
    columns = np.arange(first + 1 - day_zero, last + 1 - day_zero).astype(np.intp)
    return owners, sliding_window_view(changes.take(columns, 1, mode="clip"), horizon, axis=1)
