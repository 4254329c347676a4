"""Closing exchange rates, from bars whose close may be the day's opening rate.

Once a day is over, Yahoo gives about its open as a currency pair's close. The rate at the end of
the day is then the next day's open. Such bars are recognised by their prices, so it makes no
difference whether they were fetched or imported, or when.
"""

from datetime import timedelta

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Flags, Floats
from aftercast.market.calendars import as_days

# Each bar is judged by the bars of so many days before it.
EVIDENCE = timedelta(days=14)
# A close further from the open than this share of the day's range was taken during the day.
_NEAR_OPEN = 0.3


def closing_rates(bars: pd.DataFrame) -> pd.DataFrame:
    """Correct one pair's bars, which are in order of date.

    The result has `close`; `awaits_next`, true on a last bar that the next one will correct; and
    `opening_rate`, true where the close is still the day's open for want of the next bar.
    """
    days = as_days(bars["date"])
    open_, high, low, close = (bars[name].to_numpy() for name in ("open", "high", "low", "close"))
    # A bar without a range is a close alone, repeated in the other columns.
    ranged = (high > low) & ~np.isnan(open_)
    next_open, next_day = np.append(open_[1:], np.nan), np.append(days[1:], days[-1:])
    stale = ranged & _closes_at_open(days, np.where(ranged, open_, np.nan), close, next_open)

    years = np.unique(days.astype("datetime64[Y]"))
    holidays = [f"{year}-{day}" for year in years for day in ("01-01", "12-25")]
    # After a missing bar, the next open is a later day's close.
    follows = np.busday_count(days + 1, next_day, holidays=holidays) <= 0
    corrected = stale & follows & ~np.isnan(next_open)
    # Monday's open has the weekend's move in it. Friday's close cannot be outside Friday's range.
    at_end = np.where(next_day > days + 1, np.clip(next_open, low, high), next_open)
    columns = {
        "close": np.where(corrected, at_end, close),
        "awaits_next": stale & (days == days[-1:]),
        "opening_rate": stale & ~corrected & (np.abs(close - open_) <= _NEAR_OPEN * (high - low)),
    }
    return pd.DataFrame(columns, bars.index)


def _closes_at_open(days: Days, open_: Floats, close: Floats, next_open: Floats) -> Flags:
    """Find the bars before which most closes lay nearer to their own open than to the next.

    In a sound series of rates a close all but equals the next open. Only a bar with no others
    before it is judged by itself.
    """
    lead = np.nan_to_num(np.sign(np.abs(next_open - close) - np.abs(close - open_)))
    votes, voters = (np.append(0, np.cumsum(each)) for each in (lead, lead != 0))
    first = np.searchsorted(days, days - np.timedelta64(EVIDENCE.days, "D"))
    stale: Flags = np.where(voters[:-1] > voters[first], votes[:-1] - votes[first], lead) > 0
    return stale
