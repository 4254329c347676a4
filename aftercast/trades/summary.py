"""Summing the fills up against the same money in the index, in the base currency."""

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.trades.journal import Journal
from aftercast.trades.rules.holdings import DISPOSITION_COUNTS, disposition
from aftercast.trades.rules.same_money import value_fills
from aftercast.trades.schemas import SUMMARY, SummaryGrouping

_AMOUNTS = ["bought", "sold", "fees", "gain", "index_gain", "from_buying", "from_selling"]


def valued_fills(home: Home, journal: Journal, by_year: bool = False) -> pd.DataFrame:
    """Value the fills that moved money, and add the `rate` into the base currency at their end."""
    fills = journal.fills[~journal.fills["nature"].isin(["opening", "transfer"])]
    until = np.full(len(fills), np.datetime64(journal.now.date()) + 1)
    if by_year:
        next_year = as_days(fills["date"]).astype("datetime64[Y]") + 1
        until = next_year.astype("datetime64[D]") - 1
    grace_days, base = home.settings.skips.grace_days, journal.base_currency
    valued = value_fills(fills, until, journal.growth, journal.now, grace_days)
    valued["rate"] = journal.rates.of_rows(valued["currency"], base, as_days(valued["end"]))
    lacking = valued["rate"].isna() & valued["left_out"].isna()
    valued.loc[lacking, "left_out"] = (
        "there is no exchange rate from " + valued.loc[lacking, "currency"] + f" to {base}"
    )
    return valued


def summarise(journal: Journal, valued: pd.DataFrame, by: SummaryGrouping = "all") -> pd.DataFrame:
    """Return the `SUMMARY` of a journal's valued fills."""
    counts, is_buy = valued["left_out"].isna(), valued["sign"] > 0
    ahead = valued["gain"] - valued["index_gain"]
    amounts = valued.assign(
        bought=valued["amount"] * is_buy,
        sold=valued["amount"] * ~is_buy,
        from_buying=ahead * is_buy,
        from_selling=ahead * ~is_buy,
    )
    amounts = amounts[_AMOUNTS].mul(valued["rate"], axis=0).where(counts)
    group = _group_of(journal, valued, by)
    sales = disposition(journal.fills, journal.decisions, journal.book)
    sold = sales[list(DISPOSITION_COUNTS)].groupby(_group_of(journal, sales, by)).sum()
    tallies = pd.DataFrame({"fills": 1, "left_out": ~counts}).groupby(group).sum()
    tallies = tallies.join(sold, how="outer").fillna(0).astype("int64")
    rows = tallies.join(amounts.groupby(group).sum(min_count=1))
    rows = rows.assign(
        group=rows.index,
        currency=journal.base_currency,
        as_of=valued["end"].where(counts).groupby(group).max(),
        versus_index=rows["gain"] - rows["index_gain"],
        pgr=rows["realised_gains"] / (rows["realised_gains"] + rows["paper_gains"]),
        plr=rows["realised_losses"] / (rows["realised_losses"] + rows["paper_losses"]),
    )
    rows = SUMMARY.conform(rows.assign(**rows.select_dtypes("float").round(6) + 0.0))
    return rows if by == "year" else rows.sort_values("versus_index", ignore_index=True)


def _group_of(journal: Journal, rows: pd.DataFrame, by: SummaryGrouping) -> "pd.Series[str]":
    """Name the group of each row, which has a `position` and a `date`."""
    if by == "year":
        years = rows["date"].dt.year
        return pd.Series(years.map({year: str(year) for year in years.unique()}), dtype="str")
    each = journal.fills.drop_duplicates("position").set_index("position")
    symbols = {one.id: one.symbol for one in journal.book.instruments.values()}
    names = each.assign(all="all", ticker=each["instrument_id"].map(symbols))[by]
    return rows["position"].map(names).astype("str")
