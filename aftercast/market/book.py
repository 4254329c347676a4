"""Daily prices as the graders read them: cut off at `now`, with splits and suspects worked out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Days, Floats, Rows
from aftercast.clock import DAY
from aftercast.home import Home
from aftercast.market.calendars import as_days, closed_by
from aftercast.market.events import Event, in_force, read_events
from aftercast.market.hourly_days import with_hourly_days
from aftercast.market.instruments import Instrument, describe
from aftercast.market.markets import EVERY_DAY, can_split
from aftercast.market.rejected import read_rejected
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.screening import screen, untraded_days
from aftercast.market.suspect_text import describe_rejected, describe_suspect

# After this many days in a row without a trade, the repeated close is no longer a price.
HALT_DAYS = 5
_DAY_BITS = 22
_MICROSECONDS_A_DAY = 86_400_000_000


def sort_keys(ids: Any, dates: Any) -> NDArray[np.int64]:
    """Give one integer per (instrument, day) that sorts as the pair does, so one search finds a
    bar.
    """
    keys = np.asarray(ids, dtype=np.int64) << _DAY_BITS
    keys += as_days(dates).view(np.int64)
    keys += 1 << (_DAY_BITS - 1)
    return keys


def _last_at_or_before(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> Rows:
    if not len(keys):
        return np.full(wanted.shape, -1)
    rows = np.searchsorted(keys, wanted, side="right") - 1
    return np.where(keys[rows] >> _DAY_BITS == wanted >> _DAY_BITS, rows, -1)


def _running_products(events: pd.DataFrame) -> tuple[NDArray[np.int64], Floats]:
    """Give the events' keys and each instrument's product so far. A 1 follows, for row -1."""
    running = events.groupby("instrument_id")["ratio"].cumprod().to_numpy(dtype=float)
    return sort_keys(events["instrument_id"], events["date"]), np.append(running, 1.0)


@dataclass(frozen=True)
class PriceBook:
    """`bars` are as traded, sorted by instrument and date, with a plain row index.

    Beyond the stored columns they have:

    - `split`: new shares per old since the previous bar. It includes large distributions, which
      are then not in `dividend`. `listed_split` and `listed_payout` are as they were listed.
    - `factor`: the running product of `split`, so that `close * factor` is continuous. Only
      ratios of factors mean anything.
    - `suspect_step` (into this bar from the one before; `suspect` says why), `suspect_bar` (its
      close) and `suspect_range` (it holds windows alone, as a bad high or low does).
    - `untraded`: how many rows in a row, through this one, only repeat the close.

    `adjustments` has a row per split or distribution: `instrument_id`, `date`, `ratio`, `kind`
    and `source`. Distributions before the first loaded bar are not in it. `rejected` gives the
    cause for each instrument and day whose row could not be taken.
    """

    bars: pd.DataFrame
    adjustments: pd.DataFrame
    instruments: Mapping[int, Instrument]
    rejected: Mapping[tuple[int, date], str] = field(default_factory=dict)

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return self.bars["instrument_id"].to_numpy()

    @cached_property
    def days(self) -> Days:
        # Several times faster than numpy's cast, which has to look out for NaT.
        ticks = self.bars["date"].to_numpy("datetime64[us]").view(np.int64)
        return (ticks // _MICROSECONDS_A_DAY).view("datetime64[D]")

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        return sort_keys(self.ids, self.days)

    def day_of(self, rows: Rows) -> Days:
        """Give the rows' dates. A row outside the book gives a date that means nothing."""
        if not len(self.days):
            return np.zeros(len(rows), dtype="datetime64[D]")
        return self.days.take(rows, mode="clip")

    def adjusted(self, price: str, rows: Rows | None = None) -> Floats:
        """Give split-adjusted highs, lows or closes. A NaN follows the last, for row -1."""
        return self._adjusted[price] if rows is None else self._adjusted[price][rows]

    @cached_property
    def _adjusted(self) -> dict[str, Floats]:
        factor = self.bars["factor"].to_numpy()
        adjusted = {price: np.empty(len(factor) + 1) for price in ("high", "low", "close")}
        for price, values in adjusted.items():
            np.multiply(self.bars[price].to_numpy(), factor, out=values[:-1])
            values[-1] = np.nan
        return adjusted

    @cached_property
    def daily_changes(self) -> tuple[NDArray[np.int64], np.datetime64, NDArray[np.float32]]:
        """Give the instruments, a first day, and their adjusted closes' change on each day from it.

        A first bar changes its close from zero. The first and the last day are beyond every bar.
        """
        close, is_first = self.adjusted("close")[:-1], np.diff(self.ids, prepend=-1) != 0
        column = (self.days - (self.days.min() - 1)).view(np.int64)
        grid = np.zeros((is_first.sum(), column.max() + 2), np.float32)
        grid[is_first.cumsum() - 1, column] = np.where(is_first, close, np.diff(close, prepend=0))
        return self.ids[is_first], self.days.min() - 1, grid

    def last_row(self, ids: Any, dates: Any) -> Rows:
        """Find the row of each instrument's last bar on or before the date, or -1."""
        return _last_at_or_before(self.keys, sort_keys(ids, dates))

    def factor_at(self, ids: Any, dates: Any, splits_only: bool = False) -> Floats:
        """Give the running product of splits through each date, whether or not it has a bar."""
        keys, running = self._running_splits if splits_only else self._running_adjustments
        return running[_last_at_or_before(keys, sort_keys(ids, dates))]

    @cached_property
    def _running_adjustments(self) -> tuple[NDArray[np.int64], Floats]:
        return _running_products(self.adjustments)

    @cached_property
    def _running_splits(self) -> tuple[NDArray[np.int64], Floats]:
        return _running_products(self.adjustments[self.adjustments["kind"] == "split"])

    def without_halts(self) -> "PriceBook":
        halted = self.bars["untraded"] >= HALT_DAYS
        if not halted.any():
            return self
        halted &= (self.bars["dividend"] == 0) & (self.bars["split"] == 1)
        return replace(self, bars=self.bars[~halted].reset_index(drop=True))

    def why_suspect(self, row: int) -> str:
        """Say what is wrong with a bar that has any of the flags, and how to settle it."""
        bar = self.bars.iloc[row]
        symbol = self.instruments[bar["instrument_id"]].symbol
        return describe_suspect(symbol, bar, self.bars["close"].iloc[row - 1])

    def rejected_close(self, ids: Any, dates: Any) -> Days:
        """Find the day, in the week up to each date, of a rejected row that no bar follows.

        Its close would have been the last one up to that date. NaT where there is none.
        """
        found = np.full(len(ids), np.datetime64("NaT", "D"))
        if self.rejected:
            owners, days = map(np.array, zip(*sorted(self.rejected), strict=True))
            days, dates = as_days(days), as_days(dates)
            last = _last_at_or_before(sort_keys(owners, days), sort_keys(ids, dates))
            bar = self.last_row(ids, dates)
            is_last = (last >= 0) & ((bar < 0) | (self.day_of(bar) < days[last]))
            is_last &= dates - days[last] < np.timedelta64(7, "D")
            found[is_last] = days[last[is_last]]
        return found

    def why_rejected(self, instrument_id: int, day: date) -> str:
        symbol = self.instruments[instrument_id].symbol
        return describe_rejected(symbol, day, self.rejected[instrument_id, day])


