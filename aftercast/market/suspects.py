"""Price steps and bars that are likelier an error than a move. Nothing is graded across one.

Each check looks at a bar, the bars just before it and the listed splits. So it gives the same
answer however much history is loaded, and whatever bars come later.
"""

from enum import IntEnum

import numpy as np

from aftercast.arrays import Flags, Floats

UNIT_MIX_RATIO = 50
WHOLE_RATIO_TOLERANCE = 0.03
# Where a source lists no splits, more is taken for one: the price also moves on a split's day.
LOOSE_WHOLE_TOLERANCE = 0.06
THREE_FOR_TWO_TOLERANCE = 0.02
CHECKED_SPLIT = 1.5
# A step as large as a listed split is suspect. Close to the split's date, it need fit less well.
NEAR_SPLIT_DAYS = 60
SMALLEST_REPEATED_SPLIT = 1.2
RANGE_TOLERANCE = 0.02
WIDEST_HALF_SPREAD = 0.1
# A day can halve a price, but seldom divides it by a larger whole number.
SMALLEST_BAD_CLOSE = 2.5


class Suspect(IntEnum):
    """Why the step into a bar is not believed."""

    NONE = 0
    SPLIT_NOT_SHOWN = 1
    PAYOUT_NOT_SHOWN = 2
    PAYOUT_LISTED_TWICE = 3
    PAYOUT_TOO_SMALL = 4
    PAYOUT_MISDATED = 5
    SPLIT_ON_SOME_DAYS = 6
    UNIT_MIX = 7
    UNLISTED_SPLIT = 8
    BAD_CLOSE = 9


def either_way(ratio: Floats) -> Floats:
    return np.maximum(ratio, 1 / ratio)


def near_whole_ratio(ratio: Floats, tolerance: float = WHOLE_RATIO_TOLERANCE) -> Flags:
    """Tell which ratios are close to 2, 3, 4, … or to their inverses. NaN is not."""
    size = either_way(ratio)
    return _within(size, np.maximum(np.round(size), 2), tolerance)


def shows_split(step: Floats, split: Floats) -> Flags:
    """Tell whether a price step (new over old) is nearer to the split than to no change."""
    return np.abs(np.log(step * split)) <= np.abs(np.log(step))


def like_a_split(step: Floats, splits_unlisted: Flags) -> Flags:
    """Tell which overnight steps, after any listed split, are the size of a usual one."""
    loosely = near_whole_ratio(step, LOOSE_WHOLE_TOLERANCE)
    loosely |= _within(either_way(step), 1.5, THREE_FOR_TWO_TOLERANCE)
    return near_whole_ratio(step) | (splits_unlisted & loosely)


def like_a_bad_close(step: Floats) -> Flags:
    """Tell which steps from open to close are the size of a slipped digit or another unit."""
    return (either_way(step) > SMALLEST_BAD_CLOSE) & near_whole_ratio(step, LOOSE_WHOLE_TOLERANCE)


def repeats_split(step: Floats, split: Floats, days_apart: Floats) -> Flags:
    """Tell which steps are the size of a listed split, either way.

    A vendor that restates only some days for a split leaves such steps around those days.
    """
    size = either_way(split)
    off = either_way(either_way(step) / size)
    near = (days_apart <= NEAR_SPLIT_DAYS) & (size >= SMALLEST_REPEATED_SPLIT) & (off <= size**0.25)
    return near | ((size >= CHECKED_SPLIT) & _within(off, 1, WHOLE_RATIO_TOLERANCE))


def outside_range(price: Floats, high: Floats, low: Floats) -> Flags:
    return (price > high) | (price < low)


def wild_range(open_: Floats, high: Floats, low: Floats, close: Floats) -> Flags:
    """Tell which bars have a high of about twice their open and close, or more, or such a low."""
    reach = np.maximum(high / np.fmax(open_, close), np.fmin(open_, close) / low)
    return reach >= 2 * (1 - WHOLE_RATIO_TOLERANCE)


def widened(open_: Floats, high: Floats, low: Floats, close: Floats) -> tuple[Floats, Floats]:
    """Fill in missing highs and lows, and stretch them to an open or close up to 2% outside.

    A price that is further out is left outside, and so stays recognisable as wrong.
    """
    high = np.where(np.isnan(high), np.fmax(open_, close), high)
    low = np.where(np.isnan(low), np.fmin(open_, close), low)
    top, bottom = high, low
    for price in (each for each in (open_, close) if outside_range(each, high, low).any()):
        near = _beyond(price, high, low) <= RANGE_TOLERANCE
        top = np.where(near, np.maximum(top, price), top)
        bottom = np.where(near, np.minimum(bottom, price), bottom)
    return top, bottom


def widened_to_quotes(
    open_: Floats, high: Floats, low: Floats, close: Floats
) -> tuple[Floats, Floats]:
    """Stretch a range to a close outside it, where an open outside it bears that close out.

    For thinly traded shares the open and close are mid quotes, and the range is the day's few
    trades. Two prices then agree against one.
    """
    backed = _beyond(close, np.maximum(high, open_), np.minimum(low, open_)) <= RANGE_TOLERANCE
    backed &= _beyond(close, high, low) <= WIDEST_HALF_SPREAD
    top, bottom = np.maximum(high, close), np.minimum(low, close)
    return np.where(backed, top, high), np.where(backed, bottom, low)


def _beyond(price: Floats, high: Floats, low: Floats) -> Floats:
    excess: Floats = np.maximum(price / high - 1, 1 - price / low)
    return excess.round(8)


def _within(value: Floats, target: Floats | float, tolerance: float) -> Flags:
    return np.round(np.abs(value / target - 1), 8) <= tolerance
