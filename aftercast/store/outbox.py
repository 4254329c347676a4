"""Raising alerts. An alert is committed with the result that caused it, and sent later."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from aftercast.clock import as_utc
from aftercast.store.ledger import batches
from aftercast.store.tables.outbox import outbox
from aftercast.wording import visible

NEWS_FOR = timedelta(days=7)
# The kind of alert for a final grade that later prices contradict, whichever grader made it.
REVISED_KIND = "grade_revised"


@dataclass(frozen=True)
class Alert:
    """The key is derived from the result, so that a rerun or a backfill raises nothing twice."""

    key: str
    kind: str
    text: str
    muted: bool = False


def is_history(happened: date, recorded_at: datetime) -> bool:
    """Tell whether something was over 7 days old when its record was entered."""
    if isinstance(happened, datetime):
        return as_utc(recorded_at) - as_utc(happened) > NEWS_FOR
    return as_utc(recorded_at).date() - happened > NEWS_FOR


def unraised(conn: sa.Connection, alerts: Sequence[Alert]) -> list[Alert]:
    """List the alerts whose keys the outbox does not have yet, each once."""
    by_key: dict[str, Alert] = {}
    for alert in alerts:
        by_key.setdefault(alert.key, alert)
    for keys in batches(list(by_key)):
        for key in conn.scalars(sa.select(outbox.c.key).where(outbox.c.key.in_(keys))):
            del by_key[key]
    return list(by_key.values())


def enqueue(conn: sa.Connection, alerts: Sequence[Alert], now: datetime) -> list[Alert]:
    """Add the alerts that are new, and return them."""
    new = unraised(conn, alerts)
    rows = [
        {
            "key": alert.key,
            "kind": alert.kind,
            "state": "muted" if alert.muted else "queued",
            "text": visible(alert.text),
            "raised_at": now,
        }
        for alert in new
    ]
    if rows:
        conn.execute(outbox.insert(), rows)
    return new
