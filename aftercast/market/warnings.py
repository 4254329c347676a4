"""What is said at once of new prices and events, while a fault in them is easy to mend."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.batch import BarBatch
from aftercast.market.book import PriceBook, build_book, load_book
from aftercast.market.columns import frame_of
from aftercast.market.instruments import Directory, lookup
from aftercast.market.schemas import PRICE_BARS
from aftercast.store.ledger import batches

# A step over a longer gap is no overnight step, and holds up nothing that a hole does not.
_LONGEST_GAP = timedelta(days=30)
# Screening takes several times the memory of the bars themselves.
_SYMBOLS_AT_ONCE = 50


def suspect_notes(home: Home, symbols: Collection[str], since: date | None = None) -> list[str]:
    """Describe each symbol's first suspect step or bar, and count the rest."""
    with home.ledger.read() as conn:
        ids = list(filter(None, map(Directory(conn).lookup, symbols)))
    return _suspects_in(load_book(home, ids, home.now(), since and since - _LONGEST_GAP), since)


def suspects_imported(home: Home, batch: BarBatch, ids: Collection[int]) -> list[str]:
    """Do as `suspect_notes` does, with the histories that a batch has in memory."""
    notes = []
    for some in batches(sorted(ids), _SYMBOLS_AT_ONCE):
        bars = frame_of(PRICE_BARS, {id: batch.stored_bars(id) for id in some})
        events = {id: batch.events[id] for id in some}
        notes += _suspects_in(
            build_book(bars, events, batch.instruments, home.now()).without_halts()
        )
    return notes


def _suspects_in(book: PriceBook, since: date | None = None) -> list[str]:
    adjacent = np.diff(book.days, prepend=book.days[:1]) <= np.timedelta64(_LONGEST_GAP)
    suspect = book.bars["suspect_step"] & adjacent
    suspect |= book.bars["suspect_bar"] | book.bars["suspect_range"]
    rows = np.flatnonzero(suspect & (book.days >= np.datetime64(since or date.min)))
    _, firsts, counts = np.unique(book.ids[rows], return_index=True, return_counts=True)
    return [
        f"{book.why_suspect(row)}. Nothing is graded across it"
        + (f", or across {count - 1} more." if count > 1 else ".")
        for row, count in zip(rows[firsts], counts, strict=True)
    ]


def check_payout(home: Home, symbol: str, day: date, value: float) -> None:
    """Refuse a value that the share cannot have paid out."""
    with home.ledger.read() as conn:
        instrument_id = lookup(conn, symbol, day)
    if instrument_id is None:
        return
    bars = load_book(home, [instrument_id], home.now(), day - _LONGEST_GAP).bars
    before = bars.loc[bars["date"] < np.datetime64(day), "close"]
    if len(before) and value >= before.iloc[-1]:
        raise InputError(
            f"A payout of {value:g} is no less than {symbol}'s close of {before.iloc[-1]:.6g} "
            f"before {day}. Give its value per share of {symbol}."
        )
