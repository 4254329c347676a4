"""Price steps and bars that are likelier an error than a move. Nothing is graded across one."""

import numpy as np

from aftercast.arrays import Flags, Floats

UNIT_MIX_RATIO = 50
WHOLE_RATIO_TOLERANCE = 0.03
CHECKED_SPLIT = 1.5
RANGE_TOLERANCE = 0.02


def either_way(ratio: Floats) -> Floats:
    return np.maximum(ratio, 1 / ratio)


def near_whole_ratio(ratio: Floats) -> Flags:
    """Within 3% of 2, 3, 4, … or of their inverses. False for NaN."""
    size = either_way(ratio)
    whole = np.maximum(np.round(size), 2)
    return np.round(np.abs(size / whole - 1), 8) <= WHOLE_RATIO_TOLERANCE


def shows_split(step: Floats, split: Floats) -> Flags:
    """Whether a price step (new over old) is nearer to the split than to no change."""
    return np.abs(np.log(step * split)) <= np.abs(np.log(step))


def suspect_steps(previous_close: Floats, open_: Floats, close: Floats, split: Floats) -> Flags:
    """For each bar, whether the step into it is suspect. Without a previous close it is not."""
    overnight = np.where(np.isnan(open_), close, open_) / previous_close
    unit_mix = either_way(close / previous_close * split) >= UNIT_MIX_RATIO
    unlisted_split = near_whole_ratio(overnight * split)
    unseen_split = (either_way(split) >= CHECKED_SPLIT) & ~shows_split(overnight, split)
    return (unit_mix | unlisted_split | unseen_split) & ~np.isnan(previous_close)


def outside_range(open_: Floats, high: Floats, low: Floats, close: Floats) -> Flags:
    """Whether the open or the close lies outside the bar's range."""
    return (np.fmax(open_, close) > high) | (np.fmin(open_, close) < low)


def widened(open_: Floats, high: Floats, low: Floats, close: Floats) -> tuple[Floats, Floats]:
    """High and low, taking in an open or close up to 2% outside them. Missing ones are filled.

    A bar that is further out is left as it is, and so stays recognisable as suspect.
    """
    top, bottom = np.fmax(open_, close), np.fmin(open_, close)
    high, low = np.where(np.isnan(high), top, high), np.where(np.isnan(low), bottom, low)
    excess = np.maximum(top / high - 1, 1 - bottom / low)
    near = np.round(excess, 8) <= RANGE_TOLERANCE
    return np.where(near, np.maximum(high, top), high), np.where(near, np.minimum(low, bottom), low)


def describe_step(symbol: str, day: str, step: float, split: float) -> str:
    """What a suspect step looks like, and how to settle it."""
    if max(split, 1 / split) >= CHECKED_SPLIT and not shows_split(np.array(step), np.array(split)):
        return (
            f"{symbol} has a split of {split:g} on {day}, but its prices do not step there, so "
            "they may be restated: import them again with --replace"
        )
    size = max(step * split, 1 / (step * split))
    looks = "pence and pounds mixed" if size >= UNIT_MIX_RATIO else "a split that is not listed"
    way = "up" if step * split > 1 else "down"
    return (
        f"{symbol} steps {way} {size:.3g}× on {day}, like {looks}: import corrected bars, "
        f"or say what it was with `aftercast prices event add {symbol} {day}`"
    )
