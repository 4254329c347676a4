"""Choosing a benchmark, and finding the two closes between which its move is measured."""

from datetime import datetime

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Flags, Ints, Rows
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days
from aftercast.market.markets import market_of
from aftercast.market.symbols import normalise
from aftercast.settings.model import Settings
from aftercast.windows.bars import find_gaps, is_past_grace


def benchmark_of(symbol: str, settings: Settings) -> str | None:
    """Choose the benchmark of the symbol's market: the user's own, else the usual one."""
    market = market_of(symbol)
    own = {name.upper().lstrip("."): text for name, text in settings.market.benchmarks.items()}
    return normalise(own[market.name]) if market.name in own else market.benchmark


def benchmark_closes(
    held: pd.DataFrame, book: PriceBook, now: datetime, grace_days: int
) -> pd.DataFrame:
    """Find `start` and `end`: the last closes up to `date` and `expiry`, in the first's shares.

    `held` has the benchmark's `instrument_id`. A row is left out until both closes are known,
    and while a suspect step lies between them. Other bars between them need not be there.
    """
    ids = held["instrument_id"].to_numpy(np.int64)
    date, expiry = as_days(held["date"]), as_days(held["expiry"])
    first, last = book.last_row(ids, date), book.last_row(ids, expiry)
    late = is_past_grace(expiry, now, grace_days)
    at = np.flatnonzero(first >= 0)
    for rows, day in ((first, date), (last, expiry)):
        at = at[_is_last_close(book, ids[at], rows[at], day[at], late[at])]
        at = at[np.isnat(book.rejected_close(ids[at], day[at]))]
    first, last = first[at], last[at]
    steps = book.bars["suspect_step"].to_numpy().cumsum()
    doubtful = book.bars["suspect_bar"].to_numpy()
    sound = (steps[first] == steps[last]) & ~doubtful[first] & ~doubtful[last]
    close, factor = (book.bars[name].to_numpy() for name in ("close", "factor"))
    closes = {"start": close[first], "end": close[last] * (factor[last] / factor[first])}
    return pd.DataFrame(
        {name: prices[sound] for name, prices in closes.items()}, held.index[at[sound]]
    )


def _is_last_close(book: PriceBook, ids: Ints, rows: Rows, day: Days, late: Flags) -> Flags:
    """Tell which rows are the last bar up to their day, with none still to come before it."""
    gaps = find_gaps(book, ids, book.day_of(rows), day)
    later_bar = np.append(book.ids, -1)[rows + 1] == ids
    passed_over = later_bar & (late | ~gaps.has_calendar) & ~gaps.is_hole
    stands: Flags = (gaps.days == 0) | passed_over
    return stands
