"""From a vendor's bars to bars as traded: tidying them, and undoing their restatement."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Days, Flags, Floats
from aftercast.market.calendars import as_days
from aftercast.market.suspects import CHECKED_SPLIT, either_way, shows_split, widened

PRICES = ["open", "high", "low", "close"]
_MAY_BE_ZERO = ("volume", "dividend")
# Smaller steps in Adj Close / Close are the noise of the vendor's single-precision arithmetic.
SMALLEST_DIVIDEND_STEP = 5e-6


def tidy(bars: pd.DataFrame, stamp: str) -> pd.DataFrame:
    """Keep one bar per stamp, in order, each with a close and a range.

    Of rows that share a stamp, the last with a close stands. This works on arrays, because
    pandas' cost per call adds up over hundreds of symbols.
    """
    stamps = bars[stamp].to_numpy("datetime64[us]")
    names = [*PRICES, "volume", *(name for name in ("dividend", "adj_close") if name in bars)]
    columns = {}
    for name in names:
        values = bars[name].to_numpy(float) if name in bars else np.full(len(bars), np.nan)
        usable = np.isfinite(values) & (values >= 0 if name in _MAY_BE_ZERO else values > 0)
        columns[name] = np.where(usable, values, np.nan)
    dated = ~np.isnat(stamps)
    kept = _last_of_each(stamps, dated & ~np.isnan(columns["close"]))
    tidied = {name: values[kept] for name, values in columns.items()}
    tidied["high"], tidied["low"] = widened(*(tidied[name] for name in PRICES))
    if "dividend" in columns:
        # A dividend on a row without a close moves to the next bar.
        paid = _last_of_each(stamps, dated & (columns["dividend"] > 0))
        bar = np.searchsorted(stamps[kept], stamps[paid])
        sums = np.bincount(bar, columns["dividend"][paid], minlength=len(kept) + 1)
        tidied["dividend"] = sums[: len(kept)].astype(float)
    return pd.DataFrame({stamp: stamps[kept], **tidied})


def _last_of_each(stamps: Days, among: Flags) -> NDArray[np.intp]:
    """Find the position of the last row for each stamp, in the stamps' order."""
    backwards = np.flatnonzero(among)[::-1]
    return backwards[np.unique(stamps[backwards], return_index=True)[1]]


def listed_splits(bars: pd.DataFrame) -> dict[date, float]:
    """List the splits in a vendor's `split` column, rows without a close included."""
    if "split" not in bars:
        return {}
    ratios = bars["split"].to_numpy(float)
    listed = (ratios > 0) & (ratios != 1) & np.isfinite(ratios)
    return dict(zip(as_days(bars["date"])[listed].tolist(), ratios[listed].tolist(), strict=True))


def splits_shown(bars: pd.DataFrame, splits: Mapping[date, float]) -> set[date]:
    """Find the splits at which these bars plainly step, and so were not restated."""
    days, shown = as_days(bars["date"]), set()
    opens = bars["open"].fillna(bars["close"]).to_numpy()
    for day, ratio in splits.items():
        row = int(np.searchsorted(days, np.datetime64(day)))
        if 0 < row < len(bars) and either_way(np.array(ratio)) >= CHECKED_SPLIT:
            # Over a long gap a step could as well be a move.
            adjacent = days[row] - days[row - 1] <= np.timedelta64(7, "D")
            if adjacent and shows_split(opens[row] / bars["close"].iloc[row - 1], np.array(ratio)):
                shown.add(day)
    return shown


def as_traded(
    bars: pd.DataFrame, splits: Mapping[date, float], restated_for: Mapping[date, float]
) -> pd.DataFrame:
    """Undo `restated_for`, some or all of the known `splits`, in prices, dividends and volume.

    Without a dividend column, dividends are derived from `adj_close`; without that they are NaN.
    """
    factor = _later_splits(bars, restated_for)
    traded = {name: bars[name].to_numpy() * factor for name in PRICES}
    traded["volume"] = bars["volume"].to_numpy() / factor
    if "dividend" in bars:
        traded["dividend"] = bars["dividend"].to_numpy() * factor
    elif "adj_close" in bars:
        every_split = _later_splits(bars, splits)
        traded["dividend"] = _derived_dividends(bars, traded["close"] / every_split) * every_split
    else:
        traded["dividend"] = np.full(len(bars), np.nan)
    traded["adj_step"] = np.full(len(bars), np.nan)
    if "adj_close" in bars:
        adjusted = bars["adj_close"].to_numpy()
        traded["adj_step"][1:] = adjusted[1:] / adjusted[:-1]
    return pd.DataFrame({"date": bars["date"].to_numpy(), **traded})


def _later_splits(bars: pd.DataFrame, splits: Mapping[date, float]) -> Floats:
    days, factor = as_days(bars["date"]), np.ones(len(bars))
    for day, ratio in sorted(splits.items()):
        factor[days < np.datetime64(day)] *= ratio
    return factor


def _derived_dividends(bars: pd.DataFrame, restated_close: Floats) -> Floats:
    """Derive dividends from Adj Close, which each lowers by its share of the previous close."""
    known = np.flatnonzero(bars["adj_close"] > 0)
    adjusted, printed = bars["adj_close"].to_numpy()[known], bars["close"].to_numpy()[known]
    close = restated_close[known]
    ratio = adjusted / close
    step = 1 - ratio[:-1] / ratio[1:]
    rounding = _half_unit(adjusted) / adjusted + _half_unit(printed) / printed
    real = step > np.maximum(SMALLEST_DIVIDEND_STEP, rounding[:-1] + rounding[1:])
    dividends = np.zeros(len(bars))
    dividends[known[1:]] = np.where(real, step * close[:-1], 0)
    return dividends


def _half_unit(values: Floats) -> float:
    """Give half of the last decimal place to which these numbers were printed."""
    for decimals in range(10):
        if np.allclose(np.round(values, decimals), values, rtol=1e-13, atol=0):
            return 0.5 * 10.0**-decimals
    return 0.0
