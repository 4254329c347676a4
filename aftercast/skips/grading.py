"""Scoring recorded skips against the stored prices, and saying why any could not be scored."""

from datetime import date, datetime

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book
from aftercast.market.coverage import Need, unanswered
from aftercast.market.instruments import Directory
from aftercast.skips import messages
from aftercast.skips.benchmark import benchmark_closes
from aftercast.skips.scoring import score
from aftercast.skips.selection import LEAD
from aftercast.skips.windows import LOOKBACK
from aftercast.stats import percent_move

# Before the skip day's own bar is in, a price less far off than this may just be a large move.
EARLY_MISMATCH_RATIO = 1.8


def book_for(home: Home, skips: pd.DataFrame, now: datetime) -> PriceBook:
    firsts = skips.groupby("instrument_id")["date"].min() - LOOKBACK
    starts = dict(zip(firsts.index.tolist(), firsts.dt.date, strict=True))
    return load_book(home, starts, now, starts)


def with_quoted_price(skips: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Adds `price`. One read off a restated chart is put back in the skip date's shares."""
    ids = skips["instrument_id"]
    then, when_read = (
        book.factor_at(ids, skips[day], splits_only=True) for day in ("date", "recorded_at")
    )
    restated = np.where(skips["price_basis"] == "adjusted", when_read / then, 1)
    return skips.assign(price=skips["price_at_skip"] * restated)


def grade(home: Home, skips: pd.DataFrame, now: datetime) -> tuple[pd.DataFrame, PriceBook]:
    """The records with their results, `currency` and `detail`, and the book that was used."""
    book = book_for(home, skips, now)
    skips = with_quoted_price(skips, book)
    results = score(skips, book, now, home.settings.skips)
    outages = _outages(home, skips[~results["complete"] | results["price_ratio"].isna()], now)
    if len(outages):
        skips = skips.assign(unanswered=skips.index.isin(outages.index))
        results = score(skips, book, now, home.settings.skips)
    graded = pd.concat([skips, results], axis=1)
    currencies = {one.id: one.currency for one in book.instruments.values()}
    graded["currency"] = graded["instrument_id"].map(currencies).astype("str")
    graded["detail"] = _details(graded[graded["status"] != "scored"], book, outages)
    return graded, book


def with_excess(home: Home, scored: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """Adds the benchmark's two closes and the excess move, NaN until the benchmark has them."""
    with home.ledger.read() as conn:
        directory = Directory(conn)
    ids = {symbol: directory.lookup(symbol) for symbol in scored["benchmark"].dropna().unique()}
    held = scored[["date", "expiry"]].assign(instrument_id=scored["benchmark"].map(ids))
    held = held.dropna(subset="instrument_id").astype({"instrument_id": "int64"})
    closes = benchmark_closes(held, book_for(home, held, now), now, home.settings.skips.grace_days)
    start, end = closes.reindex(scored.index).to_numpy(np.float64).T
    excess = (scored["end_move_pct"] - percent_move(start, end)).round(6)
    return scored.assign(benchmark_start=start, benchmark_end=end, excess_move_pct=excess)


def _outages(home: Home, doubtful: pd.DataFrame, now: datetime) -> "pd.Series[str]":
    """Why no source has answered for these skips' days, for those where none has."""
    if home.offline:
        return pd.Series(dtype="str")
    spans: list[tuple[int, date, date]] = list(
        zip(
            doubtful["instrument_id"].tolist(),
            (doubtful["date"] - LEAD).dt.date,
            doubtful["expiry"].dt.date,
            strict=True,
        )
    )
    needs = [Need(*span) for span in spans]
    reasons = unanswered(home, needs, now)
    return pd.Series([reasons.get(need) for need in needs], doubtful.index, "str").dropna()


def _details(
    unscored: pd.DataFrame, book: PriceBook, outages: "pd.Series[str]"
) -> "pd.Series[str]":
    status, ids = unscored["status"].astype("str"), unscored["instrument_id"]
    detail = status.map(messages.CAUSES).astype("str")
    no_close = unscored["start_price"].isna() & unscored["data_available"].eq(False)
    detail[no_close & (unscored["stop_row"] > unscored["first_row"])] = messages.NO_CLOSE
    detail[~ids.isin(book.ids[np.diff(book.ids, prepend=-1) != 0])] = messages.NO_PRICES
    outages = outages[outages.index.isin(unscored.index)]
    detail[outages.index] = outages.where(status[outages.index] == "pending")

    suspects = unscored.loc[(status == "pending") & (unscored["suspect_row"] >= 0), "suspect_row"]
    detail[suspects.index] = suspects.map({row: book.why_suspect(row) for row in set(suspects)})

    ratio = unscored["price_ratio"]
    early = book.day_of(book.last_row(ids, unscored["expiry"])) < unscored["date"].to_numpy()
    excused = early & (np.maximum(ratio, 1 / ratio) < EARLY_MISMATCH_RATIO)
    misfit = (status == "price_mismatch") | (
        (status == "open") & ~unscored["price_fits"] & ~excused
    )
    prices = unscored.loc[misfit, "start_price"]
    detail[misfit] = prices.combine(prices / ratio[misfit], messages.mismatch).astype("str")
    return detail
