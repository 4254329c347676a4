"""Daily prices as the graders read them: cut off at `now`, with splits and suspects worked out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Days, Floats, Rows
from aftercast.home import Home
from aftercast.market.calendars import as_days, closed_by
from aftercast.market.events import Event, in_force, read_events
from aftercast.market.instruments import Instrument, describe
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.suspects import describe_step, outside_range, suspect_steps

# A payout worth more than this share of the price is adjusted for like a split.
DISTRIBUTION_SHARE = 0.05
_DAY_BITS = 22


def sort_keys(ids: Any, dates: Any) -> NDArray[np.int64]:
    """One integer per (instrument, day) that sorts as the pair does, so one search finds a bar."""
    days = as_days(dates).astype(np.int64) + (1 << (_DAY_BITS - 1))
    return (np.asarray(ids, dtype=np.int64) << _DAY_BITS) + days


def _last_at_or_before(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> Rows:
    if not len(keys):
        return np.full(wanted.shape, -1)
    rows = np.searchsorted(keys, wanted, side="right") - 1
    return np.where(keys[rows] >> _DAY_BITS == wanted >> _DAY_BITS, rows, -1)


@dataclass(frozen=True)
class PriceBook:
    """`bars` are as traded, sorted by instrument and date, with a plain row index.

    Beyond the stored columns they have `split` (new shares per old since the previous bar,
    large distributions included, which are then not in `dividend`), `factor` (their running
    product, so `close * factor` is continuous; only ratios of factors mean anything),
    `suspect_step` (into this bar from the one before) and `suspect_bar`.

    `adjustments` has a row per split or distribution: `instrument_id`, `date`, `ratio`, `kind`
    and `source`. Distributions before the first loaded bar are not in it.
    """

    bars: pd.DataFrame
    adjustments: pd.DataFrame
    instruments: Mapping[int, Instrument]

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return self.bars["instrument_id"].to_numpy()

    @cached_property
    def days(self) -> Days:
        return as_days(self.bars["date"])

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        return sort_keys(self.ids, self.days)

    def day_of(self, rows: Rows) -> Days:
        """The rows' dates. A row outside the book gives a date that means nothing."""
        if not len(self.days):
            return np.zeros(len(rows), dtype="datetime64[D]")
        return self.days.take(rows, mode="clip")

    def adjusted(self, price: str, rows: Rows | None = None) -> Floats:
        """Split-adjusted highs, lows or closes, with one NaN after the last: row -1 is unknown."""
        return self._adjusted[price] if rows is None else self._adjusted[price][rows]

    @cached_property
    def _adjusted(self) -> dict[str, Floats]:
        factor = self.bars["factor"].to_numpy()
        adjusted = {price: np.empty(len(factor) + 1) for price in ("high", "low", "close")}
        for price, values in adjusted.items():
            np.multiply(self.bars[price].to_numpy(), factor, out=values[:-1])
            values[-1] = np.nan
        return adjusted

    def last_row(self, ids: Any, dates: Any) -> Rows:
        """The row of each instrument's last bar on or before the date, or -1."""
        return _last_at_or_before(self.keys, sort_keys(ids, dates))

    def factor_at(self, ids: Any, dates: Any, splits_only: bool = False) -> Floats:
        """The running product of splits through each date, whether or not it has a bar."""
        events = self.adjustments
        if splits_only:
            events = events[events["kind"] == "split"]
        running = events.groupby("instrument_id")["ratio"].cumprod().to_numpy(dtype=float)
        keys = sort_keys(events["instrument_id"], events["date"])
        return np.append(running, 1.0)[_last_at_or_before(keys, sort_keys(ids, dates))]

    def why_suspect(self, row: int) -> str:
        """What is wrong with a bar that has either flag, and how to settle it."""
        bar = self.bars.iloc[row]
        symbol, day = self.instruments[bar["instrument_id"]].symbol, f"{bar['date']:%Y-%m-%d}"
        if not bar["suspect_step"]:
            return (
                f"{symbol}'s open or close on {day} is over 2% outside that day's range: "
                "import a corrected bar with --replace"
            )
        before = self.bars["close"].iloc[row - 1]
        steps = np.array([bar["open"], bar["close"]], dtype=float) / before
        step = steps[np.nanargmax(np.abs(np.log(steps * bar["split"])))]
        return describe_step(symbol, day, float(step), float(bar["split"]))


