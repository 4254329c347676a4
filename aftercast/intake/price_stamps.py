"""What a price file's stamps mean: daily or hourly bars, and the instant that each one names."""

import numpy as np
import pandas as pd

from aftercast.arrays import Days
from aftercast.errors import InputError

HOUR = pd.Timedelta(hours=1)
DAY = pd.Timedelta(days=1)
# Fewer bars than this can be evenly spaced by chance.
_ENOUGH_FOR_A_PATTERN = 5


def is_hourly(
    stamps: Days, has_range: bool, bar_length: pd.Timedelta | None, snapshots: bool
) -> bool:
    """Tell hourly bars from daily. Refuse others, whose closes would seem known too early."""
    gaps = np.diff(np.sort(stamps, kind="stable")) / np.timedelta64(1, "h")
    gaps = gaps[gaps != 0]
    if bar_length is not None and bar_length > pd.Timedelta(0):
        hours = bar_length / HOUR
        # An exchange's session is a daily bar too.
        if hours == 1 or (4 <= hours <= 25 and (gaps >= 20).all()):
            return hours == 1
    elif not len(gaps):
        return False
    elif (stamps == stamps.astype("datetime64[D]")).all() or np.median(gaps) >= 20:
        _refuse_longer_bars(gaps / 24, has_range)
        return False
    else:
        hours = float(np.sort(gaps)[(len(gaps) - 1) // 2])
        if hours == 1 or (snapshots and abs(hours - 1) < 0.2):
            return True
    length = f"{hours * 60:g}-minute" if hours < 1 else f"{hours:g}-hour"
    raise InputError(f"holds {length} bars. Export daily or hourly ones.")


def _refuse_longer_bars(days: np.ndarray, has_range: bool) -> None:
    # Closes alone may well be one day's a week. The first and last bars are often partial.
    if not has_range or len(days) + 1 < _ENOUGH_FOR_A_PATTERN:
        return
    for name, shortest, longest in (("weekly", 5, 9), ("monthly", 26, 35)):
        if np.mean((days[1:-1] >= shortest) & (days[1:-1] <= longest)) >= 0.9:
            raise InputError(f"holds {name} bars. Export daily or hourly ones.")


def in_utc(bars: pd.DataFrame, zone: str | None) -> "pd.Series[pd.Timestamp]":
    """Convert stamps to UTC. One without an offset is in `zone`: NaT in a change of clocks."""
    stamps = bars["stamp"]
    if zone:
        local = stamps.dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
        stamps = local.dt.tz_convert(None)
    return stamps.where(bars["offset"].isna(), bars["stamp"] - bars["offset"])
