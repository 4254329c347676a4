"""Laying new bars over stored ones without ever splicing two bases."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from aftercast.arrays import Flags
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


@dataclass(frozen=True)
class Merge:
    # The bars to write.
    rows: pd.DataFrame
    added: int
    known: int
    replaced: int
    # The overlapping bars that disagree: their stamp, `close` and `stored_close`.
    conflicts: pd.DataFrame
    # Likewise those whose dividends do: their stamp, `dividend` and `stored_dividend`.
    dividend_conflicts: pd.DataFrame
    overlap: int
    # Whether the stored bars before, or after, the new ones are on another basis than they are.
    other_basis_before: bool
    other_basis_after: bool


def merge_bars(
    stored: pd.DataFrame, new: pd.DataFrame, stamp: str, policy: Policy, derived: bool = False
) -> Merge:
    """Lay one instrument's new bars over its stored ones. Both are as traded, and in order.

    A NaN dividend is unknown. Dividends that were `derived` from adjusted closes, and not listed,
    fill gaps and contradict none.
    """
    if not np.isin(new[stamp].to_numpy(), stored[stamp].to_numpy()).any():
        return _all_new(new, stamp)
    old = stored.set_index(stamp).reindex(new[stamp]).reset_index()
    new = new.reset_index(drop=True)
    overlap = old["close"].notna().to_numpy()
    ranged = (old["open"].notna() & new["open"].notna()).to_numpy()
    was_suspect = _has_odd_range(old)

    def differs(name: str, tolerance: float) -> Flags:
        return np.abs(new[name].to_numpy() / old[name].to_numpy() - 1) > tolerance

    off_range = differs("high", RANGE_TOLERANCE) | differs("low", RANGE_TOLERANCE)
    disagrees = differs("close", CLOSE_TOLERANCE) | (ranged & off_range & ~was_suspect)
    changed = np.any([differs(name, NOISE) for name in ("open", "high", "low", "close")], axis=0)
    may_change = {
        "keep": np.zeros(len(new), dtype=bool),
        "revise": (old["source"] != "file").to_numpy(),
        "replace": overlap,
    }[policy]
    fuller = (old["open"].isna() & new["open"].notna()).to_numpy() | (was_suspect & changed)
    # A bar with a close alone does not displace one that agrees with it and has a range.
    poorer = (old["open"].notna() & new["open"].isna()).to_numpy() & ~disagrees
    taken = ~overlap | (may_change & changed & ~poorer) | (fuller & ~disagrees)

    rows = old[new.columns].mask(pd.Series(taken), new, axis=0)
    written, dividend_conflicts = taken, pd.DataFrame()
    if "dividend" in new:
        kept = old["dividend"].where(~differs("close", BASIS_GAP)).fillna(0.0)
        other = new["dividend"].notna() & ~np.isclose(new["dividend"], kept, rtol=1e-4, atol=0)
        if derived:
            open_to_it = (kept == 0) & (taken | ~disagrees)
        else:
            slight = (new["dividend"] - kept).abs() <= DIVIDEND_TOLERANCE * new["close"]
            doubted = new[stamp].isin(_suspect_payout_days(stored))
            mends = slight | doubted | _fills_a_gap(old, new, doubted)
            open_to_it = ~overlap | (~disagrees & mends)
        revised = other & (may_change | open_to_it)
        refused = other & ~revised & (not derived)
        dividend_conflicts = new[[stamp, "dividend"]].assign(stored_dividend=kept)[refused]
        rows["dividend"] = kept.mask(revised, new["dividend"])
        rows["adj_step"] = rows["adj_step"].fillna(old["adj_step"].where(~disagrees))
        written = taken | revised.to_numpy()
    if "lists_splits" in new:
        # One source that lists splits vouches for the day, whichever bar is kept.
        had = old["lists_splits"].astype("boolean").fillna(False).to_numpy(bool)
        vouched = ~had & new["lists_splits"].fillna(False).to_numpy(bool) & ~disagrees
        rows["lists_splits"] = rows["lists_splits"].mask(vouched | (had & ~disagrees), True)
    else:
        vouched = np.zeros(len(new), dtype=bool)
    return Merge(
        rows=rows[written | vouched],
        added=int((~overlap).sum()),
        known=int((overlap & ~written).sum()),
        replaced=int((overlap & written).sum()),
        conflicts=new.loc[disagrees, [stamp, "close"]].assign(stored_close=old["close"][disagrees]),
        dividend_conflicts=dividend_conflicts,
        overlap=int(overlap.sum()),
        other_basis_before=_other_basis(stored, new[overlap], stamp, side=-1),
        other_basis_after=_other_basis(stored, new[overlap], stamp, side=1),
    )


def _has_odd_range(bars: pd.DataFrame) -> Flags:
    open_, high, low, close = (bars[name].to_numpy() for name in ("open", "high", "low", "close"))
    outside = outside_range(open_, high, low) | outside_range(close, high, low)
    return outside | wild_range(open_, high, low, close)


def _suspect_payout_days(stored: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    paid = stored.assign(payout=stored["dividend"], before=stored["close"].shift(), said=False)
    paid = judge_payouts(paid[paid["payout"] > 0])
    return paid.loc[paid["suspect"] > 0, "date"]


def _fills_a_gap(old: pd.DataFrame, new: pd.DataFrame, doubted: "pd.Series[bool]") -> Flags:
    """Tell where no dividend is stored. One that has only moved by a few days fills no gap."""
    left = (old["dividend"] > 0) & (new["dividend"] == 0) & ~doubted
    moved = left.rolling(11, min_periods=1, center=True).max()
    return ((old["dividend"] == 0) & (moved == 0)).to_numpy()


def _all_new(new: pd.DataFrame, stamp: str) -> Merge:
    rows = (
        new.assign(dividend=np.nan_to_num(new["dividend"].to_numpy())) if "dividend" in new else new
    )
    conflicts = pd.DataFrame(np.empty((0, 3)), columns=[stamp, "close", "stored_close"])
    return Merge(rows, len(new), 0, 0, conflicts, pd.DataFrame(), 0, False, False)


def _other_basis(stored: pd.DataFrame, overlapping: pd.DataFrame, stamp: str, side: int) -> bool:
    """Tell whether the stored neighbour on that side continues the old edge bar, not the new.

    If it continues the new one, the new bars mend a fault, and their neighbours are sound.
    """
    if overlapping.empty:
        return False
    edge = overlapping.iloc[0 if side < 0 else -1]
    row = int(stored[stamp].searchsorted(edge[stamp]))
    if not 0 <= row + side < len(stored):
        return False
    old, neighbour = stored["close"].iloc[row], stored["close"].iloc[row + side]
    far = abs(np.log(edge["close"] / old)) > BASIS_GAP
    return bool(far and abs(np.log(old / neighbour)) < abs(np.log(edge["close"] / neighbour)))
