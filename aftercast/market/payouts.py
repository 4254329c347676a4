"""Which listed dividends are distributions, to be applied like a split, and which are errors.

Vendors list dividends a hundred times too large or too small, twice, or on the wrong day. A large
payout takes its value out of the price, so the prices show whether it was made.
"""

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats, Ints, Rows
from aftercast.market.suspects import CHECKED_SPLIT, Suspect, either_way, shows_split

# A payout worth more than this share of the price is adjusted for like a split.
DISTRIBUTION_SHARE = 0.05
SAME_PAYOUT_DAYS = 7
# Amounts within this ratio of each other are taken for the same.
SAME_AMOUNT = 1.25
# A payout that is listed on the wrong day shows within so many bars, and about so closely.
MISDATED_BARS = 10
MISDATED_AMOUNT = 1.5
# A smaller fall is too ordinary to show that a dividend was listed in the wrong unit.
SMALLEST_HIDDEN_SHARE = 0.1


def judge_payouts(paid: pd.DataFrame) -> pd.DataFrame:
    """Add each payout's `ratio` (1 unless it is a believed distribution) and `suspect`.

    `paid` has a row per payout, in order: `instrument_id`, `date`, `payout`, the close `before`
    it and that day's `open` and `close` (all in that day's shares), and whether the user `said` it.
    """
    payout, before, open_, close = (
        paid[name].to_numpy(float) for name in ("payout", "before", "open", "close")
    )
    said, share = paid["said"].to_numpy(bool), np.round(payout / before, 8)
    large, possible = share > DISTRIBUTION_SHARE, share < 1
    ratio = before / (before - np.where(large & possible, payout, 0))
    shown = shows_split(open_ / before, ratio) | shows_split(close / before, ratio)
    # The user's word stands against an ordinary day's move, but a wrong date should still show.
    believed = possible & (shown | (said & (ratio < CHECKED_SPLIT)))
    fall = 1 - np.where(np.isnan(open_), close, open_) / before
    hidden = (100 * share > SMALLEST_HIDDEN_SHARE) & _alike(np.maximum(fall, 1e-9), 100 * share)
    suspect = np.select(
        [large & ~said & _follows_its_like(paid), large & ~believed, hidden & ~said],
        [Suspect.PAYOUT_LISTED_TWICE, Suspect.PAYOUT_NOT_SHOWN, Suspect.PAYOUT_TOO_SMALL],
    )
    return paid.assign(ratio=np.where(large & (suspect == 0), ratio, 1), suspect=suspect)


def falls_near_unshown_payouts(
    ids: Ints, share: Floats, step: Floats, distribution: Floats, said: Flags
) -> tuple[Rows, Rows]:
    """Find the falls that could be a misdated payout: those after its listing, and those before.

    The arrays have an entry per bar: the listed dividend's share of the close before, the step
    from that close net of what was believed, the believed ratio, and whether the user has said
    what was paid. A fall stays suspect when the user has only cleared the listed day.
    """
    unshown = np.flatnonzero((share > DISTRIBUTION_SHARE) & (share < 1) & (distribution == 1))
    offsets = np.r_[-MISDATED_BARS:0, 1 : MISDATED_BARS + 1]
    listed = unshown[:, None]
    rows = np.clip(listed + offsets, 0, len(ids) - 1)
    alike = _alike(np.maximum(1 - step[rows], 1e-9), share[listed], MISDATED_AMOUNT)
    fits = alike & (ids[rows] == ids[listed]) & ~said[rows]
    return rows[fits & (rows > listed)], rows[fits & (rows < listed)]


def _follows_its_like(paid: pd.DataFrame) -> Flags:
    ids, days, payout = (paid[name].to_numpy() for name in ("instrument_id", "date", "payout"))
    follows = np.zeros(len(paid), dtype=bool)
    soon = np.diff(days) <= np.timedelta64(SAME_PAYOUT_DAYS, "D")
    follows[1:] = (ids[1:] == ids[:-1]) & soon & _alike(payout[1:], payout[:-1])
    return follows


def _alike(one: Floats, other: Floats, within: float = SAME_AMOUNT) -> Flags:
    return either_way(one / other) <= within
