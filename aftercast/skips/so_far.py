"""How open skips stand so far. Such a move is provisional, and is stored nowhere."""

import pandas as pd

from aftercast.clock import DAY, naive
from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.market.instruments import describe
from aftercast.skips.grading import grade_in_full
from aftercast.weekly import WeekScope
from aftercast.windows.bars import is_due
from aftercast.windows.causes import CAUSES
from aftercast.windows.grading import in_parts

_BARS_MISSING = "some of its bars since the skip are missing"
_PROVISIONAL = ("end_move_pct", "excess_move_pct", "plan_result", "plan_r", "through")
# A plan that would end so, if the window ended now, has not ended.
_NOT_ENDED = {"expired": "running", "not_entered": "not_entered_yet"}


def moves_so_far(home: Home, records: pd.DataFrame, scope: WeekScope) -> pd.DataFrame:
    """Score open skips as if their windows ended at the last close, which is put in `through`.

    So they pass every check that a final result does, and one that fails has no move. Where the
    latest bars are missing, the move runs to the last one there is. `detail` says why in each case.
    """
    with home.ledger.read() as conn:
        instruments = describe(conn)
    day = pd.Series(naive(scope.last_day), records.index, "datetime64[us]")
    closed = is_due(instruments, records["instrument_id"].to_numpy(), as_days(day), scope.end)
    rows = _scored_through(home, records, day.where(closed, day - DAY), scope)
    lagging = rows["status"].isin(["pending", "incomplete"]) & (rows["through"] < rows["cut"])
    if lagging.any():
        through = rows.loc[lagging, "through"]
        earlier = _scored_through(home, records.loc[through.index], through, scope)
        earlier = earlier[(earlier["status"] == "scored") & ~earlier["price_doubtful"]]
        earlier["detail"] = rows["detail"]
        rows = pd.concat([rows.drop(earlier.index), earlier])
    # Nothing is amiss with a skip that has had no trading day yet.
    too_new = (rows["status"] == "no_data") & rows["complete"] & rows["price_ratio"].notna()
    rows["detail"] = rows["detail"].mask(too_new).replace(CAUSES["pending"], _BARS_MISSING)
    sound = (rows["status"] == "scored") & ~rows["price_doubtful"]
    rows["plan_pnl"] = rows["plan_pnl"].mask(rows["plan_result"] == "expired")
    rows["plan_result"] = rows["plan_result"].replace(_NOT_ENDED)
    shown = {name: rows[name].where(sound) for name in _PROVISIONAL}
    return rows.assign(**shown, expiry=records["expiry"])


def _scored_through(
    home: Home, records: pd.DataFrame, days: "pd.Series[pd.Timestamp]", scope: WeekScope
) -> pd.DataFrame:
    cut = days.clip(lower=records["date"])
    parts = []
    for part in in_parts(records.assign(expiry=cut, cut=cut)):
        graded, book = grade_in_full(home, part, scope.end)
        last_bar = book.day_of(graded["stop_row"].to_numpy() - 1).astype("datetime64[us]")
        has_bar = graded["stop_row"] > graded["first_row"]
        parts.append(graded.assign(through=pd.Series(last_bar, graded.index).where(has_bar)))
    return pd.concat(parts)
