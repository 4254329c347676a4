"""Trading days, and the moment from which a day's bar counts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Days, Flags
from aftercast.clock import DAY_DONE_AFTER, as_utc, naive
from aftercast.market import holidays
from aftercast.market.markets import EVERY_DAY, Market

# When a bar counts on a day for which no closing time is known.
DEFAULT_CLOSE = np.timedelta64(DAY_DONE_AFTER, "h")
_ONE_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Sessions:
    """An exchange's trading days and closing times. It knows nothing outside `first` to `last`.

    After `published` they are a projection: the usual week and hours, less the holidays that are
    certain. `doubtful` are those of its days that a long holiday may cover.
    """

    days: Days
    closes: Days
    first: np.datetime64
    last: np.datetime64
    published: np.datetime64
    doubtful: Days

    def knows(self, days: Days) -> NDArray[np.bool_]:
        return (days >= self.first) & (days <= self.last)

    def count_through(self, days: Days) -> NDArray[np.intp]:
        """Count how many trading days there are up to and including each day."""
        return np.searchsorted(self.days, days, side="right")


_NO_DAYS = np.array([], dtype="datetime64[D]")
_NEVER = np.datetime64("0001-01-01")
_UNKNOWN = Sessions(_NO_DAYS, _NO_DAYS, np.datetime64("9999-01-01"), _NEVER, _NEVER, _NO_DAYS)


def as_days(dates: Any) -> Days:
    """Convert dates in any of numpy's, pandas' or Python's forms to whole days."""
    return np.asarray(dates).astype("datetime64[D]", copy=False)


def sessions_for(market: Market, days: Days) -> Sessions:
    """Give the market's calendar, reaching over these days as far as it is known."""
    if market.calendar is None or not len(days):
        return _UNKNOWN
    first, last = days.min().item().year, days.max().item().year
    # Building a calendar is slow, so spans are rounded to be shared.
    return _sessions(
        market.calendar, min(first - 1, 2010) // 10 * 10, max(last, 2029) // 10 * 10 + 10
    )


def counts_at(market: Market, dates: Any) -> Days:
    """Give the time from which each date's bar counts: the exchange's close, in UTC."""
    days = as_days(dates)
    times: Days = days.astype("datetime64[us]") + DEFAULT_CLOSE
    sessions = sessions_for(market, days)
    if len(sessions.days):
        nearest = np.minimum(np.searchsorted(sessions.days, days), len(sessions.days) - 1)
        times = np.where(sessions.days[nearest] == days, sessions.closes[nearest], times)
    return times


def closed_by(now: datetime, rows: pd.DataFrame, market: Callable[[int], Market]) -> Flags:
    """Tell which rows, by `instrument_id` and `date`, count by `now`. Few need their calendar."""
    ids, days = rows["instrument_id"].to_numpy(), as_days(rows["date"])
    counts: Flags = days < np.datetime64(now.date())
    near = np.flatnonzero(~counts & (days <= np.datetime64(now.date() + timedelta(days=1))))
    markets = np.array([market(instrument_id) for instrument_id in ids[near]])
    for one in set(markets):
        own = near[markets == one]
        counts[own] = counts_at(one, days[own]) <= np.datetime64(naive(now))
    return counts


def trading_days(market: Market, start: date, end: date, expected: bool = False) -> Days:
    """List them from `start` through `end`. Where no calendar is known, they are the weekdays.

    `expected` keeps only those on which a missing bar is a fault, and not perhaps a long holiday.
    """
    days = np.arange(np.datetime64(start, "D"), np.datetime64(end, "D") + _ONE_DAY)
    sessions = sessions_for(market, days)
    trades = sessions.count_through(days) > sessions.count_through(days - _ONE_DAY)
    days = days[np.where(sessions.knows(days), trades, np.is_busday(days))]
    return days[~np.isin(days, sessions.doubtful)] if expected else days


def last_closed_day(
    market: Market, now: datetime, through: date | None = None, expected: bool = False
) -> date:
    """Find the latest trading day, up to `through`, whose bar counts by `now`."""
    end = min(now.date() + timedelta(days=1), through or date.max)
    days = trading_days(market, end - timedelta(days=45), end, expected)
    closed = days[counts_at(market, days) <= np.datetime64(naive(now))]
    day: date = closed[-1].item() if len(closed) else end - timedelta(days=45)
    return day


def next_close(market: Market, now: datetime) -> datetime:
    """Give the time from which the market's next bar will count."""
    days = trading_days(market, now.date() - timedelta(days=1), now.date() + timedelta(days=45))
    times = counts_at(market, days)
    return as_utc(times[times > np.datetime64(naive(now))][0].item())


@cache
def _sessions(code: str, first_year: int, last_year: int) -> Sessions:
    start, end = pd.Timestamp(max(first_year, 1900), 1, 1), pd.Timestamp(min(last_year, 2100), 1, 1)
    if code == EVERY_DAY:
        days = as_days(pd.date_range(start, end))
        midnights = (days + _ONE_DAY).astype("datetime64[us]")
        return Sessions(days, midnights, days[0], days[-1], days[-1], _NO_DAYS)
    from exchange_calendars.calendar_utils import _default_calendar_factories

    # The public `get_calendar` cannot tell a calendar's bounds without first building one.
    exchange = _default_calendar_factories[code]
    start, bound = max(start, exchange.bound_min() or start), min(end, exchange.bound_max() or end)
    calendar = exchange(start=start, end=bound)
    days = as_days(calendar.sessions)
    closes = calendar.closes.dt.tz_localize(None).to_numpy("datetime64[us]")
    first, built, last = as_days([start, bound, end])
    published = min(built, holidays.LISTED_THROUGH.get(code, built))
    if published == last:
        return Sessions(days, closes, first, last, last, _NO_DAYS)

    later = np.arange(built + _ONE_DAY, last + _ONE_DAY)
    later = later[np.is_busday(later, calendar.weekmask, holidays.certain_holidays(code))]
    local = pd.DatetimeIndex(later) + pd.Timedelta(str(calendar.close_times[-1][1]))
    later_closes = local.tz_localize(calendar.tz).tz_convert(None).to_numpy("datetime64[us]")
    days, closes = np.append(days, later), np.append(closes, later_closes)
    doubtful = np.intersect1d(days[days > published], holidays.possible_holidays(code))
    return Sessions(days, closes, first, last, published, doubtful)
