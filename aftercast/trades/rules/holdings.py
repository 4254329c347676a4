"""What else an account held on the days when it sold: the stocks that it could have sold instead.

Akepanidtaworn, Di Mascio, Imas and Schmidt (2023), "Selling fast and buying slow", Journal of
Finance 78(6). Odean (1998), "Are investors reluctant to realize their losses?", the same, 53(5).
"""

from collections.abc import Collection
from datetime import datetime

import numpy as np
import pandas as pd

from aftercast.arrays import Floats
from aftercast.evidence.portfolio import runs
from aftercast.market.book import PriceBook, sort_keys
from aftercast.market.calendars import as_days
from aftercast.stats import percent_move
from aftercast.trades.rules.positions import at_day_ends
from aftercast.windows.bars import is_past_grace
from aftercast.windows.benchmark import benchmark_closes

DISPOSITION_COUNTS = ("realised_gains", "paper_gains", "realised_losses", "paper_losses")
_NEVER = np.datetime64("2999-12-31")


class SaleDays:
    """The days on which accounts sold a long, and the longs with which each such day began.

    `of_sale` is the day's number for each sale. `held` has a row for each day and long: the
    `day`'s number, its `date`, `position`, `instrument_id`, the `cost` of a share before any
    split, and whether it was `traded` that day.
    """

    def __init__(self, fills: pd.DataFrame, sales: pd.DataFrame) -> None:
        account_of = fills.groupby("position")["account_number"].first()
        keys = sort_keys(account_of[sales["position"]], sales["date"])
        days, one_sale, self.of_sale = np.unique(keys, return_index=True, return_inverse=True)
        self.count = len(days)

        ends = at_day_ends(fills)
        until = as_days(ends.groupby("position")["date"].shift(-1).fillna(_NEVER))
        is_long = ends["after"].to_numpy() > 0
        longs, until = ends[is_long], until[is_long]
        first, stop = (
            np.searchsorted(days, sort_keys(longs["account_number"], day), side="right")
            for day in (longs["date"], until)
        )
        own, day = np.repeat(np.arange(len(longs)), stop - first), runs(first, stop - first)
        date = as_days(sales["date"])[one_sale][day]
        columns = {name: longs[name].to_numpy()[own] for name in ("position", "instrument_id")}
        self.held = pd.DataFrame(columns | {"day": day, "date": date.astype("datetime64[us]")})
        self.held["cost"] = longs["cost_after"].to_numpy()[own]
        self.held["traded"] = date == until[own]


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
    kept = days.held.loc[~days.held["traded"], ["day", "instrument_id", "date"]]
    kept["expiry"] = kept["date"] + pd.Timedelta(days=horizon)
    closes = benchmark_closes(kept, book, now, grace_days).reindex(kept.index)
    moves = percent_move(closes["start"].to_numpy(), closes["end"].to_numpy())
    awaited = ~is_past_grace(as_days(kept["expiry"]), now, grace_days)
    counts = ~np.isnan(moves) | awaited | kept["instrument_id"].isin(unanswered).to_numpy()
    day = kept["day"].to_numpy()[counts]
    with np.errstate(invalid="ignore"):
        means = np.bincount(day, moves[counts], days.count) / np.bincount(day, None, days.count)
    return means[days.of_sale]


def disposition(fills: pd.DataFrame, decisions: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """List each long on each day that an account with two or more sold one.

    A row has `position`, `date`, and a flag for each of `DISPOSITION_COUNTS`.
    """
    sales = decisions[decisions["sells_long"] & decisions["was_long"]]
    days = SaleDays(fills, sales)
    sold = sort_keys(sales["position"], sales["date"])
    held = days.held
    is_sold = held["traded"].to_numpy().copy()
    traded = held[is_sold]
    is_sold[is_sold] = np.isin(sort_keys(traded["position"], traded["date"]), sold)
    unsold = held[~is_sold]
    longs = np.bincount(np.append(days.of_sale, unsold["day"]), minlength=days.count)
    unsold, sales = unsold[longs[unsold["day"]] >= 2], sales[longs[days.of_sale] >= 2]

    ids, date = unsold["instrument_id"].to_numpy(), as_days(unsold["date"])
    rows = book.last_row(ids, date)
    is_sound = ~np.append(book.bars["suspect_step"] | book.bars["suspect_range"], True)[rows]
    rows = np.where(is_sound & (book.day_of(rows) == date), rows, -1)
    cost = unsold["cost"].to_numpy() / book.factor_at(ids, date, splits_only=True)
    low, high = (np.append(book.bars[name], np.nan)[rows] for name in ("low", "high"))
    gain = percent_move(sales["average_cost"].to_numpy(), sales["price"].to_numpy())
    realised = sales[["position", "date"]].assign(realised_gains=gain > 0, realised_losses=gain < 0)
    paper = unsold[["position", "date"]].assign(paper_gains=low > cost, paper_losses=high < cost)
    columns = ["position", "date", *DISPOSITION_COUNTS]
    return pd.concat(
        [part.reindex(columns=columns, fill_value=False) for part in (realised, paper)],
        ignore_index=True,
    )
