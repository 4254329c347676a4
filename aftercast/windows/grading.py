"""Scoring recorded skips against the stored prices, and saying why any could not be scored."""

from collections.abc import Iterator
from datetime import date, datetime

import numpy as np
import pandas as pd

from aftercast.arrays import Flags
from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book
from aftercast.market.coverage import Need, unanswered
from aftercast.market.instruments import Directory
from aftercast.skips import messages
from aftercast.skips.selection import LEAD, read_confirmed
from aftercast.stats import percent_move
from aftercast.store.frames import is_among
from aftercast.store.ledger import batches
from aftercast.windows.bars import LOOKBACK
from aftercast.windows.benchmark import benchmark_closes
from aftercast.windows.scoring import score

# Before the skip day's own bar is in, a price less far off than this may just be a large move.
EARLY_MISMATCH_RATIO = 1.8
# Moves that differ by less, in points, are the same grade.
SMALLEST_CHANGE = 0.01
# Ten years of bars for so many take about 60 MB, and several times that while they are read.
INSTRUMENTS_AT_ONCE = 250


def in_parts(skips: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Split skips by instrument, so that each part's bars fit in memory. There is always one."""
    ids = skips["instrument_id"]
    for members in list(batches(sorted(ids.unique()), INSTRUMENTS_AT_ONCE)) or [[]]:
        yield skips[ids.isin(members)]


def book_for(home: Home, skips: pd.DataFrame, now: datetime) -> PriceBook:
    firsts = skips.groupby("instrument_id")["date"].min() - LOOKBACK
    starts = dict(zip(firsts.index.tolist(), firsts.dt.date, strict=True))
    return load_book(home, starts, now, starts, keep_halts=True)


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
    graded["price_doubtful"] &= _awaits_confirmation(home, graded, book)
    graded["detail"] = _details(graded[graded["status"] != "scored"], book, outages)
    doubtful = graded[graded["price_doubtful"] & graded["detail"].isna()]
    graded.loc[doubtful.index, "detail"] = list(map(messages.price_doubt, doubtful.itertuples()))
    return graded, book


def is_held_back(graded: pd.DataFrame) -> "pd.Series[bool]":
    """Tell which results are not scored because of what the prices say, not for want of them."""
    faulty = (graded["suspect_row"] >= 0) | graded["rejected_day"].notna() | graded["halted"]
    status = graded["status"]
    return (faulty & ~status.isin(["scored", "open"])) | (status == "price_mismatch")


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


def _awaits_confirmation(home: Home, graded: pd.DataFrame, book: PriceBook) -> Flags:
    """Tell which doubtful prices stay so: not a confirmed one, nor one whose day has no bar yet."""
    if not graded["price_doubtful"].any():
        return np.zeros(len(graded), dtype=bool)
    with home.ledger.read() as conn:
        confirmed = is_among(graded["skip_id"], read_confirmed(conn))
    return ~confirmed & ~_is_early(graded, book)


def _is_early(skips: pd.DataFrame, book: PriceBook) -> Flags:
    """Tell which skips have no bar yet on or after their own date."""
    last_day = book.day_of(book.last_row(skips["instrument_id"], skips["expiry"]))
    early: Flags = last_day < skips["date"].to_numpy()
    return early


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
    detail[unscored["halted"] & (status != "open")] = messages.HALTED
    detail[~ids.isin(book.ids[np.diff(book.ids, prepend=-1) != 0])] = messages.NO_PRICES
    outages = outages[outages.index.isin(unscored.index)]
    detail[outages.index] = outages.where(status[outages.index] == "pending")

    rejected = unscored[(status == "pending") & unscored["rejected_day"].notna()]
    days = zip(rejected["instrument_id"], rejected["rejected_day"].dt.date, strict=True)
    detail[rejected.index] = pd.Series([book.why_rejected(*d) for d in days], rejected.index, "str")
    suspects = unscored.loc[(status == "pending") & (unscored["suspect_row"] >= 0), "suspect_row"]
    detail[suspects.index] = suspects.map({row: book.why_suspect(row) for row in set(suspects)})

    ratio = unscored["price_ratio"]
    excused = _is_early(unscored, book) & (np.maximum(ratio, 1 / ratio) < EARLY_MISMATCH_RATIO)
    misfit = (status == "price_mismatch") | (
        (status == "open") & ~unscored["price_fits"] & ~excused
    )
    misfits = unscored.loc[misfit, ["instrument_id", "start_price", "price_ratio"]]
    causes = [
        messages.mismatch(book.instruments[id].symbol, price, price / off)
        for id, price, off in misfits.itertuples(index=False)
    ]
    detail[misfit] = pd.Series(causes, misfits.index, "str")
    return detail
