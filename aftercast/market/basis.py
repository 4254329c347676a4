"""From a vendor's bars to bars as traded: tidying them, and undoing their restatement."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from aftercast.market.calendars import as_days
from aftercast.market.suspects import CHECKED_SPLIT, Floats, either_way, shows_split, widened

PRICES = ["open", "high", "low", "close"]
# Smaller steps in Adj Close / Close are the noise of the vendor's single-precision arithmetic.
SMALLEST_DIVIDEND_STEP = 5e-6


def tidy(bars: pd.DataFrame, stamp: str) -> pd.DataFrame:
    """One bar per stamp, in order, each with a close and a range. A row without a close goes."""
    optional = [name for name in ("dividend", "adj_close") if name in bars]
    bars = bars.reindex(columns=[stamp, *PRICES, "volume", *optional])
    bars = bars.astype({stamp: "datetime64[us]"} | dict.fromkeys(bars.columns[1:], "float64"))
    bars[PRICES] = bars[PRICES].where((bars[PRICES] > 0) & np.isfinite(bars[PRICES]))
    bars["volume"] = bars["volume"].where((bars["volume"] >= 0) & np.isfinite(bars["volume"]))
    if "dividend" in bars:
        bars["dividend"] = _carried_to_next_bar(bars, stamp)
    bars = bars.dropna(subset=[stamp, "close"]).drop_duplicates(stamp, keep="last")
    bars["high"], bars["low"] = widened(*(bars[name].to_numpy() for name in PRICES))
    return bars.sort_values(stamp, ignore_index=True)


def listed_splits(bars: pd.DataFrame) -> dict[date, float]:
    """The splits in a vendor's `split` column, rows without a close included."""
    if "split" not in bars:
        return {}
    rows = bars[(bars["split"] > 0) & (bars["split"] != 1) & np.isfinite(bars["split"])]
    return dict(zip(as_days(rows["date"]).tolist(), rows["split"].tolist(), strict=True))


def splits_shown(bars: pd.DataFrame, splits: Mapping[date, float]) -> set[date]:
    """The splits at which these bars plainly step, so that they cannot be restated for them."""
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
    """Undoes `restated_for`, some or all of the known `splits`, in prices, dividends and volume.

    Without a dividend column, dividends are derived from `adj_close`; without that they are NaN.
    """
    factor = _later_splits(bars, restated_for)
    traded = bars[["date", *PRICES, "volume"]].copy()
    traded[PRICES] = bars[PRICES].mul(factor, axis=0)
    traded["volume"] = bars["volume"] / factor
    if "dividend" in bars:
        traded["dividend"] = bars["dividend"] * factor
    elif "adj_close" in bars:
        every_split = _later_splits(bars, splits)
        restated_close = traded["close"].to_numpy() / every_split
        traded["dividend"] = _derived_dividends(bars, restated_close) * every_split
    else:
        traded["dividend"] = np.nan
    adjusted = bars.reindex(columns=["adj_close"])["adj_close"]
    adjusted = adjusted.where((adjusted > 0) & np.isfinite(adjusted))
    traded["adj_step"] = adjusted / adjusted.shift()
    return traded


def _later_splits(bars: pd.DataFrame, splits: Mapping[date, float]) -> Floats:
    days, factor = as_days(bars["date"]), np.ones(len(bars))
    for day, ratio in sorted(splits.items()):
        factor[days < np.datetime64(day)] *= ratio
    return factor


def _derived_dividends(bars: pd.DataFrame, restated_close: Floats) -> Floats:
    """A dividend lowers every earlier Adj Close by its share of the previous close."""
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
    """Half of the last decimal place to which these numbers were printed."""
    for decimals in range(10):
        if np.allclose(np.round(values, decimals), values, rtol=1e-13, atol=0):
            return 0.5 * 10.0**-decimals
    return 0.0


def _carried_to_next_bar(bars: pd.DataFrame, stamp: str) -> "pd.Series[float]":
    """Dividends, with one on a row that has no close moved to the next row that has."""
    ordered = bars.sort_values(stamp).drop_duplicates(stamp, keep="last")
    paid = ordered["dividend"].where(np.isfinite(ordered["dividend"]), 0).clip(lower=0)
    next_bar = ordered[stamp].where(ordered["close"].notna()).bfill()
    return bars[stamp].map(paid.groupby(next_bar).sum()).fillna(0.0)
