"""Following plans through their windows' bars: the rule, over whole columns at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats, Rows
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days
from aftercast.skips.plans.levels import RESULTS
from aftercast.windows.bars import find_windows

_STOPPED, _TARGET, _BOTH, _EXPIRED, _NOT_ENTERED = range(len(RESULTS))
# Vendors keep prices to seven digits, so a low of 139.070007 has reached a stop of 139.07.
NOISE = 1e-7


@dataclass(frozen=True)
class _Bars:
    """The book as each plan sees it: in its own shares, and for a short with the signs turned."""

    book: PriceBook
    opens: Floats
    scale: Floats

    def at(self, plans: Rows, rows: Rows) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the open, the low, the high and the close of a bar for each of these plans."""
        scale = self.scale[plans]
        one, other, close = (self.book.adjusted(p, rows) * scale for p in ("low", "high", "close"))
        return self.opens[rows] * scale, np.minimum(one, other), np.maximum(one, other), close


def follow(plans: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Follow each plan through its window, and return the results with the same index.

    A plan has `instrument_id`, `date`, `expiry`, `side`, `start_price`, and a `stop`, `target`
    and `entry` in the same shares, any of which may be NaN. Its window has a bar.

    The result has `plan_result`, `plan_fill_price`, `plan_exit_price`, `plan_exit_date` and
    `plan_r`. `open_unknown` marks those that were filled or ended on a bar without an open.
    """
    ids, date = plans["instrument_id"].to_numpy(np.int64), as_days(plans["date"])
    windows = find_windows(book, ids, date, as_days(plans["expiry"]))
    sign = np.where(plans["side"] == "short", -1.0, 1.0)
    opens = book.bars["open"].to_numpy(np.float64) * book.bars["factor"].to_numpy()
    bars = _Bars(book, opens, sign / book.factor_at(ids, date))
    price, stop, target, entry = (
        plans[name].to_numpy(np.float64) * sign
        for name in ("start_price", "stop", "target", "entry")
    )
    waits = ~np.isnan(entry) & ~(_reaches(entry, price) & _reaches(price, entry))
    entry = np.where(waits, entry, price)

    above = np.where(entry > price, entry, np.nan)
    below = np.where(entry < price, entry, np.nan)
    entered = _first_touch(bars, np.flatnonzero(waits), windows.first, windows.stop, below, above)
    fill = np.where(waits, entered.price, price)
    result, exit_price = np.full(len(plans), _EXPIRED), np.full(len(plans), np.nan)
    result[waits & (entered.row < 0)] = _NOT_ENTERED

    # Of the bar that fills a plan, only the close is known to have come after the fill.
    filled = np.flatnonzero(entered.row >= 0)
    close = bars.at(filled, entered.row[filled])[3]
    for code, level, way in ((_STOPPED, stop[filled], -1), (_TARGET, target[filled], 1)):
        ends = _reaches(way * close, way * level)
        gapped = _reaches(way * fill[filled], way * level)
        result[filled[ends]] = code
        exit_price[filled[ends]] = np.where(gapped, close, level)[ends]

    running = np.flatnonzero(result == _EXPIRED)
    first = np.where(waits, entered.row + 1, windows.first)
    ended = _first_touch(bars, running, first, windows.stop, stop, target)
    exit_row = np.where(result == _EXPIRED, windows.stop - 1, entered.row)
    exit_price[running] = bars.at(running, exit_row[running])[3]
    hit = ended.row >= 0
    result[hit], exit_price[hit], exit_row[hit] = ended.side[hit], ended.price[hit], ended.row[hit]

    exit_date = np.where(exit_row >= 0, book.day_of(exit_row), np.datetime64("NaT"))
    columns = {
        "plan_result": pd.array(np.array(RESULTS)[result], "str"),
        "plan_fill_price": (fill * sign).round(10),
        "plan_exit_price": (exit_price * sign).round(10),
        "plan_exit_date": exit_date.astype("datetime64[us]"),
        "plan_r": ((exit_price - fill) / (entry - stop)).round(6) + 0.0,
        "open_unknown": entered.open_unknown | ended.open_unknown,
    }
    return pd.DataFrame(columns, plans.index)


@dataclass(frozen=True)
class _Touches:
    """For each plan, the first bar that reached one of two levels, or row -1."""

    row: Rows
    # _STOPPED for the lower level, _TARGET for the upper, or _BOTH.
    side: Rows
    price: Floats
    open_unknown: Flags


def _first_touch(
    bars: _Bars, plans: Rows, first: Rows, stop: Rows, lower: Floats, upper: Floats
) -> _Touches:
    """Step these plans through their rows together, and drop each once a bar reaches a level."""
    count = len(first)
    found = _Touches(
        np.full(count, -1), np.zeros(count, np.intp), np.full(count, np.nan), np.zeros(count, bool)
    )
    rows = first[plans]
    while (inside := rows < stop[plans]).any():
        plans, rows = plans[inside], rows[inside]
        opened, low, high, _ = bars.at(plans, rows)
        floor, ceiling = lower[plans], upper[plans]
        falls, rises = _reaches(floor, low), _reaches(high, ceiling)
        gaps_down, gaps_up = _reaches(floor, opened), _reaches(opened, ceiling)
        cases = [gaps_down, gaps_up, falls & rises, falls]
        side = np.select(cases, [_STOPPED, _TARGET, _BOTH, _STOPPED], _TARGET)
        # Without an open, a bar that lies wholly past a level gives its nearest price.
        level = np.where(falls, floor, ceiling)
        level = np.where(np.isnan(opened), level.clip(low, high), level)
        hit = falls | rises
        done = plans[hit]
        found.row[done], found.side[done] = rows[hit], side[hit]
        found.price[done] = np.where(gaps_down | gaps_up, opened, level)[hit]
        found.open_unknown[done] = np.isnan(opened[hit])
        plans, rows = plans[~hit], rows[~hit] + 1
    return found


def _reaches(price: Floats, level: Floats) -> Flags:
    """Tell which prices are at or above their level. None reaches a NaN."""
    return price >= level - NOISE * np.abs(level)
