"""Whether each feed answered when it was last asked."""

from datetime import datetime

import sqlalchemy as sa

from aftercast.store.ledger import upsert
from aftercast.store.tables.core import feed_health


def report_feed(conn: sa.Connection, feed: str, now: datetime, problem: str | None) -> None:
    """Record an answer, or an outage. An outage that goes on keeps the time it began."""
    began = conn.scalar(sa.select(feed_health.c.down_since).where(feed_health.c.feed == feed))
    down_since = None if problem is None else began or now
    upsert(conn, feed_health, feed=feed, checked_at=now, down_since=down_since, problem=problem)
