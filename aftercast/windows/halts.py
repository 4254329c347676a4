"""Days without a trade inside windows. A vendor's rows for them count as missing bars."""

import numpy as np

from aftercast.arrays import Flags
from aftercast.market.book import HALT_DAYS, PriceBook
from aftercast.windows.bars import Windows

THIN_SPELLS = 3


def traded_through(book: PriceBook, windows: Windows, past_grace: Flags) -> tuple[Flags, Flags]:
    """Tell which windows have a trade at all, and which are not left incomplete by a halt.

    As with missing bars, five such days in a row are a hole, and a later trade does for one on
    the last day once the grace is over. A share with several such spells in one window is thinly
    traded and not halted, so there only a stale end counts.
    """
    untraded = book.bars["untraded"].to_numpy()
    if not untraded.any():
        return windows.bar_count > 0, np.ones(len(windows.first), dtype=bool)
    has_bar = windows.bar_count > 0
    halts = np.flatnonzero(untraded >= HALT_DAYS)
    fifth_day = np.minimum(windows.first + HALT_DAYS - 1, windows.stop)
    has_hole = np.searchsorted(halts, windows.stop) > np.searchsorted(halts, fifth_day)
    begins_untraded = has_bar & (untraded.take(windows.first, mode="clip") > 0)
    spells = begins_untraded + windows.count_in(untraded == 1, skip_first=True)

    stale_days = np.where(has_bar, untraded[windows.stop - 1], 0)
    trades = np.append(np.flatnonzero(book.bars["volume"].to_numpy() > 0), len(untraded))
    trades_later = trades[np.searchsorted(trades, windows.stop)] < windows.own_stop
    reaches_end = (stale_days == 0) | (past_grace & trades_later & (stale_days < HALT_DAYS))
    return windows.count_in(untraded == 0) > 0, reaches_end & ~(has_hole & (spells < THIN_SPELLS))


def starts_in_a_halt(book: PriceBook, windows: Windows, at_close: Flags) -> Flags:
    """Tell which windows would start from a close that has only been repeated for a week."""
    stale = at_close & (windows.first > windows.own_first)
    stale[stale] = book.bars["untraded"].to_numpy()[windows.first[stale] - 1] >= HALT_DAYS
    return stale
