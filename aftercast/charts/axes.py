"""Axes: what they span, and where their ticks go. Time is counted in days since 1970."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aftercast.arrays import Floats

_MOST_DATES = 5
# Each way to space dates: a unit, how many of it, and the days that a fifth of an axis may then
# span. A whole date is a long label, so fewer of them fit.
_DATE_STEPS = (
    *(("D", days, 0.6 * days) for days in (1, 2, 4, 7, 14, 21)),
    *(("M", months, 30 * months) for months in (1, 2, 3, 6)),
    *(("Y", years, 365 * years) for years in (1, 2, 5, 10, 50, 1000)),
)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()

    def percent(self, value: float) -> float:
        """Return how far along the axis a value is, from 0 to 100."""
        return round(min(max(100 * float(value - self.low) / (self.high - self.low), 0), 100), 1)

    def percents(self, values: Floats) -> Floats:
        along = (values - self.low) * (1000 / (self.high - self.low))
        return np.rint(np.minimum(np.maximum(along, 0), 1000)) / 10


def day_numbers(times: Any) -> Floats:
    return np.asarray(times, dtype="datetime64[s]").astype(np.float64) / 86_400


def number_axis(values: ArrayLike, unit: str = "", signed: bool = False) -> Axis:
    """Make an axis that spans the finite values, with a little room and a few round ticks."""
    known = np.asarray(values, dtype=np.float64)
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    room = 0.08 * (high - low) if high - low > 1e-3 else 1.0
    low, high = low - room, high + room
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= 5.5)
    places = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    labels = (f"{place:{'+' if signed and place else ''}z,.14g}{unit}" for place in places)
    return Axis(low, high, [(p, t.replace("-", "−")) for p, t in zip(places, labels, strict=True)])


def time_axis(days: Floats) -> Axis:
    low, high = float(days.min()), float(days.max())
    if high - low < 2:
        low, high = low - 1, high + 1
    unit, step, _ = next(each for each in _DATE_STEPS if (high - low) / each[2] < _MOST_DATES)
    first, last = np.array([low, high], np.int64).astype("M8[D]").astype(f"datetime64[{unit}]")
    dates = np.arange(first, last + 1)
    dates = dates[(dates.astype(np.int64) % step == 0) & (day_numbers(dates) >= low)]
    return Axis(low, high, list(zip(day_numbers(dates), map(str, dates), strict=True)))
