"""What else an account held on the days when it sold: the stocks that it could have sold instead.

Akepanidtaworn, Di Mascio, Imas and Schmidt (2023), "Selling fast and buying slow", Journal of
Finance 78(6). Odean (1998), "Are investors reluctant to realize their losses?", the same, 53(5).
"""

from collections.abc import Collection
from datetime import datetime

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats, Rows
from aftercast.evidence.portfolio import runs
from aftercast.market.book import PriceBook, sort_keys
from aftercast.market.calendars import as_days
from aftercast.stats import percent_move
from aftercast.trades.rules.positions import NEVER, at_day_ends
from aftercast.trades.rules.same_money import STALE_DAYS, last_bar_day
from aftercast.windows.bars import is_past_grace
from aftercast.windows.benchmark import benchmark_closes

DISPOSITION_COUNTS = ("realised_gains", "paper_gains", "realised_losses", "paper_losses")
_HOLDING = ["account_number", "position", "instrument_id", "date", "after", "cost_after"]


def long_spells(fills: pd.DataFrame) -> pd.DataFrame:
    """List each long as a day's fills left it, `until` the next day on which it was traded."""
    ends = at_day_ends(fills[_HOLDING])
    ends["until"] = ends.groupby("position")["date"].shift(-1).fillna(NEVER)
    return ends[ends["after"] > 0]


class SaleDays:
    """The days on which accounts sold a long, and the longs with which each such day began.

    `of_sale` is the day's number for each sale. `held` has a row for each day and long: the `day`,
    its `position`, the `cost` of a share before any split, whether it was `traded` that day, and
    its `quote`. That is a row of `quotes`, which lists each `instrument_id` and `date` once.
    """

    def __init__(self, spells: pd.DataFrame, sales: pd.DataFrame) -> None:
        keys = sort_keys(sales["account_number"], sales["date"])
        days, one_sale, self.of_sale = np.unique(keys, return_index=True, return_inverse=True)
        self.dates = as_days(sales["date"])[one_sale]

        span = sales["date"].min(), sales["date"].max()
        longs = spells[(spells["until"] >= span[0]) & (spells["date"] < span[1])]
        first, stop = (
            np.searchsorted(days, sort_keys(longs["account_number"], longs[end]), side="right")
            for end in ("date", "until")
        )
        count = stop - first
        day, traded = runs(first, count), np.zeros(count.sum(), bool)
        # Only the last of a spell's days can be the one that ended it.
        last = count.cumsum()[count > 0] - 1
        traded[last] = self.dates[day[last]] == as_days(longs["until"])[count > 0]

        # Accounts hold the same stocks on the same days, so each such price is looked up once.
        ids, id_code = np.unique(longs["instrument_id"], return_inverse=True)
        dates, date_code = np.unique(self.dates, return_inverse=True)
        cell = np.repeat(id_code * len(dates), count) + date_code[day]
        is_used = np.bincount(cell) > 0
        instrument, date = np.divmod(np.flatnonzero(is_used), max(len(dates), 1))
        self.quotes = pd.DataFrame(
            {"instrument_id": ids[instrument], "date": dates.astype("datetime64[us]")[date]}
        )
        columns = {
            "day": day,
            "position": longs["position"].to_numpy().repeat(count),
            "cost": longs["cost_after"].to_numpy().repeat(count),
            "traded": traded,
            "quote": (is_used.cumsum() - 1)[cell],
        }
        self.held = pd.DataFrame(columns, copy=False)

    def total(self, days: Rows, values: Floats | None = None) -> Floats:
        """Add values up, or count them, by their day's number."""
        return np.bincount(days, values, len(self.dates)).astype(np.float64)