def load_book(
    home: Home,
    instrument_ids: Collection[int],
    now: datetime,
    start: date | Mapping[int, date] | None = None,
    keep_halts: bool = False,
    hourly: bool = False,
) -> PriceBook:
    """Load the instruments' bars that count by `now`, from `start`, which may differ by instrument.

    The rows with which a vendor fills a halt are left out from its fifth day, unless `keep_halts`.
    With `hourly`, a coin's day that has no daily bar is made of its hourly prices.
    """
    ids = sorted({int(instrument_id) for instrument_id in instrument_ids})
    groups: dict[date | None, list[int]] = {}
    for instrument_id in ids:
        # Files are per year, so instruments that start in one year are read together.
        first = date(start[instrument_id].year, 1, 1) if isinstance(start, Mapping) else start
        groups.setdefault(first, []).append(instrument_id)
    end = now.date() + timedelta(days=1)
    with home.ledger.read() as conn:
        instruments, events = describe(conn, ids), read_events(conn, ids)
        parts = [
            home.warehouse.read(PRICE_BARS, first, end, {"instrument_id": members}, conn=conn)
            for first, members in groups.items()
        ]
        rejected = read_rejected(conn, ids)
    bars = pd.concat(parts or [PRICE_BARS.empty()], ignore_index=True)
    if len(parts) > 1:
        bars = bars.sort_values("instrument_id", kind="stable")
    if start is not None:
        bars = _with_last_trades(home, bars)
    if hourly:
        coins = [one.id for one in instruments.values() if one.market.calendar == EVERY_DAY]
        bars = with_hourly_days(home, bars, coins, min(filter(None, groups), default=None), now)
    book = replace(build_book(bars, events, instruments, now), rejected=rejected)
    return book if keep_halts else book.without_halts()


