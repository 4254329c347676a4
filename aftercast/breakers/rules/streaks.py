"""From a metric's daily values to a breaker's streak and status."""

import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aftercast.arrays import Flags, Floats, Ints
from aftercast.breakers.rules.definitions import STATUSES, TREND_STATES, Breaker

_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
}


@dataclass(frozen=True)
class Streaks:
    streak: Ints
    status: NDArray[np.int8]  # positions in STATUSES
    unknown_days: Ints
    fired: Flags  # the days on which the streak reached the horizon


def holds(breaker: Breaker, values: Floats) -> Flags:
    """Mark the values that meet the condition. An unknown value (NaN) never does."""
    levels = [TREND_STATES.index(one) if isinstance(one, str) else one for one in breaker.levels]
    if breaker.operator == "in":
        return np.isin(values, levels)
    return np.asarray(_COMPARE[breaker.operator](values, levels[0]))


def follow(breaker: Breaker, values: Floats, streak: int = 0, unknown_days: int = 0) -> Streaks:
    """Follow a breaker over consecutive trading days, from its counts on the day before them.

    A day whose value is unknown is UNKNOWN, and neither lengthens nor ends the streak.
    """
    unknown, held = np.isnan(values), holds(breaker, values)
    streaks = _run_lengths(held, ~held & ~unknown, streak)
    stage = (streaks > 0).astype(np.int8) + (streaks >= breaker.days)
    status = np.where(unknown, STATUSES.index("UNKNOWN"), stage)
    return Streaks(
        streaks,
        status,
        _run_lengths(unknown, ~unknown, unknown_days),
        held & (streaks == breaker.days),
    )


def _run_lengths(counts: Flags, resets: Flags, carried: int) -> Ints:
    total = np.cumsum(counts, dtype=np.int64) + carried
    return total - np.maximum.accumulate(np.where(resets, total, 0))