def kept_moves(
    days: SaleDays,
    book: PriceBook,
    horizon: int,
    now: datetime,
    grace_days: int,
    unanswered: Collection[int],
) -> Floats:
    """Give for each sale the mean move, from that day's close, of the longs that were left alone.

    One without both closes, or with a suspect step between them, is left out of the mean. While
    its closes may still come, or its source has not answered, there is no mean.
    """
    spans = days.quotes.assign(expiry=days.quotes["date"] + pd.Timedelta(days=horizon))
    closes = benchmark_closes(spans, book, now, grace_days).reindex(spans.index)
    moves = percent_move(closes["start"].to_numpy(), closes["end"].to_numpy())
    awaited = ~is_past_grace(as_days(spans["expiry"]), now, grace_days)
    counts = ~np.isnan(moves) | awaited | spans["instrument_id"].isin(unanswered).to_numpy()
    quote = days.held["quote"].to_numpy()
    kept = counts[quote] & ~days.held["traded"].to_numpy()
    day = days.held["day"].to_numpy()[kept]
    with np.errstate(invalid="ignore"):
        return (days.total(day, moves[quote[kept]]) / days.total(day))[days.of_sale]


def disposition(fills: pd.DataFrame, decisions: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Count each long's gains and losses on the days when an account with two or more sold one.

    A row has `position`, a `date` that stands for its year, and `DISPOSITION_COUNTS`. A long
    without prices, or with a fill whose price cannot be used, is not counted at all: its sales
    alone would make every gain look taken.
    """
    fills = fills[~fills["position"].isin(fills.loc[fills["problem"].notna(), "position"])]
    sales = decisions[decisions["sells_long"] & decisions["was_long"]]
    sales = sales[sales["position"].isin(fills["position"]) & _is_quoted(sales, book)]
    spells, bars = long_spells(fills), book.bars
    is_sound = ~(bars["suspect_step"] | bars["suspect_range"]).to_numpy()
    ranges = [np.append(np.where(is_sound, bars[name], np.nan), np.nan) for name in ("low", "high")]
    # A year at a time, since ten years of a large account's days and longs are millions.
    years = as_days(sales["date"]).astype("datetime64[Y]")
    parts = [
        _counts(spells, sales[years == year], book, *ranges).assign(date=year.astype("M8[us]"))
        for year in np.unique(years)
    ]
    if not parts:
        return pd.DataFrame(0, sales.index, DISPOSITION_COUNTS).join(sales[["position", "date"]])
    return pd.concat(parts).rename_axis("position").reset_index()


def _counts(
    spells: pd.DataFrame, sales: pd.DataFrame, book: PriceBook, lows: Floats, highs: Floats
) -> pd.DataFrame:
    """Give `DISPOSITION_COUNTS` by position. `lows` and `highs` are NaN where they are unsound."""
    days = SaleDays(spells, sales)
    day, position, cost, traded, quote = (days.held[name].to_numpy() for name in days.held)
    sold = sort_keys(sales["position"], sales["date"])
    unsold = ~traded
    unsold[traded] = ~np.isin(sort_keys(position[traded], days.dates[day[traded]]), sold)
    unsold &= _is_quoted(days.quotes, book)[quote]
    # An unsold long is a second choice in itself, so only the sales need this.
    had_a_choice = days.total(days.of_sale) + days.total(day[unsold]) >= 2
    gain = percent_move(sales["average_cost"].to_numpy(), sales["price"].to_numpy())
    gain[~had_a_choice[days.of_sale]] = 0

    ids, date = days.quotes["instrument_id"].to_numpy(), as_days(days.quotes["date"])
    rows = book.last_row(ids, date)
    rows[book.day_of(rows) != date] = -1
    splits, realised = book.factor_at(ids, date, splits_only=True), sales["position"].to_numpy()
    positions = (
        realised[gain > 0],
        position[unsold & ((lows[rows] * splits)[quote] > cost)],
        realised[gain < 0],
        position[unsold & ((highs[rows] * splits)[quote] < cost)],
    )
    size = max(position.max(initial=0), realised.max()) + 1
    counts = np.column_stack([np.bincount(each, minlength=size) for each in positions])
    used = np.flatnonzero(counts.any(axis=1))
    return pd.DataFrame(counts[used], used, DISPOSITION_COUNTS)


def _is_quoted(rows: pd.DataFrame, book: PriceBook) -> Flags:
    """Tell which rows' instruments have a bar on their date or in the days before it."""
    date = as_days(rows["date"])
    return date - last_bar_day(book, rows["instrument_id"], date) <= np.timedelta64(STALE_DAYS, "D")
