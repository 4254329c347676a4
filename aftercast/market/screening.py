"""Applying listed splits and payouts to bars, and flagging what the prices do not bear out."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Flags, Floats, Rows
from aftercast.market import suspects
from aftercast.market.events import USER
from aftercast.market.payouts import falls_near_unshown_payouts, judge_payouts
from aftercast.market.suspects import Suspect

# No check of a step's size starts below this.
_SMALLEST_STEP = 1.1
# Closes that differ by less are one close, printed twice in single precision.
_SAME_CLOSE = 2e-7


def screen(
    bars: pd.DataFrame, events: pd.DataFrame, can_split: Collection[int]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Work out the columns that `PriceBook` adds to stored bars, and its adjustments.

    `events` are those in force, each with the `row` of the first bar that it shows in, or -1.
    """
    ids, close = bars["instrument_id"].to_numpy(), bars["close"].to_numpy()
    previous = np.where(np.diff(ids, prepend=-1) == 0, np.roll(close, 1), np.nan)
    open_, high, low = _usable_range(bars)
    splits = _splits(events, previous)
    split = np.ones(len(bars))
    rows, ratios = splits["row"].to_numpy(), splits["ratio"].to_numpy()
    np.multiply.at(split, rows[rows >= 0], ratios[rows >= 0])

    payout, said = _payouts(bars, events)
    at = np.flatnonzero(payout)
    of_bar = {name: bars[name].array[at] for name in ("instrument_id", "date", "source", "close")}
    of_payout = {"payout": payout[at], "before": previous[at] / split[at], "said": said[at]}
    paid = judge_payouts(pd.DataFrame({**of_bar, **of_payout, "open": open_[at]}))
    distribution = np.ones(len(bars))
    distribution[at] = paid["ratio"]

    overnight = np.where(np.isnan(open_), close, open_) / previous * distribution
    daily = close / previous * distribution
    suspect = _suspect_steps(bars, splits, can_split, overnight, daily, split)
    doubt = paid["suspect"].to_numpy()
    doubtful = (doubt > 0) & (suspect[at] != Suspect.SPLIT_NOT_SHOWN)
    suspect[at[doubtful]] = doubt[doubtful]
    listed_share = bars["dividend"].to_numpy() / previous * split
    after, before = falls_near_unshown_payouts(ids, listed_share, daily * split, distribution, said)
    suspect[after[suspect[after] == 0]] = Suspect.PAYOUT_MISDATED
    suspect_step, suspect_range = suspect > 0, suspects.wild_range(open_, high, low, close)
    # Only a later row shows these. So they hold final grades, and leave daily series as they were.
    suspect[before[suspect[before] == 0]] = Suspect.PAYOUT_MISDATED
    suspect_range[before] = True
    unpaid = at[np.isin(doubt, [Suspect.PAYOUT_NOT_SHOWN, Suspect.PAYOUT_LISTED_TWICE])]
    dividend = np.where(distribution == 1, payout, 0)
    dividend[unpaid] = 0

    doubted = np.ones(len(bars), dtype=bool)
    doubted[_said(events, "real_move")["row"]] = False
    screened = bars.assign(
        high=high,
        low=low,
        listed_split=split,
        listed_payout=payout,
        split=split * distribution,
        dividend=dividend,
        suspect=suspect * doubted,
        suspect_step=suspect_step & doubted,
        suspect_bar=suspects.outside_range(close, high, low) & doubted,
        suspect_range=suspect_range & doubted,
    )
    return screened, _adjustments(splits, paid)


def untraded_days(bars: pd.DataFrame) -> NDArray[np.int32]:
    """Count, for each bar, the rows in a row that repeat the close without any volume.

    Vendors fill a halt with such rows. Funds, indexes and currencies never have volume, so only
    instruments with some on an earlier row have any.
    """
    ids, volume = bars["instrument_id"].to_numpy(), bars["volume"].to_numpy()
    repeats, days = ~(volume > 0), np.zeros(len(bars), dtype=np.int32)
    if repeats.any():
        close = bars["close"].to_numpy()
        repeats &= np.abs(np.diff(close, prepend=np.nan)) <= _SAME_CLOSE * close
        rows = np.arange(len(bars))
        last_trade = np.maximum.accumulate(np.where(volume > 0, rows, -1))
        repeats &= (last_trade >= 0) & (ids[last_trade] == ids)
        days[:] = rows - np.maximum.accumulate(np.where(repeats, 0, rows))
    return days


