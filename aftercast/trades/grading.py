"""A journal's three tables: its positions, its graded decisions and its round trips."""

from datetime import date

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.positions import POSITIONS
from aftercast.trades.journal import Journal
from aftercast.trades.needs import outages
from aftercast.trades.rules.holdings import SaleDays, kept_moves, long_spells
from aftercast.trades.rules.positions import at_day_ends
from aftercast.trades.rules.round_trips import find_round_trips
from aftercast.trades.schemas import DECISIONS, HORIZONS, ROUND_TRIPS
from aftercast.windows.grading import grade_on, with_excess

DOUBTFUL = "its price is far outside that day's range, so it counts in no average"
_GRADED = ["instrument_id", "date", "side", "price"]


def positions(home: Home, journal: Journal) -> pd.DataFrame:
    ends = at_day_ends(journal.fills)
    rows = ends.assign(
        quantity=(ends["after"] * ends["splits"]).round(9) + 0.0,
        average_cost=(ends["cost_after"] / ends["splits"]).round(9),
    )
    return rows[POSITIONS.names]


def round_trips(home: Home, journal: Journal) -> pd.DataFrame:
    return find_round_trips(journal.fills, journal.book)[ROUND_TRIPS.names]


def decisions(home: Home, journal: Journal, first: date = date.min) -> pd.DataFrame:
    """Return the rows of `DECISIONS` from `first` on: each decision, graded over each horizon."""
    made = journal.decisions.assign(habits=journal.habits)
    made = made[as_days(made["date"]) >= np.datetime64(first)].reset_index(drop=True)
    sales = made[made["sells_long"]]
    days, silent = SaleDays(long_spells(journal.fills), sales), list(outages(home, journal.now))
    grace_days = home.settings.skips.grace_days

    parts = []
    for horizon in HORIZONS:
        rows = graded_over(home, journal, made, horizon)
        kept = kept_moves(days, journal.book, horizon, journal.now, grace_days, silent)
        own = rows["end_move_pct"].where(rows["status"] == "scored")
        rows["versus_kept_pct"] = (pd.Series(kept, sales.index) - own).round(6)
        parts.append(rows[DECISIONS.names])
    return pd.concat(parts, ignore_index=True)


def graded_over(home: Home, journal: Journal, made: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """Grade each decision as a skip of that date, price and window would be."""
    windows = made[_GRADED].assign(expiry=made["date"] + pd.Timedelta(days=horizon))
    graded = grade_on(home, windows, journal.book, journal.now)
    # Without its price, the rule would start from the close.
    unpriced = made["price"].isna() & graded["start_price"].notna()
    status = graded["status"].astype("str")
    status = status.mask(unpriced & (status != "open"), "pending")
    graded["end_move_pct"] = graded["end_move_pct"].mask(unpriced)
    graded["benchmark"] = made["benchmark"].where(status == "scored")
    excess = with_excess(home, graded, journal.now, journal.book)["excess_move_pct"]
    detail = graded["detail"].mask(unpriced, made["problem"])
    lacking = (status == "scored") & excess.isna()
    detail = detail.mask(lacking, "the benchmark's move is not known")
    return made.assign(
        **graded[["expiry", "end_move_pct", "benchmark", "price_doubtful"]],
        horizon_days=horizon,
        status=status,
        excess_move_pct=excess,
        edge_pct=excess * made["sign"] + 0.0,
        value_added=(made["amount"] * excess * made["sign"] / 100).round(6) + 0.0,
        detail=detail.mask(graded["price_doubtful"] & detail.isna(), DOUBTFUL),
    )
