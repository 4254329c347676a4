"""Scoring decisions' windows on the stored prices, and measuring them against a benchmark."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book
from aftercast.market.coverage import Need, unanswered
from aftercast.market.instruments import Directory
from aftercast.stats import percent_move
from aftercast.store.ledger import batches
from aftercast.windows.bars import LEAD, LOOKBACK
from aftercast.windows.benchmark import benchmark_closes
from aftercast.windows.causes import causes_of
from aftercast.windows.scoring import score

# Moves that differ by less, in points, are the same grade.
SMALLEST_CHANGE = 0.01
# Ten years of bars for so many take about 60 MB, and several times that while they are read.
INSTRUMENTS_AT_ONCE = 250


def in_parts(decisions: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Split decisions by instrument, into at least one part, so that its bars fit in memory."""
    ids = decisions["instrument_id"]
    for members in list(batches(sorted(ids.unique()), INSTRUMENTS_AT_ONCE)) or [[]]:
        yield decisions[ids.isin(members)]


def book_for(home: Home, decisions: pd.DataFrame, now: datetime, hourly: bool = False) -> PriceBook:
    """Load the bars that these decisions' windows need. `hourly` is as for `load_book`."""
    firsts = decisions.groupby("instrument_id")["date"].min() - LOOKBACK
    starts = dict(zip(firsts.index.tolist(), firsts.dt.date, strict=True))
    return load_book(home, starts, now, starts, keep_halts=True, hourly=hourly)


def with_quoted_price(decisions: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Add `price`. One read off a restated chart is put back in the decision date's shares.

    The chart was read at `read_at`, where there is one, and else at `recorded_at`.
    """
    ids, recorded = decisions["instrument_id"], decisions["recorded_at"]
    read_at = decisions["read_at"].fillna(recorded) if "read_at" in decisions else recorded
    then, when_read = (
        book.factor_at(ids, day, splits_only=True) for day in (decisions["date"], read_at)
    )
    restated = np.where(decisions["price_basis"] == "adjusted", when_read / then, 1)
    return decisions.assign(price=decisions["price_at_skip"] * restated)


def grade(
    home: Home, decisions: pd.DataFrame, now: datetime, hourly: bool = False
) -> tuple[pd.DataFrame, PriceBook]:
    """Return the decisions with their results, `currency` and `detail`, and the book used."""
    book = book_for(home, decisions, now, hourly)
    return grade_on(home, with_quoted_price(decisions, book), book, now), book


def grade_on(home: Home, decisions: pd.DataFrame, book: PriceBook, now: datetime) -> pd.DataFrame:
    """Grade decisions that have their `price`, on a book that is already loaded."""
    results = score(decisions, book, now, home.settings.skips)
    outages = _outages(home, decisions[~results["complete"] | results["price_ratio"].isna()], now)
    if len(outages):
        decisions = decisions.assign(unanswered=decisions.index.isin(outages.index))
        results = score(decisions, book, now, home.settings.skips)
    graded = pd.concat([decisions, results], axis=1)
    currencies = {one.id: one.currency for one in book.instruments.values()}
    graded["currency"] = graded["instrument_id"].map(currencies).astype("str")
    last_day = book.day_of(book.last_row(graded["instrument_id"], graded["expiry"]))
    # Until the decision's own day has a bar, its price may only show that day's move.
    graded["early"] = last_day < graded["date"].to_numpy()
    graded["price_doubtful"] &= ~graded["early"]
    graded["detail"] = causes_of(graded[graded["status"] != "scored"], book, outages)
    return graded


def is_held_back(graded: pd.DataFrame) -> "pd.Series[bool]":
    """Tell which results are not scored because of what the prices say, not for want of them."""
    faulty = (graded["suspect_row"] >= 0) | graded["rejected_day"].notna() | graded["halted"]
    status = graded["status"]
    return (faulty & ~status.isin(["scored", "open"])) | (status == "price_mismatch")


def with_excess(
    home: Home,
    scored: pd.DataFrame,
    now: datetime,
    book: PriceBook | None = None,
    hourly: bool = False,
) -> pd.DataFrame:
    """Add the benchmark's two closes and the excess move, NaN until the benchmark has them."""
    with home.ledger.read() as conn:
        directory = Directory(conn)
    ids = {symbol: directory.lookup(symbol) for symbol in scored["benchmark"].dropna().unique()}
    held = scored[["date", "expiry"]].assign(instrument_id=scored["benchmark"].map(ids))
    held = held.dropna(subset="instrument_id").astype({"instrument_id": "int64"})
    closes = benchmark_closes(
        held, book or book_for(home, held, now, hourly), now, home.settings.skips.grace_days
    )
    start, end = closes.reindex(scored.index).to_numpy(np.float64).T
    excess = (scored["end_move_pct"] - percent_move(start, end)).round(6)
    return scored.assign(benchmark_start=start, benchmark_end=end, excess_move_pct=excess)


def _outages(home: Home, unsettled: pd.DataFrame, now: datetime) -> "pd.Series[str]":
    """Say why no source has answered for a window's days, for each window where none has."""
    if home.offline:
        return pd.Series(dtype="str")
    first, last = (unsettled["date"] - LEAD).dt.date, unsettled["expiry"].dt.date
    needs = list(map(Need, unsettled["instrument_id"].tolist(), first, last))
    reasons = unanswered(home, needs, now)
    return pd.Series([reasons.get(need) for need in needs], unsettled.index, "str").dropna()
