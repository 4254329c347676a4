"""The same money in the index: what each fill gained, and what its amount would have gained there.

After Barber and Odean (2000), "Trading is hazardous to your wealth", Journal of Finance 55(2).
A sale is a buy with its signs turned: it gives up shares and their dividends, and frees money.
"""

from datetime import datetime

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Flags, Floats, Rows
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days
from aftercast.trades.rules.positions import DUST
from aftercast.windows.benchmark import benchmark_closes

STALE_DAYS = 7
NO_BENCHMARK = "its market has no benchmark: name one in `market.benchmarks`"
NO_INDEX_CLOSE = "its benchmark has no sound close for that day"
NO_CLOSE_SINCE = "it or its benchmark has no close since that day"
SUSPECT = "a suspect step in its prices is in the way (`aftercast prices show` names it)"


class Growth:
    """What shares and money in a benchmark grow to. Each array has a NaN at its end, for row -1."""

    def __init__(self, book: PriceBook, benchmark_ids: "pd.Series[int]") -> None:
        self.book, bars = book, book.bars
        reinvested = (1 + bars["dividend"] / bars["close"]).groupby(book.ids).cumprod()
        # One share's worth, with its dividends put back in at each ex-date's close.
        self.total_return = book.adjusted("close") * np.append(reinvested, np.nan)
        paying = np.flatnonzero(bars["dividend"])
        its_benchmark = benchmark_ids.reindex(book.ids[paying], fill_value=-1)
        bought = np.zeros(len(bars))
        bought[paying] = (bars["dividend"] * bars["factor"]).to_numpy()[paying]
        bought[paying] /= self.total_return[book.last_row(its_benchmark, book.days[paying])]
        # The units of its benchmark that a share's dividends have bought so far.
        so_far = pd.Series(np.nan_to_num(bought)).groupby(book.ids).cumsum()
        self.dividend_units = np.append(so_far, np.nan)

    def stakes(self, fills: pd.DataFrame) -> pd.DataFrame:
        """Restate each fill in terms that stay fixed, and so can be added up.

        They are its adjusted `shares`, its `outlay`, the `index_units` that this would have bought,
        and the `earlier_units` that such shares' dividends had bought before it.
        """
        ids, date = fills["instrument_id"], fills["date"]
        shares = fills["sign"] * fills["quantity"] / self.book.factor_at(ids, date)
        index = self.total_return[self.book.last_row(fills["benchmark_id"], date)]
        earlier = np.nan_to_num(self.dividend_units[self.book.last_row(ids, date)])
        return fills[["outlay"]].assign(
            shares=shares, index_units=fills["outlay"] / index, earlier_units=shares * earlier
        )

    def gains(self, stakes: pd.DataFrame, stock: Rows, benchmark: Rows) -> tuple[Floats, Floats]:
        """Give each stake's gain at these closes, and that of its outlay in the benchmark."""
        outlay, shares, index_units, earlier = stakes.to_numpy().T
        index = self.total_return[benchmark]
        dividends = (shares * self.dividend_units[stock] - earlier) * index
        worth = shares * self.book.adjusted("close", stock) + dividends
        return worth - outlay, index_units * index - outlay


