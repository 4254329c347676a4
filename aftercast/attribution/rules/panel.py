"""Prices laid out by calendar day and instrument, so that a period is a slice of an array."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Flags, Floats, Ints

# Stand-ins for "no such day" that still compare and subtract like days.
NEVER = 10**7
LONG_AGO = -NEVER


@dataclass(frozen=True)
class Panel:
    """Row `d` is `origin + d` days. The last column stands for any instrument without bars."""

    origin: date
    columns: Mapping[int, int]  # by instrument id
    close: Floats  # NaN without a bar
    growth: Floats  # total return factor from the bar before, and 1 without a bar
    vendor_growth: Floats  # the same from the vendor's adjusted closes; NaN if it gave none
    suspect_step: Flags
    suspect_bar: Flags
    opening_rate: Flags  # an exchange rate whose close is not known, so its open stands in
    session: Flags  # the exchange traded that day, and has closed

    def row(self, day: date) -> int:
        return (day - self.origin).days

    def day(self, row: int) -> date:
        return self.origin + timedelta(days=int(row))

    def column(self, instrument_id: int | None) -> int:
        return -1 if instrument_id is None else self.columns.get(instrument_id, -1)

    @cached_property
    def last_bar(self) -> Ints:
        """Find the row of the latest bar on or before each day."""
        rows = np.arange(len(self.close))[:, None]
        return np.maximum.accumulate(np.where(np.isnan(self.close), LONG_AGO, rows), axis=0)

    @cached_property
    def bar_after(self) -> Ints:
        return _first_after(~np.isnan(self.close))

    @cached_property
    def session_after(self) -> Ints:
        return _first_after(self.session)

    @cached_property
    def suspect_step_after(self) -> Ints:
        return _first_after(self.suspect_step)


def _first_after(happens: Flags) -> Ints:
    rows = np.where(happens, np.arange(len(happens))[:, None], NEVER)
    later = np.vstack([rows[1:], np.full((1, rows.shape[1]), NEVER)])
    return np.asarray(np.minimum.accumulate(later[::-1], axis=0)[::-1], dtype=np.int64)


def build_panel(
    bars: pd.DataFrame, sessions: Mapping[int, NDArray[np.datetime64]], origin: date, end: date
) -> Panel:
    """Lay out as-traded bars, sorted by instrument and date, as a panel that stops at `end`.

    `sessions` gives the trading days of each instrument whose missing closes should be noticed.
    """
    length = (end - origin).days + 1

    def rows_of(days: NDArray[np.datetime64]) -> Ints:
        return np.asarray(days.astype("datetime64[D]") - np.datetime64(origin)).astype(np.int64)

    rows = rows_of(bars["date"].to_numpy())
    inside = (rows >= 0) & (rows < length)
    bars, rows = bars[inside], rows[inside]
    ids, columns = np.unique(bars["instrument_id"].to_numpy(), return_inverse=True)
    shape = (length, len(ids) + 1)

    def spread(values: NDArray[Any], elsewhere: float) -> NDArray[Any]:
        grid = np.full(shape, elsewhere, dtype=values.dtype)
        grid[rows, columns] = values
        return grid

    close = bars["close"].to_numpy(float)
    paid = close + np.nan_to_num(bars["dividend"].to_numpy(float))
    is_first = np.diff(columns, prepend=-1) != 0
    growth = np.where(is_first, 1.0, paid * bars["split"].to_numpy(float) / np.roll(close, 1))

    session = np.zeros(shape, dtype=bool)
    for column, instrument_id in enumerate(ids.tolist()):
        if instrument_id in sessions:
            open_rows = rows_of(sessions[instrument_id])
            session[open_rows[(open_rows >= 0) & (open_rows < length)], column] = True

    return Panel(
        origin=origin,
        columns={instrument_id: column for column, instrument_id in enumerate(ids.tolist())},
        close=spread(close, np.nan),
        growth=spread(growth, 1.0),
        vendor_growth=spread(bars["adj_step"].to_numpy(float), 1.0),
        suspect_step=spread(bars["suspect_step"].to_numpy(bool), False),
        suspect_bar=spread(bars["suspect_bar"].to_numpy(bool), False),
        opening_rate=spread(np.asarray(bars.get("opening_rate", False), bool), False),
        session=session,
    )
