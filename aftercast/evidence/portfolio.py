"""Whether a row of decisions gained more than luck explains, when it is looked at for years.

A row is treated as a portfolio. Its gain on a calendar day is the sum of that day's gains of the
decisions whose windows cover it. Decisions that overlap, or share a stock or a sector, then add up
inside a day, and the days are the steps of the sum that `mixture_bound` bounds. With S their sum,
the interval for the mean of n decisions is (S ± bound) / n.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from aftercast.arrays import Days, Flags, Floats, Ints, Rows
from aftercast.evidence.looks import Looks

# ρ is the variance of so many decisions on a typical stock, which strays from its benchmark by
# about 7.7% in 30 days.
TUNED_FOR_DECISIONS = 25
TYPICAL_DAILY_VARIANCE = 2.0
# A row tested alone would spend the whole false-alarm rate, and leave none for later rows.
FEWEST_SHARES = 4
_DECISIONS_AT_ONCE = 1_000


@dataclass(frozen=True)
class DailyGains:
    """What each decision gained on each calendar day of its window, in percent."""

    # The window is the `days` calendar days after `date`.
    date: Days
    days: Ints
    # Its gains are that many `values`, from `position` on. Those never counted need none.
    position: Rows
    values: NDArray[np.float32]


def runs(firsts: Ints, lengths: Ints) -> Ints:
    """Join the ranges that start at `firsts`: [3, 7] with lengths [2, 3] gives 3, 4, 7, 8, 9."""
    joined: Ints = np.repeat(firsts - lengths.cumsum() + lengths, lengths)
    return joined + np.arange(len(joined))


def mixture_bound(squares: Floats, rho: Floats, alpha: Floats) -> Floats:
    """Return the two-sided normal-mixture boundary for a sum whose steps' squares add up to V.

        bound = √((V + ρ) · (2 ln(1/α) + ln(1 + V/ρ)))

    If each step is as likely to go up as down by its size, given the earlier ones, the chance
    that |sum| ever exceeds the bound is at most α. Fat tails and volatile spells do not matter.
    Any ρ above zero is valid if it is chosen without seeing the steps: it only sets the V at
    which the bound is tightest.

    Robbins (1970), "Statistical methods related to the law of the iterated logarithm", Annals of
    Mathematical Statistics 41(5). Howard, Ramdas, McAuliffe and Sekhon (2021), "Time-uniform,
    nonparametric, nonasymptotic confidence sequences", Annals of Statistics 49(2).
    """
    bound: Floats = np.sqrt((squares + rho) * (-2 * np.log(alpha) + np.log1p(squares / rho)))
    return bound


def margins(
    gains: DailyGains,
    scored: Looks,
    tested: Flags,
    rho: Floats,
    false_alarm_rate: float,
    squares: Floats | None = None,
) -> Floats:
    """Return half the width of each tested row's interval at each look, and NaN for the others.

    Pass the tested rows' `sum_of_squares` if it is at hand.
    """
    if squares is None:
        squares = sum_of_squares(gains, scored.only(tested[-1][scored.row]))
    bound = mixture_bound(squares, rho, alpha_of(tested, false_alarm_rate))
    return bound / np.where(tested, scored.count(), np.nan)


def alpha_of(tested: Flags, false_alarm_rate: float) -> Floats:
    """Divide the false-alarm rate among the rows tested at each look."""
    alpha: Floats = false_alarm_rate / np.maximum(tested.sum(axis=1, keepdims=True), FEWEST_SHARES)
    return alpha


def decisions_needed(mean: Floats, variance: Floats, rho: Floats, alpha: Floats) -> Floats:
    """Return the n at which a row's interval would clear zero, if it went on as it has.

    That solves n · |mean| = bound(n · variance), where `variance` is V for each decision so far.
    Iterating converges, since the bound grows more slowly than n. A mean of zero gives NaN.
    """
    size = np.where(mean == 0, np.nan, np.abs(mean))
    count = np.ones_like(size)
    for _ in range(40):
        count = mixture_bound(count * variance, rho, alpha) / size
    return count


def tuning(gains: DailyGains, made: Looks, earliest: int) -> Floats:
    """Choose each row's ρ from the windows of its earliest decisions, and from no price.

    A row that needs that many decisions to be tested keeps one ρ through all its tests.
    """
    day = gains.date.astype(np.int64)
    day -= day.min()
    span, sizes = day.max() + 1, np.bincount(made.row, minlength=made.shape[1])
    in_order = np.sort(made.row * span + day)
    last_day = in_order[sizes.cumsum() - sizes + np.minimum(sizes, earliest) - 1] % span
    window = made.only(day <= last_day[made.row]).mean(gains.days.astype(np.float64))
    return TUNED_FOR_DECISIONS * TYPICAL_DAILY_VARIANCE * window


def sum_of_squares(gains: DailyGains, scored: Looks) -> Floats:
    """Return V, the sum of the squares of each row's daily gains, at each look.

    A decision joins when its window ends, and so changes days that earlier looks have counted.
    """
    if not len(scored.counted):
        return np.zeros(scored.shape)
    look, row, day, added = _added_at_each_look(gains, scored)
    order = np.lexsort((look, day, row))
    look, row, day, added = look[order], row[order], day[order], added[order]
    is_new = (np.diff(row, prepend=-1) != 0) | (np.diff(day, prepend=day[:1]) != 0)
    running = added.cumsum() - added
    before = running - running[is_new][is_new.cumsum() - 1]
    return Looks(row, look, scored.shape).total((before + added) ** 2 - before**2)


def _added_at_each_look(gains: DailyGains, scored: Looks) -> tuple[Rows, Rows, Ints, Floats]:
    """List (look, row, day, gain): what the decisions that join at a look add to each day."""
    at, rows = scored.counted, scored.shape[1]
    start, days, position = gains.date[at].astype(np.int64), gains.days[at], gains.position[at]
    cells, cell = np.unique(scored.first[at] * rows + scored.row[at], return_inverse=True)
    first, stop = np.full(len(cells), start.max()), np.full(len(cells), start.min())
    np.minimum.at(first, cell, start)
    np.maximum.at(stop, cell, start + days)
    # Each cell has a stretch of `added` as long as its decisions' windows reach.
    spans = stop - first
    place = (spans.cumsum() - spans - first)[cell] + start
    added = np.zeros(spans.sum())
    # Windows of one length that share their place are added up first, as lines of a matrix.
    order = np.argsort(days * len(added) + place, kind="stable")
    ends = np.union1d(
        np.flatnonzero(np.diff(days[order])) + 1, np.arange(0, len(at), _DECISIONS_AT_ONCE)
    )
    for part in np.split(order, ends[1:]):
        length, firsts = days[part[0]], np.flatnonzero(np.diff(place[part], prepend=-1))
        lines = sliding_window_view(gains.values, length)[position[part]]
        summed = np.add.reduceat(lines, firsts, dtype=np.float64)
        np.add.at(added, (place[part][firsts, None] + np.arange(length)).ravel(), summed.ravel())
    moved = np.flatnonzero(added)
    owner = np.searchsorted(spans.cumsum(), moved, side="right")
    day = moved - (spans.cumsum() - spans - first)[owner]
    return cells[owner] // rows, cells[owner] % rows, day, added[moved]
