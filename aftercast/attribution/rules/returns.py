"""What each holding of a period had returned by given days, in the base currency.

A day's figures use no bar dated after it, so they are the same whenever they are computed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aftercast.arrays import Flags, Floats, Ints
from aftercast.attribution.rules.panel import NEVER, Panel
from aftercast.attribution.rules.periods import ChainPrices, Period


class SuspectPrice(NamedTuple):
    """A suspect bar or step in the panel, and which of the days asked about depend on it."""

    row: int
    column: int
    days: Flags


@dataclass(frozen=True)
class Returns:
    """Holdings' returns, with a row for each day asked about and a column for each holding."""

    total: Floats  # 0 for one that is not bought
    local: Floats  # before exchange rates
    covered: Flags
    held: Flags  # covered, and bought by then
    valued_at: Ints
    suspects: list[SuspectPrice]


def holding_returns(period: Period, days: Ints, prices: ChainPrices, gap: int) -> Returns:
    """Compute returns with dividends reinvested. Prices that stop stay at their last close."""
    panel, asked = prices.panel, days[:, None]
    held = period.entry <= asked
    entry = np.where(period.entry == NEVER, 0, period.entry)
    until = np.where(asked >= period.next_bought, _sale_days(period, panel, gap), NEVER)
    valued_at = np.where(held, panel.last_bar[np.minimum(asked, until), period.columns], entry)
    valued_at = np.maximum(valued_at, entry)

    local = grown(panel.growth, period, valued_at)
    total = local.copy()
    suspects = _suspect_prices(panel, period.columns, entry, valued_at, held)
    for route, users in period.conversions:
        for symbol, power in route if users.any() else ():
            column = panel.column(prices.rates[symbol])
            first = panel.last_bar[entry[users], column]
            last = panel.last_bar[valued_at[:, users], column]
            total[:, users] *= (panel.close[last, column] / panel.close[first, column]) ** power
            suspects += _suspect_prices(
                panel, np.full(len(first), column), first, last, held[:, users]
            )

    covered = held | (asked < period.excused_until)
    return Returns(total - 1, local - 1, covered, held, valued_at, suspects)


def _sale_days(period: Period, panel: Panel, gap: int) -> Ints:
    """Find each holding's first close after the next chain, or that chain's day if none is near."""
    if period.next_decided == NEVER:
        return np.full(len(period.columns), NEVER)
    sale = panel.bar_after[period.next_decided, period.columns]
    return np.where(sale <= period.next_decided + gap, sale, period.next_decided)


def grown(growth: Floats, period: Period, valued_at: Ints) -> Floats:
    """Multiply each holding's daily growth from its entry up to the days it is valued at."""
    first = int(period.entry.min())
    rows = np.arange(first, max(first, int(valued_at.max())) + 1)
    steps: Floats = np.where(rows[:, None] > period.entry, growth[rows][:, period.columns], 1.0)
    running: Floats = np.cumprod(steps, axis=0, dtype=np.float64)
    return running[np.maximum(valued_at - first, 0), np.arange(len(period.columns))]


def _suspect_prices(
    panel: Panel, columns: Ints, first: Ints, last: Ints, held: Flags
) -> list[SuspectPrice]:
    """Find the suspect steps between two closes, and the suspect bars at either end.

    A wrong close in between is multiplied in and divided out again.
    """
    moved = held & (last > first)
    step = panel.suspect_step_after[first, columns]
    found = np.where(panel.suspect_bar[last, columns], last, NEVER)
    found = np.where(step <= last, step, found)
    found = np.where(panel.suspect_bar[first, columns], first, found)
    found = np.where(moved, found, NEVER)
    return [
        SuspectPrice(int(row), int(columns[holding]), found[:, holding] == row)
        for holding in np.flatnonzero((found < NEVER).any(axis=0))
        for row in np.unique(found[:, holding])
        if row < NEVER
    ]
