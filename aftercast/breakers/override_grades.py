"""Grading overrides by the move since. Each is scored as a skip at the last close before it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.breakers import messages
from aftercast.breakers.holdings import Holding
from aftercast.home import Home
from aftercast.market.calendars import last_closed_day
from aftercast.skips.grading import grade
from aftercast.store.ledger import upsert
from aftercast.store.outbox import Alert, is_history
from aftercast.store.tables.breakers import breaker_overrides, breaker_versions, override_grades

SCORED = "scored"


@dataclass
class Grades:
    rows: list[dict[str, Any]] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)

    def store(self, conn: sa.Connection) -> None:
        for row in self.rows:
            upsert(conn, override_grades, **row)


def logged_overrides(conn: sa.Connection) -> list[sa.RowMapping]:
    """Oldest first, each with its `instrument_id` and `breaker_id`."""
    query = (
        breaker_overrides.select()
        .add_columns(breaker_versions.c.instrument_id, breaker_versions.c.breaker_id)
        .join(breaker_versions)
        .order_by(breaker_overrides.c.override_id)
    )
    return list(conn.execute(query).mappings())


def grade_overrides(home: Home, holdings: Mapping[int, Holding], now: datetime) -> Grades:
    """Those whose time has come and that have no final grade yet."""
    final = sa.select(override_grades.c.override_id, override_grades.c.days).filter_by(
        status=SCORED
    )
    with home.ledger.read() as conn:
        logged, done = logged_overrides(conn), {tuple(row) for row in conn.execute(final)}
    due = [
        (override, days, override["date"] + timedelta(days=days))
        for override in logged
        for days in sorted(set(home.settings.breakers.override_grade_days))
        if (override["override_id"], days) not in done
        and override["date"] + timedelta(days=days) <= now.date()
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
    results = grade(home, as_skips, now)[0].rename(columns={"detail": "why"})
    for (override, days, expiry), result in zip(due, results.to_dict("records"), strict=True):
        result |= {"override_id": override["override_id"], "days": days}
        row = {
            c.name: None if pd.isna(result[c.name]) else result[c.name] for c in override_grades.c
        }
        grades.rows.append(row)
        if row["status"] == SCORED:
            ticker = holdings[override["instrument_id"]].ticker
            muted = is_history(expiry, override["recorded_at"])
            move = result["end_move_pct"]
            grades.alerts.append(messages.override_graded(ticker, override, days, move, muted))
    return grades