def value_fills(
    fills: pd.DataFrame, until: Days, growth: Growth, now: datetime, grace_days: int
) -> pd.DataFrame:
    """Add each fill's `gain` and `index_gain` at its `end`, or else why it is `left_out`.

    The end is the last close up to `until` that both the stock and its benchmark have. Shares that
    were all sold again need only the benchmark's. A position's fills with one `until` are valued
    together or not at all, since a sale without its purchase would mislead. Only those after the
    end are left out alone.
    """
    book, day, ids = growth.book, as_days(fills["date"]), fills["instrument_id"]
    stakes, together = growth.stakes(fills), [fills["position"].to_numpy(), until]
    last_close, index_end = (
        last_bar_day(book, each, until) for each in (ids, fills["benchmark_id"])
    )
    shared_end = np.minimum(last_close, index_end)

    def is_flat_by(last: Days) -> Flags:
        shares = stakes["shares"].where(day <= last, 0)
        net, gross = (each.groupby(together).transform("sum") for each in (shares, shares.abs()))
        return ((net.abs() <= DUST * gross) & (gross > 0)).to_numpy()

    # A takeover is often booked after the stock's last close.
    counted_through = np.where(is_flat_by(index_end), index_end, shared_end)
    in_time, is_flat = day <= counted_through, is_flat_by(counted_through)
    end = np.where(in_time, np.where(is_flat, index_end, shared_end), day)
    own, stock = book.last_row(ids, day), book.last_row(ids, end)
    last_own = pd.Series(np.where(in_time, own, -1)).groupby(together).transform("max")
    steps = np.append(book.bars["suspect_step"].to_numpy().cumsum(), 0)
    is_suspect = steps[own] != steps[np.where(is_flat, last_own, stock)]
    is_suspect |= ~is_flat & np.append(book.bars["suspect_bar"], False)[stock]
    spans = pd.DataFrame({"instrument_id": fills["benchmark_id"], "date": day, "expiry": end})
    has_index = spans.index.isin(benchmark_closes(spans[in_time], book, now, grace_days).index)

    # In each chain, a later cause replaces an earlier one.
    fault = fills["problem"].mask(is_suspect, SUSPECT).mask(~has_index, NO_INDEX_CLOSE)
    fault = fault.mask(own < 0, "its prices begin after that day").where(in_time)
    left_out = fault.groupby(together).transform("first") if fault.notna().any() else fault
    left_out = left_out.mask(~in_time, NO_CLOSE_SINCE)
    left_out = left_out.mask(np.isnat(index_end), "there are no prices for " + fills["benchmark"])
    left_out = left_out.mask(np.isnat(last_close), "there are no prices for it")
    left_out = left_out.mask(fills["benchmark"].isna(), NO_BENCHMARK)

    # Shares that were sold again cancel out, but each fill's part needs a sound price for them.
    # From where that stops, they are taken to move with the index.
    sound = np.searchsorted(steps[:-1], steps[last_own], side="right") - 1
    stock = np.where(is_flat, np.minimum(stock, sound), stock)
    index, then = (book.last_row(fills["benchmark_id"], on) for on in (end, book.day_of(stock)))
    gain, index_gain = growth.gains(stakes, stock, index)
    since = growth.total_return[index] / growth.total_return[then] - 1
    gain += np.where(is_flat, stakes["shares"] * book.adjusted("close", stock) * since, 0)
    return fills.assign(
        gain=gain,
        index_gain=index_gain,
        end=end.astype("datetime64[us]"),
        is_flat=is_flat,
        ends_early=(index_end - book.day_of(stock)).astype(np.int64) > STALE_DAYS,
        left_out=left_out,
    )


def last_bar_day(book: PriceBook, ids: "pd.Series[int]", until: Days) -> Days:
    """Give the date of each instrument's last bar up to a day, or NaT."""
    rows = book.last_row(ids, until)
    return np.where(rows >= 0, book.day_of(rows), np.datetime64("NaT"))


def gains_by_day(valued: pd.DataFrame, days: Days, growth: Growth) -> tuple[Floats, Floats]:
    """Give the gain of these fills at each day's close, and that of the same money in the index.

    Each stands still after its `end`, so the last day's are the sums of `gain` and `index_gain`.
    """
    keys = ["instrument_id", "benchmark_id", "end"]
    groups = valued.groupby(keys)
    number, each = groups.ngroup().to_numpy(), groups.size().index.to_frame(index=False)
    cell = number * len(days) + np.searchsorted(days, as_days(valued["date"]))
    shape = (len(each), len(days))
    held = {
        name: np.bincount(cell, values, np.prod(shape)).reshape(shape).cumsum(axis=1).ravel()
        for name, values in growth.stakes(valued).items()
    }
    on = np.minimum(days, as_days(each["end"])[:, None]).ravel()
    stock, index = (growth.book.last_row(each[name].repeat(len(days)), on) for name in keys[:2])
    own, indexed = growth.gains(pd.DataFrame(held), stock, index)
    return np.nansum(own.reshape(shape), axis=0), np.nansum(indexed.reshape(shape), axis=0)
