"""Rows of a price file that cannot be taken as they are: what is kept of each, and what is said."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from aftercast.intake.fields import Rejected
from aftercast.intake.price_layouts import NUMBERS
from aftercast.intake.price_rows import EVENTS, REJECTED, PriceRows
from aftercast.market.columns import Columns
from aftercast.market.rejected import NOT_ABOVE_ZERO
from aftercast.wording import counted

# Rows of one day agree if their prices differ by no more than single precision does.
_SAME_PRICE = 1e-5
# An unreadable row between two days further apart than this says little about any one day.
_LONGEST_GAP = timedelta(days=10)


def is_faultless(columns: Columns) -> bool:
    """Tell whether rows are one symbol's, under bare weekday dates in order, with sound numbers.

    Nothing in such rows is rejected, blanked, joined or redated.
    """
    if "close" not in columns or columns.keys() - {"stamp", "offset", *NUMBERS}:
        return False
    stamps, days = columns["stamp"], columns["stamp"].astype("datetime64[D]")
    dated = np.isnat(columns["offset"]) & (stamps == days) & np.is_busday(days)
    if not (len(days) and dated.all() and (days[1:] > days[:-1]).all()):
        return False
    lowest = {name: columns[name].min() for name in NUMBERS if name in columns}
    return all(low >= 0 if name in ("volume", *EVENTS) else low > 0 for name, low in lowest.items())


def settle_numbers(rows: PriceRows) -> None:
    """Reject rows with impossible prices, and blank the values that no grade needs."""
    frame = rows.frame
    if "close" not in frame:
        frame = frame.rename(columns={"adj_close": "close"})
        rows.notes.append("adjusted closes as closes, for want of others")
    lowest = {n: np.fmin.reduce(frame[n].to_numpy(), initial=1) for n in NUMBERS if n in frame}
    for name in (name for name in lowest if lowest[name] <= 0):
        negative = frame[name] < 0
        if name == "close":
            frame = _reject_prices(rows, frame, frame[name] <= 0, NOT_ABOVE_ZERO)
        elif name in ("open", "volume") and negative.any():
            rows.notes.append(f"passed over {counted(int(negative.sum()), f'negative {name}')}")
            frame = frame.assign(**{name: frame[name].mask(negative)})
        elif name != "adj_close":
            frame = _reject_prices(rows, frame, negative, f"{name} is negative")
        if name in ("open", "high", "low", "adj_close"):
            # Vendors write 0 for a price they do not have.
            frame = frame.assign(**{name: frame[name].replace(0, np.nan)})
    closeless = frame["close"].isna()
    if closeless.any():
        rejected = frame[REJECTED].notna() if REJECTED in frame else False
        if count := int((closeless & ~np.array(rejected)).sum()):
            rows.notes.append(f"passed over {counted(count, 'row')} without a close")
        has_event = (frame[[name for name in EVENTS if name in frame]] > 0).any(axis="columns")
        frame = frame[~closeless | has_event | rejected]
    rows.frame = frame


def without_negative_adjustment(rows: PriceRows, bars: pd.DataFrame) -> pd.DataFrame:
    """Drop one symbol's adjusted closes if any is negative: the vendor's adjustment has failed."""
    if "adj_close" not in bars or not (bars["adj_close"] < 0).any():
        return bars
    rows.notes.append("passed over the adjusted closes, as some are negative")
    return bars.drop(columns="adj_close")


def one_row_each(rows: PriceRows, bars: pd.DataFrame, when: str) -> pd.DataFrame:
    """Join rows of one stamp that agree on prices and events, and reject those that do not."""
    priced = bars["close"].notna()
    twins = bars[priced & bars[when].where(priced).duplicated(keep=False)]
    if twins.empty:
        return bars
    compared = [name for name in ("close", "high", "low", *EVENTS) if name in bars]
    by_stamp = twins[compared].replace(0, np.nan).groupby(twins[when])
    spread = by_stamp.transform("max") / by_stamp.transform("min") - 1
    differ = (spread > _SAME_PRICE).any(axis="columns")
    numbers = [name for name in NUMBERS if name in bars]
    agreed = twins[~differ]
    bars = bars.drop(agreed.index[agreed[when].duplicated()])
    firsts = agreed.index[~agreed[when].duplicated()]
    bars.loc[firsts, numbers] = agreed.groupby(when)[numbers].transform("max").loc[firsts]
    wrong = differ.reindex(bars.index, fill_value=False)
    return _reject_prices(rows, bars, wrong, f"another row has other prices for the same {when}")


def rejected_days(rows: PriceRows, bars: pd.DataFrame) -> dict[date, str]:
    """Give the cause for each day of these daily bars whose row was rejected.

    A row whose date cannot be read stands for the days between the rows around it.
    """
    if not rows.rejected:
        return {}
    days, causes = bars["date"].dt.date.tolist(), dict[date, str]()
    lines = np.array([_number_in(rows.place(at)) for at in bars.index], dtype=np.int64)
    order = np.argsort(lines)
    for row in rows.undated:
        after = int(np.searchsorted(lines[order], _number_in(row.place)))
        if 0 < after < len(order):
            first, last = sorted(days[at] for at in order[after - 1 : after + 1])
            if last - first <= _LONGEST_GAP:
                causes |= {first + timedelta(n): row.cause for n in range(1, (last - first).days)}
    if REJECTED in bars:
        causes |= {d: c for d, c in zip(days, bars[REJECTED], strict=True) if isinstance(c, str)}
    return causes


def reject(
    rows: PriceRows, bars: pd.DataFrame, wrong: "pd.Series[bool]", cause: str
) -> pd.DataFrame:
    """Report these rows, and leave them out."""
    if not wrong.any():
        return bars
    fresh = wrong & bars[REJECTED].isna() if REJECTED in bars else wrong
    rows.rejected += [Rejected(rows.place(at), cause) for at in bars.index[fresh]]
    return bars[~wrong]


def _reject_prices(
    rows: PriceRows, bars: pd.DataFrame, wrong: "pd.Series[bool]", cause: str
) -> pd.DataFrame:
    """Report these rows, and blank their prices. Their events stand: other bars depend on them."""
    if not wrong.any():
        return bars
    reject(rows, bars, wrong, cause)
    prices = [name for name in NUMBERS if name in bars and name not in EVENTS]
    causes = bars[REJECTED] if REJECTED in bars else pd.Series(index=bars.index, dtype="str")
    blanked = {name: bars[name].mask(wrong) for name in prices}
    return bars.assign(**blanked, **{REJECTED: causes.mask(wrong, cause)})


def _number_in(place: str) -> int:
    return int(re.findall(r"\d+", place)[0])
