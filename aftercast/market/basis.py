"""From a vendor's bars to bars as traded: tidying them, and undoing their restatement."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from aftercast.arrays import Floats
from aftercast.market.calendars import as_days
from aftercast.market.columns import Columns, last_of_each, repeated, rows_of
from aftercast.market.suspects import CHECKED_SPLIT, either_way, shows_split, widened

PRICES = ["open", "high", "low", "close"]
_MAY_BE_ZERO = ("volume", "dividend")
# Smaller steps in Adj Close / Close are the noise of the vendor's single-precision arithmetic.
SMALLEST_DIVIDEND_STEP = 5e-6


def tidy(bars: Columns, stamp: str) -> Columns:
    """Keep one bar per stamp, in order, each with a close and a range.

    Of rows that share a stamp, the last with a close stands.
    """
    stamps = np.asarray(bars[stamp], "datetime64[us]")
    names = [*PRICES, "volume", *(name for name in ("dividend", "adj_close") if name in bars)]
    columns = {}
    for name in names:
        values = np.asarray(bars[name], float) if name in bars else repeated(np.nan, stamps)
        usable = np.isfinite(values) & (values >= 0 if name in _MAY_BE_ZERO else values > 0)
        columns[name] = values if usable.all() else np.where(usable, values, np.nan)
    dated = ~np.isnat(stamps)
    kept = last_of_each(stamps, dated & ~np.isnan(columns["close"]))
    tidied = {stamp: stamps, **columns}
    if not np.array_equal(kept, np.arange(len(stamps))):
        tidied = rows_of(tidied, kept)
    mended = dict(zip(("high", "low"), widened(*(tidied[name] for name in PRICES)), strict=True))
    if "dividend" in columns:
        # A dividend on a row without a close moves to the next bar.
        paid = last_of_each(stamps, dated & (columns["dividend"] > 0))
        bar = np.searchsorted(tidied[stamp], stamps[paid])
        sums = np.bincount(bar, columns["dividend"][paid], minlength=len(kept) + 1)
        mended["dividend"] = sums[: len(kept)].astype(float)
    # Most need no mending, and are then held in memory once.
    return tidied | {n: new for n, new in mended.items() if not np.array_equal(new, tidied[n])}


def listed_splits(bars: Columns) -> dict[date, float]:
    """List the splits in a vendor's `split` column, rows without a close included."""
    if "split" not in bars:
        return {}
    ratios = np.asarray(bars["split"], float)
    listed = (ratios > 0) & (ratios != 1) & np.isfinite(ratios)
    return dict(zip(as_days(bars["date"][listed]).tolist(), ratios[listed].tolist(), strict=True))


def splits_shown(bars: Columns, splits: Mapping[date, float]) -> set[date]:
    """Find the splits at which these bars plainly step, and so were not restated."""
    days, close, shown = as_days(bars["date"]), bars["close"], set()
    opens = np.where(np.isnan(bars["open"]), close, bars["open"])
    for day, ratio in splits.items():
        row = int(np.searchsorted(days, np.datetime64(day)))
        if 0 < row < len(days) and either_way(np.array(ratio)) >= CHECKED_SPLIT:
            # Over a long gap a step could as well be a move.
            adjacent = days[row] - days[row - 1] <= np.timedelta64(7, "D")
            if adjacent and shows_split(opens[row] / close[row - 1], np.array(ratio)):
                shown.add(day)
    return shown


def as_traded(
    bars: Columns, splits: Mapping[date, float], restated_for: Mapping[date, float]
) -> Columns:
    """Undo `restated_for`, some or all of the known `splits`, in prices, dividends and volume.

    Without a dividend column, dividends are derived from `adj_close`; without that they are NaN.
    """
    traded = {name: bars[name] for name in ("date", *PRICES, "volume", "dividend") if name in bars}
    if restated_for:
        factor = _later_splits(bars, restated_for)
        traded |= {name: bars[name] * factor for name in (*PRICES, "dividend") if name in bars}
        traded["volume"] = bars["volume"] / factor
    traded["adj_step"] = unknown = repeated(np.nan, bars["date"])
    if "adj_close" in bars:
        traded["adj_step"] = bars["adj_close"] / np.append(np.nan, bars["adj_close"])[:-1]
        if "dividend" not in bars:
            later = _later_splits(bars, splits)
            traded["dividend"] = _derived_dividends(bars, traded["close"] / later) * later
    return {"dividend": unknown, **traded}


def _later_splits(bars: Columns, splits: Mapping[date, float]) -> Floats:
    days, factor = as_days(bars["date"]), np.ones(len(bars["date"]))
    for day, ratio in sorted(splits.items()):
        factor[days < np.datetime64(day)] *= ratio
    return factor


def _derived_dividends(bars: Columns, restated_close: Floats) -> Floats:
    """Derive dividends from Adj Close, which each lowers by its share of the previous close."""
    known = np.flatnonzero(bars["adj_close"] > 0)
    adjusted, printed = bars["adj_close"][known], bars["close"][known]
    close = restated_close[known]
    ratio = adjusted / close
    step = 1 - ratio[:-1] / ratio[1:]
    rounding = _half_unit(adjusted) / adjusted + _half_unit(printed) / printed
    real = step > np.maximum(SMALLEST_DIVIDEND_STEP, rounding[:-1] + rounding[1:])
    dividends = np.zeros(len(restated_close))
    dividends[known[1:]] = np.where(real, step * close[:-1], 0)
    return dividends


def _half_unit(values: Floats) -> float:
    """Give half of the last decimal place to which these numbers were printed."""
    for decimals in range(10):
        if np.allclose(np.round(values, decimals), values, rtol=1e-13, atol=0):
            return 0.5 * 10.0**-decimals
    return 0.0