def load_book(
    home: Home,
    instrument_ids: Collection[int],
    now: datetime,
    start: date | Mapping[int, date] | None = None,
) -> PriceBook:
    """The instruments' bars that count by `now`, from `start`, which may differ by instrument."""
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
    bars = pd.concat(parts or [PRICE_BARS.empty()], ignore_index=True)
    if len(parts) > 1:
        bars = bars.sort_values("instrument_id", kind="stable")
    return build_book(bars, events, instruments, now)


def build_book(
    bars: pd.DataFrame,
    events: Mapping[int, Sequence[Event]],
    instruments: Mapping[int, Instrument],
    now: datetime,
) -> PriceBook:
    """`bars` are rows of `price_bars`, sorted by instrument and date."""
    bars = bars[closed_by(now, bars, lambda id: instruments[id].market)].reset_index(drop=True)
    ids = bars["instrument_id"].to_numpy()
    open_, high, low, close = (bars[name].to_numpy() for name in ("open", "high", "low", "close"))
    previous = np.where(np.diff(ids, prepend=-1) == 0, np.roll(close, 1), np.nan)
    listed = _events_frame(events, bars)
    adjustments, dividend = _adjustments(bars, previous, listed)

    split = np.ones(len(bars))
    attached = adjustments[adjustments["row"] >= 0]
    np.multiply.at(split, attached["row"].to_numpy(), attached["ratio"].to_numpy())
    confirmed = np.zeros(len(bars), dtype=bool)
    confirmed[listed.loc[(listed["kind"] == "real_move") & (listed["row"] >= 0), "row"]] = True

    book = PriceBook(bars, adjustments.drop(columns="row"), instruments)
    bars["dividend"], bars["split"] = dividend, split
    bars["factor"] = book.factor_at(ids, bars["date"])
    bars["suspect_step"] = suspect_steps(previous, open_, close, split) & ~confirmed
    bars["suspect_bar"] = outside_range(open_, high, low, close) & ~confirmed
    return book


def _events_frame(events: Mapping[int, Sequence[Event]], bars: pd.DataFrame) -> pd.DataFrame:
    """The events in force, each with the `row` of the first bar that it shows in, or -1."""
    frame = pd.DataFrame(
        [
            (instrument_id, event.date, event.kind, event.value, event.source)
            for instrument_id, recorded in events.items()
            for event in in_force(recorded)
        ],
        columns=["instrument_id", "date", "kind", "value", "source"],
    ).astype({"instrument_id": "int64", "date": "datetime64[us]", "value": "float64"})
    keys = sort_keys(bars["instrument_id"], bars["date"])
    wanted = sort_keys(frame["instrument_id"], frame["date"])
    rows = np.searchsorted(keys, wanted)
    found = np.append(keys, -1)[rows]
    # An event from before an instrument's first bar shows in none.
    inside = (found == wanted) | (_last_at_or_before(keys, wanted) >= 0)
    return frame.assign(
        row=np.where((found >> _DAY_BITS == wanted >> _DAY_BITS) & inside, rows, -1)
    )


def _adjustments(
    bars: pd.DataFrame, previous: Floats, events: pd.DataFrame
) -> tuple[pd.DataFrame, Floats]:
    """Splits and large distributions as ratios, and the dividends that are left."""
    splits = events[(events["kind"] == "split") & (events["value"] != 1)]
    splits = splits.rename(columns={"value": "ratio"})
    spinoffs = events[(events["kind"] == "spinoff") & (events["row"] >= 0) & (events["value"] > 0)]
    rows, values = spinoffs["row"].to_numpy(), spinoffs["value"].to_numpy()

    # Vendors list a spin-off as an odd split or as a large dividend; the user's value replaces it.
    implied = pd.Series(previous[rows] / (previous[rows] - values), rows).groupby(level=0).last()
    splits = splits[~((splits["ratio"] / splits["row"].map(implied) - 1).abs() < 0.1)]
    price = previous.copy()
    shown = splits[splits["row"] >= 0]
    np.divide.at(price, shown["row"].to_numpy(), shown["ratio"].to_numpy())
    payout = bars["dividend"].to_numpy().copy()
    payout[rows] = values + np.where(payout[rows] > values / 2, 0, payout[rows])

    share = np.round(payout / price, 8)
    large = np.flatnonzero((share > DISTRIBUTION_SHARE) & (share < 1))
    distributions = bars.iloc[large][["instrument_id", "date", "source"]].assign(
        kind="distribution", ratio=price[large] / (price[large] - payout[large]), row=large
    )
    distributions.loc[np.isin(large, rows), "source"] = "user"
    payout[large] = 0
    both = pd.concat([splits, distributions]).sort_values(["instrument_id", "date"], kind="stable")
    return both.reset_index(drop=True), payout
