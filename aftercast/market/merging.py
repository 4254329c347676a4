"""Laying new bars over stored ones without ever splicing two bases."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Flags, Floats
from aftercast.market.columns import Columns, rows_of
from aftercast.market.payouts import judge_payouts
from aftercast.market.suspects import outside_range, wild_range

# "keep": stored bars stand, and a disagreement is a conflict. "revise": a feed's new bars replace
# a feed's old ones, but not a file's. "replace": the new bars stand.
Policy = Literal["keep", "revise", "replace"]

# Vendors differ a little on a close, and more on a day's extremes.
CLOSE_TOLERANCE = 0.005
RANGE_TOLERANCE = 0.02
# Undoing a split in single precision leaves this much noise.
NOISE = 2e-6
# A disagreement this large at the edge of an overlap is another basis, not a revision.
BASIS_GAP = 0.05
# Dividends closer than this share of the close differ by rounding, or by how they were derived.
DIVIDEND_TOLERANCE = 0.0005
# A dividend within so many bars of a stored one may be that one, moved.
_MOVED_BARS = 5
_NONE = np.empty(0)


@dataclass(frozen=True)
class Merge:
    # The bars to write.
    rows: Columns
    added: int
    known: int
    replaced: int
    # The overlapping bars that disagree: their stamp, `close` and `stored_close`.
    conflicts: Columns
    # Likewise those whose dividends do: their stamp, `dividend` and `stored_dividend`.
    dividend_conflicts: Columns
    overlap: int
    # Whether the stored bars before, or after, the new ones are on another basis than they are.
    other_basis_before: bool
    other_basis_after: bool

    @property
    def disagreeing(self) -> int:
        return len(self.conflicts["close"])


def merge_bars(
    stored: Columns, new: Columns, stamp: str, policy: Policy, derived: bool = False
) -> Merge:
    """Lay one instrument's new bars over its stored ones. Both are as traded, and in order.

    A NaN dividend is unknown. Dividends that were `derived` from adjusted closes, and not listed,
    fill gaps and contradict none.
    """
    at = np.searchsorted(stored[stamp], new[stamp])
    overlap = np.searchsorted(stored[stamp], new[stamp], side="right") > at
    if not overlap.any():
        return _all_new(new)
    old = {
        # A bar that is not stored has its times, and nothing else.
        name: own
        if own.dtype.kind == "M"
        else np.where(overlap, stored[name].take(at, mode="clip"), np.nan)
        for name, own in new.items()
    }
    had_open, has_open = ~np.isnan(old["open"]), ~np.isnan(new["open"])
    was_suspect = _has_odd_range(old)

    def differs(name: str, tolerance: float) -> Flags:
        far: Flags = np.abs(new[name] / old[name] - 1) > tolerance
        return far

    off_range = differs("high", RANGE_TOLERANCE) | differs("low", RANGE_TOLERANCE)
    disagrees = differs("close", CLOSE_TOLERANCE) | (had_open & has_open & off_range & ~was_suspect)
    changed = np.any([differs(name, NOISE) for name in ("open", "high", "low", "close")], axis=0)
    may_change = {
        "keep": np.zeros(len(at), dtype=bool),
        "revise": old["source"] != "file",
        "replace": overlap,
    }[policy]
    fuller = (has_open & ~had_open) | (was_suspect & changed)
    # A bar with a close alone does not displace one that agrees with it and has a range.
    poorer = had_open & ~has_open & ~disagrees
    taken = ~overlap | (may_change & changed & ~poorer) | (fuller & ~disagrees)

    rows = {name: np.where(taken, new[name], old[name]) for name in new}
    written, vouched = taken, np.zeros(len(at), dtype=bool)
    dividend_conflicts = {"dividend": _NONE}
    if "dividend" in new:
        offered = new["dividend"]
        kept = np.where(differs("close", BASIS_GAP) | ~overlap, 0.0, old["dividend"])
        other = np.abs(offered - kept) > 1e-4 * kept
        open_to_it = ~overlap
        if derived:
            open_to_it = (kept == 0) & (taken | ~disagrees)
        elif (other & overlap).any():
            slight = np.abs(offered - kept) <= DIVIDEND_TOLERANCE * new["close"]
            doubted = np.isin(new[stamp], _suspect_payout_days(stored))
            mends = slight | doubted | _fills_a_gap(old["dividend"], offered, doubted)
            open_to_it |= ~disagrees & mends
        revised = other & (may_change | open_to_it)
        both = {stamp: new[stamp], "dividend": offered, "stored_dividend": kept}
        dividend_conflicts = rows_of(both, other & ~revised & (not derived))
        rows["dividend"] = np.where(revised, offered, kept)
        lacking = np.isnan(rows["adj_step"]) & ~disagrees
        rows["adj_step"] = np.where(lacking, old["adj_step"], rows["adj_step"])
        written = taken | revised
    if "lists_splits" in new:
        # One source that lists splits vouches for the day, whichever bar is kept.
        had = old["lists_splits"] == 1
        vouched = ~had & (new["lists_splits"] == 1) & ~disagrees
        rows["lists_splits"] = np.where(vouched | (had & ~disagrees), 1.0, rows["lists_splits"])
    closes = {stamp: new[stamp], "close": new["close"], "stored_close": old["close"]}
    first, last = np.flatnonzero(overlap)[[0, -1]]
    return Merge(
        rows=rows_of(rows, written | vouched),
        added=int((~overlap).sum()),
        known=int((overlap & ~written).sum()),
        replaced=int((overlap & written).sum()),
        conflicts=rows_of(closes, disagrees),
        dividend_conflicts=dividend_conflicts,
        overlap=int(overlap.sum()),
        other_basis_before=_other_basis(stored["close"], at[first], new["close"][first], side=-1),
        other_basis_after=_other_basis(stored["close"], at[last], new["close"][last], side=1),
    )


def _has_odd_range(bars: Columns) -> Flags:
    open_, high, low, close = (bars[name] for name in ("open", "high", "low", "close"))
    outside = outside_range(open_, high, low) | outside_range(close, high, low)
    return outside | wild_range(open_, high, low, close)


def _suspect_payout_days(stored: Columns) -> Days:
    paid = {name: stored[name] for name in ("date", "open", "close")}
    paid |= {"payout": stored["dividend"], "before": np.append(np.nan, stored["close"][:-1])}
    payouts = pd.DataFrame(rows_of(paid, stored["dividend"] > 0))
    judged = judge_payouts(payouts.assign(instrument_id=0, said=False))
    return judged.loc[judged["suspect"] > 0, "date"].to_numpy()


def _fills_a_gap(stored: Floats, offered: Floats, doubted: Flags) -> Flags:
    """Tell where no dividend is stored. One that has only moved by a few days fills no gap."""
    left = (stored > 0) & (offered == 0) & ~doubted
    moved = np.convolve(left, np.ones(2 * _MOVED_BARS + 1))[_MOVED_BARS:-_MOVED_BARS]
    fills: Flags = (stored == 0) & (moved == 0)
    return fills


def _all_new(new: Columns) -> Merge:
    if "dividend" in new and np.isnan(new["dividend"]).any():
        new = {**new, "dividend": np.nan_to_num(new["dividend"])}
    conflicts = {"close": _NONE, "stored_close": _NONE}
    return Merge(new, len(new["close"]), 0, 0, conflicts, {"dividend": _NONE}, 0, False, False)


def _other_basis(closes: Floats, row: int, new: float, side: int) -> bool:
    """Tell whether the stored neighbour on that side continues the old edge bar, not the new.

    If it continues the new one, the new bars mend a fault, and their neighbours are sound.
    """
    if not 0 <= row + side < len(closes):
        return False
    old, neighbour = closes[row], closes[row + side]
    far = abs(np.log(new / old)) > BASIS_GAP
    return bool(far and abs(np.log(old / neighbour)) < abs(np.log(new / neighbour)))
