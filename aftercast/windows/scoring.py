"""What the stock did in each decision's window: the rule, over whole columns at once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Flags, Floats, Rows
from aftercast.market.book import PriceBook, sort_keys
from aftercast.market.calendars import as_days
from aftercast.settings.skips import SkipSettings, Thresholds
from aftercast.stats import percent_move
from aftercast.windows.bars import (
    LEAD,
    LOOKBACK,
    Windows,
    find_windows,
    is_close_of,
    is_complete,
    is_due,
    is_past_grace,
)
from aftercast.windows.halts import starts_in_a_halt, traded_through
from aftercast.windows.outcomes import CLASSES, STATUSES

_OPEN, _PENDING, _MISMATCH, _SCORED, _NO_DATA, _INCOMPLETE = range(len(STATUSES))


def score(skips: pd.DataFrame, book: PriceBook, now: datetime, rules: SkipSettings) -> pd.DataFrame:
    """Score each decision's window, and return the results with the same index.

    A decision has `instrument_id`, `date`, `expiry`, `side` and `price`, as quoted that day; a NaN
    price stands for that day's close. Where an optional `unanswered` is true, no source has
    answered for those days, so a missing bar leaves it pending. The book must reach
    `LOOKBACK` before each date.

    The result has `status`, `data_available`, `window_days`, the prices and moves, and
    `outcome_class`; moves are NaN unless it is scored or incomplete. For telling why, it
    also has `complete`, `halted`, `suspect_row` (in the book, or -1), `rejected_day`,
    `price_ratio` (to the last close; NaN when unchecked), `price_fits`, `price_doubtful`, the
    `near_low` and `near_high` that the price was held to, and the window's `first_row` and
    `stop_row`.
    """
    ids, date = skips["instrument_id"].to_numpy(np.int64), as_days(skips["date"])
    # numpy lets go of the interpreter, so prices are worked on beside the dates.
    beside = ThreadPoolExecutor(1)
    beside.submit(book.adjusted, "close")
    order = np.argsort(sort_keys(ids, date))
    ids, date, expiry = ids[order], date[order], as_days(skips["expiry"])[order]
    windows = find_windows(book, ids, date, expiry)
    shares = book.factor_at(ids, date)
    nearby = beside.submit(_nearby_prices, book, windows)
    extremes = beside.submit(lambda: [_tidied(p / shares) for p in _extremes(book, windows)])
    beside.shutdown(wait=False)
    quoted = skips["price"].to_numpy(np.float64)[order]
    start, at_close = _start_prices(book, windows, quoted, shares), np.isnan(quoted)
    stale_start = starts_in_a_halt(book, windows, at_close)
    start[stale_start] = np.nan

    past_grace = is_past_grace(expiry, now, rules.grace_days)
    has_bar, unbroken = traded_through(book, windows, past_grace)
    complete = is_complete(book, windows, past_grace) & unbroken & ~np.isnan(start)
    suspect_row = _first_suspects(book, windows, at_close)
    rejected_day = book.rejected_close(ids, expiry)
    rejected_day[rejected_day <= date] = np.datetime64("NaT")
    low, close, high = (price / shares for price in nearby.result())
    price_ratio, above, below = start / close, start / high, start / low
    price_fits = ~(np.round(np.maximum(above, 1 / below), 8) > rules.mismatch_ratio)
    far_off = np.round(np.maximum(above - 1, 1 - below), 8) > rules.doubtful_pct / 100
    unanswered = skips["unanswered"].to_numpy(bool)[order] if "unanswered" in skips else False
    waits = (suspect_row >= 0) | ~np.isnat(rejected_day) | (~complete & ~past_grace)
    waits |= unanswered & (~complete | np.isnan(price_ratio))
    status = np.select(
        [
            ~is_due(book.instruments, ids, expiry, now),
            waits,
            ~price_fits,
            has_bar & complete,
            ~has_bar | np.isnan(start),
        ],
        [_OPEN, _PENDING, _MISMATCH, _SCORED, _NO_DATA],
        _INCOMPLETE,
    )

    graded = (status == _SCORED) | (status == _INCOMPLETE)
    end, peak, trough = (np.where(graded, price, np.nan) for price in extremes.result())
    moves = [percent_move(start, price) for price in (end, peak, trough)]
    short = (skips["side"] == "short").to_numpy()[order]
    columns = {
        "status": status,
        "data_available": has_bar & (status != _NO_DATA),
        "window_days": np.where(graded | (status == _NO_DATA), windows.bar_count * has_bar, np.nan),
        "start_price": start,
        **dict(zip(("end_price", "peak_price", "trough_price"), (end, peak, trough), strict=True)),
        **dict(zip(("end_move_pct", "peak_move_pct", "trough_move_pct"), moves, strict=True)),
        "outcome_class": np.where(graded, _classes(moves, short, rules.thresholds), -1),
        "complete": complete,
        "halted": ~unbroken | stale_start,
        "suspect_row": suspect_row,
        "rejected_day": rejected_day.astype("datetime64[us]"),
        "price_ratio": price_ratio,
        "price_fits": price_fits,
        "price_doubtful": price_fits & far_off & ~at_close,
        "near_low": low,
        "near_high": high,
        "first_row": windows.first,
        "stop_row": windows.stop,
    }
    return _as_frame(columns, order, skips.index)


def trade_side(results: pd.DataFrame, column: str = "end_move_pct") -> "pd.Series[float]":
    """Return each move from the side of the trade: a short gains when the stock falls."""
    return results[column].mask(results["side"] == "short", -results[column])


def _classes(moves: list[Floats], short: Flags, limits: Thresholds) -> Rows:
    end, peak, trough = moves
    end = np.where(short, -end, end)
    stayed_flat = (peak <= limits.flat_pct) & (trough >= -limits.flat_pct)
    rules = [
        (end > limits.extreme_pct, "missed_extreme_winner"),
        (end > limits.large_pct, "missed_winner"),
        (end < -limits.extreme_pct, "dodged_disaster"),
        (end < -limits.large_pct, "dodged_loss"),
        ((end < -limits.flat_pct) | stayed_flat, "validated_skip"),
    ]
    codes = [CLASSES.index(name) for _, name in rules]
    return np.select([holds for holds, _ in rules], codes, CLASSES.index("neutral"))


def _start_prices(book: PriceBook, windows: Windows, quoted: Floats, shares: Floats) -> Floats:
    """Return the quoted price, else the close of the last trading day up to the decision."""
    asked = np.flatnonzero(np.isnan(quoted) & (windows.first > windows.own_first))
    rows = windows.first[asked] - 1
    is_that_day = is_close_of(book, rows, windows.date[asked], rows + 1 < windows.own_stop[asked])
    close = _tidied(book.adjusted("close", rows) / shares[asked])
    start = quoted.copy()
    start[asked] = np.where(is_that_day, close, np.nan)
    return start


def _recent_bar(book: PriceBook, windows: Windows, back: int, within: np.timedelta64) -> Flags:
    """Tell which windows have a bar `back` rows before them, dated `within` of their start."""
    rows = windows.first - back
    recent: Flags = (rows >= windows.own_first) & (book.day_of(rows) >= windows.date - within)
    return recent


def _first_suspects(book: PriceBook, windows: Windows, starts_at_close: Flags) -> Rows:
    """Find the first suspect row that each result would rest on, or -1."""
    follows_bar = _recent_bar(book, windows, 1, LOOKBACK)
    firsts = {
        "suspect_step": np.minimum(windows.first + ~follows_bar, len(book.days)),
        "suspect_bar": windows.first - (starts_at_close & follows_bar),
        "suspect_range": windows.first,
    }
    rows = windows.stop
    for flag, first in firsts.items():
        if len(flagged := np.flatnonzero(book.bars[flag].to_numpy())):
            rows = np.minimum(rows, np.append(flagged, len(book.days))[flagged.searchsorted(first)])
    return np.where(rows < windows.stop, rows, -1)


def _nearby_prices(book: PriceBook, windows: Windows) -> tuple[Floats, Floats, Floats]:
    """Return the low, the last close and the high of the bars around each decision.

    Those are the last two up to its date and the next. All are NaN without a bar in the last week.
    """
    checked = _recent_bar(book, windows, 1, np.timedelta64(LEAD.days, "D"))
    last = np.where(checked, windows.first - 1, -1)
    # Across a suspect step, the bar before may be in another unit, and vouches for no price.
    follows_on = checked & _recent_bar(book, windows, 2, LOOKBACK)
    follows_on[follows_on] = ~book.bars["suspect_step"].to_numpy()[last[follows_on]]
    before = last - follows_on
    after = last + (checked & (windows.first < windows.own_stop))
    high = np.maximum.reduce([book.adjusted("high", rows) for rows in (before, last, after)])
    low = np.minimum.reduce([book.adjusted("low", rows) for rows in (before, last, after)])
    return low, book.adjusted("close", last), high


def _extremes(book: PriceBook, windows: Windows) -> tuple[Floats, Floats, Floats]:
    """Return each window's last close, highest high and lowest low, split-adjusted."""
    if not len(windows.first):
        return np.empty(0), np.empty(0), np.empty(0)
    # reduceat folds between neighbouring bounds, so every second fold is a window.
    bounds = np.column_stack([windows.first, windows.stop]).ravel()
    peak = np.maximum.reduceat(book.adjusted("high"), bounds)[::2]
    trough = np.minimum.reduceat(book.adjusted("low"), bounds)[::2]
    return book.adjusted("close", windows.stop - 1), peak, trough


def _tidied(prices: Floats) -> Floats:
    """Round to 11 digits, so that a price does not depend on which earlier splits are known."""
    scale = 10.0 ** (10 - np.floor(np.log10(prices)))
    tidy: Floats = np.round(prices * scale) / scale
    return tidy


def _as_frame(
    columns: dict[str, NDArray[np.generic]], order: Rows, index: "pd.Index[int]"
) -> pd.DataFrame:
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    data: dict[str, Any] = {name: values.take(back) for name, values in columns.items()}
    for name, labels in (("status", STATUSES), ("outcome_class", CLASSES)):
        data[name] = pd.Categorical.from_codes(data[name].astype(np.int8), pd.Index(labels))
    return pd.DataFrame(data, index=index, copy=False)
