"""Grading skips: the rule for any window, and on top of it the prices that the user confirmed."""

from datetime import datetime

import pandas as pd

from aftercast.home import Home
from aftercast.market.book import PriceBook
from aftercast.skips.kept_bars import keep_bars
from aftercast.skips.messages import price_doubt
from aftercast.skips.plans.grading import with_plans
from aftercast.skips.selection import read_confirmed
from aftercast.store.frames import is_among
from aftercast.windows import grading
from aftercast.windows.benchmark import benchmark_of


def grade(home: Home, skips: pd.DataFrame, now: datetime) -> tuple[pd.DataFrame, PriceBook]:
    """Grade the skips' windows. A doubtful price that is not confirmed gets a `detail`."""
    graded, book = grading.grade(home, skips, now, hourly=True)
    if graded["price_doubtful"].any():
        with home.ledger.read() as conn:
            graded["price_doubtful"] &= ~is_among(graded["skip_id"], read_confirmed(conn))
        doubtful = graded[graded["price_doubtful"] & graded["detail"].isna()]
        graded.loc[doubtful.index, "detail"] = list(map(price_doubt, doubtful.itertuples()))
    return graded, book


def grade_in_full(home: Home, skips: pd.DataFrame, now: datetime) -> tuple[pd.DataFrame, PriceBook]:
    """Grade a few instruments' skips, and give the scored ones their excess move and plan."""
    graded, book = grade(home, skips, now)
    of = {one.id: benchmark_of(one.symbol, home.settings) for one in book.instruments.values()}
    benchmark = graded["instrument_id"].map(of).astype("str")
    graded["benchmark"] = benchmark.where(graded["status"] == "scored")
    return with_plans(grading.with_excess(home, graded, now, hourly=True), book), book


def score_part(home: Home, skips: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """Grade a few instruments' skips, and keep the bars while they are still in memory."""
    return keep_bars(home, *grade_in_full(home, skips, now))
