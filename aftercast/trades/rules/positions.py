"""Following each position through its fills: the shares held, and what they cost on average.

Shares are counted as they were before any split, so a split changes nothing here.
"""

import math

import numpy as np
import pandas as pd

from aftercast.arrays import Flags

# A sale that misses the position by less than this share of it closes it: brokers round fractions.
DUST = 1e-6
NEVER = np.datetime64("2999-12-31")
_FOLLOWED = ["before", "after", "closing", "opening", "cost_before", "cost_after"]


def starts(numbers: "pd.Series[int]") -> Flags:
    """Flag the first row of each run of equal numbers."""
    flags: Flags = np.diff(numbers.to_numpy(), prepend=-1) != 0
    return flags


def follow_positions(fills: pd.DataFrame) -> pd.DataFrame:
    """Add to each fill what it did to its position.

    Fills are sorted by `position` and time. They have signed `shares`, the `outlay` that those
    cost with fees (negative for a sale), and `short`. The new columns are:

    - `before` and `after`: the shares held, negative for a short.
    - `closing` and `opening`: how many of its shares reduced the position, and how many began or
      added to one. A sale's other shares were bought before the history begins.
    - `cost_before` and `cost_after`: the average cost of a share, fees included. NaN when flat.
    """
    followed: list[float] = []
    held, cost = 0.0, math.nan
    columns = (starts(fills["position"]), fills["shares"], fills["outlay"], fills["short"])
    # Each step depends on the one before, and on lists a loop takes under a microsecond a fill.
    for is_first, shares, outlay, is_short in zip(*(c.tolist() for c in columns), strict=True):
        if is_first:
            held, cost = 0.0, math.nan
        before, cost_before, size, closing = held, cost, abs(shares), 0.0
        if held * shares < 0:
            if size < abs(held) * (1 - DUST):
                closing, held = size, held + shares
            else:
                closing = size if size < abs(held) * (1 + DUST) else abs(held)
                held, cost = 0.0, math.nan
        opening = size - closing if shares > 0 or is_short or before < 0 else 0.0
        if opening:
            paid = opening * outlay / shares + (abs(held) * cost if held else 0)
            held += opening if shares > 0 else -opening
            cost = paid / abs(held)
        followed += (before, held, closing, opening, cost_before, cost)
    values = np.array(followed, dtype=np.float64).reshape(-1, len(_FOLLOWED))
    return fills.assign(**dict(zip(_FOLLOWED, values.T, strict=True)))


def before_history(fills: pd.DataFrame) -> "pd.Series[bool]":
    """Tell which sales were of more shares than the history shows were held."""
    size = fills["shares"].abs()
    return size - fills["closing"] - fills["opening"] > DUST * size


def at_day_ends(fills: pd.DataFrame) -> pd.DataFrame:
    """Keep each position's last fill of each day, which shows how the day left it."""
    return fills[~fills.duplicated(["position", "date"], keep="last")]
