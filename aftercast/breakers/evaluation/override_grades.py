"""Grading overrides by the move since. Each is scored as a skip at the last close before it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.breakers.records.holdings import THESES
from aftercast.breakers.rules import messages
from aftercast.breakers.rules.holdings import Holding
from aftercast.home import Home
from aftercast.market.calendars import last_closed_day
from aftercast.store import changes
from aftercast.store.ledger import upsert
from aftercast.store.outbox import Alert, is_history
from aftercast.store.tables.breakers import breaker_overrides, breaker_versions, override_grades
from aftercast.windows.grading import SMALLEST_CHANGE, grade, is_held_back

SCORED = "scored"


@dataclass
class Grades:
    rows: list[dict[str, Any]] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    # An alert for each final grade that today's prices newly contradict.
    revised: list[Alert] = field(default_factory=list)

    def store(self, conn: sa.Connection) -> None:
        for row in self.rows:
            upsert(conn, override_grades, **row)


def logged_overrides(conn: sa.Connection) -> list[sa.RowMapping]:
    """List the overrides, oldest first, each with its `instrument_id` and `breaker_id`."""
    query = (
        breaker_overrides.select()
        .add_columns(breaker_versions.c.instrument_id, breaker_versions.c.breaker_id)
        .join(breaker_versions)
        .order_by(breaker_overrides.c.override_id)
    )
    return list(conn.execute(query).mappings())


def grade_overrides(home: Home, holdings: Mapping[int, Holding], now: datetime) -> Grades:
    """Grade the overrides that are due. A final grade stays, with a note if it would now differ."""
    with home.ledger.read() as conn:
        logged = logged_overrides(conn)
        stored = conn.execute(override_grades.select().filter_by(status=SCORED)).mappings()
        final = {(row["override_id"], row["days"]): dict(row) for row in stored}
    due = [
        (override, days, override["date"] + timedelta(days=days))
        for override in logged
        for days in sorted(set(home.settings.breakers.override_grade_days))
        if override["date"] + timedelta(days=days) <= now.date()
    ]
    grades = Grades()
    if not due:
        return grades
    as_skips = pd.DataFrame(
        {
            "instrument_id": override["instrument_id"],
            "date": last_closed_day(
                holdings[override["instrument_id"]].market, override["made_at"]
            ),
            "expiry": expiry,
        }
        for override, _, expiry in due
    ).astype({"date": "datetime64[us]", "expiry": "datetime64[us]"})
    as_skips = as_skips.assign(
        side="long", price_at_skip=float("nan"), price_basis="close", recorded_at=as_skips["date"]
    )
    results = grade(home, as_skips, now)[0]
    results = results.assign(why=results["detail"], held=is_held_back(results))
    for (override, days, expiry), result in zip(due, results.to_dict("records"), strict=True):
        ticker = holdings[override["instrument_id"]].ticker
        result |= {"override_id": override["override_id"], "days": days}
        row = {
            c.name: None if pd.isna(result[c.name]) else result[c.name] for c in override_grades.c
        }
        if kept := final.get((override["override_id"], days)):
            if (note := _revision(kept["end_move_pct"], row, result["held"])) != kept["why"]:
                grades.rows.append(kept | {"why": note})
                if note:
                    grades.revised.append(messages.override_revised(ticker, override, days, note))
            continue
        grades.rows.append(row)
        if row["status"] == SCORED:
            muted = is_history(expiry, override["recorded_at"])
            move = result["end_move_pct"]
            grades.alerts.append(messages.override_graded(ticker, override, days, move, muted))
    return grades


def reopen_revised(home: Home, holding: Holding) -> int:
    """Set aside the holding's final grades that a run found revised, and count them."""
    own = sa.select(breaker_overrides.c.override_id).join(breaker_versions)
    revised = override_grades.delete().where(
        override_grades.c.override_id.in_(own.filter_by(instrument_id=holding.instrument_id)),
        override_grades.c.status == SCORED,
        override_grades.c.why.is_not(None),
    )
    with home.ledger.write() as conn:
        if count := conn.execute(revised).rowcount:
            changes.note(conn, THESES, holding.instrument_id, home.today())
    return count


def _revision(was: float, fresh: Mapping[str, Any], held: bool) -> str | None:
    """Say how a final move differs on today's prices, if it does."""
    if held:
        return f"its move of {was:+.2f}% would not be scored on today's prices: {fresh['why']}"
    if fresh["status"] == SCORED and abs(fresh["end_move_pct"] - was) >= SMALLEST_CHANGE:
        return f"its move of {was:+.2f}% is {fresh['end_move_pct']:+.2f}% on today's prices"
    return None
