"""RSI, trend and momentum of one series of split-adjusted closes.

Every reading is built from a fixed number of bars before it, by the same operations in the same
order wherever the series happens to start. That is why an evening run, which loads only recent
history, gives exactly what a backfill gives. Running sums and plain recursion would not.

Results are aligned with the closes and are NaN while there are too few bars. Suspect prices are
not handled here: see `readings`.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from aftercast.breakers.needs import rsi_memory
from aftercast.settings.breakers import BreakerSettings

Floats = NDArray[np.float64]

# Two values this close, relatively, differ only by floating-point noise, and are equal.
_NOISE = 1e-11
# The most comparisons that can be counted in one byte.
_BYTE = 255


def wilder_averages(closes: Floats, days: int) -> Floats:
    """Smoothed gains (row 0) and losses (row 1), seeded with the mean of the first changes."""
    averages = np.full((2, len(closes)), np.nan)
    if len(closes) <= days:
        return averages
    change = np.diff(closes)
    terms = np.maximum(np.stack([change, -change]), 0.0) / days
    smoothed = averages[:, days:]
    smoothed[:] = terms[:, days - 1 :]
    smoothed[:, 0] = terms[:, :days].sum(axis=1)
    # average[t] = decay * average[t-1] + term[t], unrolled: each pass doubles the reach.
    reach, memory = 1, min(rsi_memory(days), smoothed.shape[1])
    while reach < memory:
        smoothed[:, reach:] += (1 - 1 / days) ** reach * smoothed[:, :-reach]
        reach *= 2
    return averages


def rsi(closes: Floats, days: int) -> Floats:
    """Wilder's relative strength index. A price that has not moved at all reads 50."""
    gain, loss = wilder_averages(closes, days)
    moved = gain + loss
    return np.divide(100 * gain, moved, out=np.full(len(closes), 50.0), where=moved != 0)


def moving_mean(closes: Floats, bars: int) -> Floats:
    mean = np.full(len(closes), np.nan)
    count = len(closes) - bars + 1
    if count <= 0:
        return mean
    # A window of 200 is one of 8, one of 64 and one of 128, and each size is two of the last.
    total, sums, offset = np.zeros(count), closes, 0
    for size in (1 << bit for bit in range(bars.bit_length())):
        if bars & size:
            total += sums[offset : offset + count]
            offset += size
        sums = sums[:-size] + sums[size:]
    mean[bars - 1 :] = total / bars
    return mean


def trend(closes: Floats, mean_bars: int, slope_bars: int) -> Floats:
    """Each day's position in `TREND_STATES`: 0 UPTREND, 1 WEAKENING, 2 BASING, 3 DOWNTREND."""
    mean = moving_mean(closes, mean_bars)
    earlier = _lagged(mean, slope_bars)
    above = closes > mean * (1 + _NOISE)
    rising = mean > earlier * (1 + _NOISE)
    return np.where(np.isnan(earlier), np.nan, 2.0 * ~above + ~rising)


def momentum(closes: Floats, near_bars: int, far_bars: int) -> Floats:
    return _lagged(closes, near_bars) / _lagged(closes, far_bars) - 1


def trailing_percentile(values: Floats, window: int, least: int, first: int = 0) -> Floats:
    """The percentage of the last `window` values, today's included, at or below today's.

    `values` may start with NaN. Positions before `first` are left NaN, to save the work.
    """
    result = np.full(len(values), np.nan)
    lead = int(np.isnan(values).sum())
    start = max(first - lead, least - 1)
    count = len(values) - lead - start
    if count <= 0:
        return result
    # Small integer ranks compare several times faster than floats. The padding outranks them all.
    ranks = _ranks(values[lead:])
    padded = np.concatenate([np.full(window - 1, np.iinfo(ranks.dtype).max, ranks.dtype), ranks])
    by_lag = sliding_window_view(padded[start:], count)
    at_or_below = np.zeros(count)
    for lag in range(0, window, _BYTE):
        hits = by_lag[lag : lag + _BYTE] <= ranks[start:]
        at_or_below += hits.view(np.uint8).sum(axis=0, dtype=np.uint8)
    seen = np.minimum(np.arange(start, start + count) + 1, window)
    result[lead + start :] = 100 * at_or_below / seen
    return result


def price_indicators(
    closes: Floats, settings: BreakerSettings, first: int = 0
) -> tuple[Floats, Floats, Floats]:
    """RSI, trend and momentum percentile. Only positions from `first` on are promised."""
    readings = momentum(closes, settings.momentum_near_bars, settings.momentum_far_bars)
    return (
        rsi(closes, settings.rsi_days),
        trend(closes, settings.trend_mean_bars, settings.trend_slope_bars),
        trailing_percentile(
            readings, settings.momentum_readings, settings.momentum_least_readings, first
        ),
    )


def _lagged(values: Floats, bars: int) -> Floats:
    return np.concatenate([np.full(bars, np.nan), values])[: len(values)]


def _ranks(values: Floats) -> NDArray[np.integer]:
    """Dense ranks, in which values that differ only by noise are tied."""
    order = np.argsort(values)
    ranks = np.zeros(len(values), np.int16 if len(values) < 2**15 else np.int32)
    ranks[order[1:]] = np.cumsum(np.diff(values[order]) > _NOISE)
    return ranks