def _usable_range(bars: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
    """Give the opens, highs and lows. An open outside its bar is unknown: no grade uses one."""
    open_, high, low, close = (bars[name].to_numpy() for name in ("open", "high", "low", "close"))
    odd = np.flatnonzero(suspects.outside_range(open_, high, low))
    if len(odd):
        open_, high, low = open_.copy(), high.copy(), low.copy()
        high[odd], low[odd] = suspects.widened_to_quotes(
            open_[odd], high[odd], low[odd], close[odd]
        )
        open_[odd] = np.nan
    return open_, high, low


def _said(events: pd.DataFrame, kind: str) -> pd.DataFrame:
    return events[(events["kind"] == kind) & (events["row"] >= 0)] if len(events) else events


def _splits(events: pd.DataFrame, previous: Floats) -> pd.DataFrame:
    """List the splits. Vendors list a spin-off as an odd one; the user's value replaces that."""
    splits = events.rename(columns={"value": "ratio"})
    if len(splits):
        splits = splits[(splits["kind"] == "split") & (splits["ratio"] != 1)]
    spinoffs = _said(events, "spinoff")
    if spinoffs.empty:
        return splits
    rows, values = spinoffs["row"].to_numpy(), spinoffs["value"].to_numpy()
    implied = pd.Series(previous[rows] / (previous[rows] - values), rows)[values > 0]
    off = splits["ratio"] / splits["row"].map(implied.groupby(level=0).last()) - 1
    return splits[~(off.abs() < 0.1)]


def _payouts(bars: pd.DataFrame, events: pd.DataFrame) -> tuple[Floats, Flags]:
    """Give each bar's payout, and whether it is the user's word and not a vendor's."""
    payout, said = bars["dividend"].to_numpy().copy(), np.zeros(len(bars), dtype=bool)
    if events.empty:
        return payout, said
    dividends, spinoffs = _said(events, "dividend"), _said(events, "spinoff")
    payout[dividends["row"]] = dividends["value"]
    spinoffs = spinoffs[spinoffs["value"] > 0]
    rows, values = spinoffs["row"].to_numpy(), spinoffs["value"].to_numpy()
    # A listed dividend of about its size is the spin-off itself.
    payout[rows] = values + np.where(payout[rows] > values / 2, 0, payout[rows])
    said[rows] = said[dividends["row"]] = True
    return payout, said


def _suspect_steps(
    bars: pd.DataFrame,
    splits: pd.DataFrame,
    can_split: Collection[int],
    overnight: Floats,
    daily: Floats,
    split: Floats,
) -> NDArray[np.int8]:
    """Give each bar's `Suspect` by the size of its step. The steps are net of distributions."""
    large = (split != 1) & ~np.isnan(daily)
    for step in (overnight, daily):
        large |= (step > _SMALLEST_STEP) | (step < 1 / _SMALLEST_STEP)
    at, suspect = np.flatnonzero(large), np.zeros(len(bars), dtype=np.int8)
    if not len(at):
        return suspect
    steps = bars.iloc[at].assign(overnight=overnight[at] * split[at], daily=daily[at] * split[at])
    # Bars from format 1 do not say what their source listed.
    listing = splits.loc[splits["source"] != USER, "instrument_id"]
    assumed = (steps["source"] != "file") | steps["instrument_id"].isin(listing)
    unlisted = ~steps["lists_splits"].fillna(assumed) & steps["instrument_id"].isin(can_split)
    checked = suspects.either_way(split[at]) >= suspects.CHECKED_SPLIT
    causes = {
        Suspect.SPLIT_NOT_SHOWN: checked & ~suspects.shows_split(overnight[at], split[at]),
        Suspect.SPLIT_ON_SOME_DAYS: np.isin(at, _repeating_a_split(steps, splits)),
        Suspect.UNIT_MIX: suspects.either_way(daily[at] * split[at]) >= suspects.UNIT_MIX_RATIO,
        Suspect.UNLISTED_SPLIT: suspects.like_a_split(
            steps["overnight"].to_numpy(), unlisted.to_numpy(bool)
        ),
        Suspect.BAD_CLOSE: suspects.like_a_bad_close(daily[at] / overnight[at]),
    }
    suspect[at] = np.select(list(causes.values()), list(causes))
    return suspect


def _repeating_a_split(steps: pd.DataFrame, splits: pd.DataFrame) -> Rows:
    """List the rows whose step is the size of one of their instrument's splits."""
    if splits.empty:
        return np.empty(0, np.intp)
    pairs = steps[["instrument_id", "date", "overnight", "daily"]].reset_index(names="step_row")
    pairs = pairs.merge(splits, on="instrument_id", suffixes=("", "_of_split"))
    apart = (pairs["date"] - pairs["date_of_split"]).dt.days.abs().to_numpy(float)
    overnight, daily = (
        suspects.repeats_split(pairs[name].to_numpy(), pairs["ratio"].to_numpy(), apart)
        for name in ("overnight", "daily")
    )
    return pairs.loc[overnight | daily, "step_row"].to_numpy()


def _adjustments(splits: pd.DataFrame, paid: pd.DataFrame) -> pd.DataFrame:
    names = ["instrument_id", "date", "kind", "ratio", "source"]
    both, is_distribution = splits[names], paid["ratio"].to_numpy() != 1
    if is_distribution.any():
        believed = paid[is_distribution]
        source = believed["source"].mask(believed["said"], USER)
        both = pd.concat([both, believed.assign(kind="distribution", source=source)[names]])
    return both.iloc[np.lexsort((both["date"], both["instrument_id"]))].reset_index(drop=True)
