"""Trades in the weekly review: the decisions that were made, and the grades that came due."""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import DAY, naive
from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.store.tables.trades import fills
from aftercast.trades import grading
from aftercast.trades.journal import load_journal
from aftercast.trades.live import IS_LIVE
from aftercast.trades.report.rows import decision_ref
from aftercast.trades.schemas import HORIZONS
from aftercast.weekly import Listing, WeekItem, WeekPart, WeekScope
from aftercast.windows.bars import due_times
from aftercast.wording import counted, signed_pct

_GRADED = {"subject": "ticker", "date": "ended", "excess_pct": "edge", "status": "status"}
_GRADED |= {"text": "decision"}
_MADE = {"subject": "ticker", "date": "on", "status": "kind", "text": "decision"}


def week_part(home: Home, scope: WeekScope) -> WeekPart:
    week = scope.week
    ending = (
        fills.c.date.between(week.first - (days + 1) * DAY, week.last - days * DAY)
        for days in (0, *HORIZONS)
    )
    # Asked first, since most weeks of a quiet account need no prices loaded.
    known = sa.select(fills.c.fill_id).where(IS_LIVE, fills.c.recorded_at <= scope.entered_by)
    with home.ledger.read() as conn:
        if conn.scalar(known.where(sa.or_(*ending)).limit(1)) is None:
            return WeekPart()
    journal = load_journal(home, scope.end)
    rows = grading.decisions(home, journal, week.first - (max(HORIZONS) + 1) * DAY)
    ids, expiry = rows["instrument_id"].to_numpy(), as_days(rows["expiry"])
    due_at = pd.Series(due_times(journal.book.instruments, ids, expiry), rows.index)
    due = rows[due_at.between(naive(scope.start), naive(scope.end), "right")]
    made = rows[(rows["date"] >= naive(week.first)) & (rows["horizon_days"] == HORIZONS[0])]
    if due.empty and made.empty:
        return WeekPart()

    due = due.sort_values("edge_pct", key=abs, ascending=False, kind="stable")
    counts = due["edge_pct"].notna() & ~due["price_doubtful"]
    summary = [
        f"New decisions: {len(made)}",
        f"Grades due: {len(due)}, of which {counts.sum()} scored",
    ]
    for word, own in (("Best", due["edge_pct"] > 0), ("Worst", due["edge_pct"] < 0)):
        for row in _rows(due[own & counts].head(1)):
            edge = f"{signed_pct(row.edge_pct)} against the benchmark"
            summary.append(f"{word}: {row.ticker}, {_graded(row)}, {edge}")
    warnings = [
        f"No grade counts for {counted(len(due) - counts.sum(), 'decision')}. For {row.ticker}, "
        f"{row.detail}."
        for row in _rows(due[~counts].head(1))
    ]
    graded = [
        WeekItem(
            r.ticker, r.expiry.date(), r.status, None, r.edge_pct, _graded(r), opens=decision_ref(r)
        )
        for r in _rows(due)
    ]
    new = [
        WeekItem(r.ticker, r.date.date(), r.kind, text=_made(r), opens=decision_ref(r))
        for r in _rows(made)
    ]
    listings = [Listing("graded", "Graded", _GRADED, graded), Listing("made", "Made", _MADE, new)]
    context = ["One week is mostly luck: `aftercast trade scorecard` has the longer record."]
    return WeekPart(summary, listings, warnings, context, eventful=True)


def _rows(frame: pd.DataFrame) -> list[Any]:
    return list(frame.itertuples())


def _made(row: Any) -> str:
    habits = f" ({row.habits})" if isinstance(row.habits, str) else ""
    return f"{'bought' if row.side == 'buy' else 'sold'} {row.quantity:,.10g}{habits}"


def _graded(row: Any) -> str:
    return f"{'bought' if row.side == 'buy' else 'sold'} {row.horizon_days} days earlier"
