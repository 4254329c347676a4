"""Finding each window's bars in a price book, and telling whether they are all there."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from aftercast.arrays import Days, Flags, Ints, Rows
from aftercast.clock import naive
from aftercast.market.book import PriceBook, sort_keys
from aftercast.market.calendars import DEFAULT_CLOSE, counts_at, sessions_for
from aftercast.market.instruments import Instrument
from aftercast.market.markets import Market

# So many missing in a row make a hole.
HOLE_TRADING_DAYS = 5
HOLE_DAYS_WITHOUT_CALENDAR = 10
# Bars from longer before a decision say nothing about it, and need not be loaded.
LOOKBACK = np.timedelta64(30, "D")
# The price check wants a bar from the week up to the decision, so that week is fetched too.
LEAD = timedelta(days=7)
ONE_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Windows:
    """Where windows lie in a book: each is the rows `first` up to, but not including, `stop`."""

    ids: Ints
    date: Days
    expiry: Days
    first: Rows
    stop: Rows
    # The rows that its instrument has in the book, likewise.
    own_first: Rows
    own_stop: Rows

    @property
    def bar_count(self) -> Rows:
        return self.stop - self.first

    def count_in(self, flags: Flags, skip_first: bool = False) -> Rows:
        """Count the flagged bars in each window."""
        flagged = np.flatnonzero(flags)
        first = np.minimum(self.first + skip_first, self.stop)
        return np.searchsorted(flagged, self.stop) - np.searchsorted(flagged, first)


def find_windows(book: PriceBook, ids: Ints, date: Days, expiry: Days) -> Windows:
    """Find each window's rows. It is fastest when they are sorted by instrument and date."""
    first = np.searchsorted(book.keys, sort_keys(ids, date), side="right")
    stop = np.searchsorted(book.keys, sort_keys(ids, expiry), side="right")
    bounds = np.searchsorted(book.ids, np.arange(ids.max(initial=0) + 2))
    return Windows(ids, date, expiry, first, stop, bounds[ids], bounds[ids + 1])


def due_times(instruments: Mapping[int, Instrument], ids: Ints, expiry: Days) -> Days:
    """Return the later of 22:00 UTC on each expiry and the time from which its bar counts."""
    times: Days = expiry.astype("datetime64[us]") + DEFAULT_CLOSE
    for market, rows in _by_market(instruments, ids):
        times[rows] = np.maximum(times[rows], counts_at(market, expiry[rows]))
    return times


def is_due(instruments: Mapping[int, Instrument], ids: Ints, expiry: Days, now: datetime) -> Flags:
    today = np.datetime64(now.date())
    due: Flags = expiry < today - ONE_DAY
    near = np.flatnonzero(~due & (expiry <= today))
    due[near] = due_times(instruments, ids[near], expiry[near]) <= np.datetime64(naive(now))
    return due


def is_past_grace(expiry: Days, now: datetime, grace_days: int) -> Flags:
    """Tell which windows have waited long enough for their missing bars."""
    return expiry < np.datetime64(now.date()) - np.timedelta64(grace_days, "D")


class Gaps(NamedTuple):
    """What is known of some spans of days without a bar."""

    # The days that the market may have traded on. Without a calendar, every day.
    days: Rows
    # Those of them that no long holiday can explain.
    expected: Rows
    # Whether the market's trading week is known, and whether all its holidays are too.
    has_week: Flags
    has_calendar: Flags

    @property
    def is_hole(self) -> Flags:
        limit = np.where(self.has_week, HOLE_TRADING_DAYS, HOLE_DAYS_WITHOUT_CALENDAR)
        return self.expected >= limit


def find_gaps(book: PriceBook, ids: Ints, after: Days, through: Days) -> Gaps:
    """Count the trading days after each `after`, up to and including its `through`."""
    days = (through - after).astype(np.intp)
    known, has_calendar = np.ones(len(ids), dtype=bool), np.ones(len(ids), dtype=bool)
    doubtful = np.zeros(len(ids), dtype=np.intp)
    spans = np.flatnonzero(days > 0)
    for market, members in _by_market(book.instruments, ids[spans]):
        rows = spans[members]
        start, end = after[rows], through[rows]
        latest = end.max()
        sessions = sessions_for(market, np.array([start.min(), latest]))
        known[rows] = has_calendar[rows] = knows = sessions.knows(start) & sessions.knows(end)
        traded = sessions.count_through(end) - sessions.count_through(start)
        days[rows] = np.where(knows, traded, days[rows])
        if latest > sessions.published:
            has_calendar[rows] &= end <= sessions.published
            before, by_end = np.searchsorted(sessions.doubtful, [start, end], side="right")
            doubtful[rows] = by_end - before
    return Gaps(days, days - doubtful, known, has_calendar)


def is_close_of(book: PriceBook, rows: Rows, days: Days, later_bar: Flags) -> Flags:
    """Tell whether each row is the bar of the last trading day up to its day, and not an older one.

    A long holiday that no calendar lists counts once a later bar shows that it is over.
    """
    gaps = find_gaps(book, book.ids[rows], book.days[rows], days)
    weekdays = np.busday_count(book.days[rows] + 1, days + 1)
    missing = np.where(gaps.has_week, gaps.days, weekdays)
    is_last: Flags = (missing == 0) | ((gaps.expected == 0) & later_bar)
    return is_last


def is_complete(book: PriceBook, windows: Windows, past_grace: Flags) -> Flags:
    """Tell which windows have their last trading day and no hole, or have no trading day at all.

    A later bar does for a missing last day once the grace is over, or if no calendar reaches it.
    """
    has_bar = windows.bar_count > 0
    last_day = np.where(has_bar, book.day_of(windows.stop - 1), windows.date)
    tail = find_gaps(book, windows.ids, last_day, windows.expiry)
    later_bar = windows.stop < windows.own_stop
    reaches_end = (tail.days == 0) | (has_bar & later_bar & (past_grace | ~tail.has_calendar))

    first_day = np.where(has_bar, book.day_of(windows.first), windows.date)
    hole_at_start = _hole_between(book, windows.ids, windows.date, first_day)
    follows_hole = np.zeros(len(book.days), dtype=bool)
    follows_hole[1:] = _hole_between(book, book.ids[1:], book.days[:-1], book.days[1:])
    hole_inside = windows.count_in(follows_hole, skip_first=True) > 0
    complete: Flags = reaches_end & ~(hole_at_start | hole_inside | tail.is_hole)
    return complete


def _hole_between(book: PriceBook, ids: Ints, one: Days, next_: Days) -> Flags:
    holes = np.zeros(len(ids), dtype=bool)
    # Compared as integers, which numpy does several times faster than dates.
    wide = np.flatnonzero(next_.view(np.int64) - one.view(np.int64) > HOLE_TRADING_DAYS)
    holes[wide] = find_gaps(book, ids[wide], one[wide], next_[wide] - ONE_DAY).is_hole
    return holes


def _by_market(instruments: Mapping[int, Instrument], ids: Ints) -> Iterator[tuple[Market, Rows]]:
    members: dict[Market, list[int]] = {}
    for instrument_id in np.flatnonzero(np.bincount(ids)).tolist():
        members.setdefault(instruments[instrument_id].market, []).append(instrument_id)
    for market, its_ids in members.items():
        yield market, np.flatnonzero(np.isin(ids, its_ids))
