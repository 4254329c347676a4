"""Labels that need no typing. Each rests only on what was known when the decision was made."""

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days
from aftercast.stats import percent_move
from aftercast.trades.schemas import HABITS
from aftercast.windows.bars import LEAD

RUN_BARS, RUN_PCT = 20, 10
USUAL_OF, OVERSIZED_TIMES = 20, 2


def label_habits(decisions: pd.DataFrame, sizes: Floats, book: PriceBook) -> "pd.Series[str]":
    """List each decision's habits, parted by spaces. `sizes` are the amounts in one currency."""
    is_buy, run = decisions["sign"].to_numpy() > 0, _move_before(decisions, book)
    gain = percent_move(decisions["average_cost"].to_numpy(), decisions["price"].to_numpy())
    was_long = decisions["was_long"].to_numpy()
    holds = {
        "chased": is_buy & (run > RUN_PCT),
        "bought_the_dip": is_buy & (run < -RUN_PCT),
        "averaged_down": is_buy & was_long & (gain < 0),
        "sold_a_winner": ~is_buy & was_long & (gain > 0),
        "sold_a_loser": ~is_buy & was_long & (gain < 0),
        "oversized": _is_oversized(decisions, sizes),
    }
    # A bit for each habit, so that each mix of them is written out only once.
    mixes = sum(holds[name] << bit for bit, name in enumerate(HABITS))
    written = [
        " ".join(name for bit, name in enumerate(HABITS) if mix >> bit & 1) or None
        for mix in range(1 << len(HABITS))
    ]
    return pd.Series(pd.array(written, "str").take(np.asarray(mixes)), decisions.index)


def _move_before(decisions: pd.DataFrame, book: PriceBook) -> Floats:
    """Give the move over the bars up to the previous close. NaN if they are stale or suspect."""
    ids, day = decisions["instrument_id"].to_numpy(), as_days(decisions["date"])
    last = book.last_row(ids, day - 1)
    first = np.maximum(last - RUN_BARS, -1)
    steps = np.append(book.bars["suspect_step"].to_numpy().cumsum(), 0)
    known = (np.append(book.ids, -1)[first] == ids) & (steps[first] == steps[last])
    known &= day - book.day_of(last) <= np.timedelta64(LEAD.days, "D")
    move = percent_move(book.adjusted("close", first), book.adjusted("close", last))
    return np.where(known, move, np.nan)


def _is_oversized(decisions: pd.DataFrame, sizes: Floats) -> Flags:
    sized = decisions[["account", "date", "minute", "ticker"]].assign(size=sizes)
    in_order = sized.dropna(subset="size").sort_values(["date", "minute", "ticker"], kind="stable")
    medians = in_order.groupby("account")["size"].rolling(USUAL_OF).median()
    usual = medians.groupby("account").shift().droplevel("account").reindex(decisions.index)
    oversized: Flags = np.round(sizes / usual.to_numpy(), 8) > OVERSIZED_TIMES
    return oversized
