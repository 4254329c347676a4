"""Why a window is not scored, in words."""

import numpy as np
import pandas as pd

from aftercast.market.book import PriceBook
from aftercast.market.coins import WELL_KNOWN
from aftercast.market.markets import can_split
from aftercast.market.suspects import near_whole_ratio

CAUSES = {
    "pending": "the window's bars are not all in yet",
    "no_data": "there is no bar in the window",
    "incomplete": "the bars stop, or have a hole, inside the window",
}
NO_PRICES = "there are no prices for this symbol: check its spelling, or import daily ones"
NO_CLOSE = "there is no close for that date to start from"
RESTATED_PRICE = "a price from a restated chart takes --basis adjusted"
RESTATED_BARS = "for restated bars, `prices event add` the split and import again with --replace"
HALTED = "its rows repeat the last close without a trade, as in a halt or a frozen feed"
# One split's usual ratio, or that of two in a row.
USUAL_SPLITS = (*range(2, 11), 12, 15, 16, 20, 25, 28, 30, 40, 50)
# Before the decision day's own bar is in, a price less far off than this may just be a large move.
EARLY_MISMATCH_RATIO = 1.8


def causes_of(rows: pd.DataFrame, book: PriceBook, outages: "pd.Series[str]") -> "pd.Series[str]":
    """Say why each of these windows is not scored, or what looks wrong with an open one."""
    status, ids = rows["status"].astype("str"), rows["instrument_id"]
    detail = status.map(CAUSES).astype("str")
    no_close = rows["start_price"].isna() & rows["data_available"].eq(False)
    detail[no_close & (rows["stop_row"] > rows["first_row"])] = NO_CLOSE
    detail[rows["halted"] & (status != "open")] = HALTED
    detail[~ids.isin(book.ids[np.diff(book.ids, prepend=-1) != 0])] = NO_PRICES
    outages = outages[outages.index.isin(rows.index)]
    detail[outages.index] = outages.where(status[outages.index] == "pending")

    rejected = rows[(status == "pending") & rows["rejected_day"].notna()]
    days = zip(rejected["instrument_id"], rejected["rejected_day"].dt.date, strict=True)
    detail[rejected.index] = pd.Series([book.why_rejected(*d) for d in days], rejected.index, "str")
    suspects = rows.loc[(status == "pending") & (rows["suspect_row"] >= 0), "suspect_row"]
    detail[suspects.index] = suspects.map({row: book.why_suspect(row) for row in set(suspects)})

    ratio = rows["price_ratio"]
    excused = rows["early"] & (np.maximum(ratio, 1 / ratio) < EARLY_MISMATCH_RATIO)
    misfit = (status == "price_mismatch") | ((status == "open") & ~rows["price_fits"] & ~excused)
    misfits = rows.loc[misfit, ["instrument_id", "start_price", "price_ratio"]]
    causes = [
        mismatch_text(book.instruments[id].symbol, price, price / off)
        for id, price, off in misfits.itertuples(index=False)
    ]
    detail[misfit] = pd.Series(causes, misfits.index, "str")
    return detail


def mismatch_text(symbol: str, price: float, close: float) -> str:
    size = max(price / close, close / price)
    if symbol in WELL_KNOWN:
        looks = f"the coin's price, and {symbol} is a US listing (the coin is {symbol}-USD)"
    elif not can_split(symbol):
        looks = f"another instrument than {symbol}, or a typing error"
    elif 80 <= size <= 125:
        looks = "pence against pounds"
    elif round(size) in USUAL_SPLITS and near_whole_ratio(np.array(size)):
        # Restating for a split lowers old prices, so the lower of the two is the restated one.
        looks = f"a split of {size:.0f} ({RESTATED_PRICE if price < close else RESTATED_BARS})"
    else:
        looks = "another company or listing, or a typing error"
    return f"the price {price:.6g} does not fit the close of {close:.6g}: it looks like {looks}"