def _with_last_trades(home: Home, bars: pd.DataFrame) -> pd.DataFrame:
    """Reach back to the last trade of any instrument whose bars begin without volume.

    Only that tells a halted share from a fund, and how long the halt has lasted.
    """
    ids, close = bars["instrument_id"].to_numpy(), bars["close"].to_numpy()
    idle = ~(bars["volume"].to_numpy() > 0)
    firsts = np.flatnonzero((np.diff(ids, prepend=-1) != 0) & idle)
    if len(firsts):
        # Without a close that stands still there is no halt to measure.
        still = idle[1:] & (np.abs(close[1:] / close[:-1] - 1) < 1e-6)
        firsts = firsts[np.isin(ids[firsts], ids[1:][still])]
    if not len(firsts):
        return bars
    begins = pd.Series(bars["date"].to_numpy()[firsts], ids[firsts])
    last = as_days(begins).max().item()
    where = {"instrument_id": begins.index.tolist()}
    older = home.warehouse.read(PRICE_BARS, end=last - DAY, where=where)
    if not (older["volume"] > 0).any():
        return bars
    older = older[older["date"] < older["instrument_id"].map(begins)]
    traded = older["date"].where(older["volume"] > 0).groupby(older["instrument_id"])
    older = older[older["date"] >= traded.transform("max")]
    return pd.concat([older, bars]).sort_values("instrument_id", kind="stable")


def build_book(
    bars: pd.DataFrame,
    events: Mapping[int, Sequence[Event]],
    instruments: Mapping[int, Instrument],
    now: datetime,
) -> PriceBook:
    """Make a book of rows of `price_bars`, sorted by instrument and date."""
    bars = bars[closed_by(now, bars, lambda id: instruments[id].market)].reset_index(drop=True)
    shares = [one.id for one in instruments.values() if can_split(one.symbol)]
    bars, adjustments = screen(bars, _events_frame(events, bars), shares)
    book = PriceBook(bars, adjustments, instruments)
    bars["factor"] = book.factor_at(book.ids, bars["date"])
    bars["untraded"] = untraded_days(bars)
    return book


def _events_frame(events: Mapping[int, Sequence[Event]], bars: pd.DataFrame) -> pd.DataFrame:
    """List the events in force, each with the `row` of the first bar that it shows in, or -1."""
    listed = [(id, event) for id, recorded in events.items() for event in in_force(recorded)]
    ids = np.array([id for id, _ in listed], np.int64)
    dates = np.array([event.date for _, event in listed], "datetime64[us]")
    keys, wanted = sort_keys(bars["instrument_id"], bars["date"]), sort_keys(ids, dates)
    rows = np.searchsorted(keys, wanted)
    found = np.append(keys, -1)[rows]
    # An event from before an instrument's first bar shows in none.
    inside = (found == wanted) | (_last_at_or_before(keys, wanted) >= 0)
    columns = {
        "instrument_id": ids,
        "date": dates,
        "kind": pd.array([event.kind for _, event in listed], "str"),
        "value": np.array([event.value for _, event in listed], np.float64),
        "source": pd.array([event.source for _, event in listed], "str"),
        "row": np.where((found >> _DAY_BITS == wanted >> _DAY_BITS) & inside, rows, -1),
    }
    return pd.DataFrame(columns)
