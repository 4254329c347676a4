"""A scorecard row's mean against the benchmark, and the interval that decides its verdict."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aftercast.arrays import Floats
from aftercast.evidence.looks import Looks
from aftercast.evidence.portfolio import (
    DailyGains,
    alpha_of,
    decisions_needed,
    margins,
    sum_of_squares,
    tuning,
)
from aftercast.settings.report import ScorecardSettings
from aftercast.wording import signed_pct

# Day 0 of numpy's dates is a Thursday.
_TO_MONDAY = 3
MOST_NEEDED = 10_000

# For each field of a scorecard, a line for each look and a column for each row.
Figures = dict[str, NDArray[Any]]


def against_benchmark(
    excess: Floats, gains: DailyGains, made: Looks, scored: Looks, rules: ScorecardSettings
) -> Figures:
    """Compute the mean excess move, and its interval for rows that may have a verdict.

    `excess` and `gains` are both from the side of the decision. `more_needed` is roughly how many
    more decisions a verdict would take, or for a row without an interval, how many that takes.
    """
    known = scored.only(~np.isnan(excess))
    count, mean = known.count(), known.mean(excess)
    weeks = known.distinct((gains.date.astype(np.int64) + _TO_MONDAY) // 7)
    tested = (count >= rules.min_skips) & (weeks >= rules.min_weeks)
    rho = tuning(gains, made, rules.min_skips)
    squares = sum_of_squares(gains, known.only(tested[-1][known.row]))
    margin = margins(gains, known, tested, rho, rules.false_alarm_rate, squares)
    alpha = alpha_of(tested, rules.false_alarm_rate)
    needed = decisions_needed(mean, squares / np.maximum(count, 1), rho, alpha)
    at_least = np.maximum(rules.min_skips - count, rules.min_weeks - weeks)
    more = np.where(np.abs(mean) > margin, 0, _roughly(needed - count))
    return {
        "benchmarked": count,
        "weeks": weeks,
        "mean_excess_pct": mean,
        "excess_low_pct": mean - margin,
        "excess_high_pct": mean + margin,
        "more_needed": np.where(tested, more, at_least),
    }


def _roughly(counts: Floats) -> Floats:
    """Round up to two digits, and to at least 1. A count past `MOST_NEEDED` is NaN."""
    counts = np.maximum(counts, 1)
    step = 10 ** np.maximum(np.floor(np.log10(counts)) - 1, 0)
    return np.where(counts <= MOST_NEEDED, np.ceil(counts / step) * step, np.nan)


def range_text(low: float, high: float) -> str:
    """Write an interval, such as "−1.2% to +3.4%". It is empty for a row that has none."""
    if math.isnan(low):
        return ""
    # Which side of zero an end is on decides the verdict, so rounding must not hide it.
    texts = (f"{end:+.2f}%" if 0 < abs(end) < 0.05 else signed_pct(end) for end in (low, high))
    return " to ".join(texts).replace("-", "−")


def mean_text(mean: float, low: float, high: float) -> str:
    """Write a mean, and after it the interval if there is one."""
    span = range_text(low, high)
    return signed_pct(mean) + (f" ({span})" if span else "")
